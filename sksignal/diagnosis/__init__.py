"""Ready-made tools."""

from sksignal.diagnosis._diagnose import diagnose
from sksignal.diagnosis._service_life import ServiceLifeEstimator
from sksignal.diagnosis._stream import StreamMonitor

__all__ = [
    "ServiceLifeEstimator",
    "StreamMonitor",
    "diagnose",
]
