import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sksignal import DWTBands, Flatten, Recording, SlidingWindow, make_pipeline

TABLE_1 = {
    "d1": (800, 1600),
    "d2": (400, 800),
    "d3": (200, 400),
    "a1": (0, 800),
    "a2": (0, 400),
    "a3": (0, 200),
}


@given(
    st.sampled_from(["haar", "db4", "sym5", "bior2.2"]),
    st.sampled_from(["periodization", "symmetric", "zero", "smooth"]),
    st.integers(80, 300),
    st.integers(1, 3),
)
def test_bands_match_pywavelets_and_add_up(wavelet, mode, length, level):
    X = np.random.default_rng(0).normal(size=(2, 2, length))
    bands = (
        DWTBands(wavelet, level, mode=mode).fit_transform(X).reshape(2, 2, -1, length)
    )
    expected = pywt.mra(X, wavelet, level, transform="dwt", mode=mode)[::-1]
    assert_allclose(bands, np.stack(expected, axis=2), atol=1e-9)
    assert_allclose(bands.sum(axis=2), X, atol=1e-12)


def test_ranges_are_those_of_the_beam_paper():
    step = DWTBands("haar", 3, approximations="all")
    x = Recording(np.arange(64.0) ** 2, sampling_rate=3200, channel_names=["tip"])
    [bands] = step.fit_transform([x])
    assert step.bands_ == TABLE_1
    assert bands.channel_names == [
        f"tip_{b}_{low}-{high}Hz" for b, (low, high) in TABLE_1.items()
    ]
    assert_allclose(bands.data[3], x.data.reshape(-1, 2).mean(axis=1).repeat(2))
    assert_allclose(bands.data[4], x.data.reshape(-1, 4).mean(axis=1).repeat(4))


@pytest.mark.parametrize("band", ["d1", "d2", "d3", "a3"])
def test_a_sine_lands_in_the_band_that_names_it(band):
    sine = np.sin(2 * np.pi * np.mean(TABLE_1[band]) * np.arange(3200) / 3200 + 1)
    step = DWTBands("db10", 3, sampling_rate=3200)
    energy = step.fit_transform([sine])[0].var(axis=1)
    assert energy[list(step.bands_).index(band)] > 0.95 * sine.var()


def test_the_papers_inputs_are_a_row_per_sample():
    X = np.random.default_rng(0).normal(size=(2, 3, 2004))
    bands = DWTBands(level=8, approximations=None)
    table = make_pipeline(bands, SlidingWindow(1), Flatten()).fit_transform(X)
    assert table.shape == (2 * 2004, 24)
    assert_allclose(table[:2004].T, bands.fit_transform(X)[0])


@pytest.mark.parametrize(
    "option",
    [{"level": 9}, {"wavelet": "morl"}, {"approximations": True}, {"mode": "x"}],
)
def test_bad_parameters_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        DWTBands(**option).fit(np.ones((2, 64)))
