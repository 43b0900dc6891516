import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import hilbert

from sksignal import Envelope

RATE = 8000
TIME = np.arange(RATE) / RATE


def knocking(frequency, seed=0):
    """Twenty decaying bursts a second, in noise and under a loud low tone."""
    bursts = np.exp(-300 * (TIME % 0.05)) * np.sin(2 * np.pi * frequency * TIME)
    noise = np.random.default_rng(seed).normal(size=RATE)
    return 4 * bursts + noise + 5 * np.sin(2 * np.pi * 100 * TIME)


@given(st.integers(2, 200))
def test_the_whole_band_is_scipys_analytic_signal(length):
    X = np.random.default_rng(length).normal(3, size=(3, 2, length))
    expected = np.abs(hilbert(X - X.mean(axis=-1, keepdims=True)))
    assert_allclose(Envelope(None).fit_transform(X), expected, atol=1e-12)


def test_long_signals_match_scipy_too():
    X = np.random.default_rng(0).normal(size=(9, 20_000))
    expected = np.abs(hilbert(X - X.mean(axis=-1, keepdims=True)))
    assert_allclose(Envelope(None).fit_transform(X), expected, atol=1e-12)


def test_a_band_recovers_its_own_modulation_alone():
    modulation = 2 + np.cos(2 * np.pi * 7 * TIME)
    x = modulation * np.sin(2 * np.pi * 2000 * TIME) + 9 * np.sin(600 * np.pi * TIME)
    (envelope,) = Envelope((1500, 2500), sampling_rate=RATE).fit_transform([x])
    assert_allclose(envelope, modulation, atol=1e-9)


@pytest.mark.parametrize("frequency", [1200, 3100])
def test_spectral_kurtosis_finds_the_resonance(frequency):
    ((low, high),) = Envelope(sampling_rate=RATE).fit([knocking(frequency)]).bands_hz_
    assert 100 < low < frequency < high <= low + 1000


def test_each_signal_can_have_its_own_band():
    X = [knocking(1200), knocking(3100)]
    alone = [Envelope().fit_transform([x])[0] for x in X]
    assert_allclose(Envelope("each").fit_transform(X), alone)


@pytest.mark.parametrize("length", [600, 4000])
def test_the_length_of_noise_does_not_choose_its_band(length):
    rng = np.random.default_rng(0)
    X = [rng.normal(size=length * multiple) for multiple in [1, 3] * 20]
    whole = Envelope(None).fit_transform(X)
    for ours, expected in zip(Envelope("each").fit_transform(X), whole, strict=True):
        assert_allclose(ours, expected)


def test_impacts_choose_their_band_at_any_length():
    X = [knocking(3100), np.r_[knocking(3100), knocking(3100, seed=1)]]
    for envelope in Envelope("each").fit_transform(X):
        assert np.median(envelope) < 1  # the tone's amplitude is 5
        assert np.argmax(np.reshape(envelope, (-1, 400)).mean(axis=0)) < 20


def test_whitening_removes_the_gain_and_a_tone():
    step = Envelope(None, whiten=True)
    x = knocking(1200)
    louder = 50 * (x + 20 * np.sin(2 * np.pi * 100 * TIME))
    first, second = step.fit_transform([x, louder])
    assert_allclose(first, second, atol=1e-3)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"band_hz": (10, 20)}, "needs the sampling rate"),
        ({"band_hz": (10, 5000), "sampling_rate": RATE}, "Nyquist frequency, 4000"),
        ({"band_hz": (10, 10.1), "sampling_rate": RATE}, "Widen the band"),
        ({"band_hz": "best"}, "auto"),
    ],
)
def test_bad_bands_are_explained(parameters, message):
    with pytest.raises(ValueError, match=message):
        Envelope(**parameters).fit_transform([TIME])
