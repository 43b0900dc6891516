"""Small fitted models, and their answers, for the tests of saving and loading."""

from functools import partial

import numpy as np
from instances import public_estimators, small_instance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.utils import get_tags

import sksignal

# No random numbers, whose streams may change between releases of NumPy.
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


def answer(model):
    """Return a model's most telling output as one flat array of numbers."""
    methods = ("predict_proba", "decision_function", "predict", "transform")
    result = next(getattr(model, m) for m in methods if hasattr(model, m))(
        inputs(model)
    )
    return np.concatenate([np.ravel(row) for row in result])


def short_answer(model):
    """Return at most 200 numbers from all over the answer, to keep on file."""
    values = answer(model)
    return values[:: 1 + len(values) // 200]


def fit(model):
    return model.fit(inputs(model), LABELS)


def fit_public(name):
    model = small_instance(name)
    has_trees = "n_estimators" in model.get_params()
    return fit(model.set_params(n_estimators=2) if has_trees else model)


def fit_search():
    pipeline = sksignal.make_pipeline(
        sksignal.SlidingWindow(32),
        sksignal.NoiseAugmenter(n_copies=1, random_state=0),
        sksignal.TimeStatsFeatures(),
        LogisticRegression(C=0.01),
    )
    search = GridSearchCV(
        pipeline,
        {"slidingwindow__length": [24, 48]},
        scoring=sksignal.window_scorer("f1_macro"),
        cv=StratifiedKFold(2),
    )
    return fit(search)


def fitted_models():
    """Map each name to a function that fits that model."""
    builders = {name: partial(fit_public, name) for name in public_estimators()}
    return builders | {"search": fit_search}
