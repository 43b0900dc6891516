"""
Conveyor load: how short may a window be?
=========================================

The study of Žvirblis et al., on **simulated** data: five models tell a loaded belt from
an empty one at six window lengths, and are then tested under noise. The scores describe
the simulator, not the paper's rig.

``--full`` uses the paper's 384,200 windows and its single split, which takes hours.
``--paper-networks`` uses its networks on raw samples, where ``--device cuda`` helps.
"""

# %%
# Forty runs of 25 s are cut into 200 parts of 5 s, each loaded or not. A run's parts
# always share a fold.
import argparse
import os

import matplotlib.pyplot as plt
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer, precision_score, recall_score
from sklearn.model_selection import GroupKFold, GroupShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sksignal import (
    LSTMClassifier,
    NoiseAugmenter,
    NoiseRobustnessDisplay,
    SlidingWindow,
    TimeStatsFeatures,
    TransformerClassifier,
    WindowLengthDisplay,
    make_pipeline,
    split_recordings,
    window_length_curve,
)
from sksignal.datasets import make_conveyor_belt

parser = argparse.ArgumentParser(description="The conveyor paper's study, simulated.")
parser.add_argument("--full", action="store_true", help="384,200 windows per length")
parser.add_argument("--paper-networks", action="store_true", help="on raw samples")
parser.add_argument("--device", default="cpu", help="where the networks train")
parser.add_argument("--target", type=float, default=0.9, help="sufficient accuracy")
arguments = parser.parse_args()

n_runs, lengths, step, epochs = 40, [80, 160, 320, 640, 1280, 2000], 64, 12
cv, n_jobs = GroupKFold(3), -1
if arguments.full:
    step, epochs, cv = 1, 20, GroupShuffleSplit(1, test_size=0.2, random_state=0)
elif os.environ.get("SKSIGNAL_SMALL") == "1":
    n_runs, lengths, step, epochs = 6, [160, 640], 640, 2
    cv, n_jobs = GroupKFold(2), None

belt = make_conveyor_belt(n_runs, random_state=0)
X, y, run = split_recordings(belt.data, belt.target, length=2000)

# %%
# Three models read 16 statistics of each window, and two networks read the window
# itself. Noisy copies give every length as many training windows as the shortest has.
balanced = {"class_weight": "balanced", "random_state": 0}
lstm = LSTMClassifier(max_epochs=epochs, device=arguments.device, **balanced)
transformer = TransformerClassifier(
    max_epochs=epochs, device=arguments.device, **balanced
)
if arguments.paper_networks:
    paper = {
        "n_steps": None,
        "batch_size": 8,
        "learning_rate": 1e-3,
        "early_stopping": True,
        "validation_fraction": 1 / 8,
    }
    lstm.set_params(hidden_size=(128, 8), pooling="last", **paper)
    transformer.set_params(n_blocks=4, **paper)


def on_windows(*steps):
    n_windows = (2000 - 80) // step + 1
    copies = NoiseAugmenter(
        laplace=0.01, drift=0.001, windows_per_recording=n_windows, random_state=0
    )
    return make_pipeline(SlidingWindow(640, step), copies, *steps)


def on_statistics(classifier):
    return on_windows(TimeStatsFeatures(), StandardScaler(), classifier)


models = {
    "logistic regression": on_statistics(LogisticRegression(max_iter=1000, **balanced)),
    "SVM": on_statistics(SVC(C=1, **balanced)),
    "random forest": on_statistics(
        RandomForestClassifier(100, max_depth=8, **balanced)
    ),
    "LSTM": on_windows(lstm),
    "Transformer": on_windows(transformer),
}

# %%
# Every model at every length, scored on single windows of runs that it has not seen.
metrics = {"precision": precision_score, "recall": recall_score, "F1": f1_score}
scoring = {"accuracy": "accuracy"} | {
    f"{name}, {label}": make_scorer(metric, pos_label=label, zero_division=0)
    for name, metric in metrics.items()
    for label in ("unloaded", "loaded")
}
folds = {"groups": run, "cv": cv, "n_jobs": n_jobs}
curve = window_length_curve(models, X, y, lengths, scoring=scoring, **folds)

for metric, rows in curve.groupby("metric", sort=False):
    table = rows.pivot_table("score", "model", "seconds", sort=False)
    print(f"\n{metric}, in percent\n{(100 * table).round().astype(int)}")
times = curve.pivot_table("fit_time", "model", "seconds", sort=False)
print(f"\nTraining time in seconds\n{times.round(1)}")

figure, ax = plt.subplots(layout="constrained")
display = WindowLengthDisplay(curve).plot(ax, target=arguments.target)
ax.set_title("Window length (simulated conveyor)")
figure.savefig("conveyor_lengths.png", dpi=120)
print(f"\nShortest window with an accuracy of {arguments.target:.0%}")
for name, length in display.shortest_length(arguments.target).fillna(0).items():
    print(f"{name:20}", f"{length / 400:g} s" if length else "none of these")

# %%
# The LSTM learns once from windows of 1.6 s, and is tested at eleven levels of noise.
figure, ax = plt.subplots(layout="constrained")
NoiseRobustnessDisplay.from_estimator(
    models["LSTM"], X, y, ax=ax, random_state=0, **folds
)
ax.set_title("The LSTM under noise, at 1.6 s")
figure.savefig("conveyor_noise.png", dpi=120)
