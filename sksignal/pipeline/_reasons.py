"""Find the checks and the doubts inside any model, whatever wraps them."""

import re
from contextlib import suppress
from math import ceil
from typing import Any

import numpy as np
from sklearn.base import is_outlier_detector
from sklearn.pipeline import Pipeline

from sksignal.core import SignalOutputStep, SignalStep, Windows
from sksignal.pipeline._halves import cut, flatten, to_windows
from sksignal.pipeline._signal_checks import SignalChecks, is_windows, pool_reasons
from sksignal.utils import model_steps, parts
from sksignal.windowing import SlidingWindow

COLUMN = re.compile(r"(?<=: )x(\d+)(?= is )")


def fit_checks(pipeline: Pipeline, X: Any) -> SignalChecks | None:
    """Learn the checks of a fitted pipeline, if it answers for recordings."""
    if is_windows(X) or not (reads_signals(pipeline) and hasattr(pipeline, "predict")):
        return None
    steps = model_steps(pipeline)
    window = next((step for step in steps if isinstance(step, SlidingWindow)), None)
    length, rate = None, getattr(steps[0], "sampling_rate_", None)
    if window is not None:
        rate = rate or window.sampling_rate_
        stride = rate / window.sampling_rate_ if rate and window.sampling_rate_ else 1
        length = ceil(window.length * stride)
    checks = SignalChecks(
        length,
        sampling_rate=rate,
        channels=_channels_in_use(pipeline),
        expects_louder=is_outlier_detector(pipeline),
    )
    try:
        return checks.fit(X)
    except (TypeError, ValueError):  # a foreign step takes paths, say, or fills gaps
        return None


def reads_signals(model: Any) -> bool:
    """Tell whether any part of a model takes signals, and not a table."""
    if isinstance(model, SignalStep) or hasattr(model, "fault_orders"):
        return not getattr(model, "reads_tables_", False)
    return any(map(reads_signals, parts(model)))


def checks_of(model: Any) -> list[SignalChecks]:
    """Return the checks of each member of a model, or those that need no training."""
    return _learned_checks(model) or [SignalChecks(channels=_channels_in_use(model))]


def _learned_checks(model: Any) -> list[SignalChecks]:
    if (checks := model.__dict__.get("checks_")) is not None:
        return [checks]
    inner = parts(model)[:1] if isinstance(model, Pipeline) else parts(model)
    estimators = [part for part in inner if hasattr(part, "fit")]
    return [checks for part in estimators for checks in _learned_checks(part)]


def offers(model: Any, hook: str) -> bool:
    """Tell whether a model, or one that answers for it, has the method ``hook``."""
    return hasattr(model, hook) or any(offers(part, hook) for part in _voices(model))


def ask(model: Any, hook: str, X: Any) -> np.ndarray:
    """Return ``doubts(X)`` or ``reasons(X)`` of a model that :func:`offers` them.

    A recording is doubted if most of its windows are, by most members of a vote.
    """
    if hasattr(model, hook):
        return np.asarray(getattr(model, hook)(X), object)
    if isinstance(model, Pipeline):
        # A stock pipeline makes one row of each recording's windows by itself.
        steps = flatten(model)
        head, tail = cut(steps) if hasattr(model, "pooling") else ([], steps)
        X, owner = to_windows([step for _, step in head], X), None
        if isinstance(X, Windows):
            X, owner = X.array, X.recording
        *front, last = (step for _, step in tail)
        found = with_feature_names(ask(last, hook, to_windows(front, X)), front)
        share = 0.5 if hook == "doubts" else 0  # one window may raise an alarm
        return found if owner is None else pool_reasons(found, owner, share)
    found = np.array([ask(p, hook, X) for p in _voices(model) if offers(p, hook)])
    return pool_reasons(found.T.ravel(), np.arange(found.size) // len(found))


def with_feature_names(reasons: np.ndarray, steps: list) -> np.ndarray:
    """Replace ``x0``, ``x1`` and so on by the names that earlier steps give them."""
    rows = [row for row, text in enumerate(reasons) if text and COLUMN.search(text)]
    if rows and steps:
        with suppress(AttributeError, ValueError):  # a step need not name its columns
            named = [(str(index), step) for index, step in enumerate(steps)]
            names = Pipeline(named).get_feature_names_out()
            for row in rows:
                reasons[row] = COLUMN.sub(lambda x: names[int(x[1])], reasons[row])
    return reasons


def _voices(model: Any) -> list:
    """Return the parts that give a model's answers."""
    if hasattr(model, "estimators_features_"):  # its members see some columns only
        return []
    return parts(model)[-1:] if isinstance(model, Pipeline) else parts(model)


def _channels_in_use(model: Any) -> list[int] | None:
    """Return the channels that the features are taken from, or None for all."""
    if isinstance(model, Pipeline):
        steps = model_steps(model) or [None]
        width = getattr(steps[0], "n_channels_in_", None)
        while isinstance(steps[0], SignalOutputStep) and len(steps) > 1:
            if len(steps.pop(0).get_feature_names_out()) != width:
                return None
        return _channels_in_use(steps[0])
    if getattr(model, "channels", None) is not None and hasattr(model, "channels_"):
        return model.channels_.tolist()
    inner = [model.transformer_] if hasattr(model, "transformer_") else parts(model)
    used = [_channels_in_use(part) for part in inner]
    return sorted(set().union(*used)) if used and None not in used else None  # type: ignore[arg-type]
