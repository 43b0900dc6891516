"""Turn the scikit-learn members of a default classifier of format 1 into arrays."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import Pipeline

from sksignal.automatic import Forest, Logistic, choose_members
from sksignal.pipeline import SignalChecks


def keep_probabilities(ensemble: Any) -> None:
    """Leave out what makes a newer ensemble's probabilities fall toward even odds."""
    if hasattr(ensemble, "members_"):
        ensemble.doubt_, ensemble.intercept_ = 0.0, np.zeros(len(ensemble.classes_))
        no_columns = np.empty(0), np.empty(0)
        ensemble.extents_ = dict.fromkeys(ensemble.transformers_, no_columns)


def check_speeds(model: Any) -> None:
    """Judge by the range of speeds, which is all that the file knows of training."""
    if getattr(model, "rpm_range_", None) is not None:
        model.pipeline_.checks_ = checks = SignalChecks()
        checks.condition_ranges_ = {"rpm": np.append(model.rpm_range_, np.inf)}


def convert_screened(ensemble: Any) -> None:
    """Replace members that began with a step that is gone, also in a lone ensemble."""
    for name, (step, members) in (ensemble.families or {}).items():
        if any(map(_is_screened, members)):
            n_trees = getattr(members[0], "n_estimators", Forest().n_estimators)
            ensemble.families[name] = step, choose_members(name, n_trees)
    for index, (name, member) in enumerate(getattr(ensemble, "members_", [])):
        if _is_screened(member):
            member = _as_arrays(member, ensemble.transformers_[name])
            ensemble.members_[index] = name, member


def _is_screened(member: Any) -> bool:
    return isinstance(member, Pipeline) and isinstance(member[0], SimpleNamespace)


def convert_members(model: Any) -> None:
    """Keep the fitted members' answers. A refit tries today's members instead."""
    if not hasattr(model, "pipeline_"):
        return
    ensemble = model.pipeline_[-1]
    ensemble.families = {
        name: (step, choose_members(name, model.n_estimators))
        for name, (step, _) in ensemble.families.items()
    }
    ensemble.members_ = [
        (name, _as_arrays(member, ensemble.transformers_[name]))
        for name, member in ensemble.members_
    ]


def _as_arrays(member: Any, transformer: Any) -> Any:
    columns = np.arange(n_columns := len(transformer.get_feature_names_out()))
    if isinstance(member, Pipeline):  # It began by picking some of the columns.
        columns, member = member[0].columns_, member[-1]
    if isinstance(member, ExtraTreesClassifier):
        return _forest(member, columns)
    if not hasattr(member, "coef_"):
        return member  # A support vector machine, whose votes by pairs we lack.
    coef, intercept = np.atleast_2d(member.coef_), np.ravel(member.intercept_)
    if len(coef) == 1:
        coef, intercept = np.r_[-coef, coef] / 2, np.r_[-intercept, intercept] / 2
    linear = Logistic()
    linear.classes_, linear.intercept_ = member.classes_, intercept
    linear.coef_ = np.zeros((len(coef), n_columns))
    linear.coef_[:, columns] = coef
    return linear


def _forest(old: ExtraTreesClassifier, columns: np.ndarray) -> Forest:
    trees = [tree.tree_ for tree in old.estimators_]
    starts = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees])

    children = np.c_[joined("children_left"), joined("children_right")]
    is_split = children[:, 0] >= 0
    children += np.repeat(starts, [tree.node_count for tree in trees])[:, np.newaxis]

    forest = Forest(len(trees))
    forest.classes_ = old.classes_
    shares = joined("value")[~is_split, 0]
    forest.leaves_, leaves = np.unique(shares, axis=0, return_inverse=True)
    nodes = np.cumsum(is_split, dtype=np.int32) - 1
    nodes[~is_split] = ~leaves.ravel()
    forest.roots_, forest.children_ = nodes[starts], nodes[children[is_split]]
    forest.columns_ = columns[joined("feature")[is_split]].astype(np.int32)
    # Both compare in single precision, so rounding down changes no decision.
    exact = joined("threshold")[is_split]
    near = exact.astype(np.float32)
    forest.thresholds_ = np.where(near > exact, np.nextafter(near, -np.inf), near)
    return forest
