"""What every public estimator must do. Estimators are found, not listed."""

import pickle
import sys
from contextlib import suppress
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from instances import public_estimators, small_instance
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

from sksignal import (
    Flatten,
    IntervalFeatures,
    Recording,
    SlidingWindow,
    Windows,
    make_pipeline,
)
from sksignal.core import SequenceClassifier

pytestmark = pytest.mark.filterwarnings(
    "ignore:The recordings have no conditions", "ignore:Row .* has a constant channel"
)

TRAINING_NOISE = "fit_transform adds noise, and transform does not"
RETURNS_WINDOWS = "the output is Windows, which is not an array"
FITS_ITS_STEPS = "like scikit-learn's Pipeline, it fits its steps in place"
CANNOT_PASS = {
    "BearingFaultClassifier": dict.fromkeys(
        [
            "check_classifiers_classes",
            "check_classifiers_one_label",
            "check_classifiers_regression_target",
            "check_classifiers_train",
            "check_n_features_in",
            "check_n_features_in_after_fitting",
            "check_supervised_y_2d",
            "check_supervised_y_no_nan",
        ],
        "it learns nothing from X or y",
    )
    | dict.fromkeys(
        [
            "check_classifier_data_not_an_array",
            "check_estimators_pickle",
            "check_fit_idempotent",
            "check_fit_score_takes_y",
            "check_methods_sample_order_invariance",
            "check_methods_subset_invariance",
            "check_pipeline_consistency",
        ],
        "its answers are words, which the check compares as numbers",
    ),
    "InverseFFT": {"check_complex_data": "spectra may be complex"},
    "SignalPipeline": {
        "check_dont_overwrite_parameters": FITS_ITS_STEPS,
        "check_estimators_overwrite_params": FITS_ITS_STEPS,
    },
    "NoiseAugmenter": {
        "check_transformer_general": TRAINING_NOISE,
        "check_transformer_data_not_an_array": TRAINING_NOISE,
    },
    "SlidingWindow": {
        "check_transformer_general": RETURNS_WINDOWS,
        "check_transformer_data_not_an_array": RETURNS_WINDOWS,
        "check_transformer_preserve_dtypes": RETURNS_WINDOWS,
        "check_estimators_pickle": RETURNS_WINDOWS,
        "check_fit_idempotent": RETURNS_WINDOWS,
        "check_methods_sample_order_invariance": RETURNS_WINDOWS,
        "check_methods_subset_invariance": RETURNS_WINDOWS,
        "check_pipeline_consistency": RETURNS_WINDOWS,
    },
}
PUBLIC = [small_instance(name) for name in public_estimators()]
ESTIMATORS = [e for e in PUBLIC if get_tags(e).requires_fit]
ON_SIGNALS = [e for e in ESTIMATORS if get_tags(e).input_tags.three_d_array]
on_signals = pytest.mark.parametrize(
    "estimator", ON_SIGNALS, ids=lambda e: type(e).__name__
)


@parametrize_with_checks(
    PUBLIC, expected_failed_checks=lambda e: CANNOT_PASS.get(type(e).__name__, {})
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture
def X():
    return signals()


def signals():
    noise = np.random.default_rng(0).normal(size=(12, 2, 96))
    return noise * np.tile([1, 3], 6)[:, None, None]


y = np.tile(["1", "3"], 6)  # strings, which a regressor reads as numbers


def output(model, X):
    """Return the most telling output, as something to index by recording."""
    methods = ("transform", "predict_proba", "predict")
    result = next(getattr(model, m) for m in methods if hasattr(model, m))(X)
    return [np.asarray(row) for row in result]


def assert_same(first, second, **tolerance):
    assert len(first) == len(second)
    for ours, theirs in zip(first, second, strict=True):
        assert_allclose(ours, theirs, **{"rtol": 1e-5, "atol": 1e-7} | tolerance)


@on_signals
def test_every_form_of_input_gives_the_same_result(estimator, X):
    model = clone(estimator).fit(X, y)
    expected = output(model, X)
    assert len(expected) == len(X)
    assert_same(output(clone(estimator).fit(list(X), y), list(X)), expected)
    assert_same(output(model, np.asfortranarray(X)), expected)
    assert_same(output(model, [Recording(x) for x in X]), expected)
    assert_same(output(pickle.loads(pickle.dumps(model)), X), expected)


@on_signals
def test_a_recording_does_not_depend_on_the_others(estimator, X):
    model = clone(estimator).fit(X, y)
    assert_same(output(model, X[::-1])[::-1], output(model, X))


@on_signals
def test_the_block_size_changes_no_result(estimator, X, monkeypatch):
    model = clone(estimator).fit(X, y)
    expected = output(model, X)
    monkeypatch.setattr("sksignal.core._window_array.BLOCK_SAMPLES", 500)
    assert_same(output(model, X), expected)


@on_signals
@settings(max_examples=5)
@given(st.lists(st.integers(64, 96) | st.just(96), min_size=12, max_size=12))
@example([95] * 11 + [96])
def test_any_lengths_work_or_the_advice_does(estimator, lengths):
    X = [x[:, :length] for x, length in zip(signals(), lengths, strict=True)]
    model = clone(estimator)
    needs_one_length = isinstance(
        model, Flatten | IntervalFeatures | SequenceClassifier
    )
    if needs_one_length and np.ptp(lengths):
        with pytest.raises(ValueError, match=r"equal lengths.*SlidingWindow"):
            model.fit(X, y)
        model = make_pipeline(SlidingWindow(64), model)
    assert_same(output(model.fit(X, y), X), [output(model, [x])[0] for x in X])


class Interrupt:
    """Raises KeyboardInterrupt at the n-th call of one of our functions."""

    def __init__(self, n=-1):
        self.n, self.calls = n, 0

    def __call__(self, frame, event, argument):
        if event == "call" and frame.f_globals["__name__"].startswith("sksignal."):
            self.calls += 1
            if self.calls == self.n:
                raise KeyboardInterrupt

    def refit(self, model, X):
        sys.settrace(self)
        try:
            model.fit(X[::-1] * 2, np.tile(["4", "5", "6"], 4))
        finally:
            sys.settrace(None)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
def test_an_interrupted_refit_leaves_the_old_model_or_none(estimator, X):
    X = X if estimator in ON_SIGNALS else X[:, 0, :4]
    fitted = clone(estimator).fit(X, y)
    (counter := Interrupt()).refit(deepcopy(fitted), X)
    for share in (0, 0.1, 0.5, 0.9):
        model = deepcopy(fitted)
        with pytest.raises(KeyboardInterrupt):
            Interrupt(1 + int(share * counter.calls)).refit(model, X)
        with suppress(NotFittedError):
            assert_same(output(model, X), output(fitted, X))
            assert_array_equal(*(getattr(m, "classes_", 0) for m in (model, fitted)))


@on_signals
@pytest.mark.parametrize("writeable", [True, False])
def test_input_is_never_changed(estimator, X, writeable):
    before = deepcopy(X)
    X.flags.writeable = writeable
    model = clone(estimator)
    getattr(model, "fit_transform", model.fit)(X, y)
    output(model, X)
    assert_array_equal(X, before)


@on_signals
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_sample_is_named(estimator, X, bad):
    model = clone(estimator).fit(X, y)
    X[7, 1, 20] = bad
    for call in (lambda: clone(estimator).fit(X, y), lambda: output(model, X)):
        with pytest.raises(ValueError, match=r"Recording 7 .* channel 1, at sample 20"):
            call()


@on_signals
def test_other_channels_or_rates_than_at_fit_are_refused(estimator, X):
    def recordings(names="xy", rate=100):
        return [Recording(x, sampling_rate=rate, channel_names=list(names)) for x in X]

    model = clone(estimator).fit(recordings(), y)
    with pytest.raises(ValueError, match=r"1 channels, but .* fitted on 2"):
        output(model, X[:, :1])
    with pytest.raises(ValueError, match=r"\['x', 'z'\], but .* fitted on"):
        output(model, recordings(names="xz"))
    wider = [Recording([x[1], x[0] * np.nan, x[0]], channel_names=[*"yzx"]) for x in X]
    assert_same(output(model, wider), output(model, X))
    if not getattr(estimator, "_takes_any_rate", False):
        with pytest.raises(ValueError, match=r"200 Hz, but .* 100 Hz"):
            output(model, recordings(rate=200))


@on_signals
def test_a_dead_sensor_gives_finite_output(estimator, X):
    X[:, 0], X[3] = 0.1, 0
    assert np.isfinite(output(clone(estimator).fit(X, y), X)).all()


@pytest.mark.parametrize(
    "estimator",
    [e for e in ON_SIGNALS if hasattr(e, "transform")],
    ids=lambda e: type(e).__name__,
)
def test_names_float32_and_pandas_output(estimator, X):
    X = [Recording(x, channel_names=["left", "right"]) for x in X.astype(np.float32)]
    model = clone(estimator).set_output(transform="pandas")
    result, names = model.fit_transform(X, y), list(model.get_feature_names_out())
    assert len(set(names)) == len(names)
    assert {name.split("_")[0] for name in names} == {"left", "right"}
    if isinstance(result, pd.DataFrame):
        assert list(result.columns) == names
        assert set(result.dtypes) == {np.dtype(np.float32)}
    elif isinstance(result, Windows):
        assert result.stack().dtype == np.float32
    else:
        assert (result[0].channel_names, result[0].dtype) == (names, np.float32)


def test_global_random_state_is_left_alone(X):
    state = pickle.dumps(np.random.get_state())  # noqa: NPY002
    for estimator in ESTIMATORS:
        clone(estimator).fit(X if estimator in ON_SIGNALS else X[:, 0, :4], y)
    assert pickle.dumps(np.random.get_state()) == state  # noqa: NPY002


@pytest.mark.parametrize(
    "estimator",
    [e for e in ESTIMATORS if "random_state" in e.get_params()],
    ids=lambda e: type(e).__name__,
)
def test_without_a_random_state_numpys_seed_decides(estimator, X):
    X = X if estimator in ON_SIGNALS else X[:, 0, :4]

    def result():
        np.random.seed(0)  # noqa: NPY002
        model = clone(estimator).set_params(random_state=None)
        if hasattr(model, "transform"):
            return model.fit_transform(X, y)
        return output(model.fit(X, y), X)

    assert_same(result(), result())
