import numpy as np
import pytest
from beam_peaks import HOLE, NOTCH, SOUND
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares
from scipy.signal import argrelmax

from sksignal import PeakGaussianFeatures


def fit(peaks, n_samples=400, offset=0, **options):
    time = np.arange(n_samples) / 3200
    x = offset + sum(a * np.sin(2 * np.pi * hz * time) for hz, a in peaks.items())
    return PeakGaussianFeatures(sampling_rate=3200, **options).fit_transform([x])[0]


@pytest.mark.parametrize("n_samples", [400, 3200])
@pytest.mark.parametrize(
    ("peaks", "expected"), [(NOTCH, [441, 155]), (HOLE, [413, 51])]
)
def test_table_2(peaks, expected, n_samples):
    assert_allclose(fit(peaks, n_samples)[1:], expected, atol=0.5)


def test_the_sound_beam_stays_bounded():
    height, center, spread = fit(SOUND)
    assert 0.3 < height < 2.1
    assert 88 <= center <= 432
    assert 100 < spread <= 432 - 88


@given(st.integers(0, 1000))
def test_scipy_finds_no_better_fit_nearby(seed):
    rng = np.random.default_rng(seed)
    x = np.convolve(rng.normal(size=256), rng.normal(size=6), "same")
    spectrum = np.abs(np.fft.rfft(x - x.mean())) / 128
    spectrum[-1] /= 2
    bins = argrelmax(np.append(spectrum, 0))[0]
    bins = bins[np.argsort(spectrum[bins])[-14:]]

    def residuals(p):
        return p[0] * np.exp(-(((bins - p[1]) / p[2]) ** 2)) - spectrum[bins]

    ours = PeakGaussianFeatures(sampling_rate=256).fit_transform([x])[0]
    low, high = [0, bins.min(), 1], [2 * spectrum.max(), bins.max(), np.ptp(bins)]
    assert_allclose(np.clip(ours, low, high), ours)
    best = least_squares(residuals, np.clip(ours, low, high), bounds=(low, high))
    assert np.sum(residuals(ours) ** 2) / 2 <= best.cost * (1 + 1e-4)


def test_one_sine_is_one_bin_wide_whatever_the_offset():
    assert_allclose(fit({400: 2.0}, offset=9.81, window="hann"), [2, 400, 8])


def test_only_the_tallest_line_of_a_resonance_is_a_peak():
    peaks = {200: 1.0, 300: 2.0, 400: 1.0}
    assert_allclose(
        fit(peaks | {297: 0.1, 304: 1.5}, 3200), fit(peaks, 3200), rtol=1e-4
    )


def test_a_constant_gives_zeros_and_names_carry_the_unit():
    step = PeakGaussianFeatures()
    assert_array_equal(step.fit_transform(np.full((1, 99), 0.1)), 0)
    assert step.get_feature_names_out()[1] == "ch0_peak_center_per_sample"


@pytest.mark.parametrize("option", [{"n_peaks": 2}, {"separation": 8}, {"window": "x"}])
def test_bad_parameters_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        PeakGaussianFeatures(**option).fit(np.ones((2, 64)))
