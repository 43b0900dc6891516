import numpy as np
import pytest

from sksignal.automatic._thresholds import independent_count, upper_limit


@pytest.mark.parametrize(("n_groups", "size"), [(300, 1), (30, 1), (8, 20)])
@pytest.mark.parametrize("rate", [0.05, 0.01])
def test_new_groups_exceed_the_limit_about_as_often_as_promised(n_groups, size, rate):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(n_groups), size)

    def values(groups):
        return rng.normal(size=groups.max() + 1)[groups] + rng.gumbel(
            0, 0.3, len(groups)
        )

    new = values(np.arange(20_000))
    rates = [
        np.mean(new > upper_limit(values(groups), groups, rate)) for _ in range(200)
    ]
    assert rate / 5 < np.mean(rates) < 1.3 * rate


def test_copies_count_once_and_independent_values_fully():
    values, groups = np.random.default_rng(0).normal(size=1000), np.arange(1000) // 10
    assert independent_count(values[groups], groups) == pytest.approx(100)
    assert independent_count(values, groups) > 700
