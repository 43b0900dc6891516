"""Novelty detection on windows, with a healthy range for each family of features."""

from typing import Any, Self

import numpy as np
from scipy.special import logsumexp
from sklearn.base import OutlierMixin, clone

from sksignal.automatic._family_model import FamilyModel
from sksignal.automatic._healthy_range import HealthyRange
from sksignal.automatic._held_out import HeldOut
from sksignal.automatic._survey import Survey
from sksignal.automatic._thresholds import likeness, tail_scale, upper_limit
from sksignal.core import WindowArray
from sksignal.pipeline import WINDOW_COUNTS
from sksignal.utils import SignalsLike, one_blas_thread

MAX_WINDOWS = 2000  # that are kept, and that new ones are compared with
N_REASONS = 3


class FamilyDetector(OutlierMixin, FamilyModel):
    """The last step of a :class:`SignalDetector`, which scores single windows.

    Parameters
    ----------
    families : dict
        A transformer for each family of features.
    conditions : list of str
        Those whose trend is taken out.
    false_alarm_rate : float
    sampling_rate : float, optional

    Attributes
    ----------
    transformers_ : dict
    ranges_ : dict of HealthyRange
    offset_ : float
        The score under which a window is abnormal.
    alarm_levels_ : ndarray
        How far that moves for the worst of 1, 2, 4, ... windows.
    """

    def __init__(
        self,
        families: dict[str, Any],
        conditions: list[str],
        *,
        false_alarm_rate: float,
        sampling_rate: float | None = None,
    ) -> None:
        self.families = families
        self.conditions = conditions
        self.false_alarm_rate = false_alarm_rate
        self.sampling_rate = sampling_rate

    def fit(self, X: SignalsLike, y: Any = None, groups: Any = None) -> Self:
        """Learn from healthy windows, with a group for each."""
        windows, _, groups = self._training_windows(X, groups, MAX_WINDOWS)
        ways = [HeldOut(windows, groups)]
        # Without groups, a new recording may be new in time or in its conditions.
        if groups is None and self.conditions:
            points = Survey(windows, conditions=self.conditions).operating_points()
            ways += [] if points is None else [HeldOut(windows, points)]

        self.transformers_, self.ranges_, by_family = {}, {}, []
        for name, transformer in self.families.items():
            self.transformers_[name] = clone(transformer)
            table = np.asarray(self.transformers_[name].fit_transform(windows))
            self.ranges_[name] = HealthyRange(self.conditions)
            with one_blas_thread():
                by_family.append(self.ranges_[name].fit_scores(table, windows, ways))
        scores, rate = logsumexp(by_family, axis=0), self.false_alarm_rate
        self.offset_ = -max(upper_limit(scores, way.groups, rate) for way in ways)
        # Only what varies within a recording gives its windows several chances.
        own_share = 1 - likeness(scores, windows.recording)
        growth = tail_scale(scores) * np.sqrt(own_share)
        self.alarm_levels_ = -growth * np.log(WINDOW_COUNTS)
        return self

    def score_samples(self, X: SignalsLike) -> np.ndarray:
        """Return a soft maximum of the families' scores, negated."""
        found = [
            logsumexp(list(self._scores(tables, batch).values()), axis=0)
            for batch, tables in self._batches(X)
        ]
        return -np.concatenate(found)

    def decision_function(self, X: SignalsLike) -> np.ndarray:
        """Return margins that are negative for abnormal windows."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: SignalsLike) -> np.ndarray:
        """Return -1 for an abnormal window, and 1 for a normal one."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def reasons(self, X: SignalsLike) -> np.ndarray:
        """Say for each abnormal window which features moved, and else give None."""
        found, limit = [], -self.offset_
        for batch, tables in self._batches(X):
            scores, reasons = self._scores(tables, batch), np.full(len(batch), None)
            for row in np.flatnonzero(logsumexp(list(scores.values()), axis=0) > limit):
                own = {family: values[row] for family, values in scores.items()}
                ranked = sorted(own, key=own.__getitem__, reverse=True)[:N_REASONS]
                moved = [
                    self._moved(
                        family, self.ranges_[family], tables[family], batch, row
                    )
                    for family in ranked
                    if own[family] >= min(own[ranked[0]], limit)
                ]
                words = "; ".join(text for _, text in sorted(moved, reverse=True))
                reasons[row] = f"Compared with healthy data, {words}."
            found.append(reasons)
        return np.concatenate(found)

    def _scores(self, tables: dict, windows: WindowArray) -> dict[str, np.ndarray]:
        return {
            f: known.scores(tables[f], windows) for f, known in self.ranges_.items()
        }
