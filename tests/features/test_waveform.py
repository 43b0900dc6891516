import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from sksignal import WaveformFeatures

X = np.random.default_rng(0).gamma(2, size=(5, 2, 300))


def table(X):
    return WaveformFeatures().set_output(transform="pandas").fit_transform(X)


def test_columns_match_scipy():
    x, z, found = X[:, 0], stats.zscore(X[:, 0], axis=1), table(X)
    expected = {
        "mean": x.mean(axis=1),
        "log_std": np.log(x.std(axis=1)),
        "skewness": stats.skew(x, axis=1),
        "log_kurtosis": np.log(stats.kurtosis(x, axis=1, fisher=False)),
        "log_crest_up": np.log(z.max(axis=1)),
        "log_crest_down": np.log(-z.min(axis=1)),
        "log_mean_abs_over_std": np.log(np.abs(z).mean(axis=1)),
        "log_mobility": np.log((np.diff(z) ** 2).mean(axis=1)) / 2,
        "log_std_over_next": np.log(x.std(axis=1) / X[:, 1].std(axis=1)),
        "correlation_with_next": stats.pearsonr(x, X[:, 1], axis=1).statistic,
    }
    for name, values in expected.items():
        assert_allclose(found[f"ch0_{name}"], values, err_msg=name)


def test_flatness_tells_a_tone_and_modulation_tells_a_rhythm():
    noise, t = np.random.default_rng(0).normal(size=8192), np.arange(8192)
    found = table([noise, noise + 14 * np.sin(t), noise * (1 + np.sin(t / 50))])
    flatness, modulation = np.exp(
        found[["ch0_log_flatness", "ch0_log_modulation"]].T.values
    )
    assert_allclose(flatness[1] / flatness[0], 99**-0.5, rtol=0.05)
    assert modulation[0] < 0.1
    assert_allclose(modulation[2], np.sqrt(2 / np.pi / 1.5), rtol=0.1)


@given(st.floats(1e-3, 1e3), st.floats(-100, 100))
def test_gain_and_offset_leave_the_shape_alone(gain, offset):
    shape = table(X).columns.drop(
        ["ch0_mean", "ch0_log_std", "ch1_mean", "ch1_log_std"]
    )
    assert_allclose(table(gain * X + offset)[shape], table(X)[shape], atol=1e-6)


def test_a_constant_has_no_shape():
    assert not table([np.full(50, 0.1)]).iloc[0, 2:].any()
