"""Why a model gave each recording its answer."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sksignal.automatic._family_ensemble import FamilyEnsembleClassifier
from sksignal.automatic._feature_words import change_in_words, in_words
from sksignal.core import WindowArray, Windows
from sksignal.pipeline import WindowModel
from sksignal.utils import (
    SignalsLike,
    check_count,
    check_orders,
    looks_healthy,
    model_steps,
)

if TYPE_CHECKING:
    import pandas as pd

N_TRIED = 12  # features per recording, whose effect is measured
MINOR = 0.1  # of the leading effect; a feature with less is not named
BATCH = 128  # recordings whose swapped rows are held at once
SHARE = "share_envelope_order_"
COLUMNS = ["recording", "answer", "reference", "feature", "effect", "reason"]


def explain(
    model: Any, X: SignalsLike, *, reference: Any = None, n_features: int = 3
) -> "pd.DataFrame":
    """Say what moved each answer: named features, or fuzzy rules.

    For a :class:`SignalClassifier`, a feature is swapped between the recording's most
    telling window and the mean of a reference class. Its effect is by how much that
    changes the log odds of the answer against the reference, averaged over both
    directions of the swap.

    Parameters
    ----------
    model : estimator
        A fitted ``SignalClassifier`` or ``GeneticNeuroFuzzyClassifier``, or a pipeline
        or search that ends in one.
    X : input for ``model``
    reference : label, optional
        The class to compare with. By default, the one named "healthy", "normal", "ok"
        or "good". Without one, and where it is the answer, the runner-up serves.
    n_features : int, default=3
        The most features to name for a recording. This and ``reference`` do not apply
        to rules.

    Returns
    -------
    DataFrame
        For a ``SignalClassifier``, a row per ``recording`` (its position in ``X``) and
        ``feature`` that speaks for the ``answer`` against the ``reference``, by falling
        ``effect``, down to a tenth of the first. ``reason`` puts the row in words.

        For rules, each rule's share in each decision. A row sums to 1, the columns are
        the numbers in :func:`export_rules`, and the shares times ``consequents_`` are
        the probabilities. Where the classifier sees windows there is a row for each,
        indexed by ``recording`` and ``start``.

    Examples
    --------
    >>> from sksignal import SignalClassifier, explain
    >>> from sksignal.datasets import make_bearing
    >>> known = make_bearing(3, rpm=[1200, 1800], duration_s=1, random_state=0)
    >>> model = SignalClassifier(fault_orders=known.fault_orders, random_state=0)
    >>> model = model.fit(known.data, known.target)
    >>> new = make_bearing(1, rpm=[1500], states=["outer"], random_state=1)
    >>> print(explain(model, new.data).reason[0])
    ch0: envelope level at the outer-race frequency (BPFO, 89.6 Hz) is ... noise floor

    >>> from sksignal import GeneticNeuroFuzzyClassifier
    >>> rms = [[0.9], [1.0], [1.1], [2.8], [3.0], [3.3]]
    >>> state = ["new"] * 3 + ["worn"] * 3
    >>> model = GeneticNeuroFuzzyClassifier(random_state=0).fit(rms, state)
    >>> explain(model, [[1.0], [3.0]]).round(1)
    rule    0    1
    0     1.0  0.0
    1     0.0  1.0
    """
    import pandas as pd  # slow to import

    from sksignal.fuzzy import GeneticNeuroFuzzyClassifier, rule_shares

    check_is_fitted(model)
    ensemble = model_steps(model)[-1]
    if isinstance(ensemble, GeneticNeuroFuzzyClassifier):
        return rule_shares(model, X)
    if not isinstance(ensemble, FamilyEnsembleClassifier):
        raise TypeError(
            f"The model ends in {type(ensemble).__name__}, which has no rules or named "
            "families of features. Pass a SignalClassifier or a "
            "GeneticNeuroFuzzyClassifier. For a SignalDetector, call diagnose."
        )
    if not names_features(model):
        raise ValueError(
            "explain compares unscaled features with their means in each class, which "
            "this model lacks. Fit a SignalClassifier, with this version of sksignal."
        )
    check_count(n_features, "n_features")
    windows, classes = WindowModel(model).windows(X), ensemble.classes_.tolist()
    if reference is not None and reference not in classes:
        raise ValueError(f"reference={reference!r} is none of the classes, {classes}.")
    is_preferred = [
        looks_healthy(label) if reference is None else label == reference
        for label in classes
    ]
    telling, answers, references = _contrasts(ensemble, windows, is_preferred)

    rows, swaps = [], _Swaps(ensemble, telling.condition_names)
    for start in range(0, len(telling), BATCH):
        part = slice(start, start + BATCH)
        found = swaps.leading(telling.take(part), answers[part], references[part])
        for index, features in enumerate(found, start):
            labels = classes[answers[index]], classes[references[index]]
            rows += [[index, *labels, *feature] for feature in features[:n_features]]
    return pd.DataFrame(rows, columns=COLUMNS)


def names_features(model: Any) -> bool:
    """Tell whether :func:`explain` can name the features behind a model's answers."""
    *head, ensemble = model_steps(model)
    return bool(head and hasattr(ensemble, "means_")) and not any(
        type(step).__module__.startswith("sklearn.preprocessing")
        for transformer in ensemble.transformers_.values()
        for step in model_steps(transformer)
    )


def _contrasts(
    ensemble: FamilyEnsembleClassifier, windows: Windows, is_preferred: list[bool]
) -> tuple[WindowArray, np.ndarray, np.ndarray]:
    """Return each recording's most telling window, its answer and its reference."""
    proba = ensemble.predict_proba(windows.array)
    pooled = windows.pool(proba)
    answers = pooled.argmax(axis=1)
    pooled[np.arange(len(pooled)), answers] = -2
    references = (pooled + is_preferred).argmax(axis=1)
    support = proba[np.arange(len(proba)), answers[windows.recording]]
    best = np.lexsort([support, windows.recording])[np.cumsum(windows.counts) - 1]
    return windows.array.take(best), answers, references


class _Swaps:
    """An ensemble's families as one table, in which features are swapped and scored.

    Columns that read the same in words, such as one line in three envelopes, are one
    feature.
    """

    def __init__(self, ensemble: FamilyEnsembleClassifier, conditions: list[str]):
        self.ensemble, self.names = ensemble, ensemble.feature_names_
        self.means = np.hstack(list(ensemble.means_.values()))
        words = list(map(in_words, self.names))
        self.features = np.unique(words, return_inverse=True)[1]
        spans = np.ptp(self.means, axis=0).astype(float)
        spans[(spans == 0) | np.isin(words, conditions)] = np.inf
        self.weights = ensemble.feature_importances_ / spans**2

    def leading(
        self, windows: WindowArray, answers: np.ndarray, references: np.ndarray
    ) -> Iterator[list[tuple[str, float, str]]]:
        """Yield for each window the name, effect and words of its leading features."""
        table = np.hstack(list(self.ensemble._tables(windows).values()))
        usual = self.means[references]
        # Only the important features that lie toward the answer's class are tried.
        promise = self.weights * (table - usual) * (self.means[answers] - usual)
        sums = np.array([np.bincount(self.features, row) for row in promise])
        tried = np.argsort(-sums, axis=1, kind="stable")[:, :N_TRIED]
        masks = (
            self.features
            == np.pad(tried, [(0, 0), (1, 0)], constant_values=-1)[..., None]
        )
        own, usual_rows = table[:, np.newaxis], usual[:, np.newaxis]
        added = self._odds(np.where(masks, own, usual_rows), answers, references)
        removed = self._odds(np.where(masks, usual_rows, own), answers, references)
        # The first mask is empty, which gives the two rows as they are.
        effects = (added - added[:, :1] + removed[:, :1] - removed) / 2
        effects[:, 1:] *= np.take_along_axis(sums, tried, axis=1) > 0

        for row, reference in enumerate(self.ensemble.classes_[references]):
            count = (effects[row] > MINOR * effects[row].max()).sum()
            ranked = np.argsort(-effects[row], kind="stable")[:count]
            columns = np.where(masks[row, ranked], promise[row], -np.inf).argmax(axis=1)
            window = windows.take(slice(row, row + 1))
            yield [
                (
                    self.names[c],
                    e,
                    self._words(c, table[row], usual[row], reference, window),
                )
                for c, e in zip(columns, effects[row, ranked].tolist(), strict=True)
            ]

    def _odds(
        self, rows: np.ndarray, answers: np.ndarray, references: np.ndarray
    ) -> np.ndarray:
        """Score ``(windows, swaps, columns)`` by the answer's log odds."""
        means = self.ensemble.means_
        ends = np.cumsum([table.shape[1] for table in means.values()])
        parts = np.split(rows.reshape(-1, ends[-1]), ends[:-1], axis=1)
        tables = dict(zip(means, map(np.ascontiguousarray, parts), strict=True))
        logits = self.ensemble._logits(tables).reshape(*rows.shape[:2], -1)
        each = np.arange(len(rows))
        return logits[each, :, answers] - logits[each, :, references]

    def _words(
        self,
        column: int,
        values: np.ndarray,
        usual: np.ndarray,
        reference: Any,
        window: WindowArray,
    ) -> str:
        name, change = self.names[column], float(values[column] - usual[column])
        known = window.conditions[window.recording[0]] if window.conditions else {}
        rpm = abs(window.condition("rpm")[0]) if "rpm" in known else None
        source, is_share, fault = name.rpartition(SHARE)
        if not is_share:
            return f"{change_in_words(name, change, rpm)} compared with {reference}"
        # A share is a squared level over 1 plus the squared levels of all faults.
        shares = values[[other.startswith(source + SHARE) for other in self.names]]
        level = np.sqrt(values[column] / max(1 - shares.sum(dtype=float), 1e-6))
        words = in_words(source + SHARE.removeprefix("share_") + fault, rpm)
        orders = window.known("fault_orders")[0] or known_fault_orders(self.ensemble)
        if rpm and fault in orders and words.endswith(")"):
            words = f"{words[:-1]}, {orders[fault] * rpm / 60:.1f} Hz)"
        size = f"{'only ' * (change < 0)}{level:.{int(level < 10)}f}"
        return f"{words} is {size} times the noise floor"


def known_fault_orders(model: Any) -> dict[str, float]:
    """Return the fault orders with which a model reads recordings that have none."""
    last = model_steps(model)[-1]
    faults = getattr(last, "transformers_", {}).get("faults")
    for orders in (
        getattr(model, "fault_orders", None),
        getattr(faults, "orders", None),
    ):
        if orders is not None and not isinstance(orders, str):
            return check_orders(orders)
    return {}
