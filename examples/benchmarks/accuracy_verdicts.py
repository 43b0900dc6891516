"""How often diagnose withholds an answer, rightly and wrongly, on real measurements."""

import argparse
import time

import numpy as np
import pandas as pd
from broken_signals import BREAKS, broken
from real_data import FAULT_ORDERS, TASKS, load_task

from sksignal import SignalClassifier, StreamMonitor, diagnose
from sksignal.pipeline import SignalChecks

BROKEN_TASKS = ("belt", "cwru", "uestc")
HEALTHY = {"belt": "healthy", "beam": "healthy", "uestc": "normal"}


def folds(name, task, left_out=None):
    """Yield a model fitted without each fold, and that fold's recordings and labels."""
    data = np.fromiter(task.data, object)
    for fold in np.unique(task.folds):
        test = task.folds == fold
        train = ~test & (task.target != left_out)
        model = SignalClassifier(fault_orders=FAULT_ORDERS.get(name), random_state=0)
        model.fit(list(data[train]), task.target[train], groups=task.groups[train])
        yield model, list(data[test]), task.target[test]


def real(names):
    """Return the share of real recordings that lose their answer."""
    rows = {}
    for name in names:
        found = []
        for model, X, y in folds(name, load_task(name)):
            model.predict(X)  # must not raise
            found.append(diagnose(model, X).assign(truth=y))
        found = pd.concat(found)
        is_right, is_ok = found.best_guess == found.truth, found.status == "ok"
        rows[name] = {
            "bad_signal": np.mean(found.status == "bad_signal"),
            "unknown": np.mean(found.status == "unknown"),
            "right": is_right.mean(),
            "right when ok": is_right[is_ok].mean(),
        }
    return with_mean(rows)


def breaks(names):
    """Return the share of broken measurements that are caught, with their channel."""
    rng, rows = np.random.default_rng(0), []
    for name in names or BROKEN_TASKS:
        for model, X, _ in folds(name, load_task(name)):
            for kind in BREAKS:
                for x in X[:: -(-len(X) // 8)]:
                    channel = rng.integers(len(x))
                    label = (
                        x.channel_names[channel] if x.channel_names else f"ch{channel}"
                    )
                    x = broken(x, kind, channel, rng)
                    found = diagnose(model, [x]), StreamMonitor(model).push(x)
                    for way, table in zip(("diagnose", "stream"), found, strict=True):
                        reasons = table.reason[table.status == "bad_signal"]
                        rows.append((kind, name, way, any(label in r for r in reasons)))
    table = pd.DataFrame(rows, columns=["break", "task", "way", "caught"])
    return table.pivot_table("caught", "break", ["task", "way"], sort=False)


def untrained(names):
    """Leave each fault out of training, and see what becomes of it."""
    rows = {}
    for name in names or HEALTHY:
        task, healthy = load_task(name), HEALTHY[name]
        found = pd.concat(
            diagnose(model, X).assign(is_new=y == fault)
            for fault in sorted(set(task.target) - {healthy})
            for model, X, y in folds(name, task, fault)
        )
        new, known = found[found.is_new], found[~found.is_new]
        rows[name] = {
            "guessed healthy": np.mean(new.best_guess == healthy),
            "ok and healthy": np.mean(new.label == healthy),
            "withheld": np.mean(new.status != "ok"),
            "known withheld": np.mean(known.status != "ok"),
        }
    return with_mean(rows)


def cost(names):
    """Return the share of the CPU time of fit and predict that the checks take."""
    rows = {}
    for name in names:
        task = load_task(name)
        next(folds(name, task))[0].predict(task.data[:1])  # compile
        start = time.process_time()
        model, X, _ = next(folds(name, task))
        model.predict(X)
        total = time.process_time() - start
        checks = model.pipeline_.checks_
        train = [x for x, fold in zip(task.data, task.folds, strict=True) if fold]
        start = time.process_time()
        SignalChecks(**checks.get_params()).fit(train).refuse_dead(X)
        rows[name] = {"checks": (time.process_time() - start) / total}
    return with_mean(rows)


def with_mean(rows):
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    return table


if __name__ == "__main__":
    studies = {study.__name__: study for study in (real, breaks, untrained, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("tasks", nargs="*")
    args = parser.parse_args()
    names = args.tasks or (TASKS if args.study in ("real", "cost") else None)
    print((100 * studies[args.study](names)).round(1).to_string())
