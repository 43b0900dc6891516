"""How channels move together."""

import numpy as np

from sksignal.core import Block, FeatureTransformer
from sksignal.dsp import finite_log
from sksignal.utils import Channels

MAX_PARTNERS = 8  # of a channel, so that many channels give no more than linear growth
OWN = ("mean", "log_std", "log_slope_std")
PAIRED = ("correlation_with", "slope_correlation_with", "log_std_of_difference_from")


class CrossChannelFeatures(FeatureTransformer):
    """Correlations and differences between channels, beside their means and spreads.

    A fault often breaks a relation between sensors while each stays in its usual
    range: a control surface stops following its command, or one phase lags another.
    For each pair there is the correlation of the signals, that of their slopes, and
    the log standard deviation of their difference. A constant channel has
    correlations of 0.

    Each channel is paired with the 8 that follow it, and after the last comes the
    first. So up to 17 channels give every pair.

    Parameters
    ----------
    channels : sequence of int or str, optional
        The channels to use. By default, all.

    Examples
    --------
    >>> import pandas as pd
    >>> from sksignal import CrossChannelFeatures
    >>> run = pd.DataFrame({"wanted": [0.0, 1, 2, 3], "measured": [6.0, 4, 2, 0]})
    >>> pairs = CrossChannelFeatures().set_output(transform="pandas")
    >>> pairs.fit_transform([run])["wanted_correlation_with_measured"].round(6).item()
    -1.0
    """

    def __init__(self, *, channels: Channels = None) -> None:
        self.channels = channels

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the column names, each of which starts with a channel's."""
        labels = self._channel_labels(input_features)
        names = [labels[channel] for channel in self.channels_]
        own = [f"{name}_{kind}" for kind in OWN for name in names]
        pairs = list(zip(*self._pairs(), strict=True))
        paired = [f"{names[i]}_{kind}_{names[j]}" for kind in PAIRED for i, j in pairs]
        return np.array(own + paired, dtype=object)

    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        n = len(self.channels_)
        first, second = np.triu_indices(n, 1)
        is_near = np.minimum(second - first, n - second + first) <= MAX_PARTNERS
        return first[is_near], second[is_near]

    def _compute(self, block: Block) -> np.ndarray:
        first, second = self._pairs()
        # Less its first sample, a constant signal is zero without rounding error.
        shifted = block.data - block.data[..., :1].astype(float)
        spreads: list[np.ndarray] = []
        correlations: list[np.ndarray] = []
        for values in np.diff(shifted), shifted:
            centred = values - values.mean(axis=-1, keepdims=True)
            covariance = centred @ centred.mT / values.shape[-1]
            std = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
            scale, shared = std[:, first] * std[:, second], covariance[:, first, second]
            spreads.insert(0, finite_log(std))
            correlations.insert(0, shared / np.where(scale > 0, scale, 1))
        total = std[:, first] ** 2 + std[:, second] ** 2
        # The floor keeps rounding error out of the logarithm for equal channels.
        apart = finite_log(np.sqrt(np.maximum(total - 2 * shared, 1e-12 * total)))
        means = block.data[..., 0] + shifted.mean(axis=-1)
        return np.hstack([means, *spreads, *correlations, apart])
