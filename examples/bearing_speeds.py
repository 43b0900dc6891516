"""
Diagnose new bearings at new speeds
===================================

Train on twelve bearings at 1200 and 1500 rpm, then diagnose others at 900 to 3000 rpm.
Statistics of the raw signal follow the part and the speed, whereas the rhythm of the
impacts, counted per revolution, follows the fault. The data is **simulated**.
"""

import os

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import sksignal as ss
from sksignal.datasets import make_bearing

n_new = 4 if os.environ.get("SKSIGNAL_SMALL") else 12
known = make_bearing(3, rpm=[1200, 1500], random_state=0)
new = make_bearing(n_new, rpm=[900, 1350, 1800, 2400, 3000], random_state=1)
orders = ss.bearing_orders(n_balls=9, ball_diameter=7.94, pitch_diameter=39.04)

model = ss.SignalClassifier(fault_orders=orders, random_state=0)
model.fit(known.data, known.target, groups=known.metadata.part)
print(model.top_features(5))

baseline = ss.make_pipeline(
    ss.SlidingWindow(6000),
    ss.TimeStatsFeatures(),
    RandomForestClassifier(random_state=0),
).fit(known.data, known.target)

is_right = {
    "SignalClassifier": model.predict(new.data) == new.target,
    "16 statistics in a forest": baseline.predict(new.data) == new.target,
}
accuracy = pd.DataFrame(is_right).groupby(new.metadata.rpm).mean()
print(accuracy.round(2))

# %%
# On an axis of orders, a fault's line stays in place at every speed.
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
edges = np.arange(0.5, 12, 0.05)
spectrum = ss.OrderFeatures((), bands=edges, envelope=True, relative=True)
for row in np.flatnonzero(new.target == "outer")[[1, 4]]:
    (levels,) = spectrum.fit_transform([new.data[row]])
    left.stairs(levels, edges, label=f"{new.metadata.rpm[row]} rpm")
for multiple in orders["outer"] * np.arange(1, 4):
    left.axvline(multiple, color="0.85", linewidth=6, zorder=0)
left.set(xlabel="Order", ylabel="Envelope over its noise floor")
left.set_title("An outer-race fault, and its orders in grey")
left.set_ylim(0, 1.25 * left.get_ylim()[1])
left.legend(ncols=2)

right.axvspan(1200, 1500, color="0.9", label="trained speeds")
accuracy.plot(ax=right, marker="o", ylim=(0, 1.05), title="New bearings (simulated)")
right.set(xlabel="Speed, rpm", ylabel="Accuracy")
figure.savefig("bearing_speeds.png", dpi=110)
