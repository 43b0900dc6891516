"""How far the rows of a table lie from some known rows."""

from typing import Self

import numpy as np

from sksignal.automatic._columns import centre_and_spread, separation
from sksignal.core import Estimator

N_BLENDED = 20
SHRINKAGE = 0.1  # of the neighbours' mean square distance from their centre
BATCH = 64  # rows whose neighbours are held at once
FURTHEST = 1e6  # standard deviations: keeps the squares within float32
CONSTANT = 1e-4  # the share of its size by which a constant column may move


class Neighbours(Estimator):
    """Standardised rows, and what the nearest of them leave unexplained of a new one.

    Attributes
    ----------
    centre_, spread_ : ndarray of shape (n_features,)
    drift_ : ndarray of shape (n_features,)
        The factor by which the spread exceeds the standard deviation.
    rows_ : ndarray of shape (n_rows, n_features)
    """

    def fit(self, X: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """Keep the rows. ``groups`` numbers their parts, days or stretches of time.

        A column that changes mostly from group to group, as a temperature that is
        still rising does, has not shown its whole range. So its spread is widened.
        """
        self.centre_, spread = centre_and_spread(X)
        self.drift_ = np.ones(X.shape[1])
        if groups is not None and (spare := len(X) - len(np.unique(groups))):
            within = (1 - separation(X, groups)) * (len(X) - 1) / spare
            self.drift_ /= np.clip(within, 0.02, 1)
        least = CONSTANT * np.where(self.centre_, np.abs(self.centre_), 1)
        self.spread_ = self.drift_ * np.where(np.isfinite(spread), spread, least)
        self.rows_ = self._standardise(X)
        return self

    def nearest(self, X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean squares to the ``k`` nearest rows, and their indices."""
        table, rows = self._standardise(X), self.rows_
        squares = np.vecdot(rows, rows) - 2 * table @ rows.T
        found = np.argpartition(squares, min(k, len(rows)) - 1, axis=1)[:, :k]
        squares = np.take_along_axis(squares, found, axis=1)
        squares += np.vecdot(table, table)[:, np.newaxis]
        return np.maximum(squares, 0) / table.shape[1], found

    def residuals(self, X: np.ndarray) -> np.ndarray:
        """Return each row less the best blend of its neighbours, in its own units.

        The blend follows the ways in which the known rows vary near there, so only a
        change of another kind is left. These are the weights of locally linear
        embedding (Roweis and Saul).
        """
        nearest = self.nearest(X, N_BLENDED)[1]
        left, k = self._standardise(X), nearest.shape[1]
        for start in range(0, len(X), BATCH):
            own, near = left[start : start + BATCH], nearest[start : start + BATCH]
            around = self.rows_[near]
            centre = around.mean(axis=1)
            own -= centre
            around -= centre[:, np.newaxis]
            gram = around @ around.mT
            ridge = SHRINKAGE * np.trace(gram, axis1=1, axis2=2) / k + 1e-3
            gram += ridge[:, np.newaxis, np.newaxis] * np.eye(k, dtype=gram.dtype)
            weights = np.linalg.solve(gram, around @ own[..., np.newaxis])
            own -= (weights.mT @ around)[:, 0]
        return left * self.spread_

    def _standardise(self, X: np.ndarray) -> np.ndarray:
        scores = (X - self.centre_) / self.spread_
        return np.clip(scores, -FURTHEST, FURTHEST).astype(np.float32)
