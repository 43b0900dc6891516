import numpy as np
import pytest
from numpy.testing import assert_allclose

from sksignal.automatic._blending import blend_weights
from sksignal.automatic._kernel_regression import LADDERS, KernelRegression


@pytest.mark.parametrize(("n_better", "winner"), [(2, 1), (10, 0)])
def test_a_weak_penalty_must_win_on_many_groups(n_better, winner):
    rng = np.random.default_rng(0)
    groups, y = np.repeat(np.arange(10), 200), rng.normal(size=2000)
    strong = y + rng.normal(0, 0.5, 2000)
    weak = np.where(groups < n_better, y, strong)
    weights = blend_weights(np.c_[weak, strong], y, groups, [2])
    assert weights[winner] > 0.7
    assert weights[1 - winner] < 0.05


def test_the_slopes_follow_a_known_function():
    X = np.random.default_rng(0).normal(size=(1000, 3))
    slopes = KernelRegression(0).fit(X, X @ [3, -4, 0]).slopes_
    assert_allclose(slopes, [0.6, 0.8, 0], atol=0.05)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_a_column_that_only_cancels_a_disturbance_is_found(unit):
    rng = np.random.default_rng(0)
    wear, heat = rng.normal(size=(2, 1500))
    X = np.c_[wear + 2 * heat, heat + 0.2 * wear, rng.normal(size=(1500, 30))]
    model = KernelRegression(0).fit(X[:1000], unit * wear[:1000])
    errors = (model.predict(X[1000:]) / unit - wear[1000:, np.newaxis]).std(axis=0)
    alone, with_slopes, _ = map(min, np.split(errors, np.cumsum(LADDERS)[:-1]))
    assert with_slopes < 0.7 * alone
