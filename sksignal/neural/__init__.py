"""Neural networks. torch and skorch load when a network that needs them is used."""

from sksignal.neural._jordan import JordanRNNClassifier
from sksignal.neural._levenberg_marquardt import LevenbergMarquardtClassifier

__all__ = [
    "JordanRNNClassifier",
    "LevenbergMarquardtClassifier",
]
