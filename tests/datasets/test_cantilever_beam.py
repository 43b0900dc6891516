import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sksignal.datasets import make_cantilever_beam

ROOTS = np.array([1.875104, 4.694091, 7.854757])  # of cos(x) cosh(x) = -1
CLOSED_FORM = ROOTS**2 / (2 * np.pi * 0.3**2) * np.sqrt(69e9 * 0.003**2 / 12 / 2700)
MODES = ["hz_1", "hz_2", "hz_3"]


def ideal(**options):
    return make_cantilever_beam(1, variation=0, noise=0, random_state=0, **options)


def test_sound_beam_has_the_closed_form_frequencies():
    assert_allclose(ideal().metadata.loc[0, MODES], CLOSED_FORM, rtol=1e-4)


def test_signals_resonate_there_with_the_closed_form_height():
    force, acceleration = np.fft.rfft(ideal(n_samples=64_000).data[0].data)[:, 1:-1]
    hz = np.fft.rfftfreq(64_000, 1 / 3200)[1:-1]
    accelerance = np.abs(acceleration / force)
    mass = 2700 * 0.3 * 0.03 * 0.003
    for natural in CLOSED_FORM:
        near = np.abs(hz / natural - 1) < 0.2
        assert hz[near][accelerance[near].argmax()] == pytest.approx(natural, rel=0.002)
        # Every mode's modal mass at the tip is a quarter of the beam's.
        assert accelerance[near].max() == pytest.approx(4 / mass / 0.02, rel=0.03)


def test_a_hole_softens_the_root_and_lightens_the_tip():
    # Rayleigh: the hole bends like 3.6 mm more beam, where curvature^2 is 3.3 means.
    drop = 1 - ideal(fault_position=0.02).metadata.hz_1[2] / CLOSED_FORM[0]
    assert drop == pytest.approx(3.6 / 300 * 3.3 / 2, rel=0.05)
    # Rayleigh: losing mass dm where the mode is phi raises f by dm phi^2 / 2m.
    x = ROOTS[0] * 0.29 / 0.3
    phi = np.cosh(x) - np.cos(x) - 0.7341 * (np.sinh(x) - np.sin(x))
    rise = ideal(fault_position=0.29).metadata.hz_1[2] / CLOSED_FORM[0] - 1
    assert rise == pytest.approx(np.pi * 0.005**2 / 0.009 * phi**2 / 2, rel=0.05)


def test_a_notch_hides_where_the_mode_does_not_bend():
    def drop(position):
        return 1 - ideal(fault_position=position).metadata.hz_2[1] / CLOSED_FORM[1]

    assert abs(drop(0.2166 * 0.3)) < 0.05 * drop(0.53 * 0.3)


def test_specimens_differ_and_repeat_with_the_seed():
    options = {"fault_position": (0.05, 0.2), "n_samples": 401, "random_state": 3}
    first, second = (make_cantilever_beam(3, **options) for _ in range(2))
    assert_array_equal(first.data, second.data)
    assert first.data[0].shape == (2, 401)
    assert first.metadata.hz_1.nunique() == 9
    assert first.metadata.fault_position[3:].between(0.05, 0.2).all()
    assert first.metadata.fault_position.nunique() == 6


@pytest.mark.parametrize(
    "option",
    [
        {"n_per_class": 0},
        {"fault_position": 100},
        {"fault_position": (0.2, 0.1)},
        {"variation": np.nan},
        {"noise": -1},
        {"n_samples": 2},
    ],
)
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        make_cantilever_beam(**option)
