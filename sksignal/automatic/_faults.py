"""The features of the family that reads a bearing's fault orders."""

from functools import partial

import numpy as np
from sklearn.pipeline import FeatureUnion

from sksignal.features import OrderFeatures
from sksignal.preprocessing import Envelope


def fault_evidence(
    orders: dict[str, float], turns: np.ndarray, length: int
) -> FeatureUnion:
    """Return each fault's share of the knocking, in three envelopes.

    Stray spikes mislead the most impulsive band, gear tones mislead the whole band,
    and whitening drowns a narrow resonance. They seldom fail together.
    """
    revolutions = turns.max() * length
    slowest = OrderFeatures.min_cycles / revolutions
    shares = partial(
        OrderFeatures,
        # With none fast enough it raises, and says why.
        {name: order for name, order in orders.items() if order >= slowest} or orders,
        n_harmonics=3,
        tolerance=0.015,
        combine_harmonics=True,
        relative="share",
    )
    return FeatureUnion(
        [
            ("impulsive", shares(envelope=Envelope("each"))),
            ("whole", shares(envelope=Envelope(None))),
            ("whitened", shares(envelope=Envelope(None, whiten=True))),
        ]
    )
