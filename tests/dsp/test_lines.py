import numpy as np
import pytest
from numpy.testing import assert_allclose

from sksignal.dsp import refine_speed
from sksignal.dsp._demodulation import demodulate
from sksignal.dsp._lines import LineSpectra


@pytest.mark.parametrize("revolutions", [100, 600])
def test_the_odds_average_about_one_in_noise_and_no_more(revolutions):
    noise = np.random.default_rng(0).normal(size=(20, 64 * revolutions))
    lines = LineSpectra.of(noise, revolutions, 2)
    assert 0.9 < lines.odds[lines.orders > 2].mean() < 1.1


def test_a_modulation_shows_with_its_depth():
    turns = np.linspace(0, 200, 200_000)
    noise = np.random.default_rng(0).normal(size=(1, len(turns)))
    x = noise * (1 + 0.2 * np.sin(2 * np.pi * 3.3 * turns))
    envelopes = demodulate(x, 200, 4, 20, 1).envelopes
    assert_allclose(np.sqrt(envelopes.peaks(np.array([3.3]))), 0.2, rtol=0.08)


@pytest.mark.parametrize("true_hz", [23.6, 24.2, 26.5])
def test_the_speed_follows_the_shaft_and_not_the_mains(true_hz):
    time = np.arange(8000) / 4000
    x = np.random.default_rng(0).normal(size=(1, len(time)))
    for k in (1, 2, 3):
        x += np.sin(2 * np.pi * k * true_hz * time) / k
        x += 5 * np.sin(2 * np.pi * k * 50 * time)
    assert refine_speed(x, 50, 25, 0.07) == pytest.approx(true_hz / 25, rel=0.002)


def test_noise_leaves_the_speed_as_stated():
    noise = np.random.default_rng(0).normal(size=(20, 1, 8000))
    assert {refine_speed(x, 50, 25, 0.07, {"outer": 3.6}) for x in noise} == {1}
