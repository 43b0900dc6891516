"""An array of samples with what is known about it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike

from sksignal.core._parameters import check_number

CLOCK_NAME = re.compile(
    r"(t|(?i:time|timestamp|index|unnamed: 0))([ _]?\W?[mµu]?s\W?)?"
)


@dataclass(frozen=True)
class Deferred:
    """A ``(channels, time)`` array that stays on disk until it is needed.

    ``load`` takes no argument and must pickle, so that it can travel to a worker in
    place of the samples.
    """

    load: Callable[[], np.ndarray]
    shape: tuple[int, ...]
    dtype: np.dtype

    ndim = 2

    def read(self) -> np.ndarray:
        data = self.load()
        if data.shape != self.shape:
            raise ValueError(
                f"{self.load} gave {data.shape} samples where it gave {self.shape} "
                "before. The file has changed: load the recordings again."
            )
        return data


class Recording(NDArrayOperatorsMixin):
    """Samples, with their rate, channel names and operating conditions.

    A list of recordings is an ``X`` for every scikit-learn tool, so what is known
    reaches each step without routing. A recording also acts as an array: arithmetic
    and slices in time, ``recording[:, a:b]``, give a recording again.

    Parameters
    ----------
    data : array-like of shape (time,) or (channels, time), or DataFrame
        The samples, which are not copied. A DataFrame has a column per channel.
    sampling_rate : float, optional
        In Hz.
    channel_names : sequence of str, optional
        One name per channel. A DataFrame's columns are the default.
    conditions : dict, optional
        Operating conditions such as ``{"rpm": 1750}``. Each is a number, or a series
        with a value per sample, which is averaged per window. Signal steps never
        filter or scale them.

    Examples
    --------
    >>> from sksignal import Recording
    >>> recording = Recording([0.0, 1.0, 0.0, -1.0], sampling_rate=400)
    >>> recording.shape, recording.sampling_rate
    ((1, 4), 400.0)
    >>> (2 * recording[:, :2]).data
    array([[0., 2.]])
    """

    source: np.ndarray | Deferred
    sampling_rate: float | None
    channel_names: list[str] | None
    conditions: dict[str, Any]

    def __init__(
        self,
        data: "ArrayLike | Deferred",
        *,
        sampling_rate: float | None = None,
        channel_names: Sequence[str] | None = None,
        conditions: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        if isinstance(data, Recording):
            sampling_rate = sampling_rate or data.sampling_rate
            if channel_names is None:
                channel_names = data.channel_names
            conditions = {**data.conditions, **(conditions or {})}
            data = data.source
        elif hasattr(data, "columns"):
            if channel_names is None and all(isinstance(c, str) for c in data.columns):
                channel_names = list(data.columns)
                _refuse_clock(data)
            data = np.asarray(data).T
        self.source = data if isinstance(data, Deferred) else _as_samples(data)
        self.sampling_rate = check_rate(sampling_rate)
        self.channel_names = _check_names(channel_names, self.shape)
        self.conditions = {
            name: _check_condition(name, value, self.shape[1])
            for name, value in (conditions or {}).items()
        }

    @property
    def data(self) -> np.ndarray:
        """The samples as a ``(channels, time)`` array, read now if they are on disk."""
        return self.source.read() if isinstance(self.source, Deferred) else self.source

    @property
    def shape(self) -> tuple[int, ...]:
        """``(channels, time)``."""
        return self.source.shape

    @property
    def dtype(self) -> np.dtype:
        """The type of the samples."""
        return self.source.dtype

    ndim = 2

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> np.ndarray:
        return np.array(self.data, dtype=dtype, copy=copy)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any
    ) -> Any:
        def bare(values: Sequence[Any]) -> tuple:
            return tuple(v.data if isinstance(v, Recording) else v for v in values)

        if "out" in kwargs:
            kwargs["out"] = bare(kwargs["out"])
        result = getattr(ufunc, method)(*bare(inputs), **kwargs)
        is_signal = getattr(result, "shape", ()) == self.shape and result.dtype != bool
        return self._with(result, self.conditions) if is_signal else result

    def __getitem__(self, key: Any) -> Any:
        data = self.data[key]
        match key:
            case (slice(start=None, stop=None, step=None), slice(step=None) as span):
                conditions = {
                    name: value[span] if np.ndim(value) else value
                    for name, value in self.conditions.items()
                }
                return self._with(data, conditions)
        return data

    def __repr__(self) -> str:
        known = {
            "shape": self.shape,
            "sampling_rate": self.sampling_rate,
            "channel_names": self.channel_names,
            "conditions": {
                name: "series" if np.ndim(value) else value
                for name, value in self.conditions.items()
            },
        }
        return f"Recording({', '.join(f'{k}={v}' for k, v in known.items() if v)})"

    def _with(self, data: np.ndarray, conditions: Mapping[str, Any]) -> "Recording":
        return Recording(
            data,
            sampling_rate=self.sampling_rate,
            channel_names=self.channel_names,
            conditions=conditions,
        )


def as_numbers(data: Any) -> np.ndarray:
    """Return ``data`` as a numeric array, without a copy where it is one."""
    if isinstance(data, np.ma.MaskedArray) and data.mask.any():
        raise ValueError("Some samples are masked. Fill them in, or cut them out.")
    array = np.asarray(data)
    if array.dtype.kind in "mM":
        raise ValueError("Times are not samples. Leave the time column out.")
    return array if array.dtype.kind in "biufc" else array.astype(np.float64)


def _as_samples(data: Any) -> np.ndarray:
    """Return one recording's samples as a ``(channels, time)`` array."""
    array = as_numbers(data)
    if array.ndim not in (1, 2):
        raise ValueError(
            f"A recording has the shape (time,) or (channels, time), not {array.shape}."
        )
    return array if array.ndim == 2 else array[np.newaxis]


def _refuse_clock(frame: Any) -> None:
    """As a channel, a time column would tell a model when each run was recorded."""
    for name in filter(CLOCK_NAME.fullmatch, frame.columns):
        values = np.asarray(frame[name])
        if len(values) > 2 and (values[1:] > values[:-1]).all():
            raise ValueError(
                f"The column {name!r} is a time or an index, not a channel. Leave it "
                f"out, for example with frame.set_index({name!r})."
            )


def check_rate(rate: Any) -> float | None:
    """Return a sampling rate in Hz, or None if it is not known."""
    return None if rate is None else check_number(rate, "sampling_rate")


def _check_names(
    names: Sequence[str] | None, shape: tuple[int, ...]
) -> list[str] | None:
    if names is None:
        return None
    names = [names] if isinstance(names, str) else [str(name) for name in names]
    if len(names) != shape[0]:
        raise ValueError(
            f"There are {len(names)} channel names for data of shape {shape}. Give one "
            "name per channel, and transpose the data if it is (time, channels)."
        )
    if len(set(names)) < len(names):
        raise ValueError(f"Channel names repeat in {names}. Give each its own name.")
    return names


def _check_condition(name: str, value: Any, n_samples: int) -> Any:
    values = np.asarray(value)
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise ValueError(
            f"Condition {name!r} must hold finite numbers, not {value!r}. Fill in what "
            "is missing, or leave the condition out."
        )
    if values.shape not in ((), (n_samples,)):
        raise ValueError(
            f"Condition {name!r} has the shape {values.shape}. Give one number, or a "
            f"value for each of the {n_samples} samples."
        )
    return values.astype(np.float64, copy=False) if values.ndim else float(values)
