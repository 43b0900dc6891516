"""Carry values per sample over to a signal that has more or fewer samples."""

import numpy as np


def stretch_series(values: np.ndarray, length: int) -> np.ndarray:
    """Interpolate a series to ``length`` samples that span the same time."""
    if len(values) == length:
        return values
    return np.interp(_positions(len(values), length), np.arange(len(values)), values)


def stretch_labels(labels: np.ndarray, length: int) -> np.ndarray:
    """Return the label at each of ``length`` samples that span the same time."""
    if len(labels) == length:
        return labels
    return labels[_positions(len(labels), length).astype(int)]


def _positions(before: int, after: int) -> np.ndarray:
    return np.arange(after) * before / after
