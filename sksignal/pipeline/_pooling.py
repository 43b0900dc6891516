"""From a model's answers per window to its answer per recording."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_outlier_detector, is_regressor
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from sksignal.core import Windows
from sksignal.utils import model_steps


class Pool:
    """Ask ``model`` about the windows, and pool its answers.

    ``background`` is the class that most training windows had, if labels were per
    sample. Under ``"max"`` a recording belongs to it only as far as all windows do.
    """

    def __init__(
        self, model: Pipeline, windows: Windows, pooling: str, background: Any = None
    ) -> None:
        self.model = model
        self.windows = windows
        self.pooling = pooling
        self.background = background

    def predict(self, **params: Any) -> Any:
        model = self.model
        if is_regressor(model):
            found = model.predict(self.windows.array, **params)
            if isinstance(found, tuple):  # with its standard deviation
                return tuple(self.windows.pool(part, self.pooling) for part in found)
            return self.windows.pool(found, self.pooling)
        if is_outlier_detector(model) and hasattr(model, "decision_function"):
            return np.where(self.decision_function(**params) < 0, -1, 1)
        if is_classifier(model) and _follows_scores(model_steps(model)[-1]):
            if hasattr(model, "predict_proba"):
                return model.classes_[self.predict_proba(**params).argmax(axis=1)]
            if hasattr(model, "decision_function"):
                margin = self.decision_function(**params)
                best = margin.argmax(axis=1) if margin.ndim > 1 else (margin > 0) * 1
                return model.classes_[best]
        return self.vote(model.predict(self.windows.array, **params))

    def predict_proba(self, **params: Any) -> np.ndarray:
        proba = self._by_class(self.model.predict_proba(self.windows.array, **params))
        proba += proba.sum(axis=1, keepdims=True) == 0  # medians can all be zero
        return proba / proba.sum(axis=1, keepdims=True)

    def predict_log_proba(self, **params: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(**params))

    def decision_function(self, **params: Any) -> np.ndarray:
        margin = self.model.decision_function(self.windows.array, **params)
        if is_outlier_detector(self.model):
            return self._lowest(margin)
        if margin.ndim > 1:
            return self._by_class(margin)
        if self.pooling == "max" and self.background is None:
            # As for probabilities: the best window for one class against the other's.
            return self.windows.pool(margin, "max") + self._lowest(margin)
        if self.background == self.model.classes_[1]:
            return self._lowest(margin)
        return self.windows.pool(margin, self.pooling)

    def score_samples(self) -> np.ndarray:
        return self._lowest(self.model.score_samples(self.windows.array))

    def vote(self, labels: np.ndarray) -> np.ndarray:
        """Return each recording's commonest label; under "max", commonest fault."""
        if labels.ndim > 1:
            return np.column_stack([self.vote(column) for column in labels.T])
        classes, codes = np.unique(labels, return_inverse=True)
        votes = self.windows.pool(np.eye(len(classes))[codes])
        if self.pooling == "max":
            normal = 1 if is_outlier_detector(self.model) else self.background
            votes[:, classes == normal] = votes[:, classes == normal] == 1
        return classes[votes.argmax(axis=1)]

    def _lowest(self, scores: np.ndarray) -> np.ndarray:
        """Pool scores that fall as the fault grows, so that "max" finds the worst."""
        return -self.windows.pool(-scores, self.pooling)

    def _by_class(self, scores: np.ndarray) -> np.ndarray:
        pooled = self.windows.pool(scores, self.pooling)
        if self.pooling == "max" and self.background is not None:
            column = self.model.classes_ == self.background
            pooled[:, column] = self._lowest(scores[:, column])
        return pooled


def _follows_scores(classifier: Any) -> bool:
    """Tell whether a classifier predicts the one class with the highest score."""
    thresholded = FixedThresholdClassifier, TunedThresholdClassifierCV
    return not (
        isinstance(classifier, thresholded)
        or isinstance(classifier.classes_, list)
        or getattr(classifier, "decision_function_shape", None) == "ovo"
    )
