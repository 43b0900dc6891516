"""SignalClassifier's accuracy on twelve real tasks, beside that of its peers."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from peer_classifiers import PEERS, peer_proba
from real_data import FAULT_ORDERS, TASKS, data_dir, load_task
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.class_weight import compute_sample_weight

from sksignal import SignalClassifier

SURE = 0.9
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


def our_proba(task, is_train, seed, *, bare=False):
    """With ``bare``, withhold the groups, the conditions and the fault orders."""
    X, groups = task.data, task.groups[is_train]
    model = SignalClassifier(fault_orders=FAULT_ORDERS.get(task.name))
    if bare:
        model = SignalClassifier(sampling_rate=X[0].sampling_rate)
        X, groups = np.array(X), None
    train, test = ([X[i] for i in np.flatnonzero(s)] for s in (is_train, ~is_train))
    model.set_params(random_state=seed).fit(train, task.target[is_train], groups)
    return model.predict_proba(test)


MODELS = {
    "sksignal": our_proba,
    "bare": partial(our_proba, bare=True),
    **{peer: partial(peer_proba, peer) for peer in PEERS},
}


def scores(model, task, seed):
    """Score the pooled out-of-fold predictions."""
    classes, y = np.unique(task.target, return_inverse=True)
    proba = np.empty((len(y), len(classes)))
    for fold in np.unique(task.folds):
        proba[task.folds == fold] = MODELS[model](task, task.folds != fold, seed)
    loss = log_loss(y, proba, sample_weight=compute_sample_weight("balanced", y))
    is_sure = proba.max(axis=1) >= SURE
    return {
        "model": model,
        "task": task.name,
        "accuracy": balanced_accuracy_score(y, proba.argmax(axis=1)),
        "log loss over even odds": loss / np.log(len(classes)),
        "sure": is_sure.mean(),
        "sure and right": np.mean(is_sure & (proba.argmax(axis=1) == y)),
    }


def report(rows):
    table = pd.DataFrame(rows).groupby(["model", "task"], sort=False).mean()
    accuracy = table.accuracy.unstack("model", sort=False)
    if peers := [name for name in PEERS if name in accuracy]:
        accuracy["best peer"] = accuracy[peers].max(axis=1)
    accuracy.loc["mean error"] = 1 - accuracy.mean()
    print(f"Balanced accuracy:\n{accuracy.round(3)}\n")
    if "sksignal" in accuracy:
        ours = table.loc["sksignal"].drop(columns="accuracy")
        right = ours["sure and right"].sum() / ours.sure.sum()
        print(f"{ours.round(3)}\nAnswers at {SURE} or more are {right:.1%} right.")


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


def cycle_scores(X, y, splits, seeds):
    def accuracy(model):
        answers = [model.fit(X[a], y[a]).predict(X[b]) for a, b in splits]
        truth = [y[b] for _, b in splits]
        return balanced_accuracy_score(np.concatenate(truth), np.concatenate(answers))

    models = {"sksignal": lambda seed: SignalClassifier(random_state=seed)}
    models |= {name: PEERS[name] for name in ("QUANT", "MiniRocket")}
    return {
        name: np.mean([accuracy(make(seed)) for seed in seeds])
        for name, make in models.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--seeds", type=int, default=3, help="ours; a peer gets one")
    parser.add_argument("--cycles", action="store_true", help="short cycles instead")
    args = parser.parse_args()
    seeds = range(args.seeds)

    if args.cycles:
        tasks = {name: robot_task(name) for name in ROBOT}
        tasks |= {name: bundled_task(name) for name in BUNDLED}
        table = pd.DataFrame({k: cycle_scores(*t, seeds) for k, t in tasks.items()})
        print(table.assign(mean=table.mean(axis=1)).T.round(3).to_string())
        return
    report(
        scores(model, task, seed)
        for task in map(load_task, args.tasks)
        for model in args.models
        for seed in (seeds[:1] if model in PEERS else seeds)
    )


if __name__ == "__main__":
    main()
