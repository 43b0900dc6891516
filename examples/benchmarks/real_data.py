"""The public measurements that the benchmarks use, with their fixed folds."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from sksignal import Recording, bearing_orders

# The tasks in machines/, each with the window that the peers get.
MACHINES = {
    "valve": 60,
    "accumulator": 60,
    "engine": 8800,
    "ceiling_fan": 200,
    "alfa": 40,
    "pump": 1000,
    "uestc": 8000,
    "mfpt": 8138,
}
TASKS = ("belt", "fan", "cwru", "beam", *MACHINES)
# Only the bearings whose geometry is published.
FAULT_ORDERS = {
    "cwru": bearing_orders(9, 0.3126, 1.537),
    "mfpt": bearing_orders(8, 0.235, 1.245),
}


def data_dir():
    if "SKSIGNAL_DATA" not in os.environ:
        sys.exit("Skipped: set SKSIGNAL_DATA to the folder of real measurements.")
    return Path(os.environ["SKSIGNAL_DATA"])


def load_task(name):
    """Return data, target, folds, groups (what a fold never splits) and window."""
    data, target, folds, groups, window = _LOADERS.get(name, _machine)(
        data_dir() / name
    )
    return Bunch(
        name=name,
        data=data,
        target=np.asarray(target, dtype=str),
        folds=np.unique(folds, return_inverse=True)[1],
        groups=np.asarray(groups),
        window=window,
    )


def machine_recordings(file, conditions):
    """Return the recordings in a file from machines/, with those fields it has."""
    return [
        Recording(
            x * file.get("scale", np.float32(1)),
            sampling_rate=float(file["sampling_rate"]),
            channel_names=file["channel_names"].tolist(),
            conditions={key: float(file[key][i]) for key in conditions if key in file},
        )
        for i, x in enumerate(file["X"])
    ]


def _belt(folder):
    table = pd.read_csv(folder / "labels.csv")
    data = [
        Recording(
            np.loadtxt(folder / row.file)[:, 1:].T.copy(),
            sampling_rate=100,
            conditions={"rpm": row.rpm},
        )
        for row in table.itertuples()
    ]
    return data, table.label, table.fold, table.rpm, 1000


def _fan(folder):
    runs = pd.read_csv(folder / "accelerometer.csv").groupby(["wconfid", "pctid"])
    weights, speed = np.array(list(runs.groups)).T
    data = [
        Recording(run[["x", "y", "z"]], sampling_rate=50, conditions={"speed": key[1]})
        for key, run in runs
    ]
    return data, weights, (speed - 20) // 5 % 5, speed, 250


def _cwru(folder):
    file = np.load(folder / "drive_end.npz")
    data = [
        Recording(x, sampling_rate=12_000, conditions={"rpm": rpm})
        for x, rpm in zip(file["X"], file["rpm"], strict=True)
    ]
    return data, file["label"], file["size_mils"], file["size_mils"], 6000


def _beam(folder):
    file = np.load(folder / "frf.npz")
    phase = np.exp(1j * np.radians(file["phase_deg"], dtype=float))
    spectra = np.pad(10 ** (file["magnitude_db"] / 20) * phase, ((0, 0), (1, 0)))
    data = [Recording(x, sampling_rate=4000) for x in np.fft.irfft(spectra)[:, :4096]]
    return data, file["label"], file["layout"] % 5, file["layout"], 4096


def _machine(path):
    file = dict(np.load(path.parent / "machines" / f"{path.name}.npz"))
    data = machine_recordings(file, ["rpm"])
    return data, file["y"], file["fold"], file["group"], MACHINES[path.name]


_LOADERS = {"belt": _belt, "fan": _fan, "cwru": _cwru, "beam": _beam}
