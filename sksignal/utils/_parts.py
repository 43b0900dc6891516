"""The one way to reach the parts of a fitted model."""

from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline


def unwrap(model: Any) -> Any:
    """Return what does the work inside a fitted search or a ready-made model."""
    if isinstance(model, FrozenEstimator):
        return unwrap(model.estimator)
    for name in ("best_estimator_", "pipeline_"):
        if hasattr(model, name):
            return unwrap(getattr(model, name))
    return model


def model_steps(model: Any) -> list[Any]:
    """Return a fitted model's steps as one flat list, the final estimator last."""
    model = unwrap(model)
    if isinstance(model, Pipeline):
        return [step for _, part in model.steps for step in model_steps(part)]
    return [] if model is None or model == "passthrough" else [model]
