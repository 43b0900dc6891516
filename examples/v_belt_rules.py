"""
Fuzzy rules for V-belt wear
===========================

Tell new, half-used and nearly broken belts apart by their vibration: first with the
published genetic neuro-fuzzy method, then with the default, whose rules are short
enough to read. The belts are **simulated**, so the scores are not the paper's.
"""

# %%
# The paper's inputs
# ------------------
# Two minutes on three axes, padded to 2^19 samples. The mean of every 1000 FFT bins
# gives 263 bands an axis. A quarter of the 26 belts is held out.
import os

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.metrics import ConfusionMatrixDisplay, RocCurveDisplay
from sklearn.model_selection import train_test_split

from sksignal import (
    GeneticNeuroFuzzyClassifier,
    RuleDisplay,
    explain,
    export_rules,
    papers,
)
from sksignal.datasets import make_v_belt

length = 38_400 if os.environ.get("SKSIGNAL_SMALL") else 307_200
belts = make_v_belt(length=length, random_state=0)
bands, paper = papers.v_belt_rules(random_state=0)
X = bands.set_output(transform="pandas").fit_transform(belts.data)
X_train, X_test, y_train, y_test = train_test_split(
    X, belts.target, test_size=0.25, stratify=belts.target, random_state=0
)
print(f"{len(X_train)} belts to train on, {len(X_test)} to test, {X.shape[1]} inputs")

# %%
# The paper's Figure 4 is the spectrum of a half-used belt along the z axis. The band
# means that the rules see are drawn over it.
spectrum = np.abs(np.fft.rfft(belts.data[10].data[2], 2**19)) * 2 / length
figure, ax = plt.subplots(figsize=(10, 3.6), layout="constrained")
ax.semilogy(np.fft.rfftfreq(2**19, 1 / 2560), spectrum, "0.7", lw=0.4, label="spectrum")
ax.stairs(
    X.iloc[10, -263:], 2560 * bands.edges_, baseline=None, zorder=3, label="band means"
)
ax.set(
    xlim=(0, 1280),
    ylim=(np.quantile(spectrum, 0.01), None),
    xlabel="frequency (Hz)",
    ylabel="acceleration (m/s²)",
    title="A half-used belt, z axis (simulated)",
)
ax.legend()
figure.savefig("v_belt_spectrum.png")

# %%
# The paper's method beside the default
# -------------------------------------
# Both start from the 100 nodes of a Kohonen map. Seven test belts give only a rough
# score, so 60 further ones are simulated as well.
default = GeneticNeuroFuzzyClassifier(random_state=0)
models = {
    "paper": paper.fit(X_train, y_train),
    "default": default.fit(X_train, y_train),
}

more = make_v_belt((20, 20, 20), length=length, random_state=1)
X_more = bands.transform(more.data)
summary = {
    name: {
        "rules": model.n_rules_,
        "conditions": (model.widths_ < float("inf")).sum(),
        "train": model.score(X_train, y_train),
        "test": model.score(X_test, y_test),
        "further belts": model.score(X_more, more.target),
    }
    for name, model in models.items()
}
print(pd.DataFrame.from_dict(summary, orient="index").round(2))

# %%
# Confusion matrices, and a ROC curve per class
# ---------------------------------------------
states = ["new", "half_used", "near_breaking"]
splits = {"train": (X_train, y_train), "test": (X_test, y_test)}
figure, axes = plt.subplots(2, 3, figsize=(13, 8), layout="constrained")
for (name, model), (*matrices, roc) in zip(models.items(), axes, strict=True):
    for (split, data), ax in zip(splits.items(), matrices, strict=True):
        ConfusionMatrixDisplay.from_estimator(
            model, *data, labels=states, ax=ax, cmap="Blues", colorbar=False
        )
        ax.set_title(f"{name}: {split}")
    for state, proba in zip(model.classes_, model.predict_proba(X_more).T, strict=True):
        RocCurveDisplay.from_predictions(
            more.target == state, proba, name=state, ax=roc
        )
    roc.set(
        title=f"{name}: further belts",
        xlabel="False positive rate",
        ylabel="True positive rate",
    )
figure.savefig("v_belt_scores.png")

# %%
# How the paper's method got its rules
# ------------------------------------
# The search starts with all 100 rules and prunes them. On the map, the numbers are the
# belts for which a rule is the strongest. Belt 10 is half used.
display = RuleDisplay(paper, X, belts.target)
display.plot_evolution().figure_.savefig("v_belt_evolution.png")
display.plot_map().figure_.savefig("v_belt_map.png")
display.plot_decision(10).figure_.savefig("v_belt_decision.png")

# %%
# Rules that can be read
# ----------------------
# Each of those rules tests all 789 bands. The default's test a few, in m/s².
print(export_rules(default))
print(explain(default, X_test).round(2))
display = RuleDisplay(default, X, belts.target)
display.plot_memberships(0).figure_.savefig("v_belt_memberships.png")
