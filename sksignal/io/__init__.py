"""Files in, models out."""

from sksignal.io._load_recordings import load_recordings
from sksignal.io._long_table import recordings_from_table
from sksignal.io._models import load_model, save_model
from sksignal.io._read_signal import read_signal

__all__ = [
    "load_model",
    "load_recordings",
    "read_signal",
    "recordings_from_table",
    "save_model",
]
