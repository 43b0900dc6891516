import numpy as np
import pandas as pd
import pytest
import sklearn.pipeline
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, validation_curve
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from sksignal import (
    Recording,
    SignalClassifier,
    SlidingWindow,
    TimeStatsFeatures,
    WindowLengthDisplay,
    make_pipeline,
    window_length_curve,
    window_scorer,
)


def test_scores_follow_theory_and_give_the_shortest_length(shifted, by_mean):
    lengths = np.array([4, 16, 64, 256])
    curve = window_length_curve(by_mean, *shifted, lengths, cv=3, target=0.95)
    expected = norm.cdf(0.25 * np.sqrt(lengths))
    np.testing.assert_allclose(
        curve.groupby("length").score.mean(), expected, atol=0.02
    )
    assert list(curve) == [
        "model",
        "length",
        "fold",
        "metric",
        "score",
        "fit_time",
        "shortest_length",
    ]
    assert set(curve.shortest_length) == {64}
    unreached = window_length_curve(by_mean, *shifted, [4], cv=3, target=0.95)
    assert unreached.shortest_length.isna().all()


def test_each_fold_and_metric_equals_validation_curve(shifted, by_mean):
    options = {"groups": np.arange(12) // 2, "cv": GroupKFold(3)}
    scoring = ["f1", window_scorer("neg_log_loss")]
    curve = window_length_curve(by_mean, *shifted, [32, 8], scoring=scoring, **options)
    for metric in ("f1", "neg_log_loss"):
        _, expected = validation_curve(
            by_mean,
            *shifted,
            param_name="slidingwindow__length",
            param_range=[8, 32],
            scoring=window_scorer(metric),
            **options,
        )
        np.testing.assert_allclose(
            curve.score[curve.metric == metric], expected.ravel()
        )


def test_groups_stay_whole_by_default():
    machine = np.tile(np.arange(10), 4)
    X = np.random.default_rng(0).normal(10 * machine[:, None], size=(40, 64))
    model = make_pipeline(
        SlidingWindow(), TimeStatsFeatures(["mean"]), KNeighborsClassifier(1)
    )
    assert window_length_curve(model, X, machine % 2, [16], cv=2).score.mean() == 1
    apart = window_length_curve(model, X, machine % 2, [16], groups=machine)
    assert apart.score.mean() < 0.6


@pytest.mark.parametrize("routing", [False, True])
def test_groups_reach_a_search(shifted, by_mean, routing):
    search = GridSearchCV(
        by_mean, {"gaussiannb__var_smoothing": [1e-9]}, cv=GroupKFold(2)
    )
    models = {"search": search, "plain": by_mean}
    with config_context(enable_metadata_routing=routing):
        curve = window_length_curve(
            models, *shifted, [16], groups=np.arange(12) // 2, cv=2
        )
    np.testing.assert_array_equal(curve.score[:2], curve.score[2:])


def test_weights_reach_fit(shifted, by_mean):
    X, y = shifted
    params = {"sample_weight": np.where(y, 1e-9, 1)}
    curve = window_length_curve(
        by_mean, X, y, [4], cv=2, params=params, scoring="recall"
    )
    assert curve.score.max() == 0


def test_ragged_recordings_with_labels_per_sample(by_mean):
    y = [np.repeat(["idle", "busy"], [64, 64 * n]) for n in range(1, 5)]
    rng = np.random.default_rng(0)
    X = [Recording(rng.normal(9.0 * (row == "busy")), sampling_rate=16) for row in y]
    curve = window_length_curve(by_mean, X, y, [8, 16], cv=2)
    assert curve.score.tolist() == [1] * 4
    assert curve.seconds.tolist() == [0.5, 0.5, 1, 1]


@pytest.mark.filterwarnings("ignore:This scikit-learn Pipeline")
def test_other_kinds_of_model(shifted, by_mean):
    X, y = shifted
    stock = sklearn.pipeline.make_pipeline(*clone(by_mean).named_steps.values())
    models = [stock, SignalClassifier(n_estimators=5, random_state=0)]
    curve = window_length_curve(models, X[:8, :1024], y[:8], [256], cv=2)
    assert curve.model.unique().tolist() == ["GaussianNB", "SignalClassifier"]
    assert curve.score.min() > 0.7
    regressor = make_pipeline(*by_mean[:2].named_steps.values(), LinearRegression())
    curve = window_length_curve(regressor, X, y + 0.5, [256], cv=2, scoring="r2")
    assert curve.score.min() > 0.9


def test_bad_input_is_explained(shifted, by_mean):
    search = GridSearchCV(by_mean, {"slidingwindow__length": [32]}, cv=2)
    for model, lengths, message in [
        (GaussianNB(), [8], "one SlidingWindow"),
        ([by_mean, by_mean], [8], "Name them"),
        ({}, [8], "no model"),
        (by_mean, [], "lengths is empty"),
        (by_mean, [0.5], "whole number"),
        (by_mean, [8, 10_000], "fewer than length=10000"),
        (search, [8], "out of its search"),
    ]:
        with pytest.raises(ValueError, match=message):
            window_length_curve(model, *shifted, lengths)


@given(st.lists(st.integers(0, 10), min_size=1, max_size=6), st.integers(0, 10))
def test_shortest_length_is_the_first_to_reach_the_target(tenths, target):
    curve = pd.DataFrame(
        {"length": range(1, len(tenths) + 1), "score": np.divide(tenths, 10)}
    )
    curve = pd.concat([curve[::-1]] * 3).assign(model="m", metric="accuracy")
    first = next((i + 1 for i, score in enumerate(tenths) if score >= target), 0)
    assert (
        WindowLengthDisplay(curve).shortest_length(target / 10).fillna(0)["m"] == first
    )


def test_display_shows_mean_spread_and_names_as_they_are(shifted, by_mean):
    name = r"_cost $\bad$"
    display = WindowLengthDisplay.from_estimator(
        {name: by_mean}, *shifted, [4, 64], target=0.9, cv=3
    )
    display.figure_.canvas.draw()
    scores = display.curve.score.to_numpy().reshape(2, 3)
    np.testing.assert_allclose(display.lines_[0].get_ydata(), scores.mean(axis=1))
    band = display.fill_between_[0].get_paths()[0].vertices
    assert np.ptp(band[band[:, 0] == 4, 1]) == pytest.approx(2 * scores[0].std())
    legend = [text.get_text() for text in display.ax_.get_legend().get_texts()]
    assert legend == [f"{name} (from 64)", "target 0.9"]
    with pytest.raises(ValueError, match="accuracy"):
        display.plot(metric="f1")


def test_a_fold_without_a_score_leaves_its_length_without_a_mean():
    curve = pd.DataFrame({"length": [8, 8, 16, 16], "score": [1, np.nan, 1, 0.9]})
    display = WindowLengthDisplay(curve.assign(model="forest", metric="roc_auc")).plot()
    np.testing.assert_allclose(display.lines_[0].get_ydata(), [np.nan, 0.95])
    assert display.shortest_length(0.9)["forest"] == 16
