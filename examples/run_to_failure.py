"""
Follow a bearing from health to failure
=======================================

Two models watch one bearing. ``SignalDetector`` learns from its first days and raises
the alarm. ``SignalRegressor`` learns from other bearings that were run to failure, and
estimates the remaining life. The data is **simulated**.
"""

import os

import matplotlib.pyplot as plt
import numpy as np

import sksignal as ss
from sksignal.datasets import make_bearing_life

N_FAILED = 6 if os.environ.get("SKSIGNAL_SMALL") == "1" else 20
FIRST_HOURS = 200
HORIZON_HOURS = 300  # before a defect forms, the signal says nothing about the end

watched = make_bearing_life(1, interval_h=5, random_state=1)
age = watched.metadata.age

# %%
# The age is no operating condition, so the detector must not take out its trend.
first_days = watched.data[: (age < FIRST_HOURS).sum()]
detector = ss.SignalDetector(conditions=["rpm"]).fit(first_days)
alarms = ss.diagnose(detector, watched.data)
# Three in a row, as one healthy recording in a hundred may be called abnormal.
alarm = np.flatnonzero((alarms.label == "abnormal").rolling(3).sum() == 3)[0]
onset = age[watched.metadata.severity > 0].min()
print(f"The defect forms at {onset:.0f} h, and the alarm comes at {age[alarm]:.0f} h.")
print(alarms.reason[alarm])

# %%
# Each recording's group is its bearing, so the interval holds for a new bearing.
failed = make_bearing_life(N_FAILED, random_state=0)
regressor = ss.SignalRegressor(random_state=0)
regressor.fit(failed.data, np.minimum(failed.target, HORIZON_HOURS))
life = ss.diagnose(regressor, watched.data)
low, guess, high = life.loc[alarm, ["low", "best_guess", "high"]]
print(
    f"\nRemaining life then: {guess:.0f} h (90 % interval: {low:.0f} to {high:.0f} h)."
)
print(f"In fact it runs for {watched.target[alarm]:.0f} h more.")

# %%
figure, (top, bottom) = plt.subplots(
    2, sharex=True, figsize=(8, 6), layout="constrained"
)
top.axvspan(0, FIRST_HOURS, color="0.92", label="training")
top.plot(age, -detector.score_samples(watched.data), ".", label="recordings")
top.axhline(-detector.offset_, color="black", linestyle="--", label="alarm threshold")
top.set(ylabel="Novelty score", title="One bearing, run to failure (simulated)")
bottom.fill_between(age, life.low, life.high, alpha=0.25, label="90 % interval")
bottom.plot(age, life.best_guess, label="estimate")
truth = np.minimum(watched.target, HORIZON_HOURS)
bottom.plot(age, truth, color="black", label=f"truth, capped at {HORIZON_HOURS} h")
bottom.set(xlabel="Age, h", ylabel="Remaining life, h")
for axes in top, bottom:
    axes.axvline(onset, color="tab:orange", linestyle=":", label="defect forms")
    axes.axvline(age[alarm], color="tab:red", label="alarm")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
figure.savefig("run_to_failure.png", dpi=110)
