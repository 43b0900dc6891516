"""The rule classifier beside ex-fuzzy, a decision tree and the formula in NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from accuracy_rules import fit_ex_fuzzy, load_table
from harness import SMALL, Case, close
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier, export_text, plot_tree

from sksignal import (
    FFTBandMean,
    GeneticNeuroFuzzyClassifier,
    RuleDisplay,
    explain,
    export_rules,
)
from sksignal.datasets import make_v_belt


def fit(X, y):
    return GeneticNeuroFuzzyClassifier(random_state=0).fit(X, y)


def numpy_shares(model, X):
    distances = []
    for center, width in zip(model.centers_, model.widths_, strict=True):
        used = np.isfinite(width)
        z = (X[:, used] - center[used]) / width[used]
        distances.append(np.square(z).max(axis=1))
    return softmax(-np.array(distances), axis=0).T


def numpy_proba(model, X):
    return numpy_shares(model, X) @ model.consequents_


def numpy_explain(model, X):
    return pd.DataFrame(numpy_shares(model, X))


def draw(plot, model):
    canvas = FigureCanvasAgg(Figure())
    plot(model, ax=canvas.figure.subplots())
    canvas.draw()


def tables():
    for name in ("wine", "cancer", "fan", "beam"):
        yield name, *load_table(name)[:2]
    belts = make_v_belt(length=38_400, random_state=0)
    bands = FFTBandMean(band_bins=125, n_fft=2**16).fit_transform(belts.data)
    yield "V-belts", bands, np.unique(belts.target, return_inverse=True)[1]


def cases() -> Iterator[Case]:
    for name, X, y in tables():
        yield Case(
            f"Rules: fit, {name} ({len(X)} x {X.shape[1]})",
            partial(fit, X, y),
            {"ex-fuzzy": partial(fit_ex_fuzzy, X, y)},
        )

    X, y = make_classification(
        100_000, 48, n_informative=8, n_classes=4, random_state=0
    )
    yield Case(
        "Rules: fit, 100,000 x 48",
        partial(fit, X, y),
        {"decision tree": partial(DecisionTreeClassifier(random_state=0).fit, X, y)},
    )
    few = X[:1000], y[:1000]
    model = fit(*few)
    for size, rows, target in [("one row", X[:1], SMALL), ("100,000 x 48", X, 2)]:
        yield Case(
            f"Rules: predict_proba, {size}",
            partial(model.predict_proba, rows),
            {"NumPy": partial(numpy_proba, model, rows)},
            target=target,
            agree=close,
        )
        yield Case(
            f"Rules: explain, {size}",
            partial(explain, model, rows),
            {"NumPy": partial(numpy_explain, model, rows)},
            target=target,
            agree=close,
        )

    n_conditions = np.isfinite(model.widths_).sum()
    tree = DecisionTreeClassifier(max_leaf_nodes=n_conditions // 2 + 1).fit(*few)
    yield Case(
        "Rules: export_rules, beside a tree of as many conditions",
        partial(export_rules, model),
        {"export_text": partial(export_text, tree, max_depth=tree.get_depth())},
        target=SMALL,
    )
    yield Case(
        "Rules: RuleDisplay, beside the same tree",
        partial(draw, RuleDisplay.from_estimator, model),
        {"plot_tree": partial(draw, plot_tree, tree)},
        target=SMALL,
    )
