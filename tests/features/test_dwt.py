import numpy as np
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from sksignal import DWTFeatures

noise = np.random.default_rng(0).normal(size=(2, 3, 2048)) + 1
ALL = ["energy", "relative_energy", "rms", "std", "entropy", "kurtosis"]


@settings(max_examples=150)
@given(
    st.sampled_from(pywt.wavelist(kind="discrete")),
    st.sampled_from(pywt.Modes.modes),
    st.integers(2, 40) | st.integers(2, 2048),
)
def test_energies_match_pywavelets(wavelet, mode, length):
    X = noise[..., :length]
    dwt = DWTFeatures(wavelet, mode=mode)
    found = dwt.fit_transform(X).reshape(2, 3, -1)
    for band in range(dwt.level_, 0, -1):
        X, detail = pywt.dwt(X, wavelet, mode)
        assert_allclose(found[..., band], (detail**2).sum(-1), rtol=1e-8, atol=1e-12)
    assert_allclose(found[..., 0], (X**2).sum(-1), rtol=1e-8)


def test_every_statistic_in_its_named_column():
    x = noise[0, 0]
    bands = pywt.wavedec(x, "sym5", "periodization", level=2)
    dwt = DWTFeatures("sym5", 2, statistics=ALL).set_output(transform="pandas")
    row = dwt.fit_transform([x]).iloc[0]
    for name, c in zip(["a2", "d2", "d1"], bands, strict=True):
        energy = c @ c
        expected = [energy, energy / (x @ x), np.sqrt(np.mean(c**2)), c.std()]
        expected += [stats.entropy(c**2), stats.kurtosis(c) + 3]
        assert_allclose(row[[f"ch0_{name}_{statistic}" for statistic in ALL]], expected)


def test_energy_is_conserved_and_options_select_from_it():
    table = DWTFeatures(level=8).fit_transform(noise).reshape(2, 3, 9)
    assert_allclose(table.sum(-1), (noise**2).sum(-1))
    details = DWTFeatures(level=8, approximation=False, log=True).fit_transform(noise)
    assert_allclose(details, np.log(table[..., 1:]).reshape(2, 24))


def test_a_dead_sensor_has_no_spread_and_finite_logs():
    X = np.array([np.zeros(256), np.full(256, 9.81)])
    assert not DWTFeatures(statistics=["std", "kurtosis"]).fit_transform(X).any()
    assert np.isfinite(DWTFeatures(statistics=ALL, log=True).fit_transform(X)).all()


def test_too_deep_a_level_names_the_recording():
    with pytest.raises(
        ValueError, match=r"Recording 1 has 100 samples.* 224 .*level=5"
    ):
        DWTFeatures(level=5).fit([np.ones(300), np.ones(100)])
    with pytest.raises(ValueError, match="not a discrete wavelet"):
        DWTFeatures("morl").fit(noise)


def test_a_stuck_sensor_has_exactly_no_details():
    stuck = np.full((2, 603), [[0.1], [9.81]])
    table = DWTFeatures(level=3, statistics=ALL).fit_transform(stuck)
    assert table[:, 0].all()
    assert not table[:, len(ALL) :].any()


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize(
    ("wavelet", "fitted", "later"), [("db4", 896, 449), ("haar", 64, 33)]
)
def test_the_default_level_bears_shorter_signals_later(wavelet, fitted, later):
    x = noise[0, 0]
    dwt = DWTFeatures(wavelet).fit([x[:fitted]])
    bands = pywt.wavedec(
        np.pad(x[:later], (0, fitted - later), "symmetric"),
        wavelet,
        "periodization",
        dwt.level_,
    )
    assert_allclose(dwt.transform([x[:later]])[0], [c @ c for c in bands], atol=1e-20)
    with pytest.raises(ValueError, match=f"fewer than the {later}"):
        dwt.transform([x[: later - 1]])
