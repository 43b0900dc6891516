"""What every classifier that trains itself promises, the fuzzy one included."""

import warnings
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from instances import small_instance
from sklearn.callback import ScoringMonitor
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss

from sksignal import SlidingWindow, TimeStatsFeatures, make_pipeline

ON_WINDOWS = ["JordanRNNClassifier", "LSTMClassifier", "TransformerClassifier"]
NETWORKS = ["LevenbergMarquardtClassifier", *ON_WINDOWS]
ALL = ["GeneticNeuroFuzzyClassifier", *NETWORKS]

y = np.tile(["healthy", "worn"], 20)
X = np.random.default_rng(0).normal(size=(40, 8)) + 2 * (y == "worn")[:, None]


def monitored(name, score, Monitor=ScoringMonitor):
    """Return a model whose monitor calls ``score(model, X, y)`` after every task."""
    first_parameter = next(iter(signature(Monitor).parameters))  # renamed in 1.10
    return small_instance(name).set_callbacks(Monitor(**{first_parameter: score}))


def recorder(losses):
    def score(model, X, y):
        losses.append(log_loss(y, model.predict_proba(X)))
        return {"loss": losses[-1]}

    return score


@pytest.mark.filterwarnings("error:X does not have valid feature names")
@pytest.mark.parametrize("name", ALL)
def test_a_scoring_monitor_scores_every_iteration(name):
    losses, table = [], pd.DataFrame(X)
    table = X if name in ON_WINDOWS[1:] else table.add_prefix("x")
    model = monitored(name, recorder(losses)).fit(table, y)
    *steps, final = losses
    assert final == pytest.approx(log_loss(y, model.predict_proba(table)))
    assert steps[0] != steps[-1] == pytest.approx(final)


@pytest.mark.parametrize("name", ALL)
def test_a_scoring_monitor_works_after_a_window(name):
    losses = []
    features = [] if name in ON_WINDOWS else [TimeStatsFeatures(["mean"])]
    model = monitored(name, recorder(losses))
    make_pipeline(SlidingWindow(4), *features, model).fit(X, y)
    assert losses[-1] < np.log(2) / 2


@pytest.mark.parametrize("name", NETWORKS)
def test_a_callback_can_stop_training(name):
    class StopAtThree(ScoringMonitor):
        def on_fit_task_end(self, estimator, context):
            return context.task_id == 2

    model = monitored(name, "accuracy", StopAtThree).fit(X, y)
    assert len(getattr(model, "history_", None) or model.loss_curve_) == 3


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_at_chance_says_so(name):
    with pytest.warns(ConvergenceWarning, match="no better than guessing"):
        small_instance(name).fit(np.zeros_like(X), y)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*no better than guessing")
        small_instance(name).fit(X, y)
