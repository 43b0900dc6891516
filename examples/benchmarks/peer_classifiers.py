"""The classifiers that SignalClassifier is compared with, on the real tasks."""

import numpy as np
from scipy.signal import welch
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from sksignal import TimeStatsFeatures


def mini_rocket(seed):
    from aeon.classification.convolution_based import MiniRocketClassifier

    return MiniRocketClassifier(random_state=seed)


def quant(seed):
    from aeon.classification.interval_based import QUANTClassifier

    return QUANTClassifier(random_state=seed)


def statistics_forest(seed):
    forest = RandomForestClassifier(max_depth=8, random_state=seed)
    return make_pipeline(TimeStatsFeatures(), forest)


def welch_forest(seed):
    features = make_union(FunctionTransformer(log_welch), TimeStatsFeatures())
    forest = ExtraTreesClassifier(200, class_weight="balanced", random_state=seed)
    return make_pipeline(features, forest)


def log_welch(X):
    power = welch(X, nperseg=min(256, X.shape[-1]))[1]
    return np.log(power + 1e-20).reshape(len(X), -1)


PEERS = {
    "statistics": statistics_forest,
    "Welch": welch_forest,
    "MiniRocket": mini_rocket,
    "QUANT": quant,
}


def peer_proba(peer, task, is_train, seed=0):
    """Train on windows that do not overlap, and average each test recording's."""
    X = np.array(task.data, dtype=float)
    if task.name == "belt" and peer != "Welch":  # the speed, as a channel
        X = np.hstack([X, task.groups[:, None, None] * np.ones_like(X[:, :1])])
    n = X.shape[-1] // task.window
    windows = np.stack(np.split(X[..., : n * task.window], n, axis=-1), axis=1)
    codes = np.unique(task.target, return_inverse=True)[1]
    model = PEERS[peer](seed)
    model.fit(np.vstack(windows[is_train]), codes[is_train].repeat(n))
    proba = model.predict_proba(np.vstack(windows[~is_train]))
    return proba.reshape(-1, n, proba.shape[1]).mean(axis=1)
