import pickle
import tracemalloc
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_union

from sksignal import (
    DWTFeatures,
    FFTBandMean,
    NoiseAugmenter,
    Recording,
    SignalScaler,
    SlidingWindow,
    TimeStatsFeatures,
    make_pipeline,
)

rng = np.random.default_rng(0)
RAGGED = [rng.normal(size=(2, n)) for n in (300, 64, 1000, 301)]


def features(step, *middle):
    union = make_union(TimeStatsFeatures(), FFTBandMean(4), DWTFeatures(level=2))
    return make_pipeline(SlidingWindow(64, step), *middle, union)


@given(st.integers(1, 5000), st.integers(1, 4), st.integers(1, 400), st.booleans())
def test_block_size_and_threads_change_no_result(block, threads, step, noisy):
    noise = NoiseAugmenter(drift=0.1, n_copies=1, random_state=0)
    model = features(step, *[noise] * noisy)
    expected = model.fit_transform(RAGGED)
    with (
        patch("sksignal.core._window_array.BLOCK_SAMPLES", block),
        patch("numba.config.NUMBA_NUM_THREADS", threads),
    ):
        assert_allclose(model.fit_transform(RAGGED), expected, rtol=1e-9, atol=1e-12)


@given(st.lists(st.integers(0, 29), min_size=1), st.sampled_from([list, np.array]))
def test_any_batch_equals_slices_of_the_source(rows, form):
    X = np.arange(3 * 2 * 1000).reshape(3, 2, 1000)
    windows = SlidingWindow(7, step=100).fit_transform(form(X))
    expected = [X[row // 10, :, row % 10 * 100 :][:, :7] for row in rows]
    assert_array_equal(windows.array.stack(np.array(rows)), expected)
    assert_array_equal(windows.array[rows], expected)


def test_conditions_are_averaged_per_window_and_never_scaled():
    X = [
        Recording(rng.normal(size=8), conditions={"rpm": np.arange(8) * 10}),
        Recording(rng.normal(size=4), conditions={"rpm": 7}),
    ]
    windows = SlidingWindow(4, step=2).fit_transform(SignalScaler().fit_transform(X))
    assert_allclose(windows.array.condition("rpm"), [15, 35, 55, 7])
    series = windows.array.block(slice(2, 4)).condition_series("rpm")
    assert_array_equal(series, [[40, 50, 60, 70], [7, 7, 7, 7]])
    with pytest.raises(ValueError, match="Recording 0 has no condition 'load'"):
        windows.array.condition("load")


def test_pickled_windows_hold_offsets_not_copies():
    x = rng.normal(size=10_000)
    windows = SlidingWindow(1000, step=10).fit_transform([x])
    assert len(pickle.dumps(windows)) < 2 * x.nbytes
    assert_array_equal(pickle.loads(pickle.dumps(windows)).stack(), windows.stack())


def test_recordings_on_disk_stay_there_through_preprocessing(tmp_path):
    on_disk = []
    for index, x in enumerate(RAGGED):
        np.save(path := tmp_path / f"{index}.npy", x)
        on_disk.append(Recording.on_disk(partial(np.load, path), x.shape, x.dtype))
    model = make_pipeline(SignalScaler(), features(50))
    assert_allclose(model.fit_transform(on_disk), model.fit_transform(RAGGED))
    assert model[0].transform(on_disk)[0].is_on_disk

    np.save(tmp_path / "1.npy", RAGGED[0])
    with pytest.raises(ValueError, match="file has changed"):
        model.transform(on_disk)


@pytest.mark.parametrize("length", [80, 2000])
def test_the_papers_384200_windows_need_under_200_megabytes(length):
    X = rng.normal(size=(200, 2000))
    noise = NoiseAugmenter(windows_per_recording=1921, random_state=0)
    model = make_pipeline(SlidingWindow(length, step=1), noise, TimeStatsFeatures())
    model.fit_transform(X[:1])  # compiling takes memory of its own
    tracemalloc.start()
    table = model.fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.shape == (384_200, 16)
    assert peak < 200e6
