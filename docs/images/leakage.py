"""Draw leakage.png: what shuffled windows score on labels that mean nothing."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_val_score

from sksignal import SlidingWindow, TimeStatsFeatures, make_pipeline, window_scorer
from sksignal.datasets import make_conveyor_belt

rng = np.random.default_rng(0)
X = make_conveyor_belt(100, random_state=0).data
y = rng.permutation(np.arange(100) % 2)
window, forest = SlidingWindow(1280, step=160), RandomForestClassifier(random_state=0)
model = make_pipeline(window, TimeStatsFeatures(), forest)
folds = KFold(5, shuffle=True, random_state=0)
rows = model[:-1].fit_transform(X), window.transform(X).labels(y)
panels = {
    "Windows shuffled": (
        rng.random((5, 12)) < 0.2,
        cross_val_score(forest, *rows, cv=folds),
    ),
    "Recordings split, as in sksignal": (
        np.tile(np.arange(5)[:, None] == 3, 12),
        cross_val_score(model, X, y, cv=folds, scoring=window_scorer()),
    ),
}

figure, axes = plt.subplots(1, 2, figsize=(9, 2.9), sharey=True, layout="constrained")
for ax, (name, (is_test, scores)) in zip(axes, panels.items(), strict=True):
    for label, colour, chosen in [("train", "0.8", ~is_test), ("test", "C1", is_test)]:
        recording, start = np.nonzero(chosen)
        ax.barh(recording + 1, 0.9, 0.7, start, color=colour, label=label)
    ax.set(title=f"{name}\n{scores.mean():.2f} on random labels", xticks=[])
    ax.set(xlabel="Windows, in time", frame_on=False)
axes[0].set(ylabel="Recording", ylim=(5.5, 0.5))
axes[1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)
