import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sksignal.utils import balance_weights, hold_out


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=1))
@pytest.mark.filterwarnings("ignore:Early stopping is off")
def test_hold_out_keeps_groups_whole_and_every_class_in_training(rows):
    y, groups = np.array(rows).T
    train, validation = hold_out(y, groups, 0.3, np.random.default_rng(0))
    assert sorted([*train, *validation]) == list(range(len(y)))
    assert not set(groups[train]) & set(groups[validation])
    assert set(y[train]) == set(y)


def test_hold_out_takes_the_fraction_of_each_class():
    y = np.repeat(["a", "b"], [100, 20])
    _, validation = hold_out(y, None, 0.2, np.random.default_rng(0))
    assert np.unique(y[validation], return_counts=True)[1].tolist() == [20, 4]


def test_balanced_weights_give_each_class_the_same_total():
    weights = balance_weights(np.array(["a", "a", "b"]), "balanced", [1, 2, 1])
    assert_allclose(weights, [2 / 3, 4 / 3, 2])
