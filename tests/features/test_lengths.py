"""The length of a steady signal must not show in its features."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sksignal as ss

STEPS = [
    ss.FFTBandMean(log=True),
    ss.FFTBandMean(band_bins=16),
    ss.DWTFeatures(statistics=["energy", "entropy", "kurtosis"]),
    ss.WaveformFeatures(),
    ss.SpectralShapeFeatures(4),
    ss.TimeStatsFeatures(),
    ss.PeakGaussianFeatures(),
    ss.ConvolutionFeatures(8, random_state=0),
]
noise = np.random.default_rng(0).normal(size=(200, 3000))


@pytest.mark.parametrize("step", STEPS, ids=repr)
@pytest.mark.parametrize("longer", [1100, 3000])
def test_noise_does_not_tell_its_length(step, longer):
    y = np.arange(200) % 2
    X = [x[: (1000, longer)[label]] for x, label in zip(noise, y, strict=True)]
    model = make_pipeline(step, StandardScaler(), LogisticRegression())
    assert cross_val_score(model, X, y, cv=3).mean() < 0.62


@pytest.mark.parametrize("step", STEPS[:4], ids=repr)
def test_a_longer_signal_gives_the_mean_over_segments_that_cover_it(step):
    x = noise[0]
    segments = step.fit_transform([x[:1000], x[750:1750], x[1500:2500]])
    assert_allclose(step.transform([x[:2500]])[0], segments.mean(axis=0), atol=1e-12)
    ragged = step.fit_transform([x[:2500], x[:1000]])
    assert_allclose(ragged, [segments.mean(axis=0), segments[0]], atol=1e-12)


def test_only_the_extremes_among_the_statistics_are_segmented():
    stats = ss.TimeStatsFeatures(["mean", "max"]).fit([[0, 0]])
    assert stats.transform([[1, 2, 6], [5]]).tolist() == [[3, 4], [5, 5]]


def test_a_shorter_signal_keeps_its_level_or_is_refused():
    bands = ss.FFTBandMean(1).fit(noise[:, :1000])
    level = bands.transform(noise[:, :1000]).mean()
    assert_allclose(bands.transform(noise[:, :900]).mean(), level, rtol=0.01)
    with pytest.raises(ValueError, match=r"499 samples.*SlidingWindow"):
        bands.transform([noise[0, :499]])
