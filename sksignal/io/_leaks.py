"""Warn of what in a collection would make its scores too good."""

import filecmp
import warnings
from pathlib import Path

import numpy as np

from sksignal.core import Recording
from sksignal.io._files import listing


def warn_of_copies(paths: list[Path]) -> None:
    """Warn of two files with the same bytes. Only likely pairs are read in full."""
    seen: dict[tuple[int, int], Path] = {}
    copies = []
    for path in paths:
        size = path.stat().st_size
        with path.open("rb") as file:
            file.seek(size // 2)
            first = seen.setdefault((size, hash(file.read(4096))), path)
        if first != path and filecmp.cmp(first, path, shallow=False):
            copies.append(f"{path} repeats {first}")
    if copies:
        warnings.warn(
            "Some files are copies, and could be in the training set and the test set "
            f"at once: {listing(copies, 3)}. Keep one of each.",
            stacklevel=3,
        )


def warn_of_tags(recordings: list[Recording]) -> None:
    """Warn of a channel that holds one number per recording, as a fault code does."""
    suspects = np.arange(len(recordings[0]))
    levels = []
    for recording in recordings:
        data = recording.data
        suspects = np.array([c for c in suspects if _is_constant(data[c])])
        if not len(suspects):
            return
        levels.append(data[:, 0].copy())
    names = recordings[0].channel_names
    for channel in suspects[np.ptp(levels, axis=0)[suspects] > 0].tolist():
        warnings.warn(
            f"Channel {names[channel] if names else channel!r} is constant within each "
            "recording. If it is a label or an id, it tells a classifier the answer: "
            "choose the others with channels=. If it is a setting, list it in "
            "conditions=.",
            stacklevel=3,
        )


def _is_constant(samples: np.ndarray) -> bool:
    return bool(samples.min() == samples.max())
