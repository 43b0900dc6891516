"""The default classifier on recordings of mixed rates."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sksignal as ss

y = np.arange(12) % 2


def runs(rates, seed=0):
    """Noise of one density, with a tone in every second recording."""
    rng = np.random.default_rng(seed)
    X = []
    for label, rate in zip(y, np.resize(np.repeat(rates, 2), 12), strict=True):
        time = np.arange(round(4 * rate)) / rate
        noise = rng.normal(0, (rate / 1000) ** 0.5, len(time))
        X.append(ss.Recording(noise + label * np.sin(600 * time), sampling_rate=rate))
    return X


@pytest.mark.parametrize("rates", [[1000], [1000.7, 999.6], [2560, 1000, 4000]])
def test_it_learns_at_the_lowest_rate_and_resamples_later_recordings(rates):
    model = ss.SignalClassifier(random_state=0).fit(runs(rates), y)
    assert model.sampling_rate_ == pytest.approx(1000, abs=1)
    assert model.score(runs([1000, 3000, 999], seed=1), y) == 1
    with pytest.raises(ValueError, match=r"Recording 2 .* 500 Hz, which is too slow"):
        model.predict(runs([1000, 500]))

    run = runs([3000])[1]
    monitor = ss.StreamMonitor(model)
    found = pd.concat(monitor.push(run[:, i : i + 999]) for i in range(0, 12_000, 999))
    (expected,) = ss.predict_windows(model, [run], "predict_proba")
    assert len(found)
    assert_allclose(found.filter(like="proba_"), expected[: len(found)], atol=1e-6)


def test_resampled_noise_is_as_flat_as_native_noise():
    model = ss.SignalClassifier(random_state=0).fit(runs([1000]), y)
    noise = np.random.default_rng(0).normal(0, 3**0.5, 3_000_000)
    resampled = model.pipeline_[0].transform([ss.Recording(noise, sampling_rate=3000)])
    levels = ss.FFTBandMean(128).fit_transform(resampled)
    assert_allclose(levels, levels.mean(), rtol=0.08)
