"""A recording on its way from a file to the user."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sksignal.core import Recording

_N_PROBES = 64


@dataclass
class Piece:
    """All of a file, or a stretch of it between two gaps."""

    recording: Recording
    source: str  # What messages call it.
    probe: np.ndarray  # A few samples, which stay in memory when the rest does not.
    rows: np.ndarray | slice  # In a long table, the row nearest to each sample.
    codes: dict[str, Any] = field(default_factory=dict)  # Columns with one value.

    def pick(self, channels: list[int]) -> "Piece":
        """Keep only some channels, without reading samples that are on disk."""
        recording = self.recording.select(channels)
        return replace(self, recording=recording, probe=self.probe[channels])


def probe(data: np.ndarray) -> np.ndarray:
    """Return samples from all along a recording, with zero for what is missing."""
    samples = spread_out(data, _N_PROBES).astype(np.float64)
    samples[~np.isfinite(samples)] = 0
    return samples


def spread_out(values: np.ndarray, count: int) -> np.ndarray:
    """Pick ``count`` values along the last axis, at places that follow no period."""
    golden = np.arange(count) * 0.6180339887 % 1
    return values[..., (golden * values.shape[-1]).astype(np.intp)]
