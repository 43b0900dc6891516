"""SignalClassifier's accuracy on real measurements, with its default parameters."""

import argparse

import numpy as np
import pandas as pd
from real_data import TASKS, data_dir, load_task
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.model_selection import (
    PredefinedSplit,
    StratifiedKFold,
    cross_val_predict,
)

from sksignal import SignalClassifier, bearing_orders

SEEDS = range(3)
FAULT_ORDERS = {"cwru": bearing_orders(9, 0.3126, 1.537)}
GIVEN = {
    "all": "groups, conditions and the bearing's fault orders",
    "no-groups": "conditions and fault orders",
    "arrays": "the sampling rate alone",
}


def scores(model, X, y, cv, **params):
    """Return means over the seeds, of the pooled out-of-fold predictions."""
    accuracies, losses = [], []
    for seed in SEEDS:
        model.set_params(random_state=seed)
        proba = cross_val_predict(
            model, X, y, cv=cv, params=params, method="predict_proba"
        )
        accuracies.append(balanced_accuracy_score(y, np.unique(y)[proba.argmax(1)]))
        losses.append(log_loss(y, proba))
    return {
        "balanced accuracy": np.mean(accuracies),
        "lowest": min(accuracies),
        "highest": max(accuracies),
        "log loss": np.mean(losses),
    }


def task_scores(name, given):
    task = load_task(name)
    X, params = task.data, {"groups": task.groups} if given == "all" else {}
    model = SignalClassifier(fault_orders=FAULT_ORDERS.get(name))
    if given == "arrays":
        X, model = np.array(X), SignalClassifier(sampling_rate=X[0].sampling_rate)
    return scores(model, X, task.target, PredefinedSplit(task.folds), **params)


def robot_scores(name):
    file = np.load(data_dir() / "robot" / f"{name}.npz")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return scores(SignalClassifier(), file["X"], file["label"], folds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--given", choices=GIVEN, default="all", help=str(GIVEN))
    given = parser.parse_args().given

    table = pd.DataFrame({name: task_scores(name, given) for name in TASKS})
    print(f"Given {GIVEN[given]}:\n{table.round(3)}")
    print(f"Mean error: {1 - table.loc['balanced accuracy'].mean():.2%}\n")
    if given == "all":
        robot = pd.DataFrame({name: robot_scores(name) for name in ("lp1", "lp4")})
        print(f"Robot:\n{robot.round(3)}")


if __name__ == "__main__":
    main()
