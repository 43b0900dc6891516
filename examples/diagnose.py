"""
Diagnose a machine from labelled recordings
===========================================

Search for the best window length and features, then score the winner on recordings
that the search never saw. Copy this script and change it::

    python examples/diagnose.py [LABELS_OR_FOLDER] [--groups COLUMN]

Give it a table with ``file`` and ``label`` columns, or a folder with a subfolder per
class. ``--groups`` names a column, such as the machine or its speed, whose values stay
on one side of every split. With no argument the data is **simulated**: sound and
damaged bearings, tested on parts that were not in training.
"""

import argparse
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.callback import ProgressBar
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import ConfusionMatrixDisplay, classification_report
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold

import sksignal as ss
from sksignal.datasets import make_bearing

parser = argparse.ArgumentParser(description="Diagnose a machine.")
parser.add_argument("source", nargs="?", help="a table of labels, or a folder")
parser.add_argument("--groups", type=str.lower, help="a column that no split may cut")
parser.add_argument("--sampling-rate", type=float, help="in Hz, if the files lack it")
parser.add_argument("--channels", nargs="+", help="names, if not all are wanted")
args = parser.parse_args()

# %%
# Load the recordings. A column named ``rpm`` tells the models each one's speed.
if args.source is None:
    print("No data given: using simulated bearings.")
    runs = make_bearing(6, rpm=[1200, 1800], duration_s=1, random_state=0)
    args.groups = args.groups or "part"
else:
    options = {"sampling_rate": args.sampling_rate, "channels": args.channels}
    try:
        runs = ss.load_recordings(args.source, **options)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    if runs.target is None:
        sys.exit("Give each class a subfolder, or the table a column 'label'.")
X, y, table = runs.data, runs.target.astype(str), runs.metadata
if args.source and "rpm" in table:
    speeds = pd.to_numeric(table.rpm, errors="coerce")
    for x, file, rpm in zip(X, table.file, speeds, strict=True):
        if np.isnan(rpm):
            sys.exit(f"The rpm of {file} is not a number. Fill it in.")
        x.conditions["rpm"] = float(rpm)
if args.groups and (args.groups not in table or table[args.groups].isna().any()):
    sys.exit(f"--groups needs a column with no empty cell, one of {list(table)}.")
groups = np.asarray(table[args.groups]) if args.groups else np.arange(len(X))
n_groups = pd.Series(groups).groupby(y).nunique()
if len(n_groups) < 2 or n_groups.min() < 3:
    sys.exit(
        "An honest test needs two or more classes, each with three or more recordings "
        f"or groups. Found: {n_groups.to_dict()}. See sksignal.split_recordings."
    )

# %%
# Set a quarter aside. The search sees only the rest.
folds = StratifiedGroupKFold(min(4, n_groups.min()), shuffle=True, random_state=0)
train, test = next(folds.split(X, y, groups))

shortest = min(x.shape[1] for x in X)
lengths = sorted({min(max(shortest // n, 64), shortest) for n in (16, 4, 1)})
forest = ExtraTreesClassifier(class_weight="balanced", random_state=0)
pipeline = ss.SignalPipeline([("window", None), ("features", None), ("model", forest)])
by_hand = {
    "window": [ss.SlidingWindow(length) for length in lengths],
    "features": [
        ss.TimeStatsFeatures(),
        ss.FFTBandMean(min(32, lengths[0] // 2), log=True),
        ss.DWTFeatures(statistics=["energy", "kurtosis"], log=True),
    ],
}
# SignalClassifier picks its own window and features, and competes with the rest.
orders = runs.get("fault_orders")
automatic = {"model": [ss.SignalClassifier(fault_orders=orders, random_state=0)]}
search = GridSearchCV(
    pipeline,
    [automatic, by_hand],
    scoring="balanced_accuracy",
    cv=StratifiedGroupKFold(min(3, n_groups.min() - 1)),
    error_score="raise",
).set_callbacks(ProgressBar(max_propagation_depth=0))
with config_context(enable_metadata_routing=True):  # so that models get the groups too
    search.fit([X[i] for i in train], y[train], groups=groups[train])

# %%
# Report the scores on the recordings set aside.
names = [
    f"{type(found['features']).__name__}, {found['window'].length} samples"
    if "window" in found
    else "SignalClassifier"
    for found in search.cv_results_["params"]
]
predicted = search.predict([X[i] for i in test])
unseen = f"{len(test)} recordings" + (
    f" of unseen {args.groups}" if args.groups else ""
)
print(f"Best of the search: {names[search.best_index_]}\nTested on {unseen}:\n")
print(classification_report(y[test], predicted, zero_division=0))

plt.rcParams["text.parse_math"] = False
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
scores = search.cv_results_["mean_test_score"]
colours = np.where(np.arange(len(names)) == search.best_index_, "C0", "lightgrey")
left.barh(names, scores, xerr=search.cv_results_["std_test_score"], color=colours)
left.set(title="Search, on the training part", xlabel="Balanced accuracy", xlim=(0, 1))
left.invert_yaxis()
ConfusionMatrixDisplay.from_predictions(
    y[test], predicted, ax=right, cmap="Blues", colorbar=False, xticks_rotation=30
)
right.set_title(f"Test, on {unseen}")
figure.savefig("diagnosis.png", dpi=110)
print("Saved diagnosis.png")
