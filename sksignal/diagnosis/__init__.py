"""Ready-made tools."""

from sksignal.diagnosis._family_ensemble import FamilyEnsembleClassifier
from sksignal.diagnosis._service_life import ServiceLifeEstimator
from sksignal.diagnosis._signal_classifier import SignalClassifier
from sksignal.diagnosis._stream import StreamMonitor

__all__ = [
    "FamilyEnsembleClassifier",
    "ServiceLifeEstimator",
    "SignalClassifier",
    "StreamMonitor",
]
