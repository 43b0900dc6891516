import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

from sksignal import Recording, SpectrumDisplay

RATE = 8000
T = np.arange(2 * RATE) / RATE
show = SpectrumDisplay.from_recording


def recorded(x, **known):
    usual = {"sampling_rate": RATE, "units": "g", "conditions": {"rpm": 1200}}
    return Recording(x, **usual | known)


def peak(line):
    x, y = line.get_data()
    return x[y.argmax()], y.max()


@pytest.mark.parametrize("hz", [50, 123.37, 777.7])
def test_a_sine_is_a_line_of_its_amplitude(hz):
    sine = recorded(9.8 + 2 * np.sin(2 * np.pi * hz * T))
    display = show(sine)
    assert_allclose(peak(display.line_), [hz, 2], rtol=0.04)
    assert display.ax_.get_ylabel() == "Amplitude (g)"
    assert_allclose(peak(show(sine, x_axis="orders").line_)[0], hz / 20, atol=0.02)


def test_the_envelope_shows_the_modulation_and_the_marks_the_orders():
    x = (1 + 0.5 * np.cos(2 * np.pi * 70 * T)) * np.sin(2 * np.pi * 2500 * T)
    recording = recorded(x, fault_orders={"outer": 3.5})
    display = show(recording, kind="envelope", band_hz=(2000, 3000))
    assert_allclose(peak(display.line_), [70, 0.5], rtol=0.01)
    assert_allclose(display.marks_["outer"].get_xdata(), [70, 140, 210])
    assert_allclose(display.marks_["shaft"].get_xdata(), 20 * np.arange(1, 11))
    texts = [text.get_text() for text in display.ax_.get_legend().get_texts()]
    assert "BPFO (outer), 70.0 Hz" in texts


def test_orders_track_a_run_up_and_line_up_with_a_slower_reference():
    rpm = np.linspace(1000, 2000, len(T))
    run_up = np.sin(2 * np.pi * 3 * np.cumsum(rpm) / 60 / RATE)
    steady = recorded(0.5 * np.sin(2 * np.pi * 60 * T))
    display = show(
        recorded(run_up, conditions={"rpm": rpm}), reference=steady, x_axis="orders"
    )
    assert_allclose(peak(display.line_), [3, 1], rtol=0.04)
    assert_allclose(peak(display.reference_line_), [3, 0.5], rtol=0.04)


def test_a_spectrogram_follows_a_chirp():
    display = show(recorded(np.sin(2 * np.pi * 750 * T**2)), kind="spectrogram")
    curve, image = display.curve, display.image_.get_array()
    assert_allclose(curve.y[image.argmax(axis=0)][5:], 1500 * curve.x[5:], atol=20)


def test_a_bare_array_is_drawn_in_samples_on_the_given_axes():
    ax, x = plt.subplots()[1], np.sin(np.arange(200) * np.pi / 2)
    display = show([0 * x, x], kind="waveform", channel=1, ax=ax, c="red")
    assert display.ax_ is ax
    assert display.line_.get_color() == "red"
    assert_allclose(display.line_.get_data(), [np.arange(200), x])
    assert_allclose(peak(show(x).line_), [0.25, 1], rtol=1e-3)
    assert "Hz" not in show(x).ax_.get_xlabel()


@pytest.mark.parametrize("kind", ["waveform", "spectrum", "envelope", "spectrogram"])
def test_users_text_stays_text_even_for_a_dead_channel(kind):
    bad = "$\\bad{$"
    known = {"channel_names": [bad], "units": bad, "fault_orders": {bad: 3}}
    recording = recorded(np.zeros(900), name=f"_{bad}", **known)
    display = show(recording, kind=kind, reference=recording)
    display.figure_.draw_without_rendering()
    assert bad in display.ax_.get_title("left")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "cepstrum"}, "kind must be one of"),
        ({"channel": "left"}, "no channel 'left'"),
        ({"x_axis": "orders"}, "Orders need"),
        ({"kind": "envelope", "band_hz": (1000, 9000)}, "band_hz must be"),
        ({"reference": T}, "both or neither"),
        ({"reference": recorded(T, units="m/s2")}, "is in m/s2"),
        ({"reference": recorded(T * np.nan)}, "NaN"),
    ],
)
def test_misuse_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        show(recorded(T, conditions=None), **options)
