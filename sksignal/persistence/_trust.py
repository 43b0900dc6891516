"""Decide what a model file may hold without the caller's say."""

import re
from itertools import chain
from pkgutil import resolve_name
from typing import Any

import numpy as np

from sksignal.persistence._names import find_model, full_name, is_ours
from sksignal.persistence._parts import attributes_of

# Holders of data that fitted models keep, beyond those that skops accepts by itself.
# They are named and not imported, so one that moves is merely refused. SciPy's
# distributions do not belong here: they execute a string from their state.
_PARTS = {
    "builtins.range",
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    "sklearn.metrics._dist_metrics.ChebyshevDistance64",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.metrics._dist_metrics.MinkowskiDistance64",
    "sklearn.metrics._scorer._CurveScorer",
    "sklearn.metrics._scorer._MultimetricScorer",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.metrics._scorer._Scorer",
    "sklearn.model_selection._split._CVIterableWrapper",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
    "types.SimpleNamespace",
}
_PUBLIC = {
    "sklearn.feature_selection": r"chi2|[fr]_(classif|regression)|mutual_info_\w+",
    "sklearn.gaussian_process.kernels": r"[A-Z]\w+",
    "sklearn.metrics": r"\w+_(score|error|loss|corrcoef)",
    "sklearn.model_selection": r"\w+(Fold|Split|Out)",
}


def is_trusted(name: str) -> bool:
    """Tell whether a class or function is a known part of a model."""
    short = name.rpartition(".")[2]
    if is_ours(name):
        return find_model(name) is not None
    return name in _PARTS or any(
        name.startswith(module)
        and re.fullmatch(pattern, short)
        and _defined_as(name, f"{module}:{short}")
        for module, pattern in _PUBLIC.items()
    )


def _defined_as(name: str, address: str) -> Any:
    """Return what is at ``address``, unless it was only imported there."""
    try:
        found = resolve_name(address)
        return found if full_name(found) == name else None
    except (AttributeError, ImportError, ValueError):
        return None


def check_state(parts: list) -> None:
    """Let our estimators check the indices that their kernels follow blindly."""
    for part in parts:
        if hasattr(type(part), "_check_loaded"):
            part._check_loaded()


def check_trees(parts: list) -> None:
    """Check the indices in decision trees, which scikit-learn follows blindly."""
    for part in parts:
        state: Any = attributes_of(part)
        if hasattr(tree := state.get("tree_"), "children_left"):
            left, right = tree.children_left, tree.children_right
            _check_nodes(left, right, tree.feature, left == -1, part.n_features_in_)
        for predictor in chain(*state.get("_predictors", [])):  # Histogram boosting.
            nodes = predictor.nodes
            _check_nodes(
                nodes["left"],
                nodes["right"],
                nodes["feature_idx"],
                nodes["is_leaf"],
                part.n_features_in_,
            )


def _check_nodes(
    left: np.ndarray,
    right: np.ndarray,
    feature: np.ndarray,
    is_leaf: np.ndarray,
    n_features: int,
) -> None:
    # Children follow their parent, so every path ends at a leaf.
    node = np.arange(len(left))
    is_sound = (node < np.minimum(left, right)) & (np.maximum(left, right) < len(left))
    is_sound &= (feature >= 0) & (feature < n_features)
    if not len(left) or not (is_sound | (is_leaf != 0)).all():
        raise ValueError("a decision tree points outside itself")
