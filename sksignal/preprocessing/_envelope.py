"""Band-pass filtering and Hilbert demodulation."""

from typing import Any

import numpy as np

from sksignal.core import Block, SignalTransformer, WindowArray, require_length
from sksignal.dsp import BANDS, chance_kurtosis, envelope, kurtogram
from sksignal.utils import check_choice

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
    handicaps_ : ndarray or float
        What ``"each"`` takes off the kurtosis of each candidate band. If the lengths
        differ at fit, it is what noise reaches by chance in the shortest signal, so
        that the choice does not follow the length. Otherwise it is 0.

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
            kurtoses = surveyed.map_blocks(lambda block: self._kurtogram(block.data))
            self.bands_ = BANDS[np.concatenate(kurtoses).mean(0).argmax(-1)]
        shortest = windows.lengths.min()
        self.handicaps_ = chance_kurtosis(shortest) if windows.is_ragged else 0.0
        rate = self.sampling_rate_
        self.bands_hz_ = (
            self.bands_ * rate if rate and self.bands_ is not None else None
        )

    def _given_band(self) -> np.ndarray:
        if self.band_hz is None:
            return BANDS[0]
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

    def _compute(self, block: Block) -> np.ndarray:
        return self._demodulate(block.data, slice(None))

    def _demodulate(self, data: np.ndarray, channels: np.ndarray | slice) -> np.ndarray:
        """Return the envelopes of windows that hold only these channels."""
        envelopes = np.empty_like(data)
        # A whole block's complex copies would fall out of the cache.
        size = max(CHUNK_SAMPLES // data[0].size, 1)
        for start in range(0, len(data), size):
            chunk = data[start : start + size]
            if self.bands_ is None:
                bands = BANDS[(self._kurtogram(chunk) - self.handicaps_).argmax(-1)]
            else:
                bands = self.bands_[channels]
            envelopes[start : start + size] = envelope(chunk, bands, whiten=self.whiten)
        return envelopes

    def _kurtogram(self, data: np.ndarray) -> np.ndarray:
        return kurtogram(data, whiten=self.whiten)
