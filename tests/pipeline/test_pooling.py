import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, OneClassSVM
from sklearn.tree import DecisionTreeClassifier

from sksignal import SlidingWindow, TimeStatsFeatures, make_pipeline, predict_windows

POOLS = {"mean": np.mean, "median": np.median, "max": np.max}


def pipeline(last, pooling="mean"):
    features = TimeStatsFeatures(["rms"])
    return make_pipeline(SlidingWindow(20), features, last, pooling=pooling)


def with_burst(x):
    return np.where(np.arange(x.shape[1]) // 20 == 3, 8 * x, x)


@pytest.mark.parametrize("pooling", POOLS)
def test_probabilities_and_values_are_pooled(X, y, pooling):
    model = pipeline(LogisticRegression(), pooling).fit(X, y)
    windows = predict_windows(model, X, "predict_proba")
    pooled = np.array([POOLS[pooling](proba, axis=0) for proba in windows])
    assert_allclose(model.predict_proba(X), pooled / pooled.sum(1, keepdims=True))
    assert_allclose(model.predict_log_proba(X), np.log(model.predict_proba(X)))
    assert_array_equal(model.predict(X), pooled.argmax(axis=1))
    assert not hasattr(model, "decision_function")

    model = pipeline(Ridge(), pooling).fit(X, np.column_stack([y, -y]))
    expected = [POOLS[pooling](part, axis=0) for part in predict_windows(model, X)]
    assert_allclose(model.predict(X), expected)
    assert model[:].pooling == pooling


@pytest.mark.parametrize(
    "last", [SVC(), OutputCodeClassifier(SVC(), code_size=8, random_state=0)]
)
@pytest.mark.parametrize("pooling", POOLS)
def test_margins_or_votes_serve_without_probabilities(X, y, last, pooling):
    labels = np.array(["new", "worn"])[y]
    assert_array_equal(pipeline(last, pooling).fit(X, labels).predict(X), labels)


def test_a_chosen_threshold_is_respected(X, y):
    last = FixedThresholdClassifier(LogisticRegression(), threshold=1e-9)
    assert pipeline(last).fit(X, y).predict(X).all()


def test_outlier_scores_are_pooled_and_then_thresholded(X):
    forest = IsolationForest(n_estimators=20, contamination=0.1, random_state=0)
    model = pipeline(forest).fit(X[::2])
    margins = [part.mean() for part in predict_windows(model, X, "decision_function")]
    assert_allclose(model.decision_function(X), margins)
    assert model.predict(X).tolist() == [1, -1] * 12
    assert hasattr(pipeline(OneClassSVM()), "score_samples")
    found = pipeline(LocalOutlierFactor(30)).fit_predict([*X[::2], 9 * X[0]])
    assert found.tolist() == [1] * 12 + [-1]


def test_max_finds_a_brief_fault_that_the_mean_misses(X):
    test = [X[0], with_burst(X[2])]
    detector = LocalOutlierFactor(novelty=True).set_params(contamination=0.001)
    scores = pipeline(detector, "max").fit(X[::2]).score_samples(test)
    windows = predict_windows(pipeline(detector).fit(X[::2]), test, "score_samples")
    assert_allclose(scores, [part.min() for part in windows])

    train = [with_burst(x) for x in X[4::2]]
    labels = [np.where(np.arange(x.shape[1]) // 20 == 3, "hit", "ok") for x in train]
    for last in (DecisionTreeClassifier(), SVC()):
        assert list(pipeline(last).fit(train, labels).predict(test)) == ["ok", "ok"]
        model = pipeline(last, "max").fit(train, labels)
        assert list(model.predict(test)) == ["ok", "hit"]


def test_score_is_per_window_only_for_labels_per_sample(X, y):
    model = pipeline(LogisticRegression()).fit(X, y)
    X[0] = with_burst(X[0])
    per_sample = [np.full(x.shape[1], label) for x, label in zip(X, y, strict=True)]
    hits = [p == label for p, label in zip(predict_windows(model, X), y, strict=True)]
    assert model.score(X, y) == 1
    assert model.score(X, per_sample) == np.hstack(hits).mean() < 1


@pytest.mark.filterwarnings("error")
def test_windows_of_a_model_that_learned_from_their_means_are_reported():
    X, y = np.random.default_rng(0).normal(size=(4, 60)), [0, 1, 0, 1]
    ours = pipeline(LogisticRegression()).fit(X, y)
    predict_windows(ours, X)
    with pytest.warns(UserWarning, match=r"sksignal\.make_pipeline"):
        predict_windows(Pipeline(ours.steps).fit(X, y), X)


def test_weights_for_a_step_that_takes_none_name_the_alternative():
    with pytest.raises(TypeError, match=r"takes no sample_weight.*class_weight"):
        pipeline(KNeighborsClassifier()).fit(
            np.ones((2, 60)), [0, 1], sample_weight=[1, 2]
        )


@pytest.mark.parametrize(
    "detector",
    [
        IsolationForest(n_estimators=50, contamination=0.05, random_state=0),
        LocalOutlierFactor(novelty=True, contamination=0.05),
        OneClassSVM(nu=0.05),
    ],
    ids=lambda detector: type(detector).__name__,
)
def test_the_threshold_of_max_holds_per_recording_at_any_length(detector):
    steps = SlidingWindow(20), TimeStatsFeatures(), StandardScaler(), detector
    rates = []
    for rng in map(np.random.default_rng, range(4)):
        model = make_pipeline(*steps, pooling="max").fit(rng.normal(size=(60, 200)))
        healthy = [rng.normal(size=(100, 20 * count)) for count in (1, 10, 100)]
        rates.append([np.mean(model.predict(X) == -1) for X in healthy])
        assert np.mean(model.predict(with_burst(healthy[1])) == -1) > 0.9
    assert np.mean(rates, axis=0).max() < 0.12


def test_max_without_scores_flags_few_healthy_recordings():
    X = np.random.default_rng(0).normal(size=(60, 1000))
    X[0, :300] *= 5
    found = pipeline(LocalOutlierFactor(100, contamination=0.05), "max").fit_predict(X)
    assert found[0] == -1
    assert np.mean(found == -1) < 0.1
