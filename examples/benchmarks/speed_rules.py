"""The rule classifier beside ex-fuzzy, a random forest and the formula in NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from accuracy_rules import fit_ex_fuzzy, load_table
from harness import SMALL, Case, close
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier, export_text

from sksignal import GeneticNeuroFuzzyClassifier, explain, export_rules


def fit(X, y):
    return GeneticNeuroFuzzyClassifier(random_state=0).fit(X, y)


def numpy_shares(model, X):
    distances = []
    for center, width in zip(model.centers_, model.widths_, strict=True):
        used = np.isfinite(width)
        z = (X[:, used] - center[used]) / width[used]
        distances.append(np.square(z).max(axis=1))
    return softmax(-np.array(distances), axis=0).T


def cases() -> Iterator[Case]:
    for name in ("wine", "cancer", "fan", "beam"):
        X, y, *_ = load_table(name)
        yield Case(
            f"Rules: fit, {name} ({len(X)} x {X.shape[1]})",
            partial(fit, X, y),
            {"ex-fuzzy": partial(fit_ex_fuzzy, X, y)},
        )

    X, y = make_classification(
        100_000, 48, n_informative=8, n_classes=4, random_state=0
    )
    forest = RandomForestClassifier(n_jobs=-1, random_state=0)
    yield Case(
        "Rules: fit, 100,000 x 48",
        partial(fit, X, y),
        {"random forest": partial(forest.fit, X, y)},
    )
    few = X[:1000], y[:1000]
    model = fit(*few)
    yield Case(
        "Rules: predict_proba, 100,000 x 48",
        partial(model.predict_proba, X),
        {"NumPy": lambda: numpy_shares(model, X) @ model.consequents_},
        agree=close,
    )
    yield Case(
        "Rules: explain, 100,000 x 48",
        partial(explain, model, X),
        {"NumPy": lambda: pd.DataFrame(numpy_shares(model, X))},
        agree=close,
    )
    yield Case(
        "Rules: predict_proba, one row",
        partial(model.predict_proba, X[:1]),
        {"GaussianNB": partial(GaussianNB().fit(*few).predict_proba, X[:1])},
        target=SMALL,
    )
    n_conditions = np.isfinite(model.widths_).sum()
    tree = DecisionTreeClassifier(max_leaf_nodes=n_conditions // 2).fit(*few)
    yield Case(
        "Rules: export_rules, beside a tree of as many conditions",
        partial(export_rules, model),
        {"export_text": partial(export_text, tree)},
        target=SMALL,
    )
