"""Find recordings that hold the same samples."""

import numpy as np

from sksignal.core import Recording
from sksignal.io._piece import probe

# Of a channel's range. A copy that was saved with fewer digits is still a copy.
_COPY_TOLERANCE = 1e-4


def find_copies(
    recordings: list[Recording], probes: list[np.ndarray] | None = None
) -> dict[int, int]:
    """Map each copy to its original. Only pairs whose probes agree are read in full."""
    probes = probes or [probe(recording.data.real) for recording in recordings]
    sums = np.array([samples.sum() for samples in probes])
    order = np.argsort(sums)
    ranked = sums[order]
    copies: dict[int, int] = {}
    for i, samples in enumerate(probes):
        reach = _tolerance(samples).sum() * samples.shape[1]
        low, high = np.searchsorted(ranked, [sums[i] - reach, sums[i] + reach * 1.01])
        # Flat recordings, whose reach is zero, are alike without being copies.
        for j in np.sort(order[low:high]).tolist():
            if (
                j < i
                and j not in copies
                and recordings[j].shape == recordings[i].shape
                and same_samples(samples, probes[j])
                and same_samples(recordings[i].data, recordings[j].data)
            ):
                copies[i] = j
                break
    return copies


def same_samples(first: np.ndarray, second: np.ndarray) -> bool:
    """Tell whether two ``(channels, time)`` arrays differ only by rounding."""
    return np.allclose(first, second, 0, _tolerance(first), equal_nan=True)


def _tolerance(samples: np.ndarray) -> np.ndarray:
    high, low = (end.reduce(samples.real, axis=1) for end in (np.fmax, np.fmin))
    return _COPY_TOLERANCE * np.nan_to_num(high.astype(float) - low)[:, np.newaxis]
