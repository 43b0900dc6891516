"""
Monitor with healthy data alone
===============================

Most machines have no recorded faults to learn from. An outlier detector learns what
healthy bearings look like, once the trend over speed is out of the features, and flags
what differs. The data is **simulated**.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import StandardScaler

import sksignal as ss
from sksignal.datasets import make_bearing

healthy = make_bearing(10, states=["healthy"], random_state=0)
reserve = make_bearing(10, states=["healthy"], random_state=1)
new = make_bearing(5, rpm=[1050, 1350, 1650, 2000], random_state=2)

knocks = ss.OrderFeatures(
    healthy.fault_orders,
    n_harmonics=3,
    combine_harmonics=True,
    envelope=ss.Envelope("each"),
    relative=True,
    log=True,
)
monitor = ss.make_pipeline(
    ss.SlidingWindow(12_000, step=6000),
    ss.ConditionNormalizer(knocks),
    StandardScaler(),
    LocalOutlierFactor(novelty=True),
).fit(healthy.data)

# %%
# Set the alarm level on healthy bearings that the detector has not seen.
limit = np.quantile(-monitor.score_samples(reserve.data), 0.99)
scores = pd.Series(-monitor.score_samples(new.data))
print("Share of recordings that raise the alarm:")
print((scores > limit).groupby(new.target).mean().to_string())

figure, axes = plt.subplots(figsize=(7.5, 4), layout="constrained")
for shift, (state, runs) in enumerate(scores.groupby(new.target, sort=False)):
    axes.scatter(new.metadata.rpm[runs.index] + 25 * (shift - 1.5), runs, label=state)
axes.axhline(limit, color="black", linestyle="--", label="alarm level")
axes.set(xlabel="Speed, rpm", ylabel="Outlier score", ylim=(0, None))
axes.set_title("New bearings at new speeds (simulated)")
figure.legend(loc="outside right center", frameon=False)
figure.savefig("healthy_only.png", dpi=110)
