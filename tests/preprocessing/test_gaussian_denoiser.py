import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.ndimage import convolve1d

from sksignal import GaussianDenoiser, SlidingWindow

MODES = ["reflect", "nearest", "wrap", "constant"]


def paper_kernel(k):
    weights = np.exp(-(np.arange(-k, k + 1) ** 2) / k)
    return weights / weights.sum()


@given(st.integers(1, 100), st.integers(0, 5000), st.sampled_from(MODES))
@example(30, 2020, "wrap")  # the last tile is shorter than the kernel
def test_matches_scipy(radius, extra, mode):
    X = np.random.default_rng(0).normal(size=(2, 2, max(radius + extra, 2)))
    expected = convolve1d(X, paper_kernel(radius), mode=mode)
    assert_allclose(
        GaussianDenoiser(radius, mode=mode).fit_transform(X), expected, atol=1e-13
    )


def test_convolution_in_time_and_through_the_fft_differ_only_at_the_edges():
    x, weights = np.random.default_rng(0).normal(size=64), paper_kernel(3)
    in_time = np.convolve(x, weights, "same")
    through_fft = np.roll(np.fft.irfft(np.fft.rfft(x) * np.fft.rfft(weights, 64)), -3)
    assert_allclose(GaussianDenoiser(3, mode="constant").fit_transform([x])[0], in_time)
    assert_allclose(GaussianDenoiser(3, mode="wrap").fit_transform([x])[0], through_fft)
    assert_allclose(in_time[3:-3], through_fft[3:-3])


def test_overlapping_windows_are_smoothed_apart():
    windows = SlidingWindow(16, step=3).fit_transform(
        np.random.default_rng(0).normal(size=(2, 50))
    )
    expected = convolve1d(windows.stack(), paper_kernel(2))
    assert_allclose(GaussianDenoiser(2).fit_transform(windows).stack(), expected)


@pytest.mark.parametrize(
    "option", [{"radius": 0}, {"radius": 10**15}, {"mode": "same"}]
)
def test_bad_parameters_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        GaussianDenoiser(**option).fit(np.ones((2, 20)))
