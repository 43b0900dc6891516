import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

from sksignal import (
    GaussianDenoiser,
    NoiseAugmenter,
    NoiseRobustnessDisplay,
    SlidingWindow,
    TimeStatsFeatures,
    make_pipeline,
    noise_robustness_curve,
    window_length_curve,
)


def test_scores_follow_theory(shifted, by_mean):
    curve = noise_robustness_curve(
        by_mean, *shifted, levels=[0.05, 1], cv=2, random_state=0
    )
    scores = curve.groupby(["noise", "level"]).score.mean()
    assert len(scores) == 7
    # What unit noise adds to the variance of the mean of 64 samples.
    white, walk = 1 / 64, np.sum(np.arange(65) ** 2) / 64**2
    added = {"none": 0, "laplace": white, "drift": walk, "both": white + walk}
    for (noise, level), score in scores.items():
        spread = np.sqrt(white + level**2 * added[noise])
        assert score == pytest.approx(norm.cdf(0.25 / spread), abs=0.035)


def test_the_papers_levels_with_one_fit_per_fold(shifted, by_mean, monkeypatch):
    fits, fit = [], GaussianNB.fit
    monkeypatch.setattr(GaussianNB, "fit", lambda *args: fits.append(1) or fit(*args))
    curve = noise_robustness_curve(by_mean, *shifted, cv=2)
    assert (len(fits), len(curve)) == (2, 2 * (1 + 3 * 11))
    divisors = 1 / curve.level[curve.noise == "drift"].unique()
    np.testing.assert_allclose(divisors, [100, 90, 80, 70, 60, 50, 40, 30, 20, 10, 1])
    clean = window_length_curve(by_mean, *shifted, [64], cv=2)
    np.testing.assert_array_equal(curve.score[curve.noise == "none"], clean.score)


@pytest.mark.parametrize("place", [0, 1])
def test_a_denoiser_sees_the_noise_before_or_after_the_window(place):
    y = np.tile([0, 1], 4)
    wave = np.sin(np.arange(4096) * 2 * np.pi / 128) + np.random.default_rng(0).normal(
        0, 0.2, (8, 4096)
    )
    X = wave * (1 + 0.3 * y[:, None])
    steps = [
        SlidingWindow(512),
        NoiseAugmenter(laplace=0.3, random_state=0),
        TimeStatsFeatures(["rms"]),
        GaussianNB(),
    ]
    models = {
        "plain": make_pipeline(*steps),
        "smoothed": make_pipeline(*steps[:place], GaussianDenoiser(30), *steps[place:]),
    }
    curve = noise_robustness_curve(
        models, X, y, levels=[1], noises="laplace", cv=2, random_state=0
    )
    scores = curve[curve.level > 0].groupby("model").score.mean()
    assert scores["plain"] < 0.6 < 0.9 < scores["smoothed"]


def test_a_frozen_model_is_tested_as_it_is(shifted, by_mean):
    X, y = shifted
    backwards = FrozenEstimator(by_mean.fit(X, 1 - y))
    curve = noise_robustness_curve(backwards, X, y, levels=[0.01], cv=2)
    assert curve.score.max() < 0.1


def test_both_studies_give_the_same_on_dask(shifted, by_mean):
    distributed = pytest.importorskip("distributed")

    def studies(n_jobs):
        options = {"cv": 2, "n_jobs": n_jobs}
        lengths = window_length_curve(by_mean, *shifted, [4, 16], **options)
        noise = noise_robustness_curve(
            by_mean, *shifted, levels=[0.1], random_state=0, **options
        )
        return pd.concat([lengths.drop(columns="fit_time"), noise])

    cluster = {
        "processes": False,
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.Client(**cluster), joblib.parallel_config("dask"):
        on_dask = studies(2)
    pd.testing.assert_frame_equal(on_dask, studies(None))


@pytest.mark.parametrize(
    "bad", [{"levels": [-1]}, {"levels": []}, {"noises": ["pink"]}, {"add_to": "rows"}]
)
def test_bad_parameters_are_named(shifted, by_mean, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        noise_robustness_curve(by_mean, *shifted, **bad)


def test_display_has_a_line_per_model_and_noise(shifted, by_mean):
    display = NoiseRobustnessDisplay.from_estimator(
        {"_a": by_mean, "b": by_mean}, *shifted, levels=[0.1, 1], noises="drift", cv=2
    )
    legend = [text.get_text() for text in display.ax_.get_legend().get_texts()]
    assert legend == ["_a, drift", "b, drift", "_a, no noise", "b, no noise"]
    means = display.curve.query("level > 0").groupby("level").score.mean()
    for line in display.lines_:
        np.testing.assert_allclose(line.get_xydata(), means.reset_index())
