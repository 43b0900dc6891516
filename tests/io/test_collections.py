"""Labelled collections: a table of files, a folder per class, or one long table."""

import pickle
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sksignal import (
    SlidingWindow,
    TimeStatsFeatures,
    load_recordings,
    make_pipeline,
    recordings_from_table,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

DATA = np.random.default_rng(0).normal(size=(3, 2, 500))
FILES = ["sound/a.csv", "sound/c.csv", "worn/b.csv"]
TABLE = """file,label,rpm
sound/a.csv,sound,900.5
sound/c.csv,sound,0.435
worn/b.csv,worn,1200
"""


def write(path, data, names=("x", "y"), rate=100):
    path.parent.mkdir(exist_ok=True)
    index = pd.Index(np.arange(data.shape[1]) / rate, name="time")
    pd.DataFrame(data.T, index, names).to_csv(path)


@pytest.fixture
def load(tmp_path):
    for name, data in zip(FILES, DATA, strict=True):
        write(tmp_path / name, data)

    def write_and_load(table=TABLE, saved_as="utf-8", **options):
        (tmp_path / "labels.csv").write_bytes(table.encode(saved_as))
        return load_recordings(tmp_path / "labels.csv", **options)

    return write_and_load


def check(runs, rpm=(900.5, 0.435, 1200)):
    assert_allclose(runs.data, DATA, rtol=1e-9)
    assert runs.target.tolist() == ["sound", "sound", "worn"]
    assert {(r.sampling_rate, *r.channel_names) for r in runs.data} == {(100, "x", "y")}
    if rpm:
        assert tuple(r.conditions["rpm"] for r in runs.data) == rpm
        assert tuple(runs.metadata["rpm"]) == rpm


SAME = {
    "clean": TABLE,
    "decimal comma": TABLE.replace(",", ";").replace(".5", ",5").replace(".4", ",4"),
    "quoted decimal comma": TABLE.replace("900.5", '"900,5"').replace(
        "0.435", '"0,435"'
    ),
    "tabs": TABLE.replace(",", "\t"),
    "spaces": TABLE.replace(",", "  "),
    "title": "\ufeffBelt tests, March\n\n" + TABLE,
    "letter case": TABLE.replace("file,label,rpm", "File, LABEL ,RPM"),
    "units": TABLE.replace("rpm\n", "rpm\n,,1/min\n"),
    "trailing separators": TABLE.replace("\n", ",\r\n") + ",,,\n",
    "blank rows": TABLE.replace("\n", "\n\n"),
    "backslashes": TABLE.replace("/", "\\"),
    "label case": TABLE.replace("sound,0", "Sound ,0"),
}


@pytest.mark.parametrize("table", SAME.values(), ids=SAME)
def test_untidy_tables_read_like_clean_ones(load, table):
    check(load(table, conditions=["rpm"]))


def test_workbook_and_dataframe_as_table(load, tmp_path, monkeypatch):
    table = load().metadata
    monkeypatch.chdir(tmp_path)
    check(load_recordings(table, conditions="rpm"))
    pytest.importorskip("openpyxl")
    table.to_excel("labels.xlsx", startrow=2, startcol=1, index=False)
    check(load_recordings("labels.xlsx", conditions=["rpm"]))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["NA", "None", "NA"], ["NA", "None", "NA"]),
        (["0", "1", "0"], [0, 1, 0]),
        (["1.1", "1.10", "2"], ["1.1", "1.10", "2"]),
    ],
)
def test_labels_keep_their_meaning(load, labels, expected):
    table = pd.DataFrame({"file": FILES, "label": labels}).to_csv(index=False)
    assert load(table).target.tolist() == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",worn,", ",,", "Row 4 has no label"),
        ("1200", "", "'rpm', row 4 holds nothing"),
        ("1200", "fast", "'rpm', row 4 holds 'fast'"),
        ("1200", '"1,200"', "row 4 holds '1,200'.*decimal="),
        ("0.435", "0,435", "Row 3 has more cells"),
        ("sound/c", "sound/../sound/a", "Rows 2 and 3 both list"),
        ("label", "state", "'file' and 'label'"),
    ],
)
def test_faults_in_the_table_are_located(load, old, new, message):
    with pytest.raises(ValueError, match=rf"labels\.csv: .*{message}"):
        load(TABLE.replace(old, new), conditions=["rpm"])


def test_a_missing_file_is_named(load):
    with pytest.raises(FileNotFoundError, match=r"Row 4 .*worn/bb\.csv.*'b\.csv'"):
        load(TABLE.replace("b.csv", "bb.csv"))


def test_labels_are_never_garbled(load):
    table = TABLE.replace(",worn", ",usé")
    with pytest.raises(ValueError, match=r"Line 4 .*encoding="):
        load(table, "cp1252")
    assert load(table, "cp1252", encoding="cp1252").target[2] == "usé"


def test_a_folder_per_class(load, tmp_path):
    (tmp_path / "worn/.DS_Store").write_bytes(b"\0")
    (tmp_path / "worn/README.txt").write_text("Measured in March")
    check(load_recordings(tmp_path), rpm=None)
    (tmp_path / "worn/rig.jpg").write_bytes(b"\0")
    with pytest.warns(UserWarning, match=r"left out: worn.rig\.jpg"):
        check(load_recordings(tmp_path), rpm=None)
    with pytest.raises(ValueError, match="no subfolders"):
        load_recordings(tmp_path / "worn")


def test_a_folder_loses_no_recording_in_silence(load, tmp_path):
    (tmp_path / FILES[2]).rename(tmp_path / "worn/licensed_pump.csv")
    write(tmp_path / "stray.csv", -DATA[0])
    with pytest.warns(UserWarning, match=r"left out: stray\.csv"):
        check(load_recordings(tmp_path), rpm=None)


def test_a_copied_file_gets_a_warning(load, tmp_path):
    write(tmp_path / FILES[1], DATA[0])
    with pytest.warns(UserWarning, match=r"c\.csv repeats .*a\.csv"):
        load()


@pytest.mark.parametrize("lazy", [False, True])
def test_a_fault_code_among_the_channels_gets_a_warning(load, tmp_path, lazy):
    for name, data, code in zip(FILES, DATA, (0, 0, 3), strict=True):
        columns = np.stack([data[0], np.full(500, code), np.zeros(500)])
        write(tmp_path / name, columns, names=("x", "fault", "unused"))
    with pytest.warns(UserWarning, match="'fault' is constant") as caught:
        load(lazy=lazy)
    assert len(caught) == 1
    load(conditions=["fault"])
    load(channels=["x", "fault"])


def test_files_that_do_not_match_are_named(load, tmp_path):
    write(tmp_path / FILES[2], DATA[2][::-1], names=("Y", "X"))
    with pytest.raises(ValueError, match=r"b\.csv has the channels.*a\.csv.*channels="):
        load()
    check(load(channels=["x", "y"]), rpm=None)
    write(tmp_path / FILES[2], DATA[2], rate=200)
    with pytest.raises(ValueError, match=r"b\.csv has 200 Hz.*a\.csv has 100 Hz"):
        load()


def test_a_condition_may_be_a_column_of_the_files(load):
    runs = load(conditions=["rpm", "y"])
    assert runs.data[1].channel_names == ["x"]
    assert_allclose(runs.data[1].conditions["y"], DATA[1, 1], rtol=1e-9)


def test_lazy_recordings_travel_as_paths(load, tmp_path, monkeypatch):
    load()
    monkeypatch.chdir(tmp_path)
    runs = load_recordings("labels.csv", conditions=["rpm"], lazy=True)
    monkeypatch.chdir(tmp_path / "worn")
    assert len(pickle.dumps(runs.data)) < DATA.nbytes / 10
    check(pickle.loads(pickle.dumps(runs)))
    write(tmp_path / FILES[0], DATA[0, :, :100])
    with pytest.raises(ValueError, match=r"a\.csv.*has changed"):
        np.asarray(runs.data[0])


def test_a_cache_notices_a_rewritten_file(load, tmp_path):
    before = joblib.hash(load(lazy=True).data)
    write(tmp_path / FILES[0], -DATA[0])
    assert joblib.hash(load(lazy=True).data) != before


def test_lazy_features_match_and_need_less_memory_than_the_data(tmp_path):
    (tmp_path / "sound").mkdir()
    data = np.random.default_rng(0).normal(size=(8, 2, 250_000))
    for i, array in enumerate(data):
        np.save(tmp_path / f"sound/{i}.npy", array)
    features = make_pipeline(SlidingWindow(5000), TimeStatsFeatures())
    expected = features.fit_transform(data)
    tracemalloc.start()
    result = features.fit_transform(load_recordings(tmp_path, lazy=True).data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(result, expected, atol=1e-9)
    assert peak < data.nbytes / 2


def test_real_belt_data(data_dir):
    runs = load_recordings(data_dir / "belt/labels.csv", conditions=["rpm"])
    assert len(runs.data) == 311
    assert {(r.shape, r.sampling_rate) for r in runs.data} == {((2, 10_000), None)}
    last = np.loadtxt(data_dir / "belt" / runs.metadata["file"].iloc[-1])
    assert_array_equal(runs.data[-1], last[:, 1:].T)
    assert runs.data[-1].conditions == {"rpm": 2000}


@pytest.fixture
def long_table():
    return pd.DataFrame(
        {
            "run": ["b", "a"] * 3,
            "state": ["worn", "sound"] * 3,
            "time": [0, 0, 0.5, 0.5, 1, 1],
            "acc": [1, -1, 3, -3, 2, -2],
            "rpm": [900, 700, 900, 710, 900, 720],
        },
        index=[9] * 6,
    )


def test_long_table(long_table):
    runs = recordings_from_table(long_table, "run", label="state", conditions=["rpm"])
    assert_array_equal(runs.data, [[[1, 3, 2]], [[-1, -3, -2]]])
    assert runs.target.tolist() == ["worn", "sound"]
    assert runs.metadata["run"].tolist() == ["b", "a"]
    assert (runs.data[1].sampling_rate, runs.data[1].channel_names) == (2, ["acc"])
    assert runs.data[0].conditions == {"rpm": 900}
    assert_array_equal(runs.data[1].conditions["rpm"], [700, 710, 720])


def test_a_fault_code_in_a_long_table_gets_a_warning(long_table):
    with pytest.warns(UserWarning, match="'code' is constant"):
        recordings_from_table(long_table.assign(code=[3, 0] * 3), "run", label="state")


def test_long_table_with_a_label_per_sample(long_table):
    long_table["state"] = list("xxyxyx")
    runs = recordings_from_table(long_table.set_index("run"), "run", label="state")
    assert [labels.tolist() for labels in runs.target] == [list("xyy"), list("xxx")]


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("run", ["b", None] * 3, "'run' is empty in row 1"),
        ("acc", [1, 1, 1, None, 1, 1], "'run': 'a'.*'acc', row 3 is empty"),
        ("time", [0, 0, 1, 0.5, 0.5, 1], "'run': 'b'.*uneven"),
    ],
)
def test_faults_in_a_long_table(long_table, column, values, message):
    with pytest.raises(ValueError, match=message):
        recordings_from_table(long_table.assign(**{column: values}), "run")


def test_real_fan_data(data_dir):
    table = pd.read_csv(data_dir / "fan/accelerometer.csv")
    runs = recordings_from_table(table, ["wconfid", "pctid"], label="wconfid")
    assert_array_equal(np.hstack(runs.data).T, table[["x", "y", "z"]])
    assert_array_equal(runs.target, np.repeat([1, 2, 3], 17))
