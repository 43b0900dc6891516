"""Band-pass filtering and Hilbert demodulation."""

from typing import Any

import numpy as np
import scipy.fft

from sksignal.core import Block, SignalTransformer, WindowArray, require_length
from sksignal.utils import check_choice

# The bands that spectral kurtosis compares, in cycles per sample: the whole spectrum,
# then halves down to sixteenths of it, each overlapping its neighbours by half.
CANDIDATES = np.array(
    [
        np.array([start, start + 2]) / (4 * parts)
        for parts in (1, 2, 4, 8, 16)
        for start in range(2 * parts - 1)
    ]
)
MIN_BINS = 64  # with fewer, a band's kurtosis is mostly chance
MAX_SURVEYED = 256  # signals that "auto" reads
CHUNK_SAMPLES = 2**16


class Envelope(SignalTransformer):
    """The amplitude of each channel within a band, sample by sample.

    A damaged bearing or tooth rings a resonance at every impact. The envelope drops
    the ringing and keeps the rhythm, which :class:`OrderFeatures` then reads. The
    filter works on the FFT, so it shifts nothing in time, and it drops the mean.

    Parameters
    ----------
    band_hz : (float, float), {"auto", "each"} or None, default="auto"
        The band's edges, or None for the whole spectrum. ``"auto"`` learns for each
        channel the band of highest spectral kurtosis, where impacts stand out most.
        ``"each"`` chooses that band anew for every signal, which suits parts that
        ring at different frequencies.
    whiten : bool, default=False
        First give every frequency the same amplitude (cepstral pre-whitening). That
        silences gear and shaft tones, and the sensor's gain with them.
    sampling_rate : float, optional
        In Hz, for bare arrays. Only a band given by its edges needs it.

    Attributes
    ----------
    bands_ : ndarray of shape (n_channels, 2) or None
        Each channel's band in cycles per sample, or None under ``"each"``.
    bands_hz_ : ndarray of shape (n_channels, 2) or None
        The same in Hz, if the sampling rate is known.

    Examples
    --------
    >>> import numpy as np
    >>> from sksignal import Envelope
    >>> t = np.arange(1000) / 1000
    >>> x = (2 + np.cos(2 * np.pi * 5 * t)) * np.sin(2 * np.pi * 200 * t)
    >>> envelope, = Envelope((150, 250), sampling_rate=1000).fit_transform([x])
    >>> envelope[[0, 50, 100]].round(6)
    array([3., 2., 1.])
    """

    def __init__(
        self,
        band_hz: tuple[float, float] | str | None = "auto",
        *,
        whiten: bool = False,
        sampling_rate: float | None = None,
    ) -> None:
        self.band_hz = band_hz
        self.whiten = whiten
        self.sampling_rate = sampling_rate

    def _fit(self, windows: WindowArray, y: Any) -> None:
        self.bands_: np.ndarray | None = None
        if not isinstance(self.band_hz, str):
            self.bands_ = np.tile(self._given_band(), (windows.n_channels, 1))
        elif check_choice(self.band_hz, "band_hz", ["auto", "each"]) == "auto":
            surveyed = windows.take(slice(None, None, -(-len(windows) // MAX_SURVEYED)))
            kurtoses = surveyed.map_blocks(lambda b: _kurtoses(self._spectra(b.data)))
            self.bands_ = CANDIDATES[np.concatenate(kurtoses).mean(0).argmax(-1)]
        rate = self.sampling_rate_
        self.bands_hz_ = (
            self.bands_ * rate if rate and self.bands_ is not None else None
        )

    def _given_band(self) -> np.ndarray:
        if self.band_hz is None:
            return CANDIDATES[0]
        rate = self._require_rate("band_hz")
        band = np.asarray(self.band_hz, dtype=float) / rate
        if band.shape != (2,) or not 0 <= band[0] < band[1] <= 0.5 * (1 + 1e-4):
            raise ValueError(
                "band_hz must be two ascending frequencies from 0 to the Nyquist "
                f"frequency, {rate / 2:g} Hz, not {self.band_hz!r}."
            )
        return band

    def _check_windows(self, windows: WindowArray) -> None:
        if self.bands_ is not None and np.ndim(self.band_hz):  # type: ignore[arg-type]
            needed = int(np.ceil(1 / np.ptp(self.bands_[0])))
            fix = "Widen the band, or use longer signals."
            require_length(windows, needed, f"the {needed} that the band needs", fix)

    def _spectra(self, data: np.ndarray) -> np.ndarray:
        """Return the half of the analytic signal's spectrum that is not zero."""
        # Less its first sample, a constant signal is zero without rounding error.
        spectra = scipy.fft.rfft(data - data[..., :1], norm="forward")
        spectra[..., 0] = 0
        if self.whiten:
            scale = np.abs(spectra) * data.shape[-1] ** 0.5
            np.divide(spectra, scale, out=spectra, where=scale > 0)
        spectra[..., : (data.shape[-1] + 1) // 2] *= 2
        return spectra

    def _compute(self, block: Block) -> np.ndarray:
        envelopes = np.empty_like(block.data)
        # A whole block's complex copies would fall out of the cache.
        size = max(CHUNK_SAMPLES // envelopes[0].size, 1)
        for start in range(0, len(block), size):
            rows = slice(start, start + size)
            np.abs(self._analytic(block.data[rows]), out=envelopes[rows])
        return envelopes

    def _analytic(self, data: np.ndarray) -> np.ndarray:
        spectra, bands, length = self._spectra(data), self.bands_, data.shape[-1]
        if bands is None:
            bands = CANDIDATES[_kurtoses(spectra).argmax(-1)]
        bins, edges = np.arange(spectra.shape[-1]), bands * length
        spectra *= (edges[..., :1] - 1e-6 <= bins) & (bins <= edges[..., 1:] + 1e-6)
        return scipy.fft.ifft(spectra, length, norm="forward", overwrite_x=True)


def _kurtoses(spectra: np.ndarray) -> np.ndarray:
    """Return the spectral kurtosis in each candidate: 0 for noise, -1 for a tone."""
    kurtoses = np.full((*spectra.shape[:2], len(CANDIDATES)), -2.0)
    edges = np.round(CANDIDATES * 2 * spectra.shape[-1]).astype(int)
    for index, (low, high) in enumerate(edges):
        if high - low < MIN_BINS:
            break
        n_fft = scipy.fft.next_fast_len(high - low)
        band = scipy.fft.ifft(spectra[..., low:high], n_fft)
        # The jump from a signal's end to its start would pass for an impact.
        power = np.abs(band[..., n_fft // 16 : -n_fft // 16]).astype(float) ** 2
        mean = power.mean(-1)
        spread = np.vecdot(power, power) / power.shape[-1]
        kurtoses[..., index] += spread / np.where(mean > 0, mean**2, 1)
    return kurtoses
