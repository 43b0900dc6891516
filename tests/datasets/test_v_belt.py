import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from sksignal.datasets import make_v_belt

RATE = 2560


@pytest.fixture(scope="module")
def belts():
    return make_v_belt(length=10 * RATE, random_state=0)


def spectrum(x):
    hz, power = signal.periodogram(x, RATE, "hann", nfft=4 * len(x))
    return hz, np.sqrt(power)


def test_the_rig_is_the_papers(belts):
    states = ["new"] * 7 + ["half_used"] * 10 + ["near_breaking"] * 9
    assert belts.target.tolist() == states
    assert len(belts.data) == len(belts.metadata) == 26
    (belt,) = make_v_belt((0, 1, 0), random_state=0).data
    assert belt.data.shape == (3, 307_200)
    assert belt.sampling_rate == RATE
    assert list(belt.channel_names) == ["x", "y", "z"]


def test_lines_stand_at_shaft_and_belt_pass_harmonics(belts):
    for recording, belt in zip(belts.data, belts.metadata.itertuples(), strict=True):
        hz, amplitude = spectrum(recording.data[0])
        floor = np.median(amplitude[hz < 100])
        for line in (belt.rpm / 60, belt.rpm / 30, belt.belt_hz, 2 * belt.belt_hz):
            assert np.interp(line, hz, amplitude) > 20 * floor


def test_wear_brings_impacts_and_belts_of_one_state_differ(belts):
    sections = signal.butter(4, 200, "highpass", fs=RATE, output="sos")
    ringing = np.array([signal.sosfilt(sections, r.data[0]) for r in belts.data])
    level, wear = ringing.std(axis=1), belts.metadata.wear
    assert stats.spearmanr(wear, level).statistic > 0.8
    kurtosis = stats.kurtosis(ringing, axis=1)
    assert kurtosis[wear > 0.3].mean() > kurtosis[wear < 0.3].mean() + 0.2
    assert stats.variation(level[belts.target == "new"]) > 0.05


@given(st.tuples(*[st.integers(0, 2)] * 3).filter(any), st.integers(1, 600))
def test_any_size_is_finite_and_repeatable(n_belts, length):
    first, second = (make_v_belt(n_belts, length=length, random_state=1) for _ in "ab")
    data = np.array([recording.data for recording in first.data])
    assert data.shape == (sum(n_belts), 3, length)
    assert np.isfinite(data).all()
    np.testing.assert_array_equal(data[-1], second.data[-1].data)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_belts", 26),
        ("n_belts", (0, 0, 0)),
        ("n_belts", (1, -1, 1)),
        ("length", 0),
        ("noise", -1),
    ],
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        make_v_belt(**{name: value})
