"""The verdicts of a report, with their reasons, from a model or from its clones."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_outlier_detector, is_regressor

from sksignal.automatic import explain, names_features
from sksignal.core import Recording
from sksignal.diagnosis import diagnose
from sksignal.reporting._collection import Collection
from sksignal.utils import looks_healthy, progress_bar, split_by_cv

CHUNK = 100  # recordings between two steps of the progress bar

IsHealthy = Callable[[Any], bool]


def healthy_test(model: Any, healthy: Any) -> IsHealthy:
    """Return a function that tells whether an answer or a label calls for nothing."""
    if is_regressor(model):
        return lambda label: True
    if healthy is None:
        return looks_healthy
    names = {str(label) for label in np.ravel(np.asarray(healthy, object))}
    names |= {"normal"} if is_outlier_detector(model) else set()
    return lambda label: str(label) in names


def judge(
    model: Any, runs: Collection, cv: Any, is_healthy: IsHealthy, progress: bool
) -> pd.DataFrame:
    """Return the table of ``diagnose``, with ``details`` and, for ``cv``, ``fold``."""
    X, parts = runs.recordings, []
    if runs.groups is not None:
        X = [x.replace(group=group) for x, group in zip(X, runs.groups, strict=True)]
    rows = np.arange(len(X))
    if cv is None:
        jobs = [(None, test) for test in np.split(rows, rows[CHUNK::CHUNK])]
    else:
        jobs = list(_folds(model, runs, cv))
    what = "Checking" if cv is None else "Cross-validating"
    with progress_bar(what, len(jobs), progress) as advance:
        for fold, (train, test) in enumerate(jobs):
            fitted = (
                model if train is None else _fit(model, X, runs.y, train, is_healthy)
            )
            table = _verdicts(fitted, [X[row] for row in test], is_healthy)
            table = table if cv is None else table.assign(fold=fold)
            parts.append(table.set_axis(test))
            advance()
    return pd.concat(parts).sort_index().assign(name=runs.names)


def _folds(model: Any, runs: Collection, cv: Any) -> Iterator[tuple[Any, Any]]:
    classes = runs.classes if is_classifier(model) else None
    folds = list(split_by_cv(cv, len(runs), classes, runs.groups))
    if sorted(row for _, test in folds for row in test) != list(range(len(runs))):
        raise ValueError(
            f"cv={cv!r} does not hold out every recording exactly once. Pass a number "
            "of folds, or a splitter such as GroupKFold."
        )
    for train, test in folds:
        if classes is not None and len(set(classes[train])) < 2:
            counts = pd.Series(runs.members).groupby(classes).nunique().to_dict()
            raise ValueError(
                "A test on held-out data needs two or more classes, each with two or "
                f"more recordings or groups. Found: {counts}. Record more, or see "
                "sksignal.split_recordings."
            )
        if len(test):
            yield train, test


def _fit(
    model: Any, X: list[Recording], y: Any, train: np.ndarray, is_healthy: IsHealthy
) -> Any:
    if y is not None and is_outlier_detector(model):
        train, y = [row for row in train if is_healthy(y[row])], None  # type: ignore[assignment]
    return clone(model).fit([X[row] for row in train], None if y is None else y[train])


def _verdicts(model: Any, X: list[Recording], is_healthy: IsHealthy) -> pd.DataFrame:
    table = diagnose(model, X)
    details: list[list[str]] = [[] for _ in X]
    if names_features(model):
        reference = next(filter(is_healthy, model.classes_.tolist()), None)
        # Recordings that a model takes one by one may not fit into one list.
        kinds = defaultdict(list)
        for row, guess in table["best_guess"].dropna().items():
            if not is_healthy(guess):
                kinds[str(X[row].channel_names), not X[row].sampling_rate].append(row)
        for rows in kinds.values():
            found = explain(model, [X[row] for row in rows], reference=reference)
            for index, reason in zip(found["recording"], found["reason"], strict=True):
                details[rows[index]].append(f"{reason}.")
    elif hasattr(model, "evidence"):
        rows = np.flatnonzero(table["label"].notna() & ~table["label"].map(is_healthy))
        for row in rows:
            found = model.evidence([X[row]]).query("is_present")
            details[row] = list(
                map(_impacts, found.nlargest(3, "strength").itertuples())
            )
    reasons = [
        reason if isinstance(reason, str) else (more.pop(0) if more else None)
        for reason, more in zip(table["reason"], details, strict=True)
    ]
    return table.assign(reason=reasons, details=details)


def _impacts(found: Any) -> str:
    return (
        f"{found.channel}: the envelope shows impacts at {found.frequency_hz:.1f} Hz, "
        f"which fits the fault {found.fault} at {found.rpm:.0f} rpm."
    )
