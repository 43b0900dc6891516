"""The envelope spectrum of every band of the kurtogram, on an axis of orders."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import grey_opening

from sksignal.dsp._envelope import BANDS, PARTS
from sksignal.dsp._lines import LineSpectra

LOW_ORDERS = 12  # of the signal's own spectrum, where the shaft shows
TONE_BLOCK = 6  # orders, at least
LOUDEST_LINE = 0.5  # of the amplitude of all the noise in its block
IMPULSIVE = 3  # a sum of tones has about 2
DYNAMIC_RANGE = 1e-4  # whitening lifts nothing that is weaker than this share
RIPPLE = 0.01  # a depth of modulation that any machine shows
IMPACT = 30  # times a band's median power, which noise reaches once in 1e9 samples


@dataclass(frozen=True)
class Demodulation:
    """What envelope analysis sees in one recording."""

    spectra: LineSpectra  # of each channel itself
    envelopes: LineSpectra  # of each band of each channel, as depths of modulation
    bands: np.ndarray  # of one channel, in cycles per sample
    struck: float  # the share of revolutions with an impact, in the band with most


def low_spectra(data: np.ndarray, revolutions: float) -> LineSpectra:
    """Return the first orders of ``(channels, time)`` signals."""
    return _low_orders(*_spectra(data, revolutions))


def demodulate(
    data: np.ndarray, revolutions: float, highest: float, reach: float, most_parts: int
) -> Demodulation:
    """Look in ``(channels, time)`` signals for impacts at orders up to ``highest``.

    The envelope spectra run to the order ``reach``, and the narrowest bands split the
    spectrum into ``most_parts``.
    """
    spectra, revolutions = _spectra(data, revolutions)
    flat = _flatten(spectra, int(max(highest, TONE_BLOCK) * revolutions))
    n_bins = flat.shape[1]
    length = _fast_length(2 * min(reach * revolutions, n_bins))
    # A band must hold several harmonics of the impacts.
    most_parts = min(most_parts, int(n_bins / (4 * highest * revolutions)))
    splits = [parts for parts in PARTS if parts <= max(most_parts, 1)]
    levels, struck = [], 0.0
    for parts in splits:
        power = _band_powers(flat, parts, length)
        levels.append(_modulation(power, length))
        starts = np.arange(int(revolutions)) * power.shape[-1] // int(revolutions)
        peaks = np.maximum.reduceat(power, starts, axis=-1)
        struck = max(struck, (peaks > IMPACT).mean(axis=-1).max())
    rows = np.concatenate(levels, axis=1)
    lines = LineSpectra.of(rows.reshape(-1, length), revolutions, 2)

    bands = BANDS[: rows.shape[1]]
    widths = np.tile(np.ptp(bands, axis=1), len(data)) * 2 * n_bins / revolutions
    is_beyond = lines.orders[:, np.newaxis] > 0.75 * widths
    lines = replace(lines, spread=np.where(is_beyond, np.inf, lines.spread + RIPPLE**2))
    return Demodulation(_low_orders(spectra, revolutions), lines, bands, float(struck))


def _fast_length(length: float) -> int:
    return scipy.fft.next_fast_len(int(length), real=True)


def _spectra(data: np.ndarray, revolutions: float) -> tuple[np.ndarray, float]:
    """Return complex spectra in single precision, and the revolutions in them."""
    length = scipy.fft.prev_fast_len(data.shape[1], real=True)
    x = data[:, :length] - data[:, :1]
    x = x - x.mean(axis=1, keepdims=True)
    x = (x / np.maximum(np.abs(x).max(axis=1, keepdims=True), 1e-30)).astype(np.float32)
    # Without a fade, a strong tone would leak over the whole spectrum.
    n_faded = int(min(data.shape[1] / revolutions, length / 16))
    fade = np.sin(np.linspace(0, np.pi / 2, n_faded)) ** 2
    x[:, :n_faded] *= fade
    x[:, length - n_faded :] *= fade[::-1]
    return scipy.fft.rfft(x, norm="forward"), revolutions * length / data.shape[1]


def _low_orders(spectra: np.ndarray, revolutions: float) -> LineSpectra:
    length = _fast_length(2 * min(LOW_ORDERS * revolutions, spectra.shape[1]))
    signals = scipy.fft.irfft(spectra, length, norm="forward")
    return LineSpectra.of(signals, revolutions, 4)


def _flatten(spectra: np.ndarray, block: int) -> np.ndarray:
    """Cut down gear and shaft tones, whose beats would pass for impacts, and whiten.

    Regular impacts put a line into every block of bins, whereas a tone and its
    sidebands fill only a few. So a bin is cut to the peaks of the blocks around it.
    """
    magnitudes, n_bins = np.abs(spectra) + 1e-30, spectra.shape[1]
    starts = np.arange(0, max(n_bins - block // 2, 1), block)
    sizes = np.diff(starts, append=n_bins)
    peaks = grey_opening(np.maximum.reduceat(magnitudes, starts, axis=1), (1, 5))
    sampled = starts[:, np.newaxis] + np.outer(sizes, np.arange(63)) // 63
    noise = np.median(magnitudes[:, sampled], axis=-1) * block**0.5
    limits = np.minimum(peaks, LOUDEST_LINE * noise).astype(np.float32)
    cut = np.minimum(magnitudes, np.repeat(limits, sizes, axis=1))
    phases = spectra / magnitudes
    # Very strong or very fast impacts are tones by that rule, but add up to pulses.
    are_pulses = _impulsiveness(phases * np.sqrt(magnitudes - cut)) > IMPULSIVE
    cut[are_pulses] = magnitudes[are_pulses]

    levels = np.sqrt(np.add.reduceat(cut**2, starts, axis=1) / sizes)
    levels += DYNAMIC_RANGE * levels.max(axis=1, keepdims=True) + 1e-7  # of rounding
    bins, centres = np.arange(n_bins), starts + sizes / 2
    smooth = np.array([np.interp(bins, centres, row) for row in levels], np.float32)
    return phases * (cut / smooth)


def _impulsiveness(spectra: np.ndarray) -> np.ndarray:
    """Return the mean square of the signals' power, over the square of its mean.

    It is the least of several stretches, which stray spikes seldom all reach.
    """
    n_fft = 8 * _fast_length(spectra.shape[1] / 8 + 1)
    signals = scipy.fft.ifft(spectra, n_fft, norm="forward")
    stretches = signals.reshape(len(spectra), 8, -1)[:, 1:-1]  # without the fades
    power = np.abs(stretches).astype(float) ** 2
    return ((power**2).mean(axis=-1) / (power.mean(axis=-1) ** 2 + 1e-300)).min(axis=1)


def _band_powers(spectra: np.ndarray, parts: int, length: int) -> np.ndarray:
    """Return ``(channels, bands, time)`` squared envelopes, over their medians."""
    hop = spectra.shape[1] // (2 * parts)
    bands = sliding_window_view(spectra, 2 * hop, axis=1)[:, ::hop][:, : 2 * parts - 1]
    # Squaring doubles the bandwidth, which must not fold back onto the orders in reach.
    n_fft = _fast_length(2 * hop + min(2 * hop, length // 2))
    power = np.abs(scipy.fft.ifft(bands, n_fft, norm="forward")) ** 2
    sample = np.sort(power[..., np.arange(499) * n_fft // 499])
    return power / (sample[..., 249:250] + 1e-6 * hop)


def _modulation(power: np.ndarray, length: int) -> np.ndarray:
    """Return ``length`` samples of the relative change in amplitude."""
    # The logarithm keeps a few stray spikes from drowning the rhythm.
    spectra = scipy.fft.rfft(np.log(1 + power / 2))[..., : length // 2 + 1]
    spectra /= 1.4 * spectra[..., :1].real + 1e-30  # the logarithm's slope in noise
    spectra[..., 0] = 0
    return scipy.fft.irfft(spectra, length, norm="forward")
