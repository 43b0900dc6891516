import numpy as np
import pytest


@pytest.fixture
def y():
    return np.tile([0, 1], 12)


@pytest.fixture
def X(y):
    """Ragged recordings; those of class 1 are louder."""
    rng = np.random.default_rng(0)
    return [rng.normal(0, 1 + label, (2, 200 + 10 * i)) for i, label in enumerate(y)]
