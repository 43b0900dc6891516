"""Plain HDF5 files, as loggers and scripts write them."""

import numpy as np
import pandas as pd
import pytest
from signal_files import DATA, TIME, check, check_refused, check_truncated

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

h5py = pytest.importorskip("h5py")


@pytest.fixture
def h5(tmp_path):
    def write(datasets, attributes=None):
        with h5py.File(tmp_path / "run.h5", "w") as file:
            file.update(datasets)
            for name, known in (attributes or {}).items():
                file[name].attrs.update(known)
        return tmp_path / "run.h5"

    return write


@pytest.mark.parametrize("holder", ["/", "run", "run/x"])
@pytest.mark.parametrize(
    "stated",
    [
        {"fs": 250},
        {"SampleRate": np.array([250.0], "f4")},
        {"rate": 250},
        {"sampling_rate": "0.25 kHz"},
        {"sampling_rate": 0.25, "sampling_rate_units": "kHz"},
        {"dt": 0.004},
    ],
)
def test_rate_from_an_attribute(h5, holder, stated):
    check(h5({"run/x": DATA[0]}, {holder: stated}), DATA[0], names=["x"])


def test_units_names_speed_and_start(h5):
    known = {"channel_names": ["a", "b"], "units": np.array([b"g", b"m/s\xb2"])}
    root = {"fs": 250, "rpm": 900, "start_time": "2024-03-05T10:00:00Z"}
    path = h5({"x": DATA.T}, {"x": known, "/": root})
    recording = check(path, names=["a", "b"])
    assert (recording.units, recording.conditions) == (["g", "m/s²"], {"rpm": 900})
    assert recording.start_time == pd.Timestamp("2024-03-05 10:00Z")
    check_truncated(path)


@pytest.mark.parametrize(
    ("times", "known"),
    [
        (TIME, {}),
        (np.arange(200) * 4, {"units": "ms"}),
        (np.arange(200) * 4, {"units": "milliseconds since 2024-03-05"}),
        ((np.datetime64("2024-03-05", "ms") + np.arange(200) * 4).astype("S"), {}),
    ],
)
def test_a_time_dataset(h5, times, known):
    datasets = {"a": DATA[0], "b": DATA[1], "time": times, "is_bad": TIME > 0.5}
    path = h5(datasets, {"time": known, "/": {"units": "g"}})
    assert check(path, names=["a", "b"]).units == ["g", "g"]


def test_a_compound_dataset(h5):
    states = np.array([b"worn"] * 200)
    table = np.rec.fromarrays([TIME * 1000, *DATA, states], names="t,a,b,state")
    path = h5({"log": table}, {"log": {"units": ["ms", "g", "V", ""]}})
    assert check(path, names=["a", "b"]).units == ["g", "V"]
    check(path, DATA[1], names=["b"], channels="b")
    check(path, DATA[1], names=["log/b"], channels="log/b")
    check(
        h5({"log": np.rec.fromarrays(DATA, names="a,b")}, {"log": {"fs": 250}}),
        names=["a", "b"],
    )


def test_groups_are_candidates(h5):
    datasets = {"one/x": DATA[0], "two/x": DATA[1], "two/slow/x": DATA[1, :50]}
    path = h5(datasets, {"/": {"fs": 250}, "two": {"fs": 500}})
    check_refused(path, r"'one/x' \(200 samples at 250 Hz.*'two/x' .*channels=")
    check(path, DATA[0], names=["one/x"], channels="one")
    check(path, DATA[1], 500, ["two/x"], channels="two/x")


def test_matrices(h5):
    path = h5({"one/x": DATA, "two/x": DATA[::-1]}, {"/": {"fs": 250}})
    check(path, names=["one/x[0]", "one/x[1]"], channels="one")
    check(h5({"x": np.vstack([TIME, DATA])}), names=["x[1]", "x[2]"])


def test_the_rate_of_one_dataset_is_not_given_to_a_slower_one(h5):
    path = h5({"x": DATA[0], "heat": DATA[1, :50]}, {"x": {"fs": 250}})
    check(path, DATA[1, :50], None, ["heat"], channels="heat")
    check(h5({"run/x": DATA[0], "setup/fs": 250}), DATA[0], names=["x"])


def test_a_group_is_read_from_a_file_past_the_limit(h5):
    path = h5({"short/x": DATA[0], "short/t": TIME})
    with h5py.File(path, "a") as file:
        file.create_dataset("long/x", (10**10,), "f8", chunks=True)
    check_refused(path, "limit")
    check(path, DATA[0], names=["short/x"], channels="short/x")


def test_packed_numbers_and_holes(h5):
    counts = np.arange(200, dtype="i2") % 7
    known = {"scale_factor": 0.5, "add_offset": 1.0, "fs": 250}
    check(h5({"x": counts}, {"x": known}), counts / 2 + 1, names=["x"])
    check_refused(h5({"x": counts}, {"x": {"_FillValue": 6}}), "sample 6 is empty")


def test_refusals(h5):
    check_refused(h5({"x": np.ones((4, 2, 50))}), "at most two axes")
    path = h5({"df/axis1": np.arange(200)}, {"df": {"pandas_type": "frame"}})
    check_refused(path, "pandas.read_hdf")
    starts = {"a": {"start_time": 0.0}, "b": {"start_time": 0.5}, "/": {"fs": 250}}
    check_refused(h5({"a": DATA[0], "b": DATA[1]}, starts), "starts 0.5 s after")
    with h5py.File(path, "w") as file:
        file.create_dataset("x", (400,), "f8", chunks=(100,))[:200] = DATA[0]
    check_refused(path, "never written")
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("x", h5py.VirtualLayout((200,), "f8"))
    check_refused(path, "in other files")
    with h5py.File(path, "w") as file:
        file.create_dataset(
            "x", (200,), "f8", compression=32001, allow_unknown_filter=True
        )
    check_refused(path, "hdf5plugin")
