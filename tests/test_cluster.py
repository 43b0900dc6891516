"""Searches and studies on Dask worker processes, on this machine's loopback."""

import os
import pickle
import time

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import StandardScaler

import sksignal as ss

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=3, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Enough recordings for joblib to store their folds on single workers."""
    folder, rng = tmp_path_factory.mktemp("runs"), np.random.default_rng(0)
    for label, gain in [("sound", 1), ("worn", 1.2)]:
        (folder / label).mkdir()
        for index in range(100):
            np.save(folder / label / f"{index}.npy", rng.normal(0, gain, 1000))
    return ss.load_recordings(folder, lazy=True)


def model():
    features = ss.TimeStatsFeatures(["rms", "kurtosis"])
    return ss.make_pipeline(
        ss.SlidingWindow(100), features, StandardScaler(), LogisticRegression()
    )


def scores(X, y, scoring=None, cv=2, n_jobs=None):
    grid = {"slidingwindow__length": [50, 100, 200, 250, 500, 1000]}
    scoring = scoring or ss.window_scorer()
    search = GridSearchCV(model(), grid, scoring=scoring, cv=cv, n_jobs=n_jobs)
    return search.fit(X, y).cv_results_["mean_test_score"]


def test_recordings_on_disk_travel_as_paths(runs):
    assert len(pickle.dumps(runs.data)) < 200 * 1000 * 8 / 20


def test_searches_and_studies_give_the_same_scores(client, runs):
    def studies(n_jobs):
        shared = {"cv": 2, "n_jobs": n_jobs}
        data = model(), runs.data, runs.target
        return (
            ss.window_length_curve(*data, lengths=[50, 200], **shared),
            ss.noise_robustness_curve(*data, levels=[1], random_state=0, **shared),
        )

    with (
        joblib.parallel_config(backend="dask"),
        distributed.get_task_stream() as stream,
    ):
        found, curves = scores(runs.data, runs.target, n_jobs=-1), studies(-1)
    assert stream.data
    assert_allclose(found, scores(runs.data, runs.target))
    for ours, expected in zip(curves, studies(None), strict=True):
        untimed = [name for name in ours if not name.endswith("time")]
        pd.testing.assert_frame_equal(ours[untimed], expected[untimed])


def interrupting(marker, interrupt):
    """Return a scorer that calls ``interrupt`` once, in the middle of the search."""

    def scorer(estimator, X, y):
        if estimator[0].length == 200:
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                pass
            else:
                interrupt()
        return ss.window_scorer()(estimator, X, y)

    return scorer


def test_a_search_finishes_when_a_worker_is_stopped(client, runs, tmp_path):
    def stop():
        worker = distributed.get_worker()
        worker.loop.add_callback(worker.close_gracefully, restart=False)
        time.sleep(0.5)

    before = set(client.nthreads())
    scorer = interrupting(tmp_path / "stopped", stop)
    with joblib.parallel_config(backend="dask"):
        found = scores(runs.data, runs.target, scorer, n_jobs=-1)
    assert_allclose(found, scores(runs.data, runs.target))
    assert before - set(client.nthreads())


def test_given_lists_a_search_survives_a_crash(client, runs, tmp_path):
    X, y = runs.data, runs.target.tolist()
    folds = [(a.tolist(), b.tolist()) for a, b in StratifiedKFold(2).split(X, y)]
    before = set(client.nthreads())
    scorer = interrupting(tmp_path / "crashed", lambda: os._exit(1))
    with joblib.parallel_config(backend="dask"):
        found = scores(X, y, scorer, folds, n_jobs=-1)
    assert_allclose(found, scores(X, y))
    assert before - set(client.nthreads())
