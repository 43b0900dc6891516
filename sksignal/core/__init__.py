"""Containers and base classes that every other folder builds on."""

from sksignal.core._feature_transformer import (
    FeatureTransformer,
    channel_indices,
    check_averaging,
)
from sksignal.core._forms import StackedWindows, as_window_array, in_form_of
from sksignal.core._moments import channel_moments, row_moments
from sksignal.core._recording import Deferred, Recording
from sksignal.core._sequence_classifier import SequenceClassifier
from sksignal.core._signal_transformer import SignalOutputStep, SignalTransformer
from sksignal.core._signals import Signals, condition_key, is_list
from sksignal.core._step import SignalStep, require_length
from sksignal.core._wavelets import check_wavelet_length, wavelet_level
from sksignal.core._window_array import Block, WindowArray
from sksignal.core._windows import POOLINGS, Windows

__all__ = [
    "POOLINGS",
    "Block",
    "Deferred",
    "FeatureTransformer",
    "Recording",
    "SequenceClassifier",
    "SignalOutputStep",
    "SignalStep",
    "SignalTransformer",
    "Signals",
    "StackedWindows",
    "WindowArray",
    "Windows",
    "as_window_array",
    "channel_indices",
    "channel_moments",
    "check_averaging",
    "check_wavelet_length",
    "condition_key",
    "in_form_of",
    "is_list",
    "require_length",
    "row_moments",
    "wavelet_level",
]
