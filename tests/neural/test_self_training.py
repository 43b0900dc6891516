"""What every classifier that trains itself promises, the fuzzy one included."""

import warnings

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


def scores(monitor):
    """Return the score of the whole fit, and those of its iterations."""
    final, *steps = (-row["neg_log_loss"] for row in monitor.get_logs().data)
    return final, steps


@pytest.mark.filterwarnings("error:X does not have valid feature names")
@pytest.mark.parametrize("name", ALL)
def test_a_scoring_monitor_records_every_iteration(name):
    monitor, table = ScoringMonitor(scoring="neg_log_loss"), pd.DataFrame(X)
    table = X if name in ON_WINDOWS[1:] else table.add_prefix("x")
    model = small_instance(name).set_callbacks(monitor).fit(table, y)
    final, steps = scores(monitor)
    assert final == pytest.approx(log_loss(y, model.predict_proba(table)))
    assert steps[0] != steps[-1] == pytest.approx(final)


@pytest.mark.parametrize("name", ALL)
def test_a_scoring_monitor_works_after_a_window(name):
    monitor = ScoringMonitor(scoring="neg_log_loss")
    features = [] if name in ON_WINDOWS else [TimeStatsFeatures(["mean"])]
    model = small_instance(name).set_callbacks(monitor)
    make_pipeline(SlidingWindow(4), *features, model).fit(X, y)
    assert scores(monitor)[0] < np.log(2) / 2


@pytest.mark.parametrize("name", NETWORKS)
def test_a_callback_can_stop_training(name):
    class StopAtThree(ScoringMonitor):
        def on_fit_task_end(self, estimator, context, **_):
            return context.task_id == 2

    stop = StopAtThree(scoring="accuracy")
    model = small_instance(name).set_callbacks(stop).fit(X, y)
    assert len(getattr(model, "history_", None) or model.loss_curve_) == 3


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_at_chance_says_so(name):
    with pytest.warns(ConvergenceWarning, match="no better than guessing"):
        small_instance(name).fit(np.zeros_like(X), y)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*no better than guessing")
        small_instance(name).fit(X, y)
