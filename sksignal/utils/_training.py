"""Random numbers, validation splits and weights for training."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight

from sksignal.exceptions import FitWarning, warn


def as_generator(random_state: Any) -> np.random.Generator:
    """Return a generator. As in scikit-learn, None follows ``np.random.seed``."""
    return np.random.default_rng(
        check_random_state(None) if random_state is None else random_state
    )


def hold_out(
    y: np.ndarray, groups: Any, fraction: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return training and validation rows, by whole groups and stratified.

    ``groups=None`` makes each row a group. Every class keeps rows for training, so the
    validation rows may be few, or none.
    """
    codes = np.unique(y, return_inverse=True)[1]
    members = np.arange(len(y)) if groups is None else np.asarray(groups)
    members = np.unique(members, return_inverse=True)[1]
    counts = np.zeros((members.max() + 1, codes.max() + 1))
    np.add.at(counts, (members, codes), 1)

    total = counts.sum(axis=0)
    lacking, left = fraction * total, total.copy()
    is_held = np.zeros(len(counts), bool)
    for group in rng.permutation(len(counts)):
        count = counts[group]
        # Take a group if it brings the classes' shares nearer to the fraction, or
        # if its classes would otherwise have no validation at all.
        is_nearer = (count * (2 * lacking - count) / total**2).sum() > 0
        is_first = fraction > 0 and (left == total)[count > 0].all()
        if (is_nearer or is_first) and (count < left).all():
            is_held[group] = True
            lacking -= count
            left -= count
        elif (lacking <= 0).all():
            break
    if fraction and not is_held.any():
        warn(
            "Early stopping is off: holding out any recording or group would leave a "
            "class untrained. Give each class several.",
            FitWarning,
        )
    return np.flatnonzero(~is_held[members]), np.flatnonzero(is_held[members])


def balance_weights(
    y: np.ndarray, class_weight: Any, sample_weight: Any = None
) -> np.ndarray:
    """Return a weight per row. ``y`` has the labels that ``class_weight`` names."""
    weights = np.ones(len(y))
    if sample_weight is not None:
        weights = np.asarray(sample_weight, dtype=float)
        if weights.shape != (len(y),) or not (weights >= 0).all() or not weights.any():
            raise ValueError(
                f"sample_weight needs a number of at least 0 for each of the {len(y)} "
                "rows, and not every weight may be zero."
            )
    classes, codes = np.unique(y, return_inverse=True)
    by_class = compute_class_weight(
        class_weight, classes=classes, y=y, sample_weight=weights
    )
    return weights * by_class[codes]
