"""What follows the window, in either kind of pipeline."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline as stock
from sklearn.pipeline import make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from sksignal import (
    FFTBandMean,
    Flatten,
    NoiseAugmenter,
    Recording,
    SignalScaler,
    SlidingWindow,
    TimeStatsFeatures,
    make_pipeline,
    predict_windows,
    window_scorer,
)


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, groups=None, sample_weight=None):
        self.X_, self.y_, self.groups_, self.weights_ = X, y, groups, sample_weight
        self.classes_ = np.unique(y)
        return self


def rms(x, length=50):
    windows = x[:, : x.shape[1] // length * length].reshape(len(x), -1, length)
    return np.sqrt((windows**2).mean(axis=2)).T


def front():
    return SlidingWindow(50), TimeStatsFeatures(["rms"])


def test_a_stock_pipeline_averages_and_ours_keeps_every_window(X, y):
    assert_allclose(stock(*front()).fit_transform(X), [rms(x).mean(0) for x in X])
    model = make_pipeline(*front(), Spy()).fit(X, y)
    assert_allclose(model[-1].X_, np.vstack([rms(x) for x in X]))
    assert_allclose(model[:-1].transform(X), model[-1].X_)
    assert_array_equal(model[-1].y_, np.repeat(y, [len(rms(x)) for x in X]))


@pytest.mark.parametrize("make", [stock, make_pipeline])
def test_noise_in_place_reaches_only_training(make, X, y):
    window, features = front()
    clean = make(*front()).fit_transform(X)
    model = make(window, NoiseAugmenter(laplace=1), features, Spy()).fit(X, y)
    assert_allclose(model[-1].X_.mean(), np.sqrt(2) * clean.mean(), rtol=0.03)
    assert_allclose(model[:-1].transform(X), clean)


def test_copies_and_sample_labels_need_our_pipeline(X, y):
    window, features = front()
    with_copies = window, NoiseAugmenter(n_copies=2), features, Spy()
    per_sample = [np.arange(x.shape[1]) >= 100 for x in X]
    for steps, labels in [(with_copies, y), ((*front(), Spy()), per_sample)]:
        with pytest.raises(ValueError, match=r"sksignal\.make_pipeline"):
            stock(*steps).fit(X, labels)
    assert len(make_pipeline(*with_copies).fit(X[:1], y[:1])[-1].X_) == 12
    spy = make_pipeline(*front(), Spy()).fit(X[:1], per_sample[:1])[-1]
    assert spy.y_.tolist() == [False, False, True, True]


def test_raw_windows_into_a_foreign_estimator(X, y):
    with pytest.raises(TypeError, match=r"feature transformer.*make_pipeline"):
        stock(SlidingWindow(50), LogisticRegression()).fit(X, y)
    raw = make_pipeline(SlidingWindow(50), Spy()).fit(X, y)[-1].X_
    assert type(raw) is np.ndarray
    assert_array_equal(raw[1], X[0][:, 50:100])
    flat = make_pipeline(SlidingWindow(50), Flatten(), Spy()).fit(X, y)[-1].X_
    assert_array_equal(flat, raw.reshape(len(raw), 100))


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_a_union_may_mix_foreign_steps_with_ones_that_need_the_rate(X, n_jobs):
    recordings = [Recording(x, sampling_rate=100) for x in X]
    peak = stock(SignalScaler(), FunctionTransformer(lambda w: w.max(axis=2)))
    union = make_union(FFTBandMean(band_hz=25), peak, n_jobs=n_jobs)
    table = make_pipeline(SlidingWindow(50), union).fit_transform(recordings)
    windows = SlidingWindow(50).fit_transform(X).stack()
    assert_allclose(table[:, :4], FFTBandMean(2).fit_transform(windows))
    assert_allclose(table[:, 4:], SignalScaler().fit_transform(windows).max(axis=2))


def test_nested_pipelines_are_flattened_before_the_cut(X, y, tmp_path):
    flat = make_pipeline(*front(), Spy()).fit(X, y)
    nested = make_pipeline(stock(*front()), stock(Spy()), memory=str(tmp_path))
    nested.fit(X, y, **{"pipeline-2__spy__sample_weight": y + 1})
    assert_allclose(nested[-1][-1].X_, flat[-1].X_)
    assert_array_equal(nested[-1][-1].weights_, flat[-1].y_ + 1)
    assert nested[0][0].n_channels_in_ == 2


def test_windows_never_get_averaged_unseen(X, y):
    with pytest.raises(ValueError, match="'featureunion' holds a SlidingWindow"):
        make_pipeline(make_union(stock(*front())), Spy()).fit(X, y)
    with pytest.raises(ValueError, match="Move 'noiseaugmenter' in front"):
        make_pipeline(*front(), NoiseAugmenter(), Spy()).fit(X, y)


@pytest.mark.parametrize("routing", [False, True])
def test_weights_and_groups_are_repeated_per_window(X, y, routing):
    with config_context(enable_metadata_routing=routing):
        spy = Spy()
        if routing:
            spy.set_fit_request(groups=True, sample_weight=True)
        model = make_pipeline(*front(), spy)
        recording = SlidingWindow(50).fit_transform(X).recording
        assert_array_equal(model.fit(X, y)[-1].groups_, recording)
        model.fit(X, y, groups=np.arange(24) // 6, sample_weight=np.arange(24.0))
    assert_array_equal(spy.groups_, recording // 6)
    assert_array_equal(spy.weights_, recording)


@pytest.mark.parametrize("make", [stock, make_pipeline])
def test_pandas_output_and_names_pass_through(make, X):
    X = [Recording(x, channel_names=["x", "y"]) for x in X]
    model = make(SignalScaler(), *front(), StandardScaler())
    with config_context(transform_output="pandas"):
        assert list(model.fit_transform(X).columns) == ["x_rms", "y_rms"]
    assert list(model.set_output(transform="pandas").transform(X)) == ["x_rms", "y_rms"]
    assert list(model.get_feature_names_out()) == ["x_rms", "y_rms"]


@pytest.mark.parametrize("make", [stock, make_pipeline])
@pytest.mark.filterwarnings("ignore:This scikit-learn Pipeline")
def test_answers_and_scores_per_window(make, X, y):
    model = make(*front(), LogisticRegression()).fit(X, y)
    expected = [model[-1].predict_proba(rms(x)) for x in X]
    found = predict_windows(model, X, "predict_proba")
    assert [len(part) for part in found] == [len(part) for part in expected]
    assert_allclose(np.vstack(found), np.vstack(expected))
    truth = [np.log(part[:, label]) for part, label in zip(expected, y, strict=True)]
    assert_allclose(window_scorer("neg_log_loss")(model, X, y), np.hstack(truth).mean())
