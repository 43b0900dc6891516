"""Features, and a whole study on the real belt data, beside other packages."""

import os
import warnings
from functools import partial

import numpy as np
import pandas as pd
import seglearn
import tsfel
import tsfresh
from by_hand import standardised, windows_of
from harness import Case, close
from mne_features.feature_extraction import extract_features as mne_features
from real_data import load_task
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline as stock_pipeline
from sklearn.preprocessing import StandardScaler

from sksignal import SlidingWindow, TimeStatsFeatures, make_pipeline, window_scorer

# The statistics that every package has, under each one's names.
OURS, SEGLEARN, TSFRESH, TSFEL = zip(
    ("mean", "mean", "mean", "calc_mean"),
    ("rms", "root_mean_square", "root_mean_square", "rms"),
    ("std", "std", "standard_deviation", "calc_std"),
    ("variance", "var", "variance", "calc_var"),
    ("skewness", "skew", "skewness", "skewness"),
    ("kurtosis", "kurt", "kurtosis", "kurtosis"),
    ("max", "max", "maximum", "calc_max"),
    ("min", "min", "minimum", "calc_min"),
    strict=True,
)
LENGTHS = [500, 1000, 2000]


def seglearn_features():
    known = seglearn.feature_functions.all_features()
    return seglearn.FeatureRep({name: known[name] for name in SEGLEARN})


def tsfresh_features(windows):
    n, n_channels, length = windows.shape
    frame = pd.DataFrame(windows.swapaxes(1, 2).reshape(-1, n_channels)).add_prefix("c")
    return tsfresh.extract_features(
        frame.assign(window=np.repeat(np.arange(n), length)),
        column_id="window",
        default_fc_parameters=dict.fromkeys(TSFRESH),
        n_jobs=0,  # its process pool is slower on so little work per window
        disable_progressbar=True,
    ).to_numpy()


def tsfel_features(windows):
    functions = [getattr(tsfel, name) for name in TSFEL]
    return np.array([[function(x) for function in functions] for x in windows[:, 0]])


def agree_up_to_convention(ours, theirs):
    """Packages differ in bias corrections, which only shift and scale a column."""
    close(standardised(ours, 0), standardised(theirs, 0))


def feature_cases():
    X = np.random.default_rng(0).normal(size=(4000, 1, 1000))
    time_first = np.ascontiguousarray(X.swapaxes(1, 2))
    others = {
        "seglearn": (lambda: seglearn_features().fit_transform(time_first, None), 20),
        "tsfresh": (partial(tsfresh_features, X), 2),
        "TSFEL": (partial(tsfel_features, X), 2),
    }
    ours = partial(TimeStatsFeatures(OURS).fit_transform, X)
    for name, (theirs, target) in others.items():
        title = "TimeStatsFeatures, 8 statistics of 4,000 x 1000"
        yield Case(title, ours, {name: theirs}, target, agree_up_to_convention)
    yield Case(
        "TimeStatsFeatures, 6 statistics of 4,000 x 1000",
        partial(TimeStatsFeatures(OURS[:6]).fit_transform, X),
        {"mne-features": partial(mne_features, X, 1000.0, list(OURS[:6]))},
        agree=agree_up_to_convention,
    )


def study_cases():
    belt = load_task("belt")
    arrays = [x.data for x in belt.data]
    y = np.unique(belt.target, return_inverse=True)[1]
    folds = PredefinedSplit(belt.folds)
    model = StandardScaler(), LogisticRegression(max_iter=1000)

    def search(pipeline, parameter, X, **options):
        grid = GridSearchCV(
            pipeline, {parameter: LENGTHS}, cv=folds, refit=False, **options
        )
        return grid.fit(X, y).cv_results_["mean_test_score"]

    def ours(n_jobs=None):
        pipeline = make_pipeline(SlidingWindow(), TimeStatsFeatures(OURS), *model)
        options = {"scoring": window_scorer(), "n_jobs": n_jobs}
        return search(pipeline, "slidingwindow__length", belt.data, **options)

    def with_seglearn(n_jobs=None):
        steps = seglearn.Segment(overlap=0), seglearn_features(), *model
        pipeline = seglearn.Pype(stock_pipeline(*steps).steps)
        return search(pipeline, "segment__width", [x.T for x in arrays], n_jobs=n_jobs)

    def with_tsfresh():
        """Its fastest use: extract once per length, outside the folds."""
        pipeline = stock_pipeline(*model)
        scores = []
        for length in LENGTHS:
            windows = np.vstack([windows_of(x, length, length) for x in arrays])
            count = len(windows) // len(arrays)
            X = tsfresh_features(windows)
            split = PredefinedSplit(np.repeat(belt.folds, count))
            scores.append(
                cross_val_score(pipeline, X, np.repeat(y, count), cv=split).mean()
            )
        return scores

    agree = partial(np.testing.assert_allclose, atol=0.005)
    title = "Whole study on the belt data"
    yield Case(title, ours, {"seglearn": with_seglearn}, 5, agree)
    yield Case(title, ours, {"tsfresh, run once a length": with_tsfresh}, 20, agree)
    others = {"seglearn, two jobs": partial(with_seglearn, 2)}
    yield Case(f"{title}, two jobs", partial(ours, 2), others, 5, agree)


def cases():
    warnings.simplefilter("ignore", FutureWarning)
    yield from feature_cases()
    if "SKSIGNAL_DATA" in os.environ:
        yield from study_cases()
