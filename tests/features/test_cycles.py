import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sksignal import ConvolutionFeatures, IntervalFeatures


@given(st.integers(2, 90))
def test_every_interval_of_the_signal_is_what_its_name_says(length):
    x = np.random.default_rng(length).normal(size=length)
    step = IntervalFeatures(depth=4)
    (row,) = step.fit_transform([x])
    for name, value in zip(step.get_feature_names_out(), row, strict=True):
        _, view, span, statistic = name.split("_", 3)
        if view != "signal":
            continue
        part = x[slice(*map(int, span.split("-")))]
        if statistic in ("mean", "std"):
            assert_allclose(value, getattr(part, statistic)())
        else:
            value += part.mean() * statistic.endswith("less_mean")
            share = int(statistic[1:].split("_")[0]) / 100
            rank = np.abs(np.sort(part) - value).argmin()
            assert_allclose(value, np.sort(part)[rank], atol=1e-12)
            assert abs(rank / (len(part) - 1) - share) <= 0.01 + 0.5 / (len(part) - 1)


def test_intervals_refuse_another_length():
    step = IntervalFeatures().fit([np.arange(40.0)])
    with pytest.raises(ValueError, match=r"SlidingWindow\(40\)"):
        step.transform([np.arange(50.0)])


def test_convolution_features_match_numpy():
    X = np.random.default_rng(0).normal(5, 3, size=(6, 3, 80))
    step = ConvolutionFeatures(30, random_state=0)
    found = step.fit_transform(X).reshape(6, 3, 10, 4)
    Z = (X - X.mean(axis=(0, 2), keepdims=True)) / X.std(axis=(0, 2), keepdims=True)
    for row, channel, i in np.ndindex(6, 3, 10):
        mixed = step.mixes_[i] @ np.roll(Z[row], -channel, axis=0)
        spaced = np.zeros(8 * step.spacings_[i] + 1)
        spaced[:: step.spacings_[i]] = step.taps_[i]
        response = np.correlate(mixed, spaced, "valid" if i % 2 else "same")
        shares = (response[:, None] > step.thresholds_[channel, i]).mean(axis=0)
        assert_allclose(found[row, channel, i], shares)
