from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sksignal.dsp import Quality, channel_quality

NOISE = np.random.default_rng(0).normal(size=20_000)


def measured(x, rate=None):
    return Quality(*channel_quality(np.array([x]), rate)[:, 0])


@given(st.lists(st.integers(0, 2), min_size=1, max_size=150), st.floats(-1e6, 1e6))
def test_levels_and_runs_match_their_definitions(values, offset):
    x = np.add(values, offset)
    found = measured(x)
    assert found.run == max(len(list(run)) for _, run in groupby(values))
    assert_allclose(found.spread, np.std(values), rtol=1e-6)
    assert_allclose(found.rms, np.sqrt(np.mean(x**2)), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("value", [np.nan, np.inf, -9.9e37])
@pytest.mark.parametrize("place", [0, 70, 99])
def test_an_unmeasured_sample_shows_wherever_it_is(value, place):
    x = NOISE[:100].astype(np.float32)
    x[place] = value
    assert np.isnan(measured(x)).all()


def test_clipping_is_told_from_a_sine_and_a_coarse_converter():
    share = np.mean(np.abs(NOISE) >= 1)
    assert 0.8 * share < measured(NOISE.clip(-1, 1)).clipped <= share
    assert measured(np.sin(np.arange(20_000) / 7)).clipped == 0
    assert measured(np.round(NOISE / 2)).clipped == 0


def test_hum_is_told_from_a_two_pole_motor():
    time = np.arange(20_000) / 10_000
    hum = measured(np.sin(2 * np.pi * 50.05 * time + 1) + 3, 10_000)
    assert hum.hum_50 > 0.95 > 0.3 > hum.hum_60
    assert measured(np.sin(2 * np.pi * 49.2 * time), 10_000).hum_50 < 0.3
