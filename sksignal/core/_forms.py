"""From whatever a step is given to a WindowArray, and back to the same form."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sksignal.core._recording import Deferred, Recording
from sksignal.core._signals import check_signals, is_list
from sksignal.core._window_array import Block, WindowArray
from sksignal.core._windows import Windows


class StackedWindows(np.ndarray):
    """Windows as a real array, for a union of foreign steps and ours.

    Ours read :attr:`lazy` instead, which knows the rate, names and conditions. Arrays
    made from this one do not inherit it.
    """

    lazy: WindowArray | None = None

    @classmethod
    def of(cls, windows: WindowArray) -> "StackedWindows":
        stacked = windows.stack().view(cls)
        stacked.lazy = windows
        return stacked

    def __reduce__(self) -> Any:
        if self.lazy is None:
            return np.asarray(self).__reduce__()
        return StackedWindows.of, (self.lazy,)


def as_window_array(X: Any, *, allow_complex: bool = False) -> WindowArray:
    """Return recordings, ``Windows`` or a ``WindowArray`` as the last."""
    if isinstance(X, WindowArray):
        return X
    if isinstance(X, Windows):
        return X.array
    if isinstance(X, StackedWindows) and X.lazy is not None:
        return X.lazy
    return WindowArray.whole(check_signals(X, allow_complex=allow_complex))


def in_form_of(X: Any, windows: WindowArray) -> Any:
    """Return ``windows``, which were derived from ``X``, as the kind that ``X`` is."""
    if isinstance(X, WindowArray):
        return windows
    if isinstance(X, Windows):
        return replace(X, array=windows)
    if isinstance(X, StackedWindows):
        return StackedWindows.of(windows)
    if is_list(X):
        arrays = _arrays(windows)
        return [_like(*pair, windows) for pair in zip(X, arrays, strict=True)]
    stacked = windows.stack()
    if not windows.signals.is_table or windows.n_channels > 1:
        return stacked
    if hasattr(X, "iloc") and X.shape[1] == stacked.shape[2]:
        return type(X)(stacked[:, 0], index=X.index, columns=X.columns)
    return stacked[:, 0]


def _arrays(windows: WindowArray) -> list:
    """Return an array per recording. What was on disk stays there."""
    if windows.signals.on_disk:
        return [
            Deferred(
                partial(_read, windows, index),
                (windows.n_channels, length),
                windows.dtype,
            )
            for index, length in enumerate(windows.lengths.tolist())
        ]
    arrays = np.empty(len(windows), object)

    def store(block: Block) -> None:
        for index, array in zip(block.indices, np.array(block.data), strict=True):
            arrays[index] = array

    windows.map_blocks(store)
    return list(arrays)


def _read(windows: WindowArray, index: int) -> np.ndarray:
    return windows.block(slice(index, index + 1)).data[0]


def _like(item: Any, array: Any, windows: WindowArray) -> Any:
    if isinstance(item, Recording):
        keeps_time = array.shape[1] == item.shape[1]
        return item.replace(
            array,
            units=item.units if array.shape[0] == len(item) else None,
            sampling_rate=windows.sampling_rate,
            channel_names=windows.channel_names,
            conditions={
                name: value if keeps_time else np.mean(value)
                for name, value in item.conditions.items()
            },
        )
    array = array.read() if isinstance(array, Deferred) else array
    if hasattr(item, "iloc") and item.ndim == 2:
        index = item.index if len(item) == array.shape[1] else None
        return type(item)(array.T, index=index, columns=windows.channel_names)
    return array[0] if np.ndim(item) == 1 and len(array) == 1 else array
