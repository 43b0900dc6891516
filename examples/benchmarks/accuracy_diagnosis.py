"""SignalClassifier's accuracy on real measurements, with its default parameters."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from real_data import FAULT_ORDERS, TASKS, data_dir, load_task
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.model_selection import (
    PredefinedSplit,
    StratifiedKFold,
    cross_val_predict,
)

from sksignal import SignalClassifier

SEEDS = range(3)
ROBOT = ("lp1", "lp4")
BUNDLED = (
    "ACSF1",
    "ArrowHead",
    "BasicMotions",
    "GunPoint",
    "ItalyPowerDemand",
    "JapaneseVowels_eq",
    "OSULeaf",
    "PickupGestureWiimoteZ_eq",
)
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


def robot_task(name):
    file = np.load(data_dir() / "robot" / f"{name}.npz")
    X, y = file["X"].astype(float), file["label"]
    return X, y, list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))


def bundled_task(name):
    """Return a data set that comes with aeon, and its standard split."""
    import aeon.datasets

    folder = Path(aeon.datasets.__file__).parent / "data" / name.removesuffix("_eq")
    train, test = (
        aeon.datasets.load_from_ts_file(str(folder / f"{name}_{part}.ts"))
        for part in ("TRAIN", "TEST")
    )
    X, y = map(np.concatenate, zip(train, test, strict=True))
    return X, y, [np.split(np.arange(len(y)), [len(train[1])])]


def beside_peers(X, y, splits):
    from aeon.classification.convolution_based import MiniRocketClassifier
    from aeon.classification.interval_based import QUANTClassifier

    def accuracy(model):
        answers = [model.fit(X[a], y[a]).predict(X[b]) for a, b in splits]
        truth = [y[b] for _, b in splits]
        return balanced_accuracy_score(np.concatenate(truth), np.concatenate(answers))

    return {
        Model.__name__: np.mean([accuracy(Model(random_state=s)) for s in SEEDS])
        for Model in (SignalClassifier, QUANTClassifier, MiniRocketClassifier)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--given", choices=GIVEN, default="all", help=str(GIVEN))
    parser.add_argument("--cycles", action="store_true", help="compare with aeon")
    args = parser.parse_args()

    if args.cycles:
        tasks = {name: robot_task(name) for name in ROBOT}
        tasks |= {name: bundled_task(name) for name in BUNDLED}
        table = pd.DataFrame({name: beside_peers(*t) for name, t in tasks.items()})
        print(table.assign(mean=table.mean(axis=1)).T.round(3).to_string())
        return

    given = args.given
    table = pd.DataFrame({name: task_scores(name, given) for name in TASKS})
    print(f"Given {GIVEN[given]}:\n{table.round(3)}")
    print(f"Mean error: {1 - table.loc['balanced accuracy'].mean():.2%}\n")
    if given == "all":
        robot = {name: scores(SignalClassifier(), *robot_task(name)) for name in ROBOT}
        print(f"Robot:\n{pd.DataFrame(robot).round(3)}")


if __name__ == "__main__":
    main()
