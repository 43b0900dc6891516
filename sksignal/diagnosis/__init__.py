"""Ready-made tools."""

from sksignal.diagnosis._bearing_classifier import BearingFaultClassifier
from sksignal.diagnosis._diagnose import diagnose
from sksignal.diagnosis._service_life import ServiceLifeEstimator
from sksignal.diagnosis._stream import StreamMonitor

__all__ = [
    "BearingFaultClassifier",
    "ServiceLifeEstimator",
    "StreamMonitor",
    "diagnose",
]
