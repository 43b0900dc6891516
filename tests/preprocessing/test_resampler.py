import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import upfirdn

import sksignal as ss
from sksignal.dsp import polyphase_filter, resample

RATES = st.sampled_from([100, 997.3, 1000, 2560, 12_000, 25_600, 44_100, 48_828.125])


def tone(hz, rate, seconds=1.0, **details):
    time = np.arange(round(seconds * rate)) / rate
    return ss.Recording(np.sin(2 * np.pi * hz * time), sampling_rate=rate, **details)


@given(st.integers(1, 7), st.integers(1, 7), st.integers(1, 300))
def test_the_loop_equals_scipys_on_a_padded_signal(up, down, length):
    x = np.random.default_rng(length).normal(size=length)
    phases = polyphase_filter(up, down, (0.7, 0.99))
    reach = phases.shape[1] // 2
    padded = np.pad(x, reach, "mean", stat_length=reach)
    full = upfirdn(phases[:, ::-1].T.ravel(), padded, up)
    expected = full[2 * reach * up :][: length * up : down]
    assert_allclose(resample(x, up, down, (0.7, 0.99)), expected, atol=1e-12)


@given(RATES, RATES, st.floats(0.01, 0.8))
def test_a_tone_in_the_band_keeps_its_amplitude_and_timing(rate, new, share):
    hz = share * min(rate, new) / 2
    seconds = 200 / min(rate, new)
    (found,) = ss.Resampler(new).fit_transform([tone(hz, rate, seconds)])
    expected = tone(hz, rate if abs(rate / new - 1) < 0.005 else new, seconds).data[0]
    middle = slice(len(expected) // 4, -len(expected) // 4 - 1 + len(expected))
    assert found.sampling_rate == new
    assert_allclose(found.data[0, middle], expected[middle], atol=0.008)


@pytest.mark.parametrize("hz", [1001, 1050, 1500, 5900])
def test_a_tone_above_the_new_nyquist_frequency_is_40_db_down(hz):
    (found,) = ss.Resampler(2000).fit_transform([tone(hz, 12_000, 5)])
    assert found.data.std() < 0.01 * 0.5**0.5
    assert np.abs(found.data[0, 50:-50]).max() < 0.0015


def test_mixed_rates_give_the_same_features_and_a_pipeline_names_the_fix():
    X = [tone(50, rate, units="g") for rate in (1000, 2560, 1002, 4000)]
    steps = ss.SlidingWindow(500), ss.FFTBandMean(edges=[49, 51])
    assert_allclose(
        ss.make_pipeline(ss.Resampler(1000), *steps).fit_transform(X), 1, atol=0.01
    )
    assert ss.Resampler(1000).fit_transform(X)[1].units == ["g"]
    with pytest.raises(ValueError, match=r"Resampler\(1000\)"):
        ss.make_pipeline(*steps).fit(X)


def test_equal_lengths_at_other_rates_and_a_constant_signal():
    X = [ss.Recording(np.full(60, 0.1), sampling_rate=r) for r in (200, 300, 301.9)]
    found = ss.Resampler(100).fit_transform(X)
    assert [recording.shape[1] for recording in found] == [30, 20, 20]
    assert_array_equal(np.hstack(found), 0.1)


@pytest.mark.parametrize("is_first", [True, False])
def test_an_order_keeps_its_amplitude_on_a_run_up(is_first):
    rpm = np.linspace(600, 1800, 20_000)
    x = 3 * np.sin(2 * np.pi * 4 * np.cumsum(rpm / 60 / 5000))
    run = ss.Recording(x, sampling_rate=5000, conditions={"rpm": rpm})
    steps = [ss.Resampler(1280), ss.SlidingWindow(2500)]
    model = ss.make_pipeline(*steps[:: 1 if is_first else -1], ss.OrderFeatures([4]))
    assert_allclose(model.fit_transform([run]), 3, rtol=0.05)


def test_refusals_name_the_fix():
    with pytest.raises(ValueError, match="input_rate="):
        ss.Resampler(100).fit([np.ones(50)])
    with pytest.raises(ValueError, match=r"Recording 1 .* too slow"):
        ss.Resampler(100, min_rate=100).fit([tone(5, 99.9), tone(5, 50)])
    with pytest.raises(ValueError, match="both are in Hz"):
        ss.Resampler(12_000).fit([tone(1, 10)])
