"""Containers and base classes that every other folder builds on."""

from sksignal.core._feature_transformer import (
    FeatureTransformer,
    channel_indices,
    check_averaging,
)
from sksignal.core._forms import StackedWindows, as_window_array, in_form_of
from sksignal.core._labels import (
    LABEL_RULES,
    is_per_sample,
    label_rows,
    label_runs,
    warn_of_lost_classes,
)
from sksignal.core._moments import channel_moments, rounding_floor, row_moments
from sksignal.core._parallel import kernel, one_blas_thread, thread_count, thread_map
from sksignal.core._parameters import (
    check_choice,
    check_choices,
    check_count,
    check_number,
)
from sksignal.core._parts import model_steps, unwrap
from sksignal.core._recording import Deferred, Recording
from sksignal.core._sequence_classifier import SequenceClassifier
from sksignal.core._signal_transformer import SignalOutputStep, SignalTransformer
from sksignal.core._signals import Signals, condition_key, is_list
from sksignal.core._spectrum import amplitude_spectrum, finite_log, taper
from sksignal.core._step import SignalStep, require_length
from sksignal.core._training import balance_weights, hold_out
from sksignal.core._wavelets import as_wavelet, check_wavelet_length, wavelet_level
from sksignal.core._window_array import Block, WindowArray
from sksignal.core._windows import POOLINGS, Windows

__all__ = [
    "LABEL_RULES",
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
    "amplitude_spectrum",
    "as_wavelet",
    "as_window_array",
    "balance_weights",
    "channel_indices",
    "channel_moments",
    "check_averaging",
    "check_choice",
    "check_choices",
    "check_count",
    "check_number",
    "check_wavelet_length",
    "condition_key",
    "finite_log",
    "hold_out",
    "in_form_of",
    "is_list",
    "is_per_sample",
    "kernel",
    "label_rows",
    "label_runs",
    "model_steps",
    "one_blas_thread",
    "require_length",
    "rounding_floor",
    "row_moments",
    "taper",
    "thread_count",
    "thread_map",
    "unwrap",
    "warn_of_lost_classes",
    "wavelet_level",
]
