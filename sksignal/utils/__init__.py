"""Checks, threads and other helpers that know nothing of signals."""

from sksignal.utils._kernel import kernel
from sksignal.utils._labels import (
    LABEL_RULES,
    is_per_sample,
    label_rows,
    label_runs,
    warn_of_lost_classes,
    window_labels,
)
from sksignal.utils._parallel import one_blas_thread, thread_count, thread_map
from sksignal.utils._parameters import (
    check_choice,
    check_choices,
    check_count,
    check_number,
    check_orders,
)
from sksignal.utils._parts import model_steps, unwrap
from sksignal.utils._rates import RATE_TOLERANCE, check_rate, same_rate
from sksignal.utils._training import as_generator, balance_weights, hold_out
from sksignal.utils._typing import Channels, LabelsLike, Seed, SignalsLike

__all__ = [
    "LABEL_RULES",
    "RATE_TOLERANCE",
    "Channels",
    "LabelsLike",
    "Seed",
    "SignalsLike",
    "as_generator",
    "balance_weights",
    "check_choice",
    "check_choices",
    "check_count",
    "check_number",
    "check_orders",
    "check_rate",
    "hold_out",
    "is_per_sample",
    "kernel",
    "label_rows",
    "label_runs",
    "model_steps",
    "one_blas_thread",
    "same_rate",
    "thread_count",
    "thread_map",
    "unwrap",
    "warn_of_lost_classes",
    "window_labels",
]
