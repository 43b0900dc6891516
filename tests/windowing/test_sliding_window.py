import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sksignal import NoiseAugmenter, SlidingWindow


@given(
    st.integers(1, 20),
    st.integers(1, 30),
    st.lists(st.integers(0, 60), min_size=1, max_size=4),
    st.sampled_from(["majority", "last", "center"]),
)
@pytest.mark.filterwarnings("ignore:No window has the label")
def test_windows_and_labels_match_a_plain_loop(length, step, extras, rule):
    rng = np.random.default_rng(0)
    X = [rng.normal(size=(2, length + extra)) for extra in extras]
    y = [rng.choice(list("abc"), x.shape[1]) for x in X]
    places = [
        (index, slice(start, start + length))
        for index, x in enumerate(X)
        for start in range(0, x.shape[1] - length + 1, step)
    ]
    pick = {
        "majority": lambda labels: max("abc", key=list(labels).count),
        "last": lambda labels: labels[-1],
        "center": lambda labels: labels[length // 2],
    }[rule]

    windows = SlidingWindow(length, step, label=rule).fit_transform(X)
    assert len(windows) == len(X)
    assert windows.counts.tolist() == [extra // step + 1 for extra in extras]
    assert_array_equal(windows.stack(), [X[i][:, span] for i, span in places])
    assert windows.labels(y).tolist() == [pick(y[i][span]) for i, span in places]
    assert windows.labels(range(len(X))).tolist() == [i for i, _ in places]


@pytest.mark.parametrize(
    ("length", "n_windows"),
    [
        (80, 384_200),
        (160, 368_200),
        (320, 336_200),
        (640, 272_200),
        (1280, 144_200),
        (2000, 200),
    ],
)
def test_table_2_of_the_conveyor_paper(length, n_windows):
    windows = SlidingWindow(length, step=1).fit_transform(np.zeros((200, 2000)))
    topped_up = NoiseAugmenter(windows_per_recording=1921).fit_transform(windows)
    assert (windows.counts.sum(), topped_up.counts.sum()) == (n_windows, 384_200)


def test_a_short_recording_is_named():
    with pytest.raises(
        ValueError,
        match=r"Recording 1 has 512 samples, fewer than length=640\. Shorten",
    ):
        SlidingWindow(640).fit([np.ones(700), np.ones(512)])


def test_a_transposed_recording_gets_a_hint():
    with pytest.raises(ValueError, match="transpose"):
        SlidingWindow(20).fit([np.ones((40, 3))])


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0, 1, 2], "there are 2 recordings"),
        ([np.zeros(100), np.zeros(99)], "Recording 1 has 100 samples but 99 labels"),
        (np.linspace(0, 1, 200).reshape(2, 100), 'label="last"'),
    ],
)
def test_labels_that_do_not_fit(y, message):
    windows = SlidingWindow(10).fit_transform(np.ones((2, 100)))
    with pytest.raises(ValueError, match=message):
        windows.labels(y)


@pytest.mark.parametrize("parameters", [{"length": 0.5}, {"step": 0}, {"label": "x"}])
def test_bad_parameters(parameters):
    with pytest.raises(ValueError, match=f"{next(iter(parameters))} must be"):
        SlidingWindow(**parameters).fit(np.ones((2, 300)))


def test_a_class_too_brief_for_a_window_is_reported():
    windows = SlidingWindow(50).fit_transform([np.ones(100)])
    with pytest.warns(UserWarning, match="No window has the label 'hit'"):
        windows.labels([np.repeat(["ok", "hit", "ok"], [45, 10, 45])])


@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_missing_label_is_named(missing):
    windows = SlidingWindow(5).fit_transform(np.ones((2, 20)))
    with pytest.raises(ValueError, match="y is missing for recording 1"):
        windows.labels(np.array(["ok", missing], object))
    with pytest.raises(ValueError, match="groups is missing for recording 0"):
        windows.expand([missing, 1], "groups")
