"""A recording on its way from a file to the user."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from sksignal.core import Deferred, Recording

_N_PROBES = 64


@dataclass
class Piece:
    """All of a file, or a stretch of it between two gaps."""

    recording: Recording
    source: str  # What messages call it.
    probe: np.ndarray  # A few samples, which stay in memory when the rest does not.
    rows: np.ndarray | slice  # The row of the file that is nearest to each sample.
    codes: dict[str, Any] = field(default_factory=dict)  # Columns with one value.

    def pick(self, channels: list[int]) -> "Piece":
        """Keep only some channels, without reading samples that are on disk."""
        old = self.recording
        data: Any
        if isinstance(old.source, Deferred):
            shape = (len(channels), old.shape[1])
            data = Deferred(partial(_rows_of, old, channels), shape, old.dtype)
        else:
            data = old.data[channels]
        recording = old.replace(
            data,
            channel_names=old.channel_names
            and [old.channel_names[c] for c in channels],
            units=old.units and [old.units[c] for c in channels],
        )
        return replace(self, recording=recording, probe=self.probe[channels])


def _rows_of(recording: Recording, channels: list[int]) -> np.ndarray:
    return recording.data[channels]


def probe(data: np.ndarray) -> np.ndarray:
    """Return samples from all along a recording, with zero for what is missing."""
    # Steps of the golden ratio do not keep time with any period of the signal.
    places = np.arange(_N_PROBES) * 0.6180339887 % 1 * data.shape[1]
    samples = data[:, places.astype(np.intp)].astype(np.float64)
    return np.where(np.isfinite(samples), samples, 0.0)
