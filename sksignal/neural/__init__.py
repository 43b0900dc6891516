"""Neural networks. torch and skorch load when a network that needs them is used."""

from sksignal.neural._jordan import JordanRNNClassifier
from sksignal.neural._levenberg_marquardt import LevenbergMarquardtClassifier
from sksignal.neural._lstm import LSTMClassifier
from sksignal.neural._transformer import TransformerClassifier

__all__ = [
    "JordanRNNClassifier",
    "LSTMClassifier",
    "LevenbergMarquardtClassifier",
    "TransformerClassifier",
]
