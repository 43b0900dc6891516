"""Cut a model in two: recordings to windows, and windows to answers."""

import warnings
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from sksignal.core import (
    SequenceClassifier,
    SignalOutputStep,
    SignalStep,
    StackedWindows,
    WindowArray,
)
from sksignal.utils import model_steps, unwrap
from sksignal.windowing import NoiseAugmenter, SlidingWindow

Steps = list[tuple[str, Any]]


def flatten(pipeline: Pipeline, prefix: str = "") -> Steps:
    """List the steps of nested pipelines, named ``outer.inner``."""
    steps = []
    for name, step in pipeline.steps:
        if isinstance(step, Pipeline):
            steps += flatten(step, f"{prefix}{name}.")
        else:
            steps.append((prefix + name, step))
    return steps


def put_back(pipeline: Pipeline, fitted: dict[str, Any], prefix: str = "") -> None:
    """Replace steps by their flat names, since ``memory`` fits clones of them."""
    for name, step in pipeline.steps:
        if isinstance(step, Pipeline):
            put_back(step, fitted, f"{prefix}{name}.")
    pipeline.steps = [
        (name, fitted.get(prefix + name, step)) for name, step in pipeline.steps
    ]


def cut(steps: Steps) -> tuple[Steps, Steps]:
    """Cut after the last windowing or augmenting step."""
    ends = [i + 1 for i, (_, step) in enumerate(steps) if _makes_windows(step)]
    if not ends:
        return [], steps
    head, tail = steps[: ends[-1]], steps[ends[-1] :]
    parts = [step for _, step in tail]
    foreign = _first_foreign(parts)
    if foreign is not None:
        stack = _Stack(keep_lazy=bool(_children(parts[foreign])))
        tail.insert(foreign, ("(stack)", stack))
    return head, tail or [("(windows)", "passthrough")]


def check_layout(steps: Steps) -> None:
    """Raise where a pipeline would average windows without the user's knowing."""
    head, _ = cut(steps)
    in_windows = False
    for index, (name, step) in enumerate(steps):
        is_transformer = index < len(steps) - 1 or not hasattr(step, "predict")
        if is_transformer and hides_windows(step):
            raise ValueError(
                f"The step {name!r} holds a SlidingWindow or NoiseAugmenter, where "
                "windows would be averaged unseen. Move it in front of that step."
            )
        if in_windows and index < len(head) and not _returns_signals(step):
            raise ValueError(
                f"The step {name!r} stands between the window and {head[-1][0]!r}, "
                f"which needs signals. Move {head[-1][0]!r} in front of it."
            )
        in_windows |= _makes_windows(step)


def cut_model(model: Any) -> tuple[Pipeline, Pipeline]:
    """Cut a fitted model into two pipelines: to ``Windows``, and from ``.array`` on."""
    steps = model_steps(model)
    if any(map(hides_windows, steps)):
        raise ValueError(
            f"{type(model).__name__} has a SlidingWindow inside another estimator, "
            "which answers only per recording. Make that estimator the last step of "
            "sksignal.make_pipeline, after the window."
        )
    if not any(isinstance(step, SlidingWindow) for step in steps):
        raise ValueError(
            f"{type(model).__name__} has no SlidingWindow, or is not fitted, so it has "
            "no windows to answer for. Start the pipeline with one, and fit it."
        )
    *features, last = [step for step in steps if not _returns_signals(step)] or [None]
    if features and not isinstance(last, SequenceClassifier) and not _pools(model):
        warnings.warn(
            "This scikit-learn Pipeline learned from the mean over each recording's "
            "windows, so its answers for single windows may be far worse. Build it "
            "with sksignal.make_pipeline, which learns from every window.",
            stacklevel=3,
        )
    head, tail = cut([(f"step{index}", step) for index, step in enumerate(steps)])
    return Pipeline(head), Pipeline(tail)


def hides_windows(step: Any) -> bool:
    """Tell whether a windowing step lies anywhere inside ``step``."""
    return any(_makes_windows(part) or hides_windows(part) for part in _children(step))


def _pools(model: Any) -> bool:
    """Tell whether a model is a ``SignalPipeline``, or has one among its steps."""
    model = unwrap(model)
    return isinstance(model, Pipeline) and (
        hasattr(model, "pooling") or any(_pools(step) for _, step in model.steps)
    )


def _makes_windows(step: Any) -> bool:
    return isinstance(step, SlidingWindow | NoiseAugmenter)


def _returns_signals(step: Any) -> bool:
    return isinstance(step, SignalOutputStep) or step in (None, "passthrough", "drop")


def _children(step: Any) -> list:
    """Return the estimators to which a meta-estimator hands its input."""
    for name in ("steps", "transformer_list", "transformers", "estimators"):
        if isinstance(parts := getattr(step, name, None), list):
            return [part[1] if isinstance(part, tuple) else part for part in parts]
    parts = [getattr(step, name, None) for name in ("estimator", "transformer")]
    return [part for part in parts if part is not None]


def _first_foreign(steps: list) -> int | None:
    """Find the step that gets signals and needs them as a real array."""
    for index, step in enumerate(steps):
        if not _returns_signals(step):
            return None if _reads_lazily(step) else index
    return None


def _reads_lazily(step: Any) -> bool:
    if isinstance(step, SignalStep) or step == "drop":
        return True
    children = _children(step)
    if isinstance(step, Pipeline):
        return _first_foreign(children) is None
    return bool(children) and all(map(_reads_lazily, children))


class _Stack(BaseEstimator):
    """Turn lazy windows into an array, for a step that is not ours."""

    def __init__(self, keep_lazy: bool = False) -> None:
        self.keep_lazy = keep_lazy

    def fit(self, X: Any, y: Any = None) -> "_Stack":
        return self

    def transform(self, X: Any) -> Any:
        if not isinstance(X, WindowArray):
            return X
        return StackedWindows.of(X) if self.keep_lazy else X.stack()
