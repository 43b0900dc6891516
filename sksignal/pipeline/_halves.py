"""Cut a pipeline in two: recordings to windows, and windows to answers."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline

from sksignal.core import Windows, as_window_array
from sksignal.pipeline._stack import Steps, returns_signals, with_stack
from sksignal.utils import parts
from sksignal.windowing import NoiseAugmenter, SlidingWindow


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
    return steps[: ends[-1]], with_stack(steps[ends[-1] :])


def check_layout(steps: Steps) -> None:
    """Raise where a pipeline would average windows without the user's knowing."""
    head, _ = cut(steps)
    in_windows = False
    for index, (name, step) in enumerate(steps):
        is_transformer = index < len(steps) - 1 or not hasattr(step, "predict")
        if is_transformer and _hides_windows(step):
            raise ValueError(
                f"The step {name!r} holds a SlidingWindow or NoiseAugmenter, where "
                "windows would be averaged unseen. Move it in front of that step."
            )
        if in_windows and index < len(head) and not returns_signals(step):
            raise ValueError(
                f"The step {name!r} stands between the window and {head[-1][0]!r}, "
                f"which needs signals. Move {head[-1][0]!r} in front of it."
            )
        in_windows |= _makes_windows(step)


def has_window(model: Any) -> bool:
    """Tell whether a model is a ``SlidingWindow``, or has one anywhere inside."""
    return isinstance(model, SlidingWindow) or any(map(has_window, parts(model)))


def to_windows(head: list, X: Any) -> Any:
    """Take recordings through fitted steps."""
    result = X
    for step in head:
        result = result if step in (None, "passthrough") else step.transform(result)
    return with_original_lengths(result, X) if len(head) > 1 else result


def with_original_lengths(windows: Any, X: Any) -> Any:
    """Note the lengths of bare arrays, in case a step changed them.

    Labels per sample have those lengths. A ``Recording`` carries its own.
    """
    if not isinstance(windows, Windows) or windows.array.recordings:
        return windows
    with suppress(TypeError, ValueError):  # a foreign step may take paths, say
        lengths = as_window_array(X).recording_lengths
        windows = replace(
            windows, array=replace(windows.array, original_lengths=lengths)
        )
    return windows


def _hides_windows(step: Any) -> bool:
    return any(_makes_windows(part) or _hides_windows(part) for part in parts(step))


def _makes_windows(step: Any) -> bool:
    return isinstance(step, SlidingWindow | NoiseAugmenter)
