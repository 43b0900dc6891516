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
    rows: np.ndarray | slice  # The row of the file that is nearest to each sample.
    codes: dict[str, Any] = field(default_factory=dict)  # Columns with one value.

    def pick(self, channels: list[int]) -> "Piece":
        """Keep only some channels, without reading samples that are on disk."""
        recording = self.recording.select(channels)
        return replace(self, recording=recording, probe=self.probe[channels])


def probe(data: np.ndarray) -> np.ndarray:
    """Return samples from all along a recording, with zero for what is missing."""
    # Steps of the golden ratio do not keep time with any period of the signal.
    places = np.arange(_N_PROBES) * 0.6180339887 % 1 * data.shape[1]
    samples = data[:, places.astype(np.intp)].astype(np.float64)
    return np.where(np.isfinite(samples), samples, 0.0)
