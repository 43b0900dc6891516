"""From recordings to windows."""

from sksignal.windowing._noise import NoiseAugmenter, add_noise
from sksignal.windowing._sliding_window import SlidingWindow
from sksignal.windowing._split import split_recordings

__all__ = ["NoiseAugmenter", "SlidingWindow", "add_noise", "split_recordings"]
