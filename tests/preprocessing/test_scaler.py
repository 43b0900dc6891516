import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore

from sksignal import SignalScaler, SlidingWindow

rng = np.random.default_rng(0)
X = [rng.normal([[1e6], [-3]], [[2], [i + 1]], (2, 40 + 20 * i)) for i in range(3)]


def test_channels_are_scaled_by_all_training_samples():
    scaled = SignalScaler().fit_transform(X)
    assert_allclose(np.hstack(scaled), zscore(np.hstack(X), axis=1), atol=1e-9)


def test_each_window_can_be_scaled_by_its_own():
    windows = SlidingWindow(20, step=7).fit_transform(X)
    scaled = SignalScaler(per="signal").fit_transform(windows)
    assert_allclose(scaled.stack(), zscore(windows.stack(), axis=2), atol=1e-9)


def test_lazy_output_survives_a_refit():
    windows, scaler = SlidingWindow(20).fit_transform(X), SignalScaler()
    scaled = scaler.fit_transform(windows)
    before = scaled.stack()
    scaler.fit([100 * x for x in X])
    assert_array_equal(scaled.stack(), before)


def test_the_kind_of_input_comes_back():
    frame = pd.DataFrame(X[0].T, columns=["a", "b"], index=np.arange(40) / 10)
    pd.testing.assert_frame_equal(
        SignalScaler().fit_transform([frame])[0], frame.apply(zscore)
    )
    assert SignalScaler().fit_transform(X[0]).shape == (2, 40)
    assert SignalScaler().fit_transform(list(X[0]))[0].shape == (40,)


def test_a_constant_channel_becomes_exactly_zero():
    assert not SignalScaler().fit_transform(np.full((3, 77), 0.1)).any()
