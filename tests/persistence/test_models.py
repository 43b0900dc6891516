"""Saving and loading models."""

import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from saved_models import LABELS, answer, fit, fitted_models, inputs
from scipy.stats import loguniform
from sklearn import ensemble, model_selection
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.callback import ProgressBar
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, OneClassSVM
from sklearn.tree import DecisionTreeClassifier

from sksignal import (
    FFTBandMean,
    SlidingWindow,
    TimeStatsFeatures,
    load_model,
    make_pipeline,
    save_model,
    window_scorer,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

VERSION_1 = Path(__file__).parents[1] / "io" / "models_v1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.skops"


def check_round_trip(model, path):
    save_model(model, path)
    loaded = load_model(path)
    assert type(loaded) is type(model)
    assert_array_equal(answer(loaded), answer(model))
    return loaded


@pytest.mark.parametrize("name", fitted_models())
def test_every_public_estimator(name, path):
    loaded = check_round_trip(fitted_models()[name](), path)
    save_model(clone(loaded), path)
    assert type(load_model(path)) is type(loaded)


def with_features(*steps):
    return make_pipeline(SlidingWindow(24), TimeStatsFeatures(), *steps)


ORDINARY = {
    "forest": [ensemble.RandomForestClassifier(3)],
    "boosting": [ensemble.GradientBoostingClassifier(n_estimators=2)],
    "histograms": [ensemble.HistGradientBoostingClassifier(max_iter=2)],
    "bagging": [ensemble.BaggingClassifier(n_estimators=2, max_features=3)],
    "svc": [StandardScaler(), PCA(3), SVC()],
    "sigmoid": [CalibratedClassifierCV(SVC(), cv=2)],
    "isotonic": [CalibratedClassifierCV(SVC(), method="isotonic", cv=2)],
    "temperature": [CalibratedClassifierCV(SVC(), method="temperature", cv=2)],
    "neighbours": [SelectKBest(k=3), KNeighborsClassifier()],
    "perceptron": [MLPClassifier(3, max_iter=3)],
    "process": [GaussianProcessClassifier()],
    "voting": [ensemble.VotingClassifier([("a", LogisticRegression())], voting="soft")],
    "stacking": [ensemble.StackingClassifier([("a", SVC())], cv=2)],
    "threshold": [
        model_selection.TunedThresholdClassifierCV(
            LogisticRegression(), cv=2, thresholds=3
        )
    ],
    "isolation": [ensemble.IsolationForest(n_estimators=3)],
    "one class": [OneClassSVM()],
    "local outliers": [LocalOutlierFactor(3, novelty=True)],
}


@pytest.mark.parametrize("steps", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_models_need_no_trust(steps, path):
    check_round_trip(fit(with_features(*steps)), path)


def test_stock_pipeline_with_a_union_and_pandas_output(path):
    union = make_union(TimeStatsFeatures(), FFTBandMean(4))
    model = Pipeline([("features", union), ("model", LogisticRegression())])
    model.set_output(transform="pandas").fit(X := inputs(FFTBandMean()), LABELS)
    save_model(model, path)
    assert_array_equal(load_model(path).predict_proba(X), model.predict_proba(X))


def test_searches_keep_their_results_and_scorers(path):
    search = model_selection.RandomizedSearchCV(
        with_features(SVC()),
        {"svc__C": np.logspace(-1, 1, 3), "timestatsfeatures": [FFTBandMean(4)]},
        n_iter=2,
        scoring={
            "a": window_scorer(make_scorer(f1_score, average="macro", pos_label=None)),
            "b": "roc_auc",
        },
        refit="a",
        cv=model_selection.GroupKFold(2),
    )
    search.fit(X := inputs(FFTBandMean()), LABELS, groups=np.arange(12) // 2)
    save_model(search, path)
    loaded = load_model(path)
    assert loaded.score(X, LABELS) == search.score(X, LABELS)
    assert loaded.best_params_["svc__C"] == search.best_params_["svc__C"]


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "minkowski"])
def test_an_inner_search_needs_no_trust(metric, path):
    neighbours = KNeighborsClassifier(algorithm="kd_tree", metric=metric, p=3)
    search = model_selection.GridSearchCV(neighbours, {"n_neighbors": range(1, 3)})
    check_round_trip(fit(with_features(search)), path)


def test_a_progress_bar_is_left_behind(path):
    search = model_selection.GridSearchCV(SVC(), {"C": [1]}, cv=2)
    save_model(search.set_callbacks(ProgressBar()), path)
    X = np.arange(len(LABELS))[:, np.newaxis]
    assert len(load_model(path).fit(X, LABELS).predict(X)) == len(X)


def test_scipy_distributions_need_trust_as_they_execute_their_state(path):
    save_model(model_selection.RandomizedSearchCV(SVC(), {"C": loguniform(1, 9)}), path)
    with pytest.raises(ValueError, match=r"trusted=.*scipy\.stats"):
        load_model(path)


def test_version_1_files_answer_the_same_in_a_fresh_process():
    script = """if True:
        import pathlib, sys
        import numpy as np
        from saved_models import short_answer
        from sksignal import load_model

        for path in sorted(pathlib.Path(sys.argv[1]).glob("*.skops")):
            found = short_answer(load_model(path))
            expected = np.load(path.with_suffix(".npy"))
            np.testing.assert_allclose(found, expected, 1e-4, 1e-6, err_msg=path.name)
            print(path.name)
    """
    command = [sys.executable, "-c", script, str(VERSION_1)]
    run = subprocess.run(
        command, cwd=VERSION_1.parents[1], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "search.skops" in run.stdout


def test_the_file_holds_only_json_and_plain_arrays(path):
    save_model(fitted_models()["search"](), path)
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as file:
                json.load(file) if name.endswith(".json") else np.load(
                    file, allow_pickle=False
                )


def rewrite_manifest(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["sksignal.json"] = json.dumps(
        json.loads(members["sksignal.json"]) | changes
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    "function", [json.dumps, save_model, model_selection.cross_validate]
)
def test_other_code_is_refused_by_name_unless_trusted(function, path):
    name = f"{function.__module__}.{function.__name__}"
    save_model(FunctionTransformer(function), path)
    with pytest.raises(ValueError, match=rf"trusted=\['{name}'\]"):
        load_model(path)
    assert load_model(path, trusted=[name]).func is function
    assert load_model(path, trusted=[function]).func is function
    rewrite_manifest(path, types=[])
    with pytest.raises(ValueError, match=name):
        load_model(path)


def test_newer_damaged_and_foreign_files(path):
    save_model(fit(LogisticRegression()), path)
    data = path.read_bytes()
    rewrite_manifest(path, format=2, sksignal="9.0")
    with pytest.raises(ValueError, match=r"version 2, from sksignal 9\.0.*Upgrade"):
        load_model(path)
    flipped = bytearray(data)
    flipped[100] ^= 0xFF
    for content, message in [
        (data[:-30], "damaged"),
        (flipped, "damaged"),
        (b"", "empty"),
        (pickle.dumps(LogisticRegression()), "pickle"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=rf"model\.skops: .*{message}"):
            load_model(path)


@pytest.mark.parametrize("field", ["children_left", "feature", "histograms"])
def test_a_tree_that_points_outside_itself_is_refused(field, path):
    if field == "histograms":
        model = fit(with_features(ensemble.HistGradientBoostingClassifier(max_iter=1)))
        model[-1]._predictors[0][0].nodes["right"][0] = 999
    else:
        model = fit(with_features(DecisionTreeClassifier()))
        getattr(model[-1].tree_, field)[0] = 999
    save_model(model, path)
    with pytest.raises(ValueError, match="points outside"):
        load_model(path)


def test_a_failed_save_leaves_the_old_file_whole(path, monkeypatch):
    save_model(LogisticRegression(C=7), path)
    with pytest.raises(TypeError, match="lambdas"):
        save_model(FunctionTransformer(lambda X: X), path)

    def fail(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        save_model(LogisticRegression(C=8), path)
    assert load_model(path).C == 7
    assert list(path.parent.iterdir()) == [path]
