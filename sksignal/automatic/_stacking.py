"""The rows that an ensemble validates on, and the weights that follow."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sksignal.utils import balance_weights

PRIOR_STRENGTH = 0.5  # in groups: how much evidence it takes to move a weight
FAINT = 0.01


def sample_rows(codes: np.ndarray, most: int, rng: np.random.RandomState) -> np.ndarray:
    """Return about ``most`` rows at most, thinning the commonest classes first."""
    counts, kept = np.bincount(codes), []
    for done, code in enumerate(np.argsort(counts, kind="stable")):
        quota = max(most // (len(counts) - done), 1)
        kept.append(rng.permutation(np.flatnonzero(codes == code))[:quota])
        most -= len(kept[-1])
    return np.sort(np.concatenate(kept))


def evidence_weights(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Weight windows so that a class in a group counts once, and classes equally."""
    _, cells, sizes = np.unique(
        np.c_[groups, codes], axis=0, return_inverse=True, return_counts=True
    )
    return balance_weights(codes, "balanced", 1 / sizes[cells.ravel()])


def chance_of_surprise(codes: np.ndarray, groups: np.ndarray) -> float:
    """Return the chance that a new group is the most extreme of its class so far."""
    n_groups = np.bincount(np.unique(np.c_[codes, groups], axis=0)[:, 0])
    return float(np.mean(1 / (n_groups + 1)))


def fit_weights(
    scores: np.ndarray, codes: np.ndarray, evidence: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """Minimise the log loss of ``(windows, classes, members)`` scores, near a prior."""
    truth = np.eye(scores.shape[1])[codes]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_proba = log_softmax(scores @ weights, axis=1)
        errors = (np.exp(log_proba) - truth) * evidence[:, np.newaxis]
        pull = PRIOR_STRENGTH * (weights - prior)
        likelihood = evidence @ (truth * log_proba).sum(axis=1)
        value = pull @ (weights - prior) / 2 - likelihood
        return value, np.tensordot(errors, scores) + pull

    weights = minimize(loss, prior, jac=True, bounds=[(0, None)] * len(prior)).x
    # If no member validates, a faint opinion still beats naming the first class.
    return weights if weights.any() else FAINT * prior
