"""Pipelines under scikit-learn's own tools."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import clone, config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    HalvingGridSearchCV,
    KFold,
    cross_val_predict,
    cross_val_score,
    cross_validate,
    learning_curve,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from sksignal import (
    NoiseAugmenter,
    SlidingWindow,
    TimeStatsFeatures,
    make_pipeline,
    predict_windows,
    window_scorer,
)

GRID = {"slidingwindow__length": [2, 50]}
groups = np.arange(24) // 6


def pipeline(last=None, **options):
    return make_pipeline(
        SlidingWindow(50, step=25),
        NoiseAugmenter(n_copies=1, random_state=0),
        TimeStatsFeatures(["mean", "rms"]),
        StandardScaler(),
        last or LogisticRegression(),
        **options,
    )


def test_stock_scorers_and_curves(X, y):
    scoring = ["f1", "roc_auc", "neg_log_loss"]
    scores = cross_validate(pipeline(), X, y, cv=3, scoring=scoring)
    assert scores["test_f1"].min() == scores["test_roc_auc"].min() == 1
    assert scores["test_neg_log_loss"].min() > -0.1
    assert_array_equal(cross_val_predict(pipeline(), X, y, cv=3), y)
    assert learning_curve(pipeline(), X, y, train_sizes=[4, 12], cv=2)[2].min() == 1
    assert cross_val_score(pipeline(Ridge()), X, y, cv=2).min() > 0.9


@pytest.mark.parametrize("search", [GridSearchCV, HalvingGridSearchCV])
def test_only_the_window_scorer_tells_lengths_apart(X, y, search):
    found = search(pipeline(), GRID, scoring=window_scorer("f1_macro"), cv=2).fit(X, y)
    assert found.best_params_ == {"slidingwindow__length": 50}
    assert len(predict_windows(found, X)[0]) == 7


def test_calibration_keeps_weights_and_voting_works(X, y):
    calibrated = CalibratedClassifierCV(pipeline(), cv=2)
    plain = calibrated.fit(X, y).calibrated_classifiers_[0].estimator[-1].intercept_
    calibrated.fit(X, y, sample_weight=1 + 9 * y)
    assert calibrated.calibrated_classifiers_[0].estimator[-1].intercept_ > plain
    members = [("linear", pipeline()), ("near", pipeline(KNeighborsClassifier()))]
    voting = VotingClassifier(members, voting="soft").fit(X, y)
    assert voting.score(X, y) == 1
    voting.set_params(near__slidingwindow__length=17).fit(X, y)
    with pytest.raises(ValueError, match="answers only per recording"):
        predict_windows(voting, X)


def test_nested_search_with_routed_groups_and_weights(X, y):
    weights = np.linspace(1, 2, 24)
    expected = pipeline().fit(X, y, sample_weight=weights).predict_proba(X)
    with config_context(enable_metadata_routing=True):
        model = pipeline(LogisticRegression().set_fit_request(sample_weight=True))
        model["standardscaler"].set_fit_request(sample_weight=None)  # not decided
        with pytest.raises(ValueError, match="StandardScaler"):
            model.fit(X, y, sample_weight=weights)
        model["standardscaler"].set_fit_request(sample_weight=False)
        found = model.fit(X, y, sample_weight=weights).predict_proba(X)
        scorer = window_scorer("accuracy").set_score_request(sample_weight=True)
        search = GridSearchCV(model, GRID, cv=GroupKFold(2), scoring=scorer)
        params = {"groups": groups, "sample_weight": weights}
        scores = cross_val_score(
            search, X, y, cv=GroupKFold(2), params=params, scoring=scorer
        )
    assert_allclose(found, expected)
    assert scores.min() > 0.95


def test_processes_memory_clone_and_pickle_change_nothing(X, y, tmp_path):
    def scores(model, **options):
        return cross_val_score(model, X, y, cv=2, scoring="neg_log_loss", **options)

    expected = scores(pipeline())
    assert_allclose(scores(pipeline(), n_jobs=2), expected)
    for _ in range(2):
        assert_allclose(scores(pipeline(memory=str(tmp_path))), expected)
    model = pipeline().fit(X, y)
    for other in (pickle.loads(pickle.dumps(model)), clone(model).fit(X, y)):
        assert_array_equal(other.predict_proba(X), model.predict_proba(X))


@pytest.fixture
def distinct():
    """Recordings that are easy to recognise, with labels that mean nothing."""
    rng = np.random.default_rng(0)
    shape = 120, 2, 1
    X = rng.normal(rng.normal(0, 9, shape), rng.uniform(1, 9, shape), (120, 2, 300))
    return X, rng.permutation(np.arange(120) % 2)


def test_random_labels_score_chance(distinct):
    model = pipeline(KNeighborsClassifier(1))
    assert model.fit(*distinct).score(*distinct) == 1
    folds = KFold(4, shuffle=True, random_state=0)
    for scoring in (None, window_scorer()):
        score = cross_val_score(model, *distinct, cv=folds, scoring=scoring).mean()
        assert 0.35 < score < 0.65


@pytest.mark.parametrize(
    "cv", [None, 3, KFold(3, shuffle=True, random_state=0), GroupKFold(3)]
)
def test_an_inner_search_gets_folds_of_recordings(distinct, cv):
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=cv)
    assert pipeline(search).fit(*distinct)[-1].best_score_ < 0.65
    assert search.cv is cv


def test_an_inner_search_keeps_the_users_groups_together(distinct):
    X, y = (np.repeat(values, 2, axis=0) for values in distinct)
    model = pipeline(GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}))
    twins = np.arange(240) // 2
    assert model.fit(X, y, groups=twins)[-1].best_score_ < 0.65


def test_folds_inside_folds_are_refused(X, y):
    inner = GridSearchCV(CalibratedClassifierCV(), {"method": ["sigmoid"]})
    with pytest.raises(ValueError, match="around the whole pipeline"):
        pipeline(inner).fit(X, y)
