"""A relative index of service life from the spread of the spectral peaks."""

from typing import Any, Self

import numpy as np

from sksignal.core import SignalStep
from sksignal.exceptions import DataWarning, warn
from sksignal.features import PeakGaussianFeatures
from sksignal.utils import Channels, SignalsLike


class ServiceLifeEstimator(SignalStep):
    """Compare the spread of a part's spectral peaks with that of healthy parts.

    The index is the spread of a Gaussian through the peaks, over the median spread of
    the healthy recordings seen in ``fit``, averaged over the channels. The median one
    gives 1, and the cantilever-beam paper reads 0.5 as half the life. It is a
    relative index, never a time. It exceeds 1 where damage widens the spectrum, and
    scatters widely where the peaks form no single hump. So check on parts of known
    state, at one length of recording, that it falls with damage on your rig.

    Parameters
    ----------
    n_peaks : int, default=14
    separation : float, default=0.005
    threshold : float, default=0.01
    window : str or tuple, optional
    sampling_rate : float, optional
    channels : list of int or str, optional
        All as in :class:`PeakGaussianFeatures`.

    Attributes
    ----------
    features_ : PeakGaussianFeatures
    reference_spread_ : ndarray of shape (n_channels,)
        The median spread of the healthy recordings. A constant channel has 0, and is
        left out of the index.

    Examples
    --------
    >>> import numpy as np
    >>> from sksignal import ServiceLifeEstimator
    >>> hz = np.arange(100, 400, 25)
    >>> sines = np.sin(2 * np.pi * np.outer(hz, np.arange(1000) / 1000))
    >>> healthy, worn = (np.exp(-(((hz - 220) / c) ** 2)) @ sines for c in (80, 40))
    >>> ServiceLifeEstimator().fit([healthy]).predict([healthy, worn]).round(2)
    array([1. , 0.5])
    """

    def __init__(
        self,
        n_peaks: int = 14,
        *,
        separation: float = 0.005,
        threshold: float = 0.01,
        window: Any = None,
        sampling_rate: float | None = None,
        channels: Channels = None,
    ) -> None:
        self.n_peaks = n_peaks
        self.separation = separation
        self.threshold = threshold
        self.window = window
        self.sampling_rate = sampling_rate
        self.channels = channels

    def fit(self, X: SignalsLike, y: Any = None) -> Self:
        """Learn the reference from healthy recordings only; ``y`` is ignored."""
        self._check_input(X, reset=True)
        features = PeakGaussianFeatures(**self.get_params())
        spreads = features.set_output(transform="default").fit_transform(X)[:, 2::3]
        reference = np.median(spreads, axis=0)
        if not reference.any():
            raise ValueError(
                "Most of the healthy recordings are constant, so they have no peaks to "
                "compare with. Fit on recordings of vibrating parts."
            )
        self.features_, self.reference_spread_ = features, reference
        return self

    def predict(self, X: SignalsLike) -> np.ndarray:
        """Return the index of each recording, of shape (n_recordings,)."""
        self._check_input(X, reset=False)
        spreads = self.features_.transform(X)[:, 2::3]
        is_live = self.reference_spread_ > 0
        ratios = spreads[:, is_live] / self.reference_spread_[is_live]
        for row in np.flatnonzero(~ratios.all(axis=1))[:1]:
            warn(
                f"Row {row} has a constant channel, which is left out of its index. "
                "With none left, the index is 0. Check the sensor.",
                DataWarning,
            )
        return ratios.sum(axis=1) / np.count_nonzero(ratios, axis=1).clip(1)
