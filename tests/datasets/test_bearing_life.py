import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import kurtosis

from sksignal.datasets import make_bearing_life


def test_each_bearing_wears_until_it_fails():
    life = make_bearing_life(3, interval_h=25, duration_s=0.2, random_state=0)
    for part, runs in life.metadata.groupby("part"):
        remaining, last = life.target[runs.index], life.data[runs.index[-1]]
        assert_allclose(np.diff(remaining), -25)
        assert 0 < remaining[-1] <= 25
        assert runs.severity.is_monotonic_increasing
        assert_array_equal(runs.state == "healthy", runs.severity == 0)
        assert (last.group, last.conditions["age"]) == (part, runs.age.iloc[-1])
        assert kurtosis(life.data[runs.index[0]].data[0]) < 1 < kurtosis(last.data[0])


def test_a_seed_repeats_the_recordings():
    first, second = (make_bearing_life(1, interval_h=400, random_state=3) for _ in "ab")
    assert_array_equal(first.data[-1].data, second.data[-1].data)


@pytest.mark.parametrize("name", ["n_parts", "interval_h", "rpm", "duration_s"])
def test_zero_is_refused(name):
    with pytest.raises(ValueError, match=name):
        make_bearing_life(**{name: 0})
