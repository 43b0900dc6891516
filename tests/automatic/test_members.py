import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.datasets import make_circles, make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression

from sksignal.automatic._columns import centre_and_spread, separation
from sksignal.automatic._discriminants import (
    KernelDiscriminant,
    LinearDiscriminant,
    discriminate,
)
from sksignal.automatic._forest import Forest
from sksignal.automatic._logistic import Logistic

MEMBERS = [
    Forest(8, random_state=0),
    LinearDiscriminant(),
    LinearDiscriminant(diagonal=True),
    KernelDiscriminant(random_state=0),
]


def test_the_forest_agrees_with_scikit_learns():
    X, y = make_classification(
        400, 8, n_informative=4, n_classes=3, weights=[0.7, 0.2], random_state=0
    )
    ours = Forest(400, random_state=0).fit(X[:200], y[:200])
    theirs = ExtraTreesClassifier(
        400, max_features=0.5, class_weight="balanced", random_state=0
    ).fit(X[:200], y[:200])
    gaps = ours.predict_proba(X[200:]) - theirs.predict_proba(X[200:])
    assert np.abs(gaps).mean() < 0.025
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.01)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(arrays(np.float32, (12, 3), elements=st.floats(-1e6, 1e6, width=32)))
def test_the_forest_recalls_any_distinct_rows(X):
    X = np.unique(X + 0, axis=0)
    y = np.arange(len(X)) % 3
    proba = Forest(3, random_state=0).fit(X, y).predict_proba(X)
    assert_array_equal(proba, np.eye(y.max() + 1)[y])


def test_equal_rows_get_the_balanced_shares_of_their_classes():
    X, y = np.array([[0.0], [0], [0], [1], [1]]), np.array([0, 0, 1, 1, 1])
    proba = Forest(2000, random_state=0).fit(X, y).predict_proba(X[:1])
    assert_allclose(proba, [[0.75, 0.25]], atol=0.03)


def test_a_forest_of_many_classes_keeps_nothing_per_leaf():
    X, y = np.random.default_rng(0).normal(size=(600, 4)), np.arange(600) % 30
    forest = Forest(4, random_state=0).fit(X, y)
    size = sum(getattr(value, "nbytes", 0) for value in vars(forest).values())
    assert size < 4 * 600 * 16 + 8000


@pytest.mark.parametrize(
    ("name", "value"), [("columns_", 99), ("children_", 0), ("children_", -99)]
)
def test_a_damaged_forest_raises(name, value):
    forest = Forest(2, random_state=0).fit(np.eye(4), np.arange(4))
    getattr(forest, name)[:] = value
    with pytest.raises((IndexError, ValueError)):
        forest.predict_proba(np.eye(4))


@pytest.mark.parametrize("n_columns", [5, 80])
def test_the_discriminant_follows_the_formula(n_columns):
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], [10, 20, 30])
    X = rng.normal(size=(60, n_columns)) + 0.2 * y[:, np.newaxis]
    means = np.array([X[y == k].mean(axis=0) for k in range(3)])
    within = np.mean([np.cov(X[y == k].T, bias=True) for k in range(3)], axis=0)
    precision = np.linalg.inv(within + 3 * np.eye(n_columns))
    offsets = X[:, np.newaxis] - means
    expected = softmax(-np.vecdot(offsets @ precision, offsets) / 2, axis=1)
    coef, intercept = discriminate(X, y, 3)
    assert_allclose(softmax(X @ coef.T + intercept, axis=1), expected)


@pytest.mark.parametrize("member", MEMBERS[1:3], ids=repr)
def test_a_middle_grade_is_found_in_one_column_of_thousands(member):
    rng, y = np.random.default_rng(0), np.arange(120) % 3
    X = rng.normal(size=(120, 2000))
    X[:, 1234] = y + rng.normal(0, 0.1, 120)
    member.fit(X[:60], y[:60])
    assert_array_equal(member.predict_proba(X[60:]).argmax(axis=1), y[60:])
    assert member.feature_importances_.argmax() == 1234


def test_the_kernel_separates_rings_with_a_sample_of_the_rows():
    X, y = make_circles(900, noise=0.05, factor=0.5, random_state=0)
    member = KernelDiscriminant(random_state=0).fit(X[:700], y[:700])
    assert len(member.landmarks_) < 700
    assert_array_equal(member.predict_proba(X[700:]).argmax(axis=1), y[700:])


@pytest.mark.parametrize("member", MEMBERS, ids=repr)
@pytest.mark.filterwarnings("error")
def test_units_and_constant_columns_do_not_matter(member):
    X, y = make_classification(60, 6, random_state=0)
    X[:, 0] = 0.1
    expected = member.fit(X, y).predict_proba(X)
    X = (X + 5) * np.logspace(-12, 12, 6)
    assert_allclose(member.fit(X, y).predict_proba(X), expected, atol=1e-4)
    assert np.isfinite(member.fit(0 * X, y).predict_proba(X)).all()


def test_the_logistic_member_agrees_with_scikit_learns():
    X, y = make_classification(90, 5, n_informative=3, n_classes=3, random_state=0)
    theirs = LogisticRegression(class_weight="balanced", tol=1e-8).fit(X, y)
    ours = softmax(Logistic(len(X)).fit(X, y).decision_function(X), axis=1)
    assert_allclose(ours, theirs.predict_proba(X), atol=1e-3)


def test_columns_rank_as_by_the_f_statistic():
    table, codes = np.random.default_rng(0).normal(size=(30, 20)), np.arange(30) % 3
    share = separation(table + 1e6, codes)
    assert_allclose(share / (1 - share) * 27 / 2, f_classif(table, codes)[0], 1e-6)
    assert_allclose(centre_and_spread(table), [table.mean(axis=0), table.std(axis=0)])
