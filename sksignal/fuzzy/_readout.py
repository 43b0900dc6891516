"""The rules of a classifier inside any model, with the user's names and units."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import column_or_1d
from sklearn.utils.validation import check_is_fitted

from sksignal.core import FeatureTransformer, SignalOutputStep, Windows
from sksignal.features import ConditionNormalizer
from sksignal.fuzzy._classifier import GeneticNeuroFuzzyClassifier
from sksignal.fuzzy._quantities import Quantity, quantities
from sksignal.fuzzy._rules import count_hits
from sksignal.utils import model_steps, parts

# Each maps every column by itself, and keeps the order of its values.
SCALERS = (
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)
LOST = -1  # the position of a column that does not come from one input column
Trace = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass
class Rows:
    """What reaches the classifier for some input: a row per sample or per window."""

    X: Any
    index: pd.Index
    codes: np.ndarray | None  # of the labels, as positions in classes_
    log_firing: np.ndarray  # (rules, rows)


class Readout:
    """A fitted rule classifier, together with the steps in front of it."""

    def __init__(self, model: Any) -> None:
        *self._steps, last = model_steps(model) or [model]
        if not isinstance(last, GeneticNeuroFuzzyClassifier):
            raise TypeError(
                f"The model ends in {type(last).__name__}, which has no rules or is "
                "not fitted. Pass a fitted GeneticNeuroFuzzyClassifier, or a fitted "
                "pipeline or search that ends in one."
            )
        check_is_fitted(last, "centers_")
        self._model, self.classifier = model, last
        self.centers, self.widths, self.consequents = last._checked_rules()

    def feature_names(self, given: Sequence[str] | None = None) -> list[str]:
        """Name the quantities that ``in_units`` returns."""
        n_features = self.classifier.n_features_in_
        names: Any = given
        if given is None:
            for step in self._steps:
                has_names = hasattr(step, "get_feature_names_out")
                names = step.get_feature_names_out(names) if has_names else None
            names = getattr(self.classifier, "feature_names_in_", names)
        if names is None:
            return [f"x{feature}" for feature in range(n_features)]
        if len(names) != n_features:
            raise ValueError(
                f"feature_names has {len(names)} names, but needs one for each of the "
                f"classifier's {n_features} inputs."
            )
        pairs = zip(self.quantities, names, strict=True)
        return [quantity.rename(str(name)) for quantity, name in pairs]

    @cached_property
    def quantities(self) -> list[Quantity]:
        """What each of the classifier's inputs measures, as far as the steps tell."""
        return self._trace(self.centers[:1])[1]

    def conditions(self, rule: int) -> np.ndarray:
        """Return the features that a rule tests, the most selective first."""
        features = np.flatnonzero(np.isfinite(self.widths[rule]))
        spread = np.ptp(self.classifier.phases_["map"]["centers"][:, features], axis=0)
        return features[
            np.argsort(-spread / self.widths[rule, features], kind="stable")
        ]

    def in_units(self, values: Any) -> np.ndarray:
        """Undo scalers and logarithms on values of shape (rows, inputs).

        A value that no input could give, as under a power transform, becomes NaN.
        """
        values, found = self._trace(values)
        is_log = [quantity.is_log for quantity in found]
        with np.errstate(over="ignore"):
            values[:, is_log] = np.exp(values[:, is_log])
        return values

    def rows(self, X: Any, y: Any = None) -> Rows:
        """Take the model's input, and any labels, as far as the classifier."""
        index = X.index if isinstance(X, pd.DataFrame) else None
        steps = list(self._steps)
        while steps and isinstance(steps[0], SignalOutputStep):
            X = steps.pop(0).transform(X)
        source = X
        if steps:
            X = self._rest_of_pipeline(steps).transform(X)
        firing = self.classifier._log_firing(X)

        if isinstance(source, Windows) and firing.shape[1] == len(source.starts):
            index = pd.MultiIndex.from_arrays(
                [source.recording, source.starts], names=["recording", "start"]
            )
            y = None if y is None else source.labels(y)
        index = pd.RangeIndex(firing.shape[1]) if index is None else index
        return Rows(X, index, None if y is None else self._codes(y, len(index)), firing)

    def hits(self, rows: Rows | None) -> np.ndarray | None:
        """Count rows per strongest rule and class. Without rows, give the training's.

        Those are None once the rules have been edited.
        """
        if rows is None or rows.codes is None:
            fitted = self._as_fitted()
            is_unchanged = np.array_equal(
                [self.centers, self.widths], [fitted["centers"], fitted["widths"]]
            )
            return self.classifier.hits_ if is_unchanged else None
        return count_hits(rows.log_firing, rows.codes, len(self.classifier.classes_))

    def nodes(self) -> np.ndarray:
        """Return each rule's node: after edits, that of the most alike fitted rule."""
        fitted = self._as_fitted()
        alike = (self.centers[:, None] == fitted["centers"]).sum(axis=2)
        alike += (self.widths[:, None] == fitted["widths"]).sum(axis=2)
        return fitted["nodes"][alike.argmax(axis=1)]

    def rule_number(self, rule: Any) -> int:
        """Check that ``rule`` is the number of a rule, and return it."""
        last = len(self.centers) - 1
        if rule not in range(last + 1):
            raise ValueError(f"rule must be a number from 0 to {last}, not {rule!r}.")
        return int(rule)

    def _trace(self, values: Any) -> tuple[np.ndarray, list[Quantity]]:
        values = np.array(values, dtype=float)
        with warnings.catch_warnings(action="ignore"):
            values, _, found = _unscale(self._steps, values, np.arange(values.shape[1]))
        return values, [quantity or Quantity() for quantity in found]

    def _codes(self, y: Any, n_rows: int) -> np.ndarray:
        labels, classes = column_or_1d(y), self.classifier.classes_
        if len(labels) != n_rows:
            raise ValueError(f"y has {len(labels)} labels, but X has {n_rows} rows.")
        codes = pd.Index(classes).get_indexer(labels)
        if codes.min() < 0:
            raise ValueError(
                f"y holds {labels.tolist()[codes.argmin()]!r}, but the model knows "
                f"only {classes.tolist()}. Leave those rows out."
            )
        return codes

    def _as_fitted(self) -> dict[str, np.ndarray]:
        phases = self.classifier.phases_
        return phases.get("refinement", phases["genetic"])

    def _rest_of_pipeline(self, steps: list) -> Pipeline:
        """Chain steps as the model does: only a stock pipeline averages windows."""
        kind, part = Pipeline, self._model
        while part is not self.classifier:
            kind = type(part) if kind is Pipeline and isinstance(part, kind) else kind
            part = parts(part)[-1]
        return kind([(f"step{number}", step) for number, step in enumerate(steps)])


def _unscale(steps: list, values: np.ndarray, columns: np.ndarray) -> Trace:
    """Trace these columns of the last step's output back through the steps.

    Return their earliest values, their positions in the first step's input or LOST,
    and their quantities, which are None unless a feature transformer made them.
    """
    values, columns, found = values.copy(), columns.copy(), np.full(len(columns), None)
    for step in reversed(steps):
        if (traced := columns != LOST).any():
            values[:, traced], columns[traced], found[traced] = _undo(
                step, values[:, traced], columns[traced]
            )
    return values, columns, found


def _undo(step: Any, values: np.ndarray, columns: np.ndarray) -> Trace:
    """Trace columns back through one step."""
    sources, found = np.full_like(columns, LOST), np.full(len(columns), None)
    if isinstance(step, FeatureTransformer):
        return values, sources, np.fromiter(quantities(step), object)[columns]
    if isinstance(step, ConditionNormalizer):
        return values, sources, _beside_trend(step, columns)
    if isinstance(step, SCALERS):
        # A union may hold one input twice, so each repeat gets rows of its own.
        repeats = pd.Series(columns).groupby(columns).cumcount().to_numpy()
        rows = np.arange(len(values))[:, np.newaxis] + repeats * len(values)
        full = np.zeros((rows.max() + 1, step.n_features_in_))
        full[rows, columns] = values
        names = getattr(step, "feature_names_in_", None)
        full = full if names is None else pd.DataFrame(full, columns=names)
        return np.asarray(step.inverse_transform(full))[rows, columns], columns, found
    if isinstance(step, preprocessing.FunctionTransformer) and step.func is None:
        return values, columns, found  # what "passthrough" becomes
    if isinstance(step, SelectorMixin | SimpleImputer | KNNImputer):
        names = step.get_feature_names_out()[columns]
        return values, _input_names(step).get_indexer(names), found
    for name, part, span, inputs in _side_by_side(step):
        own = (columns >= span.start) & (columns < span.stop)
        weight = (step.transformer_weights or {}).get(name, 1)
        values[:, own], places, found[own] = _unscale(
            model_steps(part), values[:, own] / weight, columns[own] - span.start
        )
        sources[own] = places if inputs is None else np.append(inputs, LOST)[places]
    return values, sources, found


def _beside_trend(step: ConditionNormalizer, columns: np.ndarray) -> np.ndarray:
    """Return the quantities of detrended columns: a logarithm becomes a ratio."""
    is_feature = columns < len(step.degrees_)  # the others are appended conditions
    probe = np.ones((1, len(columns)))
    unscaled, _, found = _unscale(
        model_steps(step.transformer_), probe, np.where(is_feature, columns, LOST)
    )
    found[unscaled[0] != 1] = None  # a scaler before the trend cannot be undone
    for column, quantity in enumerate(found):
        if quantity:
            unit = "times" if quantity.is_log else f"{quantity.unit} above".strip()
            found[column] = quantity._replace(unit=f"{unit} the trend")
    return found


def _input_names(step: Any) -> pd.Index:
    unnamed = [f"x{i}" for i in range(getattr(step, "n_features_in_", 0))]
    return pd.Index(getattr(step, "feature_names_in_", unnamed))


def _side_by_side(step: Any) -> Iterator[tuple[str, Any, slice, Any]]:
    """Yield a composite's parts, with their outputs and their inputs (None for all)."""
    if isinstance(step, ColumnTransformer):
        names = _input_names(step)
        places = pd.Series(range(len(names)), names)
        for name, part, chosen in step.transformers_:
            keys = [chosen.start, chosen.stop] if isinstance(chosen, slice) else chosen
            by_name = any(isinstance(key, str) for key in np.ravel(keys))
            inputs = places.loc[chosen] if by_name else places.iloc[chosen]
            yield name, part, step.output_indices_[name], np.ravel(inputs)
    elif isinstance(step, FeatureUnion):
        start = 0
        for name, part in step.transformer_list:
            if part != "drop":
                stop = start + len(part.get_feature_names_out())
                yield name, part, slice(start, stop), None
                start = stop
