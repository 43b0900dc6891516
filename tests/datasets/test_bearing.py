import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.signal import hilbert, periodogram

from sksignal.datasets import make_bearing


@pytest.mark.parametrize("state", ["inner", "outer", "ball"])
def test_a_defect_knocks_at_its_order(state):
    runs = make_bearing(1, rpm=[1500], states=[state], severity=3, random_state=0)
    envelope = np.abs(hilbert(np.diff(np.asarray(runs.data[0])[0])))
    frequencies, power = periodogram(envelope, 12_000)
    orders = frequencies / 25
    strongest = orders[np.argmax(power * (orders > 2.5))]
    assert strongest == pytest.approx(runs.fault_orders[state], rel=0.015)


def test_parts_differ_and_vibration_grows_with_speed():
    runs = make_bearing(6, rpm=[900, 1800], states=["healthy"], random_state=0)
    slow, fast = np.std(runs.data, axis=-1).reshape(6, 2).T
    assert (fast > 1.5 * slow).all()
    assert fast.max() > 1.5 * fast.min()
    assert runs.metadata.part.tolist() == np.arange(6).repeat(2).tolist()


def test_a_run_up_carries_its_speeds_and_the_seed_repeats():
    options = {"rpm": [1000], "run_up": 0.5, "duration_s": 0.1, "random_state": 0}
    runs = make_bearing(1, **options)
    assert runs.data[0].conditions["rpm"][[0, -1]].tolist() == [1000, 1500]
    assert_array_equal(runs.data, make_bearing(1, **options).data)


@pytest.mark.parametrize("bad", [{"rpm": 1500}, {"states": ["cage"]}, {"slip": 1}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        make_bearing(**bad)
