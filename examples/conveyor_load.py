"""
Conveyor load: how short may a window be?
=========================================

The study of Žvirblis et al., on **simulated** data: five models tell a loaded belt from
an empty one at six window lengths, and are then tested under noise. The scores describe
the simulator, not the paper's rig.

``--full`` uses the paper's 384,200 windows and its single split, which takes hours.
``--paper-networks`` scores the paper's networks in place of sksignal's faster defaults.
They read every sample, so ``--device cuda`` helps.
"""

# %%
# Forty runs of 25 s are cut into 200 parts of 5 s, each loaded or not. A run's parts
# always share a fold.
import argparse
import os
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score, make_scorer, precision_score, recall_score
from sklearn.model_selection import GroupKFold, GroupShuffleSplit

from sksignal import (
    NoiseRobustnessDisplay,
    WindowLengthDisplay,
    add_noise,
    papers,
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
# The paper's Figures 3 and 4. Each gauge gives a pulse per revolution. Laid over each
# other, the pulses of the two states overlap, so a single pulse says little.
[gauges] = make_conveyor_belt(1, n_gauges=2, random_state=0).data
figure, (signal_ax, pulse_ax) = plt.subplots(
    1, 2, figsize=(11, 3.6), width_ratios=[2, 1], layout="constrained"
)
signal_ax.plot(
    np.arange(3200) / 400, gauges.data[:, :3200].T, label=gauges.channel_names, lw=0.8
)
signal_ax.axvspan(5, 8, color="0.92", label="loaded")
signal_ax.set(xlim=(0, 8), xlabel="time (s)", ylabel="force (N)", title="Both gauges")
signal_ax.margins(y=0.2)
signal_ax.legend(ncols=3, loc="upper center")

force = gauges.data[0]
period = round(400 * 60 / gauges.conditions["rpm"])
is_pressed = force > force.max() / 4
rises = np.flatnonzero(~is_pressed[: -period - 1] & is_pressed[1:-period])
rises = rises[np.diff(rises, prepend=0) > 0.8 * period]
pulses = force[rises[:, None] + np.arange(-5, 2 * period // 3)]
for label, color in [("unloaded", "tab:blue"), ("loaded", "tab:red")]:
    shown = pulses[belt.target[0, rises] == label]
    pulse_ax.plot(shown.T, color=color, alpha=0.1, lw=0.6)
    pulse_ax.plot(shown.mean(axis=0), color=color, lw=2, label=label, zorder=3)
pulse_ax.set(xlabel="sample", title="Single pulses and their means")
pulse_ax.legend()
figure.savefig("conveyor_signals.png", dpi=120)

# %%
# Three models read 16 statistics of each window, and two networks read the window
# itself. Noisy copies give every length as many training windows as the shortest has.
settings = {"step": step, "random_state": 0}
models = {
    "logistic regression": papers.conveyor_logistic_regression(**settings),
    "SVM": papers.conveyor_svm(**settings),
    "random forest": papers.conveyor_random_forest(**settings),
    "LSTM": papers.conveyor_lstm(**settings),
    "Transformer": papers.conveyor_transformer(**settings),
}
published = {name: models[name][-1] for name in ("LSTM", "Transformer")}
for name, network in published.items():
    network.set_params(device=arguments.device)
    if not arguments.paper_networks:
        default = type(network)(
            max_epochs=epochs,
            class_weight="balanced",
            device=arguments.device,
            random_state=0,
        )
        models[name].set_params(**{models[name].steps[-1][0]: default})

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
# The paper's Table 6: the time of an epoch of its networks. The second of two epochs on
# 40 windows is timed, and scaled to the paper's 268,940 training windows.
minutes = pd.DataFrame(index=pd.Index(lengths, name="samples"))
with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
    for name, network in published.items():
        for length in lengths:
            windows = [recording.data[:, :length] for recording in X[:40]]
            timed = clone(network).set_params(max_epochs=2, early_stopping=False)
            seconds = timed.fit(windows, y[:40]).history_[-1]["dur"]
            minutes.loc[length, name] = seconds / len(windows) * 268_940 / 60
print(f"\nMinutes per epoch of the paper's networks\n{minutes.round(1)}")

# %%
# The paper's Figure 5: a window of 1.6 s under each kind of noise, at three levels.
window = X[0].data[:, :640]
kinds = {"Laplace noise": (1, 0), "drift": (0, 1), "both": (1, 1)}
figure, axes = plt.subplots(3, 3, figsize=(11, 6), sharex=True, layout="constrained")
for row, divisor in zip(axes, [100, 10, 1], strict=True):
    for ax, (kind, (laplace, drift)) in zip(row, kinds.items(), strict=True):
        levels = {"laplace": laplace / divisor, "drift": drift / divisor}
        [noisy] = add_noise(window, random_state=0, **levels)
        ax.plot(np.arange(640) / 400, window[0], color="0.7", lw=2)
        ax.plot(np.arange(640) / 400, noisy, lw=0.7)
        ax.set_title(f"{kind}, std / {divisor}")
figure.supxlabel("time (s)")
figure.supylabel("force (N), with the clean window in grey")
figure.savefig("conveyor_noisy_windows.png", dpi=120)

# %%
# The LSTM learns once from windows of 1.6 s, and is tested at eleven levels of noise.
figure, ax = plt.subplots(layout="constrained")
NoiseRobustnessDisplay.from_estimator(
    models["LSTM"], X, y, ax=ax, random_state=0, **folds
)
ax.set_title("The LSTM under noise, at 1.6 s")
figure.savefig("conveyor_noise.png", dpi=120)
