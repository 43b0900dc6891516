"""Small fitted models, and their answers, for the tests of saving and loading."""

import numpy as np
from instances import public_estimators, small_instance
from sklearn import ensemble
from sklearn.base import is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_union
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags

import sksignal
from sksignal.core import FeatureTransformer

METHODS = (
    "predict_proba",
    "decision_function",
    "predict",
    "transform",
    "score_samples",
)

# The saved answers belong to these inputs, so they never change. They use no random
# numbers, whose streams may change between releases of NumPy.
SIGNALS = np.sin(np.arange(12 * 2 * 96) ** 2 % 1009).reshape(12, 2, 96)
SIGNALS *= np.tile([1, 3], 6)[:, None, None]
LABELS = np.tile(["sound", "worn"], 6)


def inputs(model):
    if not get_tags(getattr(model, "estimator", model)).input_tags.three_d_array:
        return SIGNALS[:, 0, :4]
    return [
        sksignal.Recording(
            x,
            sampling_rate=100,
            channel_names=["x", "y"],
            conditions={"rpm": 600 + 10 * i},
        )
        for i, x in enumerate(SIGNALS)
    ]


def noise(*shape):
    return np.sin(np.arange(np.prod(shape)) ** 2 % 100_003).reshape(shape)


def steady():
    return inputs(sksignal.Flatten())


def ragged():
    return [x[:, : 96 - 9 * (i % 5)] for i, x in enumerate(SIGNALS)]


def cycles():
    """Pulses, of which the worn ones come a little late."""
    delay = np.tile([0, 1.5], 6)[:, None]
    return np.exp(-(((np.arange(40) - 20 - delay) / 4) ** 2)) + 0.2 * noise(12, 40)


def bearings(has_speed=True):
    """Shafts at three speeds. The worn ones ring 3.6 times in each revolution."""
    recordings, seconds = [], np.arange(9000) / 4000
    for i, x in enumerate(noise(12, 9000)):
        rpm = 1200 + 300 * (i % 3)
        turns = seconds * rpm / 60
        ringing = np.exp(-8 * (3.6 * turns % 1)) * np.sin(2 * np.pi * 1300 * seconds)
        x = x + np.sin(2 * np.pi * turns) + i % 2 * ringing
        conditions = {"rpm": rpm} if has_speed else None
        recordings += [sksignal.Recording(x, sampling_rate=4000, conditions=conditions)]
    return recordings


class Peak(FeatureTransformer):
    """A user's own step, with private state."""

    def __init__(self, *, channels=None):
        self.channels = channels

    def fit(self, X, y=None):
        self._gain = 2.5
        return super().fit(X, y)

    def fit_transform(self, X, y=None):
        return self.fit(X, y).transform(X)

    def _feature_names(self):
        return ["peak"]

    def _compute(self, block):
        return self._gain * block.data.max(axis=2, keepdims=True)


def with_features(*steps, **options):
    window, features = sksignal.SlidingWindow(24), sksignal.TimeStatsFeatures()
    return sksignal.make_pipeline(window, features, *steps, **options)


def search():
    pipeline = sksignal.make_pipeline(
        sksignal.SlidingWindow(32),
        sksignal.NoiseAugmenter(n_copies=1, random_state=0),
        sksignal.TimeStatsFeatures(),
        StandardScaler(),
        LogisticRegression(),
    )
    return GridSearchCV(
        pipeline,
        {"slidingwindow__length": [24, 48]},
        scoring=sksignal.window_scorer("f1_macro"),
        cv=StratifiedKFold(2),
    )


def scenarios():
    """Map names to the unfitted models that users build, and to their inputs."""
    few = {"n_estimators": 2, "random_state": 0}
    default, stats = sksignal.SignalClassifier, sksignal.TimeStatsFeatures
    union = make_union(stats(), sksignal.FFTBandMean(4))
    boosting = ensemble.HistGradientBoostingClassifier(max_iter=2, min_samples_leaf=5)
    tree = DecisionTreeClassifier(random_state=0)
    return {
        "default_faults": (
            default(fault_orders={"outer": 3.6, "inner": 5.4}, **few),
            bearings,
        ),
        "default_speeds": (default(**few), bearings),
        "default_rate": (default(**few), lambda: bearings(has_speed=False)),
        "default_cycles": (default(**few), cycles),
        "default_ragged": (default(**few), ragged),
        "tree": (with_features(tree), ragged),
        "forest": (with_features(ensemble.RandomForestClassifier(**few)), steady),
        "regression_forest": (
            with_features(ensemble.ExtraTreesRegressor(**few)),
            steady,
        ),
        "boosting": (with_features(ensemble.GradientBoostingClassifier(**few)), steady),
        "histogram_boosting": (with_features(boosting, pooling="median"), steady),
        "ada_boost": (with_features(ensemble.AdaBoostClassifier(**few)), steady),
        "max_detector": (
            with_features(ensemble.IsolationForest(**few), pooling="max"),
            ragged,
        ),
        "calibrated": (CalibratedClassifierCV(with_features(SVC()), cv=2), steady),
        "searched": (search(), steady),
        "stock_pipeline": (
            Pipeline([("union", union), ("svc", SVC())]).set_output(transform="pandas"),
            steady,
        ),
        "own_step": (
            sksignal.make_pipeline(sksignal.SlidingWindow(24), Peak(), SVC()),
            steady,
        ),
    }


def case(name):
    """Return the unfitted model of a scenario or a public estimator, and its inputs."""
    if name in (known := scenarios()):
        model, make_inputs = known[name]
        return model, make_inputs()
    model = small_instance(name)
    has_trees = "n_estimators" in model.get_params()
    return model.set_params(n_estimators=2) if has_trees else model, inputs(model)


def all_cases():
    return [*public_estimators(), *scenarios()]


def fit(model, X=None):
    X = inputs(model) if X is None else X
    return model.fit(
        X, np.arange(12.0) % 2 + np.arange(12) / 9 if is_regressor(model) else LABELS
    )


def rescaled(X):
    """Return inputs that training did not see, for which the answers are less sure."""
    return [x * gain for x, gain in zip(X, np.linspace(0.5, 1.6, len(X)), strict=True)]


def answers(model, X):
    """Return the output of each method that the model has, as a flat array."""
    return {
        method: np.concatenate(
            [np.ravel(row) for row in _rows(getattr(model, method)(X))]
        )
        for method in METHODS
        if hasattr(model, method)
    }


def _rows(output):
    return output.to_numpy() if hasattr(output, "to_numpy") else output


def short(values):
    """Return at most 200 values from all over an answer, to keep on file."""
    return values[:: 1 + len(values) // 200]
