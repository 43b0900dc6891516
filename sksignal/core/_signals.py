"""The one validator, from every form of ``X`` to a checked set of recordings."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from scipy.sparse import issparse

from sksignal.core._recording import Deferred, Recording, as_numbers
from sksignal.utils import same_rate

# Without names, more channels than this and than samples mean a transposed recording.
MANY_CHANNELS = 64

# Ends the messages that may lead a user to drop a recording.
IN_A_FOLD = "(In cross-validation, recordings are counted within the fold.)"


@dataclass(frozen=True, eq=False)
class Signals:
    """Recordings that agree in channels and rate. The samples are the user's own."""

    arrays: Any  # a 3D array, or a list of (channels, time) arrays and Deferred
    lengths: np.ndarray
    n_channels: int
    dtype: np.dtype  # what the samples are converted to, block by block
    sampling_rate: float | None = None
    channel_names: list[str] | None = None
    conditions: list[dict[str, Any]] | None = None
    is_table: bool = False  # came as (recordings, time)
    on_disk: bool = False
    items: list | None = None

    def __len__(self) -> int:
        return len(self.lengths)

    def condition(self, name: str, recording: int) -> Any:
        """Return one recording's number or series."""
        known = self.conditions[recording] if self.conditions else {}
        if name not in known:
            raise ValueError(
                f"Recording {recording} has no condition {name!r} (it has "
                f"{list(known) or 'none'}). Pass Recording(data, conditions="
                f"{{{name!r}: ...}}), or load_recordings(..., conditions=[{name!r}])."
            )
        return known[name]


def check_signals(X: Any, *, allow_complex: bool = False) -> Signals:
    """Check the shape and metadata of ``X``. Values are checked as they are read."""
    if issparse(X):
        raise TypeError("Signals are dense, but X is sparse. Pass X.toarray().")
    if isinstance(X, Recording):
        raise ValueError("X is a single Recording. Pass a list of them: [recording].")
    signals = _from_list(list(X)) if is_list(X) else _from_array(as_numbers(X))
    if signals.dtype.kind == "c" and not allow_complex:
        raise ValueError(
            "Complex data not supported. If X holds spectra, start with InverseFFT."
        )
    return signals


def is_list(X: Any) -> bool:
    """Tell a collection of recordings from one array, even one of nested lists."""
    if not isinstance(X, list | tuple):
        if getattr(X, "ndim", None) != 1 or X.dtype != object:
            return False
    elif all(isinstance(item, list | tuple) for item in X):
        return len({np.shape(item) for item in X}) > 1
    return len(X) > 0 and not np.isscalar(next(iter(X)))


def _from_array(X: np.ndarray) -> Signals:
    if X.ndim < 2 and X.size:
        raise ValueError(
            f"X has the shape {X.shape}, but a row of X is a whole recording. Reshape "
            "your data: for one recording x, pass [x]."
        )
    if X.ndim > 3:
        raise ValueError(
            f"X has the shape {X.shape}. Pass (recordings, channels, time), "
            "(recordings, time) or a list of recordings."
        )
    if not len(X):
        raise ValueError("X holds no recordings. Pass at least one.")
    if not X.size:
        raise ValueError(
            f"The recordings are empty: X has 0 feature(s) (shape={X.shape}) while a "
            "minimum of 1 is required."
        )
    if X.ndim == 2 and X.shape[0] >= 1000 and X.shape[1] <= 8:
        raise ValueError(
            f"X has the shape {X.shape}, which looks like (time, channels), but a 2D X "
            "is (recordings, time). For one recording pass [X.T]; if each row really "
            "is a recording, pass X[:, None, :]."
        )
    arrays = X if X.ndim == 3 else X[:, np.newaxis]
    _check_orientation(0, arrays.shape[1:])
    lengths = np.full(len(X), X.shape[-1])
    return Signals(
        arrays, lengths, arrays.shape[1], _float_type(X.dtype), is_table=X.ndim == 2
    )


def _from_list(items: list) -> Signals:
    # Lists may be very long, so each pass below does little for each item.
    arrays = items
    rates: list = [None] * len(items)
    names, conditions = rates, []
    if set(map(type, items)) != {np.ndarray}:
        items = [
            item if type(item) in (np.ndarray, Recording) else _convert(index, item)
            for index, item in enumerate(items)
        ]
        arrays = [getattr(item, "source", item) for item in items]
        rates = [getattr(item, "sampling_rate", None) for item in items]
        names = [getattr(item, "channel_names", None) for item in items]
        conditions = [getattr(item, "conditions", {}) for item in items]
    kinds = set(map(attrgetter("dtype", "ndim"), arrays))
    if any(dtype.kind not in "biufc" or ndim != 2 for dtype, ndim in kinds):
        arrays = [_samples(index, array) for index, array in enumerate(arrays)]
    widths = [array.shape[0] for array in arrays]
    lengths = np.array([array.shape[1] for array in arrays])

    for index in np.flatnonzero((lengths == 0) | (widths[0] == 0))[:1]:
        raise ValueError(f"Recording {index} has no samples. Drop it.")
    if max(widths) > MANY_CHANNELS:
        for index, array in enumerate(arrays):
            if names[index] is None:
                _check_orientation(index, array.shape)
    _check_same(
        widths,
        "{} channels",
        "Give all the same channels, as (channels, time): transpose (time, channels).",
    )
    _check_same(
        rates,
        "the sampling rate {}",
        "Bring all to one rate, for example with scipy.signal.resample_poly.",
    )
    known_names = next(filter(None, names), None)
    _check_same(
        [item or known_names for item in names],
        "the channels {}",
        "Give all the same channels, in the same order.",
    )
    return Signals(
        arrays,
        lengths,
        widths[0],
        np.result_type(*(_float_type(dtype) for dtype, _ in kinds)),
        rates[0],
        known_names,
        _with_speed_in_lower_case(conditions) if any(conditions) else None,
        on_disk=Deferred in set(map(type, arrays)),
        items=items if conditions else None,
    )


def condition_key(name: str) -> str:
    """Return the name that steps know a condition by: ``RPM`` is ``rpm``."""
    return "rpm" if str(name).lower() == "rpm" else name


def _with_speed_in_lower_case(conditions: list[dict]) -> list[dict]:
    if all(condition_key(name) == name for name in set().union(*conditions)):
        return conditions
    return [{condition_key(k): v for k, v in known.items()} for known in conditions]


def _convert(index: int, item: Any) -> Recording:
    try:
        return Recording(item)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"Recording {index} is not an array of numeric samples. {error}"
        ) from error


def _samples(index: int, array: Any) -> Any:
    if array.ndim == 1 and array.dtype.kind in "biufc":
        return array[np.newaxis]
    return _convert(index, array).source


def _check_orientation(index: int, shape: tuple[int, ...]) -> None:
    if shape[0] > MANY_CHANNELS and shape[0] > shape[1]:
        raise ValueError(
            f"Recording {index} has the shape {shape}, which looks like (time, "
            "channels). Transpose it to (channels, time). If it really has that many "
            "channels, name them: Recording(data, channel_names=...)."
        )


def _check_same(values: list, what: str, fix: str) -> None:
    if values.count(values[0]) == len(values):
        return
    for index, value in enumerate(values):
        if differ(value, values[0]):
            raise ValueError(
                f"Recording {index} has {what.format(value)}, but recording 0 has "
                f"{what.format(values[0])}. {fix}"
            )


def differ(first: Any, second: Any) -> bool:
    """Compare metadata. Rates worked out from rounded time stamps count as equal."""
    if isinstance(first, float) and isinstance(second, float):
        return not same_rate(first, second)
    return first != second


def _float_type(dtype: np.dtype) -> np.dtype:
    """Keep single precision; all else becomes double, as in scikit-learn."""
    if dtype.kind == "c":
        return np.dtype(np.complex64 if dtype.itemsize == 8 else np.complex128)
    is_single = dtype.kind == "f" and dtype.itemsize <= 4
    return np.dtype(np.float32 if is_single else np.float64)
