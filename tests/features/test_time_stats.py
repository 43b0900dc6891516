import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from sksignal import SlidingWindow, TimeStatsFeatures, make_pipeline

noise = np.random.default_rng(0).gamma(2, size=3000) - 1


def reference(windows):
    """T1 to T16 as the paper writes them, in extended precision."""
    x = windows.astype(np.longdouble)
    t1 = x.mean(axis=1)
    centred = x - x[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    t2 = np.sqrt((x**2).mean(axis=1))
    t3 = np.sqrt(abs(x)).mean(axis=1) ** 2
    t4 = abs(x).mean(axis=1)
    t5, t6 = (centred**3).mean(axis=1), (centred**4).mean(axis=1)
    t7, t8 = x.max(axis=1), x.min(axis=1)
    t10 = (centred**2).sum(axis=1) / (x.shape[1] - 1)
    ratios = t2 / t4, t7 / t2, t7 / t4, t7 / t3, t5 / t2**3, t6 / t2**4
    return np.column_stack([t1, t2, t3, t4, t5, t6, t7, t8, t7 - t8, t10, *ratios])


def windowed(x, length, step, features=None):
    steps = SlidingWindow(length, step), TimeStatsFeatures(features)
    return make_pipeline(*steps).fit_transform([x])


@given(st.integers(3, 200), st.integers(1, 300))
def test_any_length_and_step(length, step):
    expected = reference(sliding_window_view(noise[:600], length)[::step])
    assert_allclose(windowed(noise[:600], length, step), expected, 1e-9, 1e-11)


@pytest.mark.parametrize("step", [1, 7, 256])
@pytest.mark.parametrize(
    "x",
    [
        noise + 1e6,
        noise * 1e-9,
        np.where(np.arange(3000) == 300, 1e12, noise),
        np.where(np.arange(3000) == 255, 1e12, noise),
    ],
    ids=["offset", "tiny", "shock", "shock on the pivot"],
)
def test_precision(x, step):
    expected = reference(sliding_window_view(x, 256)[::step])
    assert_allclose(windowed(x, 256, step), expected, rtol=1e-9)


def test_float32_loses_only_its_own_rounding():
    x = (noise + 1000).astype(np.float32)
    expected = reference(sliding_window_view(x, 256)[::5])
    assert_allclose(windowed(x, 256, 5), expected, rtol=1e-6)


def test_textbook_statistics_match_scipy():
    x = -noise
    names = ["std", "skewness", "kurtosis", "peak", "crest_factor", "T2"]
    rms, peak = np.sqrt(np.mean(x**2)), abs(x).max()
    expected = (
        x.std(ddof=1),
        stats.skew(x),
        stats.kurtosis(x) + 3,
        peak,
        peak / rms,
        rms,
    )
    assert_allclose(TimeStatsFeatures(names).fit_transform([x])[0], expected)


@pytest.mark.parametrize("step", [1, 64])
def test_a_constant_stretch_has_exactly_no_spread(step):
    x = np.concatenate([noise[:64] * 1e5, np.full(300, 1234.567)])
    spreads = ["moment3", "moment4", "variance", "std", "skewness", "kurtosis"]
    assert_array_equal(windowed(x, 64, step, spreads)[64 // step :], 0)


def test_zero_over_zero_is_zero():
    assert_array_equal(TimeStatsFeatures().fit_transform(np.zeros((1, 9))), 0)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ValueError, match=r"'kurtosis'.* not 'kurt'"):
        TimeStatsFeatures(["kurt"]).fit([noise])
