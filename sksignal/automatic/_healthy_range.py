"""What one family of features looks like on a healthy machine."""

from typing import Self

import numpy as np

from sksignal.automatic._held_out import HeldOut, spread_out
from sksignal.automatic._neighbours import Neighbours
from sksignal.core import Estimator, WindowArray
from sksignal.features import ConditionNormalizer

MAX_COLUMNS = 1024
LEAST_ERROR = 0.05  # of a column's spread
SOFT_LIMIT = 10.0  # usual errors, past which a column counts by its logarithm


class HealthyRange(Estimator):
    """The trend over the conditions, the healthy rows, and their held-out errors.

    Parameters
    ----------
    conditions : list of str
        Those whose trend is taken out.

    Attributes
    ----------
    columns_ : ndarray of shape (n_columns,)
        The columns in use.
    trend_ : ConditionNormalizer or None
    neighbours_ : Neighbours
    errors_ : ndarray of shape (n_columns,)
        The usual size of each column's residual in a new healthy window.
    level_, scatter_ : float
        The mean and the standard deviation of such a window's log distance.
    """

    def __init__(self, conditions: list[str]) -> None:
        self.conditions = conditions

    def fit_scores(
        self, table: np.ndarray, windows: WindowArray, ways: list[HeldOut]
    ) -> np.ndarray:
        """Fit, and score each row as held out in the way that proves the hardest."""
        self.columns_ = spread_out(table.shape[1], MAX_COLUMNS)
        trials = [(self._held_out(table, windows, way), way.folds) for way in ways]
        residuals, folds = max(
            trials, key=lambda trial: np.log(np.abs(trial[0]).mean(0) + 1e-30).mean()
        )
        self._fit_rows(table, windows, folds)
        self.errors_, logs = self._usual(residuals), np.empty(len(table))
        for fold in np.unique(folds):
            errors = self._usual(residuals[folds != fold])
            logs[folds == fold] = _log_distances(residuals[folds == fold] / errors)
        self.level_, self.scatter_ = float(logs.mean()), float(logs.std() + 1e-3)
        return (logs - self.level_) / self.scatter_

    def scores(self, table: np.ndarray, windows: WindowArray) -> np.ndarray:
        """Return each row's log distance, in standard deviations above the usual."""
        logs = _log_distances(self._residuals(table, windows) / self.errors_)
        return (logs - self.level_) / self.scatter_

    def greatest_change(
        self, table: np.ndarray, window: WindowArray
    ) -> tuple[int, float, float]:
        """Return the column that moved most in one row, by what, and in deviations."""
        table, known = self._detrended(table, window), self.neighbours_
        nearest = known.rows_[known.nearest(table, 3)[1][0]].mean(axis=0)
        changes = table[0] - known.centre_ - known.spread_ * nearest
        # A blend may overshoot, and leave a residual in a column that has not moved.
        sizes = np.minimum(abs(changes), abs(known.residuals(table)[0])) / self.errors_
        best = sizes.argmax()
        return (
            self.columns_[best],
            changes[best],
            abs(changes[best]) / self.errors_[best],
        )

    def _held_out(
        self, table: np.ndarray, windows: WindowArray, way: HeldOut
    ) -> np.ndarray:
        residuals = np.empty((len(table), len(self.columns_)))
        for train, test in way:
            self._fit_rows(table[train], windows.take(train), way.folds[train])
            residuals[test] = self._residuals(table[test], windows.take(test))
        return residuals

    def _fit_rows(
        self, table: np.ndarray, windows: WindowArray, folds: np.ndarray
    ) -> Self:
        self.trend_ = None
        if self.conditions:
            trend = ConditionNormalizer(None, conditions=self.conditions)
            self.trend_ = trend._fit_table(table[:, self.columns_], windows)
        self.neighbours_ = Neighbours().fit(self._detrended(table, windows), folds)
        return self

    def _detrended(self, table: np.ndarray, windows: WindowArray) -> np.ndarray:
        table = table[:, self.columns_]
        return self.trend_._residuals(table, windows) if self.trend_ else table

    def _residuals(self, table: np.ndarray, windows: WindowArray) -> np.ndarray:
        return self.neighbours_.residuals(self._detrended(table, windows))

    def _usual(self, residuals: np.ndarray) -> np.ndarray:
        known = self.neighbours_
        errors = np.sqrt((residuals**2).mean(axis=0)) * known.drift_
        return np.maximum(errors, LEAST_ERROR * known.spread_)


def _log_distances(scores: np.ndarray) -> np.ndarray:
    scores = SOFT_LIMIT * np.arcsinh(scores / SOFT_LIMIT)
    return np.log((scores**2).mean(axis=1) + 1e-4)
