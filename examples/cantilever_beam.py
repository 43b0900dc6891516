"""
A notch or a hole in a cantilever beam
======================================

The study of Gorai and colleagues, on **simulated** beams. An analyser's force and
acceleration spectra go through an inverse FFT, Gaussian smoothing and a three-level
Haar transform into a small network. It learns from faults 100 mm from the clamp, and is
tested on a hole at 180 mm. Then the spread of the spectral peaks gives an index of
service life.
"""

# %%
import os

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from sksignal import (
    DWTBands,
    FFTBandMean,
    Flatten,
    GaussianDenoiser,
    InverseFFT,
    LevenbergMarquardtClassifier,
    Recording,
    ServiceLifeEstimator,
    SlidingWindow,
    make_pipeline,
    window_scorer,
)
from sksignal.datasets import make_cantilever_beam

N_PER_CLASS = 5 if os.environ.get("SKSIGNAL_SMALL") == "1" else 40
FAULTS = ["sound", "notch", "hole"]


def measure(fault_position, seed):
    """Return new beams' labels, and their magnitude spectra: 201 lines to 1600 Hz."""
    beams = make_cantilever_beam(
        N_PER_CLASS, fault_position=fault_position, n_samples=400, random_state=seed
    )
    spectra = [
        Recording(
            np.abs(np.fft.rfft(beam.data)),
            sampling_rate=beam.sampling_rate,
            channel_names=beam.channel_names,
        )
        for beam in beams.data
    ]
    return spectra, beams.target


X, y = measure(0.1, seed=0)

# %%
# The paper's chain. Its 12 inputs are six bands of two channels, and every time sample
# is a row. The pipeline pools a beam's 400 answers into one.
chain = make_pipeline(
    InverseFFT(),
    GaussianDenoiser(1),
    DWTBands("haar", 3, approximations="all"),
    SlidingWindow(1),
    Flatten(),
    LevenbergMarquardtClassifier(
        7, activation="sigmoid", loss="squared_error", random_state=0
    ),
).fit(X, y)

specimens = [X[list(y).index(fault)] for fault in FAULTS]
figure, axes = plt.subplots(4, 2, figsize=(11, 8), layout="constrained")
for fault, spectrum, bands in zip(
    FAULTS, specimens, chain[:3].transform(specimens), strict=True
):
    style = {"linewidth": 2.5 if fault == "sound" else 1}  # the three nearly coincide
    for ax, name, lines in zip(
        axes[0], spectrum.channel_names, spectrum.data, strict=True
    ):
        ax.semilogy(8 * np.arange(1, 200), lines[1:200], label=fault, **style)
        ax.set(title=f"{name} spectrum", xlabel="Hz")
    for ax, name, band in zip(
        axes[1:].T.flat, bands.channel_names[6:], bands.data[6:], strict=True
    ):
        ax.plot(np.arange(100) / 3.2, band[:100], **style)
        ax.set(title=name.replace("_", " "), xlabel="ms", ylabel="m/s²")
figure.legend(
    *axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3
)
figure.savefig("cantilever_beam_bands.png")

# %%
# Beside the paper's chain stands the default network on the levels of 32 bands. A
# fault's position decides which modes it shifts, so expect little of either at 180 mm.
levels = make_pipeline(
    InverseFFT(),
    FFTBandMean(32, log=True, channels=["acceleration"]),
    LevenbergMarquardtClassifier(random_state=0),
).fit(X, y)

rows, per_sample = {}, window_scorer("accuracy")
for position, seed in [(0.1, 1), (0.18, 2)]:
    spectra, labels = measure(position, seed)
    holes = [spectra[i] for i in np.flatnonzero(labels == "hole")]
    for name, X_test, y_test in [
        ("all beams", spectra, labels),
        ("holes", holes, ["hole"] * len(holes)),
    ]:
        rows[f"{name}, fault at {1000 * position:.0f} mm"] = {
            "paper's chain, per sample": per_sample(chain, X_test, y_test),
            "paper's chain, per beam": chain.score(X_test, y_test),
            "band levels, per beam": levels.score(X_test, y_test),
        }
accuracy = pd.DataFrame.from_dict(rows, orient="index")
print(accuracy.round(3).to_string())

figure, ax = plt.subplots(figsize=(9, 4), layout="constrained")
accuracy.plot.barh(ax=ax, xlim=(0, 1), xlabel="accuracy, simulated beams")
ax.invert_yaxis()
ax.axvline(1 / 3, color="lightgray", zorder=0)  # chance
for bars in ax.containers:
    ax.bar_label(bars, fmt="%.2f", padding=3, fontsize="small")
ax.legend(loc="lower center", bbox_to_anchor=(0.35, 1), ncols=3, fontsize="small")
figure.savefig("cantilever_beam_accuracy.png")

# %%
# Service life: the spread of a Gaussian through the peaks of the d1 band, relative to
# sound beams. The paper reports 1, 1/2 and 1/4. Here the faults move the modes by
# under 1 % and the spread mostly sits at its bound, so the index stays near 1.
d1 = chain[:3].transform(X)
sound = [d1[i] for i in np.flatnonzero(y == "sound")]
life = ServiceLifeEstimator(channels=["acceleration_d1_800-1600Hz"]).fit(sound)
index = pd.Series(life.predict(d1)).groupby(y).quantile([0.25, 0.5, 0.75]).unstack()
print("\nQuartiles of the service-life index", index.loc[FAULTS].round(2), sep="\n")

figure, axes = plt.subplots(1, 3, figsize=(11, 3.2), sharey=True, layout="constrained")
hz = 8 * np.arange(201)
for ax, fault, signal in zip(axes, FAULTS, chain[:3].transform(specimens), strict=True):
    [[height, center, spread]] = life.features_.transform([signal])
    ax.plot(hz, np.abs(np.fft.rfft(signal.data[6])) / 200, label="d1 spectrum")
    ax.plot(hz, height * np.exp(-(((hz - center) / spread) ** 2)), label="Gaussian")
    ax.set(title=f"{fault}: spread {spread:.0f} Hz", xlabel="Hz")
axes[0].set_ylabel("m/s²")
axes[0].legend()
figure.savefig("cantilever_beam_life.png")
