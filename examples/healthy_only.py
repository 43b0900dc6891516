"""
Monitor with healthy data alone
===============================

Most machines have no recorded faults to learn from. ``SignalDetector`` learns what
healthy bearings look like at each speed, sets its alarm threshold on bearings that it
holds out, and says what has moved. The data is **simulated**.
"""

import matplotlib.pyplot as plt

import sksignal as ss
from sksignal.datasets import make_bearing

healthy = make_bearing(12, states=["healthy"], duration_s=1, random_state=0)
detector = ss.SignalDetector(false_alarm_rate=0.01).fit(healthy.data)

# %%
# Check other bearings, at speeds that the detector has not seen.
new = make_bearing(5, rpm=[1050, 1350, 1650], duration_s=1, random_state=2)
verdicts = ss.diagnose(detector, new.data)
is_abnormal = verdicts.label == "abnormal"
print("Share of recordings that raise the alarm:")
print(is_abnormal.groupby(new.target).mean().round(2).to_string())
for state, reason in verdicts.reason[is_abnormal].groupby(new.target[is_abnormal]):
    print(f"\n{state}: {reason.iloc[-1]}")

# %%
runs = new.metadata.assign(score=-detector.score_samples(new.data))
figure, axes = plt.subplots(figsize=(7.5, 4), layout="constrained")
for shift, (state, own) in enumerate(runs.groupby(new.target, sort=False)):
    axes.scatter(own.rpm + 25 * (shift - 1.5), own.score, label=state)
axes.axhline(-detector.offset_, color="black", linestyle="--", label="alarm threshold")
axes.set(xlabel="Speed, rpm", ylabel="Novelty score", xticks=runs.rpm.unique())
axes.set_title("New bearings at new speeds (simulated)")
figure.legend(loc="outside right center", frameon=False)
figure.savefig("healthy_only.png", dpi=110)
