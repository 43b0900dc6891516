"""Any fitted model, as a way to windows and an estimator that answers for each."""

from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.base import is_outlier_detector
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from sksignal.core import SequenceClassifier, WindowArray, Windows
from sksignal.exceptions import DataWarning, warn
from sksignal.pipeline._halves import has_window, to_windows
from sksignal.pipeline._reasons import ask, checks_of, offers, with_feature_names
from sksignal.pipeline._signal_pipeline import SignalPipeline
from sksignal.pipeline._stack import returns_signals, with_stack
from sksignal.utils import (
    SignalsLike,
    follows_scores,
    labels_from_scores,
    model_steps,
    parts,
    score_method,
    with_parts,
)
from sksignal.windowing import SlidingWindow


class Judgement(NamedTuple):
    """What a model says of each window. What it does not offer is None."""

    answers: np.ndarray
    scores: np.ndarray | None
    doubts: np.ndarray | None
    reasons: np.ndarray | None


class WindowModel:
    """A fitted model, cut behind its window.

    Everything that wants answers for single windows goes through this.

    Attributes
    ----------
    head : list of estimators
        The steps from recordings to ``Windows``, the last of which is the window.
    tail : estimator
        The rest of the model, which takes a ``WindowArray``. It is a copy with every
        wrapper in place, so thresholds, calibration and checks still apply.
    checks : list of SignalChecks
        What the raw recordings are judged against, for each member of the model.
    """

    def __init__(self, model: Any) -> None:
        if not has_window(model):
            raise ValueError(
                f"{type(model).__name__} has no SlidingWindow, or is not fitted, so it "
                "has no windows to answer for. Start the pipeline with one, and fit it."
            )
        self.head, self.tail = _cut(model, is_shared=True)
        self.checks = checks_of(model)
        if _learned_from_means(model):
            warn(
                "This scikit-learn Pipeline learned from the mean over each "
                "recording's windows, so its answers for single windows may be far "
                "worse. Build it with sksignal.make_pipeline, which learns from every "
                "window.",
                DataWarning,
            )

    @property
    def window(self) -> SlidingWindow:
        return self.head[-1]

    def windows(self, X: SignalsLike) -> Windows:
        """Take recordings through the head, and raise for a dead channel."""
        for checks in self.checks:
            X = checks.refuse_dead(X)
        return to_windows(self.head, X)

    def cut(
        self, samples: np.ndarray, starts: np.ndarray, conditions: dict[str, Any]
    ) -> WindowArray:
        """Return windows of samples that are checked and have passed the head."""
        window, lengths = self.window, np.full(len(starts), self.window.length)
        is_single = samples.dtype == np.float32
        return WindowArray(
            samples[np.newaxis],
            np.array(samples.shape[1:]),
            *(np.zeros_like(starts), starts, lengths, lengths),
            n_channels=len(samples),
            dtype=np.dtype(np.float32 if is_single else np.float64),
            sampling_rate=window.sampling_rate_,
            channel_names=window.channel_names_in_,
            units=window.units_in_,
            conditions=[conditions] if conditions else None,
            step=window.step or window.length,
        )

    def judge(self, windows: WindowArray) -> Judgement:
        """Return the answers and scores, with the model's own doubts and reasons."""
        rows, last = self._rows(windows), self._last
        doubts = reasons = None
        if hasattr(last.model, "_proba_and_doubts"):
            scores, doubts = last.model._proba_and_doubts(rows)
            answers = labels_from_scores(last.model, scores)
        else:
            answers, scores = self._answer(rows)
            doubts = ask(last.model, "doubts", rows) if last.has_doubts else None
        if doubts is not None:
            doubts = with_feature_names(doubts, last.front)
        if last.has_reasons and (answers < 0).any():
            reasons = ask(last.model, "reasons", rows)
            reasons[answers >= 0] = None
        return Judgement(answers, scores, doubts, reasons)

    def _rows(self, windows: WindowArray) -> Any:
        """Take windows up to the last step, without a pipeline's checks of itself."""
        rows: Any = windows
        for step in self._last.front:
            rows = step.transform(rows)
        return rows

    def _answer(self, rows: Any) -> tuple[np.ndarray, np.ndarray | None]:
        model, method = self._last.model, self._last.score_method
        scores = None if method is None else getattr(model, method)(rows)
        if scores is not None and self._last.follows_scores:
            return labels_from_scores(model, scores), scores
        return model.predict(rows), scores

    @cached_property
    def _last(self) -> "_LastStep":
        *front, model = model_steps(self.tail)
        has_reasons = is_outlier_detector(model) and offers(model, "reasons")
        scoring = score_method(model), follows_scores(model)
        return _LastStep(front, model, *scoring, offers(model, "doubts"), has_reasons)


class _LastStep(NamedTuple):
    """The tail's last step, with all that is too slow to look up for each window."""

    front: list
    model: Any
    score_method: str | None
    follows_scores: bool
    has_doubts: bool
    has_reasons: bool


def _cut(model: Any, is_shared: bool) -> tuple[list, Any]:
    """Return the steps up to the window, and the model without them.

    Unless a head ``is_shared`` by all of a wrapper's members, its steps that work
    sample by sample stay with the member, as each member fitted its own.
    """
    if isinstance(model, SlidingWindow):
        return [model], "passthrough"
    inner = parts(model)
    if isinstance(model, Pipeline):
        index = next(i for i, step in enumerate(inner) if has_window(step))
        head, rest = _cut(inner[index], is_shared)
        before, own = _flat(inner[:index]), []
        while before and not is_shared and len(head) == 1 and _is_pointwise(before[-1]):
            own.append(before.pop())
        *middle, last = rest, *inner[index + 1 :]
        steps = own[::-1] + _flat(middle) + ([last] if model_steps(last) else [])
        tail = copy(model)
        tail.steps = with_stack([(f"step{i}", step) for i, step in enumerate(steps)])
        return before + head, tail
    if isinstance(model, FrozenEstimator):
        return _cut(model.estimator, is_shared)
    if all(map(has_window, inner)) and not isinstance(model, FeatureUnion):
        cuts = [_cut(part, is_shared and len(inner) == 1) for part in inner]
        if len(cuts) == 1 or len({joblib.hash(head) for head, _ in cuts}) == 1:
            return cuts[0][0], with_parts(model, [tail for _, tail in cuts])
    raise ValueError(
        f"The members of this {type(model).__name__} do not all cut the same windows, "
        "so it answers only per recording. Give them the same steps up to the window, "
        "or make it the last step of sksignal.make_pipeline, after the window."
    )


def _flat(models: list) -> list:
    return [step for model in models for step in model_steps(model)]


def _is_pointwise(step: Any) -> bool:
    return getattr(step, "is_pointwise", False)


def _learned_from_means(model: Any) -> bool:
    """Tell whether a stock pipeline made a table of each recording's windows."""
    if isinstance(model, SignalPipeline) or not has_window(model):
        return False
    inner = parts(model)
    if isinstance(model, Pipeline) and not any(
        isinstance(step, SignalPipeline) and has_window(step) for step in inner
    ):
        later = [step for step in model_steps(model) if not returns_signals(step)]
        return len(later) > 1 and not isinstance(later[-1], SequenceClassifier)
    return any(map(_learned_from_means, inner))
