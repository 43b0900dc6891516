import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sksignal import Recording, audit
from sksignal.datasets import (
    make_bearing,
    make_cantilever_beam,
    make_conveyor_belt,
    make_robot_arm,
    make_v_belt,
)

Y = np.repeat(["healthy", "worn"], 12)


@pytest.fixture
def X():
    noise = np.random.default_rng(0).normal(size=(24, 2, 1000))
    known = {"sampling_rate": 1000, "channel_names": ["left", "right"]}
    return [Recording(x, name=f"{i}.csv", **known) for i, x in enumerate(noise)]


def only(findings, check):
    assert findings.check.tolist() == [check]
    return findings.iloc[0]


def test_clean_simulations_raise_no_alarm(X):
    assert list(audit(X, Y)) == ["check", "finding", "advice", "recordings"]
    for runs in (
        make_bearing(3, duration_s=0.2, random_state=0),
        make_v_belt(length=6400, random_state=0),
        make_cantilever_beam(random_state=0),
        make_robot_arm(20, random_state=0),
        make_conveyor_belt(8, random_state=0),
    ):
        assert audit(runs.data, runs.target).finding.tolist() == []


def test_a_rounded_copy_is_found_once(X):
    X[5] = X[5].replace(X[2].data.round(5))
    found = only(audit(X, Y), "copy")
    assert found.recordings == [2, 5]
    assert "5.csv repeats 2.csv" in found.finding
    X[5], X[20] = X[20], X[5]
    assert "two labels" in only(audit(X, Y), "copy").finding


@given(st.integers(0, 936), st.integers(64, 1500), st.booleans())
def test_any_shared_stretch_is_found(start, length, is_coarse):
    signal = np.random.default_rng(start).normal(size=(3, 2500))
    signal = np.round(20 * signal).astype(np.int16) if is_coarse else signal
    X = [signal[0, start : start + length], signal[1], signal[0, :1000], signal[2]]
    assert audit(X).recordings.tolist() == [[0, 2]]


def test_overlaps_matter_only_between_groups(X):
    X[1] = X[1].replace(np.c_[X[0].data[:, 700:], X[1].data[:, 300:]])
    assert only(audit(X, Y, np.arange(24)), "overlap").recordings == [0, 1]
    assert audit(X, Y, np.arange(24) // 2).empty


def test_a_common_start_is_no_overlap(X):
    for recording in X:
        recording.data[:, :40] = np.linspace(0, 1, 40)
    assert audit(X).empty


@pytest.mark.parametrize(
    ("check", "spoil"),
    [
        ("dead", lambda x: 0 * x + 2.5),
        ("clipped", lambda x: x.clip(-1.5, 1.5)),
        ("missing", lambda x: np.where(x > 2, np.nan, x)),
    ],
)
def test_a_broken_channel_is_named(X, check, spoil):
    X[7].data[1] = spoil(X[7].data[1])
    found = only(audit(X, Y), check)
    assert found.recordings == [7]
    assert "Channel right" in found.finding
    assert "7.csv" in found.finding


def test_a_set_point_is_not_dead(X):
    for index, recording in enumerate(X):
        recording.data[1] = np.arange(1000) > (100 if index % 2 else 1000)
    assert audit(X, Y).empty


SIDE_FACTS = {
    "length": lambda x, k, i: x[:, : 900 + 50 * k + i],
    "sampling rate": lambda x, k, i: x[:, : 500 * (1 + k)].replace(
        sampling_rate=500 * (1 + k)
    ),
    "condition load": lambda x, k, i: x.replace(conditions={"load": 50 * k + i}),
    "order of recording": lambda x, k, i: x.replace(
        start_time=pd.Timestamp("2026-01-01") + pd.Timedelta(seconds=100 * k + i)
    ),
    "constant channel right": lambda x, k, i: x.replace([x[0], np.full(1000, k)]),
}


@pytest.mark.parametrize("fact", SIDE_FACTS)
def test_a_side_fact_is_a_shortcut_only_if_it_follows_the_label(X, fact):
    X = [SIDE_FACTS[fact](x, i // 12, i) for i, x in enumerate(X)]
    assert fact in only(audit(X, Y), "shortcut").finding
    assert audit(X, np.random.default_rng(0).permutation(Y)).empty


def test_a_class_that_is_one_group(X):
    groups = ["a"] * 6 + ["b"] * 6 + ["c"] * 12
    X = [x.replace(group=group) for x, group in zip(X, groups, strict=True)]
    found = only(audit(X, Y), "single_group")
    assert "worn" in found.finding
    assert found.recordings == list(range(12, 24))


def test_a_quantity_has_no_classes(X):
    assert audit(X, np.arange(24)).empty


def test_runs_of_one_part_cluster_unless_the_groups_are_given():
    runs = make_bearing(3, rpm=[1730, 1750, 1772, 1797], duration_s=0.3, random_state=0)
    X = [x.data for x in runs.data]
    assert "groups=" in only(audit(X, runs.target), "clusters").advice
    assert audit(X, runs.target, runs.metadata.part).empty


def test_real_bearings_without_groups_look_inflated(data_dir):
    file = np.load(data_dir / "cwru" / "drive_end.npz")
    assert "inflated" in only(audit(file["X"], file["label"]), "clusters").finding
    assert audit(file["X"], file["label"], file["size_mils"]).empty


def test_misuse_is_named(X):
    with pytest.raises(ValueError, match="24 recordings, but y has 3"):
        audit(X, Y[:3])
    with pytest.raises(ValueError, match="Recording 1 has no group"):
        audit([X[0].replace(group="a"), X[1]])
    with pytest.raises(ValueError, match="channels"):
        audit([X[0], X[1].select("left")])
    with pytest.raises(ValueError, match="no recordings"):
        audit([])
