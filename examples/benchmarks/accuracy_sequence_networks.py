"""Score the default LSTM and Transformer on real data, per recording."""

import argparse
import time

import numpy as np
from real_data import TASKS, load_task
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from sksignal import LSTMClassifier, SlidingWindow, TransformerClassifier, make_pipeline


def with_speed(recording):
    speed = np.full(recording.shape[1], recording.conditions["rpm"])
    return np.vstack([recording.data, speed])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tasks", nargs="*", default=TASKS[:4], help=", ".join(TASKS))
parser.add_argument("--seeds", type=int, nargs="+", default=[0])
parser.add_argument("--n-jobs", type=int)
arguments = parser.parse_args()

for name in arguments.tasks:
    task = load_task(name)
    # The peers' scores on the belt were measured with the speed as a channel.
    X = list(map(with_speed, task.data)) if name == "belt" else task.data
    for Network in (LSTMClassifier, TransformerClassifier):
        for seed in arguments.seeds:
            model = make_pipeline(
                SlidingWindow(task.window), Network(random_state=seed)
            )
            start = time.perf_counter()
            predicted = cross_val_predict(
                model,
                X,
                task.target,
                cv=PredefinedSplit(task.folds),
                n_jobs=arguments.n_jobs,
            )
            seconds = time.perf_counter() - start
            score = balanced_accuracy_score(task.target, predicted)
            run = f"{name} {Network.__name__} seed {seed}"
            print(f"{run}: {score:.3f} in {seconds:.0f} s", flush=True)
