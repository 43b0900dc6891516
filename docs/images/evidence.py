"""Draw evidence.png: a real bearing with a pit in its inner race.

The measurement is by the Case Western Reserve University Bearing Data Center. It is
read from the folder that SKSIGNAL_DATA names.
"""

import os
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from sksignal import BearingFaultClassifier, Recording, SpectrumDisplay, bearing_orders

file = np.load(Path(os.environ["SKSIGNAL_DATA"], "cwru", "drive_end.npz"))
row = np.flatnonzero(file["label"] == "inner")[0]
recording = Recording(
    file["X"][row],
    sampling_rate=12_000,
    channel_names=["drive end"],
    units="g",
    conditions={"rpm": file["rpm"][row]},
    fault_orders=bearing_orders(9, 0.3126, 1.537),
)
found = BearingFaultClassifier().evidence([recording]).nlargest(1, "strength").iloc[0]

figure, (top, bottom) = plt.subplots(
    2, figsize=(9, 4.8), height_ratios=[1, 2.2], layout="constrained"
)
SpectrumDisplay.from_recording(recording[:, :1200], kind="waveform", ax=top)
SpectrumDisplay.from_recording(recording, kind="envelope", ax=bottom, linewidth=1.2)
verdict = f"Verdict: {found.fault} race, with impacts at {found.frequency_hz:.0f} Hz"
figure.suptitle(verdict, x=0.01, ha="left", weight="bold")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)
