import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from sksignal import SlidingWindow, TimeStatsFeatures, make_pipeline


@pytest.fixture
def shifted():
    """White noise whose mean is 0 or 0.5, for which the best accuracy is known."""
    y = np.tile([0, 1], 6)
    return np.random.default_rng(0).normal(0.5 * y[:, None], size=(12, 6400)), y


@pytest.fixture
def by_mean():
    return make_pipeline(SlidingWindow(64), TimeStatsFeatures(["mean"]), GaussianNB())


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")
