"""The lazy array of windows that every signal step reads, block by block."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from sksignal.core._loading import load_windows
from sksignal.core._signals import Signals
from sksignal.utils import kernel, thread_count, thread_map

Result = TypeVar("Result")
Rows = slice | np.ndarray

# Samples in a block: few enough to stay in cache, enough to dwarf Python's overhead.
BLOCK_SAMPLES = 2**18


@dataclass(frozen=True, eq=False)
class WindowArray:
    """A ``(windows, channels, length)`` array that holds offsets, not samples.

    Whole recordings are the trivial case: one window each, and the only one whose
    lengths may differ. :meth:`take` and :meth:`apply` return views that work out
    their samples from their parent's whenever a block is read.
    """

    signals: Signals
    recording: np.ndarray  # the recording that each window comes from
    starts: np.ndarray
    spans: np.ndarray  # each window's length in its recording
    lengths: np.ndarray  # and after the functions applied since
    n_channels: int
    sampling_rate: float | None
    channel_names: list[str] | None
    dtype: np.dtype
    step: int | None = None  # the usual distance between starts
    parent: "WindowArray | None" = None
    parent_rows: np.ndarray | None = None
    function: "Callable[[Block], np.ndarray] | None" = None

    ndim = 3

    @classmethod
    def whole(cls, signals: Signals) -> "WindowArray":
        """Return each recording as one window."""
        recording = np.arange(len(signals))
        return cls(
            signals,
            recording,
            np.zeros_like(recording),
            signals.lengths,
            signals.lengths,
            signals.n_channels,
            signals.sampling_rate,
            signals.channel_names,
            signals.dtype,
        )

    def __len__(self) -> int:
        return len(self.recording)

    @cached_property
    def is_ragged(self) -> bool:
        return self.step is None and bool(np.ptp(self.spans))

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape as an array, which ragged recordings do not have."""
        if self.is_ragged:
            other = np.argmax(self.lengths != self.lengths[0])
            raise ValueError(
                f"This step needs equal lengths, but recording {self.recording[other]} "
                f"has {self.lengths[other]} samples and recording {self.recording[0]} "
                f"has {self.lengths[0]}. Put a SlidingWindow before it."
            )
        return len(self), self.n_channels, int(self.lengths[0])

    @property
    def condition_names(self) -> list[str]:
        """The conditions that any recording has."""
        known = self.signals.conditions or []
        return list({name: None for conditions in known for name in conditions})

    def known(self, field: str) -> list:
        """Return a field of ``Recording`` for each window, or None where unknown."""
        items = self.signals.items or [None] * len(self.signals)
        return [getattr(items[i], field, None) for i in self.recording.tolist()]

    @property
    def groups(self) -> np.ndarray | None:
        """The group of each window's recording, or None if no recording has one."""
        groups = [getattr(item, "group", None) for item in self.signals.items or []]
        if all(group is None for group in groups):
            return None
        if None in groups:
            raise ValueError(
                f"Recording {groups.index(None)} has no group, but others have. Give "
                "every recording a group, or pass groups=."
            )
        codes = {group: code for code, group in enumerate(dict.fromkeys(groups))}
        return np.array([codes[group] for group in groups])[self.recording]

    def condition(self, name: str, rows: Rows = slice(None)) -> np.ndarray:
        """Return a condition's mean in each window."""
        recording, starts, spans = (
            self.recording[rows],
            self.starts[rows],
            self.spans[rows],
        )
        means = np.empty(len(recording))
        edges = [0, *(np.flatnonzero(np.diff(recording)) + 1), len(recording)]
        for run in map(slice, edges[:-1], edges[1:]):
            value = self.signals.condition(name, recording[run.start])
            if not isinstance(value, float):
                begins = starts[run] - starts[run].min()
                ends = begins + spans[run]
                series = value[starts[run].min() :][: ends.max()]
                sums = np.concatenate([[0], np.cumsum(series - series[0])])
                value = series[0] + (sums[ends] - sums[begins]) / spans[run]
            means[run] = value
        return means

    def take(self, rows: Rows) -> "WindowArray":
        """Return some of the windows, or repeat them, without reading any."""
        rows = np.arange(len(self))[rows]
        return replace(
            self,
            recording=self.recording[rows],
            starts=self.starts[rows],
            spans=self.spans[rows],
            lengths=self.lengths[rows],
            parent=self,
            parent_rows=rows,
            function=None,
        )

    def apply(
        self, function: "Callable[[Block], np.ndarray]", **changes: Any
    ) -> "WindowArray":
        """Return ``function`` of the windows, lazily; ``changes`` describe it."""
        return replace(
            self, parent=self, parent_rows=None, function=function, **changes
        )

    def block(self, rows: Rows, opened: dict | None = None) -> "Block":
        """Read a few windows. ``opened`` is a cache of open recordings."""
        opened = {} if opened is None else opened
        lengths = np.array(self.lengths[rows])
        if self.parent is None:
            where = self.recording[rows], self.starts[rows]
            samples, offsets = load_windows(self.signals, *where, lengths, opened)
            return Block(self, rows, samples, offsets, lengths)
        theirs = rows if self.parent_rows is None else self.parent_rows[rows]
        block = self.parent.block(theirs, opened)
        if self.function is None:
            return Block(self, rows, block.samples, block.offsets, lengths)
        samples = np.ascontiguousarray(self.function(block), self.dtype).reshape(-1)
        samples.flags.writeable = False
        offsets = np.arange(0, samples.size, lengths[0]).reshape(-1, self.n_channels)
        return Block(self, rows, samples, offsets, lengths)

    def map_blocks(
        self, function: "Callable[[Block], Result]", *, in_place: bool = False
    ) -> list[Result]:
        """Apply ``function`` to cache-sized blocks of equal length, on all cores.

        ``block.rows`` says which windows a block holds. A function that reads
        ``block.samples`` and never ``block.data`` says ``in_place``. It gets more
        overlapping windows at a time, and recordings of any lengths together. The
        blocks do not depend on the thread count.
        """
        blocks = self._partition(in_place)

        def run(task: list[Rows]) -> list[Result]:
            opened: dict = {}
            return [function(self.block(rows, opened)) for rows in task]

        # Neighbouring blocks go to one thread, so that a file is read once.
        size = -(-len(blocks) // (8 * thread_count()))
        tasks = [blocks[i : i + size] for i in range(0, len(blocks), size)]
        return [result for task in thread_map(run, tasks) for result in task]

    def check_finite(self) -> None:
        """Raise now for NaN or infinity. Files are checked as they are read."""
        if self.step is None and not self.signals.on_disk:
            recordings = WindowArray.whole(self.signals)
            recordings.map_blocks(lambda block: None, in_place=True)

    def stack(self, rows: Rows | None = None) -> np.ndarray:
        """Return the windows, or a batch of them, as a new array."""
        shape = self.shape
        if rows is not None:
            return np.require(self.block(rows).data, requirements="W")
        stacked = np.empty(shape, self.dtype)
        self.map_blocks(lambda block: stacked.__setitem__(block.rows, block.data))
        return stacked

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> np.ndarray:
        return np.asarray(self.stack(), dtype)

    def __getitem__(self, key: Any) -> Any:
        """Select windows lazily, as cross-validation does; other keys read them."""
        rows = key[0] if isinstance(key, tuple) and key[1:] == (...,) else key
        if isinstance(rows, slice | list | np.ndarray):
            return self.take(np.arange(len(self))[rows])
        if isinstance(rows, int | np.integer):
            return self.stack(np.array([rows]))[0]
        return self.stack()[key]

    def _partition(self, in_place: bool) -> list[Rows]:
        if not self.is_ragged:
            size = self._block_size(0, in_place)
            return [slice(i, i + size) for i in range(0, len(self), size)]
        if in_place and self.parent is None:
            filled = np.cumsum(self.spans) * self.n_channels // BLOCK_SAMPLES
            edges = [0, *(np.flatnonzero(np.diff(filled)) + 1), len(self)]
            return list(map(slice, edges[:-1], edges[1:]))
        order = np.argsort(self.spans, kind="stable")
        blocks: list[Rows] = []
        for rows in np.split(order, np.flatnonzero(np.diff(self.spans[order])) + 1):
            size = self._block_size(rows[0], in_place)
            blocks += [rows[i : i + size] for i in range(0, len(rows), size)]
        return blocks

    def _block_size(self, row: int, in_place: bool) -> int:
        length = int(max(self.spans[row], self.lengths[row]))
        per_channel = BLOCK_SAMPLES // max(self.n_channels, self.signals.n_channels)
        if in_place and self.parent is None and self.step and self.step < length:
            # A row of results weighs about as much as 32 samples. Covering two
            # lengths keeps the cost per window flat however long the windows are.
            return max(per_channel // (self.step + 32), 2 * length // self.step)
        return max(per_channel // max(length, 16), 1)


@dataclass(frozen=True, eq=False)
class Block:
    """A few windows, ready to be read.

    Most steps use :attr:`data`, and get windows of one :attr:`length`. Kernels that
    read in place find window ``i`` of channel ``c`` at
    ``samples[offsets[i, c] :][: lengths[i]]``.
    """

    windows: WindowArray
    rows: Rows
    samples: np.ndarray
    offsets: np.ndarray
    lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets)

    @property
    def length(self) -> int:
        return int(self.lengths[0])

    @property
    def sampling_rate(self) -> float | None:
        return self.windows.sampling_rate

    @property
    def indices(self) -> np.ndarray:
        """``rows`` as an array."""
        if isinstance(self.rows, slice):
            return np.arange(*self.rows.indices(len(self.windows)))
        return self.rows

    @cached_property
    def data(self) -> np.ndarray:
        """The read-only, contiguous ``(windows, channels, length)`` array."""
        data = _gather(self.samples, self.offsets, self.length)
        return data.reshape(*self.offsets.shape, self.length)

    def select(self, channels: np.ndarray) -> "Block":
        """Return the block with only these channels."""
        return replace(self, offsets=self.offsets.take(channels, axis=1))

    def condition(self, name: str) -> np.ndarray:
        """Return a condition's mean in each window."""
        return self.windows.condition(name, self.rows)

    def known(self, field: str) -> list:
        """Return a field of ``Recording`` for each window, or None where unknown."""
        return self.windows.take(self.rows).known(field)

    def condition_series(self, name: str) -> np.ndarray | None:
        """Return a condition as ``(windows, length)``, or None if it never varies."""
        windows = self.windows
        values = [
            windows.signals.condition(name, index)
            for index in windows.recording[self.rows].tolist()
        ]
        if all(isinstance(value, float) for value in values):
            return None
        series = np.empty((len(self), windows.spans[self.rows][0]))
        starts = windows.starts[self.rows]
        for row, value, start in zip(series, values, starts, strict=True):
            row[:] = value[start : start + len(row)] if np.ndim(value) else value
        return series


def _gather(samples: np.ndarray, offsets: np.ndarray, length: int) -> np.ndarray:
    offsets = offsets.reshape(-1)
    if _is_packed(offsets, length):
        return samples[offsets[0] : offsets[-1] + length]
    shape = len(samples) - length + 1, length
    data = np.ndarray(shape, samples.dtype, samples, 0, samples.strides * 2)[offsets]
    data.flags.writeable = False
    return data


@kernel
def _is_packed(offsets: np.ndarray, length: int) -> bool:
    i = 1
    while i < len(offsets) and offsets[i] == offsets[i - 1] + length:
        i += 1
    return i == len(offsets)
