"""Answers for single windows keep what a wrapper adds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.tree import DecisionTreeClassifier

import sksignal as ss

WRAPPERS = {
    "calibrated": lambda model, X, y: CalibratedClassifierCV(model, cv=3),
    "frozen": lambda model, X, y: CalibratedClassifierCV(
        FrozenEstimator(model.fit(X, y))
    ),
    "fixed": lambda model, X, y: FixedThresholdClassifier(model, threshold=0.9),
    "tuned": lambda model, X, y: TunedThresholdClassifierCV(model, cv=2),
    "searched": lambda model, X, y: GridSearchCV(
        FixedThresholdClassifier(model), {"threshold": [0.2]}, cv=2
    ),
    "voting": lambda model, X, y: VotingClassifier(
        [("linear", model), ("tree", pipeline(DecisionTreeClassifier()))], voting="soft"
    ),
}


def pipeline(last):
    features = ss.TimeStatsFeatures(["rms"])
    return ss.make_pipeline(ss.SignalScaler(), ss.SlidingWindow(20), features, last)


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_window_gets_the_answer_that_it_would_get_as_a_recording(X, y, name):
    model = WRAPPERS[name](pipeline(LogisticRegression()), X, y).fit(X, y)
    signal = np.random.default_rng(1).normal(size=(2, 800)) * np.linspace(0.5, 3, 800)
    pieces = np.split(signal, 40, axis=1)
    assert_array_equal(ss.predict_windows(model, [signal])[0], model.predict(pieces))
    answers = ss.StreamMonitor(model).push(signal)
    assert_array_equal(answers.label, model.predict(pieces))
    assert_allclose(answers.filter(like="proba_"), model.predict_proba(pieces))


def test_the_recordings_own_groups_reach_inner_folds(X, y):
    class Spy(LogisticRegression):
        def fit(self, X, y, groups=None):
            self.groups_ = groups
            return super().fit(X, y)

    X = [ss.Recording(x[:, :40], group=f"part {i // 6}") for i, x in enumerate(X)]
    assert_array_equal(pipeline(Spy()).fit(X, y)[-1].groups_, np.arange(48) // 12)
    given = pipeline(Spy()).fit(X, y, groups=np.arange(24) % 3)
    assert_array_equal(given[-1].groups_, np.arange(48) // 2 % 3)
    with pytest.raises(ValueError, match="Recording 0 has no group"):
        pipeline(Spy()).fit([X[0].replace(group=None), *X[1:]], y)
