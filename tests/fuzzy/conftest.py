import pytest
from sklearn.datasets import load_wine

from sksignal import GeneticNeuroFuzzyClassifier


@pytest.fixture(scope="session")
def wine():
    X, y = load_wine(return_X_y=True, as_frame=True)
    return X, y.map({0: "barolo", 1: "grignolino", 2: "barbera"}).to_numpy(str)


@pytest.fixture(scope="session")
def wine_model(wine):
    """Fitted on every other row. Copy it before any edit."""
    X, y = wine
    return GeneticNeuroFuzzyClassifier(random_state=0).fit(X[::2], y[::2])


@pytest.fixture
def quick():
    """The first two phases, small."""
    return GeneticNeuroFuzzyClassifier(
        (5, 5), population_size=8, n_generations=5, refine=False, random_state=0
    )
