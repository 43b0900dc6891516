"""Filters and resamplers before the window give a stream the recording's answers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import sksignal as ss

rng = np.random.default_rng(0)
y = np.arange(6) % 2
X = [ss.Recording(rng.normal(1, 1 + k, (2, 900)), sampling_rate=300) for k in y]
signal = 1 + rng.normal(size=(2, 3000)) * np.linspace(0.5, 3, 3000)
HEADS = {
    "down": [ss.Resampler(128)],
    "up": [ss.Resampler(450)],
    "band": [ss.BandFilter(5, 60)],
    "all": [
        ss.BandFilter(high_hz=90),
        ss.Resampler(200),
        ss.SignalScaler(),
        ss.Integrator(),
    ],
}


def fit(*head, X=X, features=None):
    last = (
        features or ss.TimeStatsFeatures(["rms"]),
        StandardScaler(),
        LogisticRegression(),
    )
    return ss.make_pipeline(*head, ss.SlidingWindow(64, step=50), *last).fit(X, y)


@pytest.mark.parametrize("name", HEADS)
@settings(max_examples=8)
@given(cuts=st.lists(st.integers(0, 40) | st.integers(0, 3000), max_size=20))
def test_any_chunks_give_the_answers_of_the_whole_recording(name, cuts):
    model = fit(*HEADS[name])
    monitor = ss.StreamMonitor(model)
    found = pd.concat(map(monitor.push, np.split(signal, sorted(cuts), axis=1)))
    (expected,) = ss.predict_windows(model, [signal], "predict_proba")
    assert len(expected) - len(found) <= 1  # a resampler waits for samples to come
    assert_allclose(found.filter(like="proba_"), expected[: len(found)], atol=1e-9)
    stride = 300 / model.named_steps["slidingwindow"].sampling_rate_
    assert_array_equal(found.start, (50 * np.arange(len(found)) * stride).astype(int))


def test_a_filter_recovers_from_a_gap():
    broken = signal.copy()
    broken[0, 1000:1010] = np.nan
    model = fit(*HEADS["all"])
    found, clean = (ss.StreamMonitor(model).push(x) for x in (broken, signal))
    assert found.start[found.label.isna()].tolist() == [975]
    assert_allclose(found.proba_1[-15:], clean.proba_1[-15:], atol=1e-6)


def test_conditions_and_another_rate_follow_a_resampler():
    runs = [x.replace(conditions={"rpm": 500 + 50 * i}) for i, x in enumerate(X)]
    features = ss.ConditionNormalizer(
        ss.TimeStatsFeatures(["rms"]), append_conditions=True
    )
    model = fit(ss.Resampler(100), X=runs, features=features)
    rpm = np.linspace(500, 750, 3000)
    run = ss.Recording(signal, sampling_rate=250, conditions={"rpm": rpm})
    monitor = ss.StreamMonitor(model)
    found = pd.concat(monitor.push(run[:, i : i + 70]) for i in range(0, 3000, 70))
    (expected,) = ss.predict_windows(model, [run], "predict_proba")
    assert_allclose(found.filter(like="proba_"), expected[: len(found)], atol=1e-3)
    with pytest.raises(ValueError, match="began at 250 Hz"):
        monitor.push(X[0])
