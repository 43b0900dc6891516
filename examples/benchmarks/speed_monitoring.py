"""SignalDetector and SignalRegressor beside SignalClassifier, on the same data."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Case
from real_data import load_task

from sksignal import SignalClassifier, SignalDetector, SignalRegressor


def one_fold(model, task):
    y = np.unique(task.target, return_inverse=True)[1]
    train, test = np.flatnonzero(task.folds), np.flatnonzero(task.folds == 0)
    fitted = model(random_state=0)
    fitted.fit([task.data[i] for i in train], y[train], task.groups[train])
    return fitted.predict([task.data[i] for i in test])


def cases() -> Iterator[Case]:
    for name in "belt", "beam", "uestc", "accumulator":
        task = load_task(name)
        for model in SignalDetector, SignalRegressor:
            yield Case(
                f"{model.__name__}, one fold of {name}",
                partial(one_fold, model, task),
                {"SignalClassifier": partial(one_fold, SignalClassifier, task)},
                target=1.0,
            )
