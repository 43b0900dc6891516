"""A verdict on each recording, from any model."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_outlier_detector, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from sksignal.core import as_window_array, is_list
from sksignal.diagnosis._verdicts import (
    agreed,
    as_frame,
    first_of,
    spread,
    verdict_columns,
)
from sksignal.pipeline import ask, checks_of, has_window, offers, reads_signals
from sksignal.utils import (
    IN_A_FOLD,
    SignalsLike,
    follows_scores,
    labels_from_scores,
    score_method,
)

Columns = dict[str, Any]


def diagnose(model: Any, X: SignalsLike) -> pd.DataFrame:
    """Answer for each recording, or say why the model cannot.

    A recording that is broken, or that the model refuses, gets a row with the reason
    and never stops the others.

    Parameters
    ----------
    model : estimator
        A fitted classifier, outlier detector or regressor, in any pipeline or wrapper.
        A :class:`SignalPipeline` is judged against what its training showed. Other
        models get the checks that need no training.
    X : recordings

    Returns
    -------
    DataFrame
        A row per recording, in the order of ``X``.

        ``name``
            The recording's, if it has one.
        ``status``
            ``"ok"``; ``"unknown"``, a valid measurement that the model cannot vouch
            for; or ``"bad_signal"``, a broken measurement or one that does not fit.
        ``label``
            The answer, and missing unless the status is ``"ok"``. A detector says
            ``"normal"`` or ``"abnormal"``, and a regressor gives its value.
        ``best_guess``
            The model's answer also when the status is ``"unknown"``.
        ``probability``
            That of the best guess, where the model has one.
        ``reason``
            Why the status is not ``"ok"``, or what a detector finds abnormal.
        ``low``, ``high``
            Only for a regressor with ``predict_interval``: its default interval.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sksignal import TimeStatsFeatures, diagnose, make_pipeline
    >>> noise = np.random.default_rng(0).normal(size=(3, 1000))
    >>> model = make_pipeline(TimeStatsFeatures(["rms"]), DecisionTreeClassifier())
    >>> model = model.fit([noise[0], 3 * noise[1]], ["healthy", "worn"])
    >>> verdicts = diagnose(model, [3 * noise[2], np.zeros(1000)])
    >>> verdicts.status.tolist(), verdicts.label[0]
    (['ok', 'bad_signal'], 'worn')
    >>> print(verdicts.reason[1])
    Channel ch0 is dead or stuck, with a standard deviation of 0 (trained: 0.977 to 3.07).
    """  # noqa: E501
    check_is_fitted(model)
    if not hasattr(model, "predict"):
        raise ValueError(
            f"This {type(model).__name__} has no predict. Pass a model that ends in a "
            "classifier, a regressor or an outlier detector."
        )
    X = list(X) if is_list(X) else X
    found: Columns = defaultdict(partial(np.full, len(X), None))
    rows = np.arange(len(X))
    if reads_signals(model):
        if not is_list(X):
            as_window_array(X)  # what is wrong with X as a whole is an error
        _fill(found, partial(_check, model), X, rows)
    _fill(found, partial(_answer, model), X, rows[~found["fault"].astype(bool)])

    guess = found["guess"]
    answered = rows[~found["fault"].astype(bool)]
    if all(isinstance(value, Real) for value in guess[answered]):
        values = np.array(
            guess[answered].tolist(), float if is_regressor(model) else None
        )
        guess = spread(values, answered, len(X))
    doubt = first_of(found["doubt"], found["own_doubt"])
    verdicts = verdict_columns(guess, found["fault"], doubt, found["remark"])
    items = X if isinstance(X, list) else rows
    names = np.fromiter((getattr(item, "name", None) for item in items), object)
    table = {"name": names} | verdicts
    table["probability"] = found["probability"].astype(float)
    table["reason"] = table.pop("reason")
    if hasattr(model, "predict_interval"):
        table |= {name: found[name].astype(float) for name in ("low", "high")}
    return as_frame(table)


def _check(model: Any, X: Any) -> Columns:
    fault, doubt = agreed([checks.review(X) for checks in checks_of(model)])
    return {"fault": fault, "doubt": doubt}


def _answer(model: Any, X: Any) -> Columns:
    if hasattr(model, "_predict_and_doubt"):
        guess, doubts = model._predict_and_doubt(X)
        return {"guess": guess.tolist(), "own_doubt": doubts}
    found: Columns = {}
    proba = model.predict_proba(X) if score_method(model) == "predict_proba" else None
    if proba is not None and has_window(model) and follows_scores(model):
        guess = labels_from_scores(model, proba)  # as the pipeline's predict does
    else:
        guess = model.predict(X)
    if proba is not None and guess.ndim == 1:
        found["probability"] = proba[guess[:, np.newaxis] == model.classes_]
    if is_outlier_detector(model):
        if offers(model, "reasons") and (guess < 0).any():
            found["remark"] = np.where(
                guess < 0, ask(model, "reasons", X), np.array(None)
            )
        guess = np.where(guess < 0, "abnormal", "normal")
    if offers(model, "doubts"):
        found["own_doubt"] = ask(model, "doubts", X)
    if hasattr(model, "predict_interval"):
        found["low"], found["high"] = model.predict_interval(X).T
    return found | {"guess": np.fromiter(guess.tolist(), object)}


def _fill(
    found: Columns, judge: Callable[[Any], Columns], X: Any, rows: np.ndarray
) -> None:
    """Judge the rows together, and halve them until the refused ones stand alone."""
    if not len(rows):
        return
    try:
        columns = judge(X if len(rows) == len(X) else _take(X, rows))
    except NotFittedError:
        raise
    except (ValueError, OSError) as error:
        if len(rows) == 1:
            text = str(error).replace(IN_A_FOLD, "").strip()
            text = re.sub(r"(?<=in channel )(?=\d+,)", "ch", text)
            found["fault"][rows] = re.sub(r"\b[Rr]ecording 0\b", "The recording", text)
            return
    else:
        for name, values in columns.items():
            found[name][rows] = values
        return
    for half in np.array_split(rows, 2):
        _fill(found, judge, X, half)


def _take(X: Any, rows: np.ndarray) -> Any:
    if isinstance(X, list):
        return [X[row] for row in rows]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]
