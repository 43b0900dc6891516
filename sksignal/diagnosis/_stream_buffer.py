"""The samples of a stream that windows still need."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sksignal.core import condition_key
from sksignal.dsp import OVERLOAD, window_quality
from sksignal.utils import stretch_series


@dataclass(frozen=True, eq=False)
class StreamBuffer:
    """Samples from the next window's start on. Changes give a new buffer."""

    position: int = 0  # in the stream, of the next window's start
    n_seen: int = 0
    samples: Any = None
    series: dict[str, np.ndarray] = field(default_factory=dict)
    latest: dict[str, float] = field(default_factory=dict)

    def __len__(self) -> int:
        return max(self.n_seen - self.position, 0)

    def extended(self, chunk: np.ndarray, conditions: dict[str, Any]) -> "StreamBuffer":
        """Append samples. A condition is a number until it varies, then a series."""
        size = chunk.shape[1]
        skip = max(self.position - self.n_seen, 0)  # between windows that lie apart
        series, latest = {}, dict(self.latest)
        conditions = {condition_key(name): value for name, value in conditions.items()}
        for name, value in (self.latest | conditions).items():
            value = np.asarray(value, float)
            if value.shape not in ((), (size,)):
                raise ValueError(
                    f"Condition {name!r} has the shape {value.shape}. Give one number, "
                    f"or a value for each of the chunk's {size} samples."
                )
            # Samples that came before a condition was first given have no value.
            before = self.latest.get(name, np.nan if len(self) else value)
            if name in self.series or value.ndim or value != before:
                past = self.series.get(name, np.resize(before, len(self)))
                series[name] = np.append(past, np.broadcast_to(value, size)[skip:])
            if value.size:
                latest[name] = float(value.flat[-1])
        if not size:
            return replace(self, series=series, latest=latest)
        samples = chunk[:, skip:]
        if len(self):
            samples = np.concatenate([self.samples, samples], axis=1)
        return StreamBuffer(self.position, self.n_seen + size, samples, series, latest)

    def advanced(self, distance: int) -> "StreamBuffer":
        """Move the start on. What stays is copied: callers may reuse their chunk."""
        samples = None if self.samples is None else self.samples[:, distance:].copy()
        series = {name: past[distance:].copy() for name, past in self.series.items()}
        position = self.position + distance
        return StreamBuffer(position, self.n_seen, samples, series, self.latest)

    def quality(self, starts: np.ndarray, length: int, rate: Any) -> np.ndarray:
        """Return the ``Quality`` measures of each channel in some windows."""
        channels = np.arange(0, self.samples.size, len(self))
        length = min(length, len(self))  # a resampler's stride is rounded up
        offsets = np.minimum(starts, len(self) - length)[:, np.newaxis] + channels
        return window_quality(self.samples, offsets, length, rate)

    def condition_means(self, starts: np.ndarray, length: int) -> dict[str, np.ndarray]:
        """Return each condition's mean in some windows; NaN where it has a gap."""
        means = {name: np.full(len(starts), v) for name, v in self.latest.items()}
        ends = np.minimum(starts + length, len(self))
        for name, values in self.series.items():
            is_known = is_measured(values)
            sums = np.cumsum([np.where(is_known, values, 0), ~is_known], axis=1)
            sums = np.pad(sums, ((0, 0), (1, 0)))
            total, n_gaps = sums[:, ends] - sums[:, starts]
            means[name] = np.where(n_gaps, np.nan, total / (ends - starts))
        return means

    def conditions(self, span: int, length: int) -> dict[str, Any]:
        """Return the conditions of the first ``span`` samples, as ``length`` values.

        Gaps hold zeros, which no answer may depend on.
        """
        return self.latest | {
            name: stretch_series(
                np.where(is_measured(values), values, 0)[:span], length
            )
            for name, values in self.series.items()
        }


def is_measured(values: np.ndarray) -> np.ndarray:
    return np.abs(values) < OVERLOAD
