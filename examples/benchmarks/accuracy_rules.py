"""The rule classifier after each phase, beside a random forest and ex-fuzzy.

Prints the balanced accuracy per row of the pooled out-of-fold predictions. ex-fuzzy
is in ``peers.txt``; pass ``--ex-fuzzy`` to run it too.
"""

import argparse
from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd
from real_data import load_task
from sklearn import datasets
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold

from sksignal import (
    FFTBandMean,
    GeneticNeuroFuzzyClassifier,
    SlidingWindow,
    TimeStatsFeatures,
    make_pipeline,
)

TABLES = ("wine", "cancer", "fan", "beam", "belt", "digits", "valve")
BUNDLED = {
    "wine": datasets.load_wine,
    "cancer": datasets.load_breast_cancer,
    "iris": datasets.load_iris,
    "digits": datasets.load_digits,
}


def load_table(name):
    """Return X, class codes, each row's recording (or None) and the folds."""
    if name in BUNDLED:
        X, y = BUNDLED[name](return_X_y=True)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        return X, y, None, list(folds.split(X, y))
    task = load_task(name)
    features = FFTBandMean(128, log=True) if name == "beam" else TimeStatsFeatures()
    steps = make_pipeline(SlidingWindow(task.window), features)
    X = steps.fit_transform(task.data)
    recording = steps[0].transform(task.data).recording
    y = np.unique(task.target, return_inverse=True)[1][recording]
    return X, y, recording, list(PredefinedSplit(task.folds[recording]).split())


def fit_ex_fuzzy(X, y, seed=0):
    from ex_fuzzy.evolutionary_fit import BaseFuzzyRulesClassifier

    return BaseFuzzyRulesClassifier(nRules=20, nAnts=4, random_state=seed).fit(X, y)


def answers(X, y, groups, X_test, seed, with_ex_fuzzy):
    """Yield a method's name, its predictions and the widths of any rules of ours."""
    forest = RandomForestClassifier(random_state=seed).fit(X, y)
    yield "random forest", forest.predict(X_test), None
    if with_ex_fuzzy:
        yield "ex-fuzzy", fit_ex_fuzzy(X, y, seed).predict(X_test), None
    model = GeneticNeuroFuzzyClassifier(random_state=seed).fit(X, y, groups)
    stages = zip(model.phases_.items(), model.staged_predict(X_test), strict=True)
    for (phase, rules), predicted in stages:
        yield f"after {phase}", predicted, rules["widths"]
    # What the generations add: the best random rule set, at the same cap.
    model.set_params(n_generations=0, max_rules=len(model.phases_["genetic"]["nodes"]))
    _, unrefined, refined = model.fit(X, y, groups).staged_predict(X_test)
    yield "random rules", unrefined, model.phases_["genetic"]["widths"]
    yield "random rules, refined", refined, model.widths_
    model = GeneticNeuroFuzzyClassifier(refine=False, max_rules=None, random_state=seed)
    yield "published method", model.fit(X, y, groups).predict(X_test), model.widths_


def evaluate(name, n_seeds, with_ex_fuzzy):
    X, y, groups, folds = load_table(name)
    predictions = defaultdict(lambda: np.empty((n_seeds, len(y)), dtype=int))
    conditions = defaultdict(list)
    for seed in range(n_seeds):
        for train, test in folds:
            data = X[train], y[train], None if groups is None else groups[train]
            for method, predicted, widths in answers(
                *data, X[test], seed, with_ex_fuzzy
            ):
                predictions[method][seed, test] = predicted
                if widths is not None:
                    conditions[method].append(np.isfinite(widths).sum(axis=1))
    for method, runs in predictions.items():
        scores = [balanced_accuracy_score(y, run) for run in runs]
        row = {"table": name, "method": method, "accuracy": np.mean(scores)}
        row |= {"worst seed": min(scores)}
        if counts := conditions[method]:
            row["rules"] = np.mean([len(count) for count in counts])
            row["median conditions"] = np.median(np.concatenate(counts))
        yield row


def unknown_class_auc(name):
    """Hide each class in turn, and return how well scores tell it from the others."""
    X, y, groups, folds = load_table(name)
    scores = defaultdict(list)
    for hidden, (train, test) in product(np.unique(y), folds):
        known = train[y[train] != hidden]
        rules = GeneticNeuroFuzzyClassifier(random_state=0)
        rules.fit(X[known], y[known], None if groups is None else groups[known])
        forest = IsolationForest(random_state=0).fit(X[known])
        for method, model in {"rules": rules, "isolation forest": forest}.items():
            auc = roc_auc_score(y[test] != hidden, model.score_samples(X[test]))
            scores[method].append(auc)
    return pd.DataFrame(scores).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, help="also iris or a task")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--ex-fuzzy", action="store_true")
    parser.add_argument(
        "--unknown", action="store_true", help="score the detection of a hidden class"
    )
    args = parser.parse_args()
    if args.unknown:
        aucs = {
            name: unknown_class_auc(name) for name in args.tables if name != "cancer"
        }
        print(pd.DataFrame(aucs).round(2))  # without a class, cancer has only one
        return
    rows = pd.DataFrame(
        row for name in args.tables for row in evaluate(name, args.seeds, args.ex_fuzzy)
    )
    for figure in rows.columns[2:]:
        table = rows.pivot_table(figure, "method", "table", sort=False)
        table["mean"] = table.mean(axis=1)
        print(f"\n{figure}\n{table.round(3).to_string()}")


if __name__ == "__main__":
    main()
