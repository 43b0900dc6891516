"""The discrete wavelet transform of many rows at once, as PyWavelets defines it."""

from functools import lru_cache

import numpy as np
import pywt

from sksignal.core import kernel

TILE = 512  # coefficients worked on at a time, so that all taps find them in cache


def decompose(
    rows: np.ndarray, wavelet: pywt.Wavelet, level: int, mode: str
) -> list[np.ndarray]:
    """Return the approximation of each row, then its details from coarse to fine."""
    filters = np.array([wavelet.dec_lo[::-1], wavelet.dec_hi[::-1]], rows.dtype)
    details = []
    for _ in range(level):
        extension = _extension(rows.shape[1], wavelet.dec_len, mode)
        rows, detail = _split(rows, filters, *extension)
        rows.flags.writeable = detail.flags.writeable = False  # one compiled type
        details.append(detail)
    return [rows, *details[::-1]]


def _extension(length: int, n_taps: int, mode: str) -> tuple:
    """Describe the samples beyond the ends as weighted sums of samples near them."""
    near = min(length, 2 * n_taps + length % 2)
    n_out, left, sources, targets, weights = _short_extension(near, n_taps, mode)
    return n_out + (length - near) // 2, left, sources, targets, weights


@lru_cache(maxsize=1024)
def _short_extension(length: int, n_taps: int, mode: str) -> tuple:
    """Every mode is linear, so padding an identity matrix reveals its weights.

    Places at the far end count backwards, so that they hold for any longer signal.
    """
    n_out = pywt.dwt_coeff_len(length, n_taps, mode)
    left = n_taps // 2 - 1 if mode == "periodization" else n_taps - 2
    size = 2 * n_out + n_taps - 2
    widths = left + 1, size - left - length + 1  # PyWavelets may refuse a width of 0
    padded = np.array([pywt.pad(unit, widths, mode) for unit in np.eye(length)])
    padded = padded[:, 1 : size + 1]
    padded[:, left : left + length] = 0
    sources, targets = np.nonzero(padded)
    weights = padded[sources, targets]
    sources = np.where(sources < length // 2, sources, sources - length)
    return (
        n_out,
        left,
        sources,
        np.where(targets < left, targets, targets - size),
        weights,
    )


@kernel(fastmath={"contract"})
def _split(
    rows: np.ndarray,
    filters: np.ndarray,
    n_out: int,
    left: int,
    sources: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return one level's approximations and details."""
    n_rows, length = rows.shape
    n_pairs = filters.shape[1] // 2
    approximations = np.empty((n_rows, n_out), rows.dtype)
    details = np.empty((n_rows, n_out), rows.dtype)
    # With even and odd samples apart, every loop below runs over adjacent memory.
    phases = np.zeros((2, n_out + n_pairs - 1), rows.dtype)
    for row in range(n_rows):
        x = rows[row]
        first = phases[left % 2, left // 2 :]
        second = phases[(left + 1) % 2, (left + 1) // 2 :]
        for i in range(length // 2):
            first[i], second[i] = x[2 * i], x[2 * i + 1]
        if length % 2:
            first[length // 2] = x[length - 1]
        for target in targets:
            phases[target & 1, target >> 1] = 0
        for k, target in enumerate(targets):
            phases[target & 1, target >> 1] += weights[k] * x[sources[k]]

        for begin in range(0, n_out, TILE):
            low = approximations[row, begin : begin + TILE]
            high = details[row, begin : begin + TILE]
            for i in range(len(low)):
                low[i] = high[i] = 0
            for pair in range(n_pairs):
                even, odd = phases[0, begin + pair :], phases[1, begin + pair :]
                low_even, low_odd = filters[0, 2 * pair], filters[0, 2 * pair + 1]
                high_even, high_odd = filters[1, 2 * pair], filters[1, 2 * pair + 1]
                for i in range(len(low)):
                    a, b = even[i], odd[i]
                    low[i] += low_even * a + low_odd * b
                    high[i] += high_even * a + high_odd * b
    return approximations, details
