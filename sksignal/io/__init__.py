"""Reading recordings."""

from sksignal.io._load_recordings import load_recordings
from sksignal.io._long_table import recordings_from_table
from sksignal.io._read_signal import read_signal

__all__ = [
    "load_recordings",
    "read_signal",
    "recordings_from_table",
]
