"""Hilbert demodulation, and the kurtogram that chooses its band.

Frequencies are in cycles per sample, and signals run along the last axis.
"""

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

# The whole spectrum, then halves down to sixteenths of it, each overlapping its
# neighbours by half.
PARTS = (1, 2, 4, 8, 16)
BANDS = np.array(
    [
        np.array([start, start + 2]) / (4 * parts)
        for parts in PARTS
        for start in range(2 * parts - 1)
    ]
)
MIN_BINS = 64  # with fewer, a band's kurtosis is mostly chance


def envelope(
    data: np.ndarray, band: ArrayLike = (0, 0.5), *, whiten: bool = False
) -> np.ndarray:
    """Return the amplitude within ``band``, sample by sample.

    ``band`` is a pair of edges, or an array of pairs that broadcasts to the signals.
    ``whiten`` first gives every frequency the same amplitude.
    """
    spectra, length = _analytic_spectra(data, whiten), data.shape[-1]
    bins, edges = np.arange(spectra.shape[-1]), np.multiply(band, length)
    spectra *= (edges[..., :1] - 1e-6 <= bins) & (bins <= edges[..., 1:] + 1e-6)
    return np.abs(scipy.fft.ifft(spectra, length, norm="forward", overwrite_x=True))


def kurtogram(data: np.ndarray, *, whiten: bool = False) -> np.ndarray:
    """Return the spectral kurtosis in each of ``BANDS``, along a new last axis.

    It is 0 for noise, -1 for a tone, and -2 where the band is too narrow to tell.
    """
    spectra = _analytic_spectra(data, whiten)
    kurtoses = np.full((*spectra.shape[:-1], len(BANDS)), -2.0)
    edges = np.round(BANDS * 2 * spectra.shape[-1]).astype(int)
    for index, (low, high) in enumerate(edges):
        if high - low < MIN_BINS:
            break
        n_fft = scipy.fft.next_fast_len(high - low)
        band = scipy.fft.ifft(spectra[..., low:high], n_fft)
        # The jump from a signal's end to its start would pass for an impact.
        power = np.abs(band[..., n_fft // 16 : -n_fft // 16]).astype(float) ** 2
        mean = power.mean(-1)
        # Unlike vecdot, einsum wakes no BLAS threads, which would spin between bands.
        spread = np.einsum("...i,...i", power, power) / power.shape[-1]
        kurtoses[..., index] += spread / np.where(mean > 0, mean**2, 1)
    return kurtoses


def chance_kurtosis(length: int) -> np.ndarray:
    """Return by how much each of ``BANDS`` can beat the whole spectrum in noise."""
    n_bins = np.ptp(BANDS[1:], axis=1) * length
    standard_errors = np.where(n_bins < MIN_BINS - 1, np.inf, 2 / np.sqrt(n_bins))
    return np.r_[0, 8 * standard_errors]  # so many, because the tail is long


def _analytic_spectra(data: np.ndarray, whiten: bool) -> np.ndarray:
    """Return the half of the analytic signal's spectrum that is not zero."""
    # Less its first sample, a constant signal is zero without rounding error.
    spectra = scipy.fft.rfft(data - data[..., :1], norm="forward")
    spectra[..., 0] = 0
    if whiten:
        scale = np.abs(spectra) * data.shape[-1] ** 0.5
        np.divide(spectra, scale, out=spectra, where=scale > 0)
    spectra[..., : (data.shape[-1] + 1) // 2] *= 2
    return spectra
