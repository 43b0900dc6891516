"""From signal to signal."""

from sksignal.preprocessing._scaler import SignalScaler

__all__ = [
    "SignalScaler",
]
