"""Each pipeline against the numbers and formulas in its paper."""

import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from sksignal import load_model, papers, save_model, split_recordings
from sksignal.datasets import make_conveyor_belt, make_robot_arm

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

rng = np.random.default_rng(0)
SPECTRA = rng.uniform(size=(3, 2, 201))


@pytest.mark.parametrize("name", papers.__all__)
def test_a_model_is_unfitted_and_shares_no_step_with_the_next(name):
    first, second = getattr(papers, name)(), getattr(papers, name)()
    assert not {id(step) for step in first} & {id(step) for step in second}
    with pytest.raises(NotFittedError):
        clone(first).predict(SPECTRA)


@pytest.mark.parametrize("name", sorted(set(papers.__all__) - {"beam_service_life"}))
def test_the_seed_reaches_every_random_step(name):
    model = getattr(papers, name)(random_state=7)
    if name.endswith(("svm", "regression")):  # their solvers draw no random numbers
        model = model[:-1]
    seeds = [v for key, v in model.get_params().items() if key.endswith("random_state")]
    assert set(seeds) == {7}


@pytest.mark.parametrize(
    ("length", "n_windows"), [(80, 384_200), (640, 272_200), (2000, 200)]
)
def test_conveyor_windows_follow_table_2(length, n_windows):
    X, model = rng.normal(size=(200, 2000)), papers.conveyor_lstm(length)
    windows = model[0].fit_transform(X)
    assert windows.counts.sum() == n_windows
    assert model[1].fit_transform(windows).counts.sum() == 384_200


@pytest.mark.parametrize("name", ["logistic_regression", "svm", "random_forest"])
def test_conveyor_statistics_tell_the_load_of_new_runs(name):
    belt = make_conveyor_belt(16, random_state=0)
    X, y, _ = split_recordings(belt.data, belt.target, length=2000)
    model = getattr(papers, f"conveyor_{name}")(1280, step=240, random_state=0)
    assert model.fit(X[:60], y[:60])[-1].n_features_in_ == 16
    assert model.score(X[60:], y[60:]) > 0.7


def fit_briefly(model):
    return model.fit(rng.normal(size=(8, 12)), np.arange(8) % 2)


def test_the_conveyor_lstm_has_the_published_parameter_count():
    network = fit_briefly(papers.conveyor_lstm(6, step=1920))[-1]
    second_biases, second_output = 4 * (128 + 8), 8 + 1
    assert network.n_parameters_ == 70_953 + second_biases + second_output
    assert len(network.history_) == 20


def test_the_conveyor_transformer_follows_the_papers_table(tmp_path):
    model = fit_briefly(papers.conveyor_transformer(6, step=1920, random_state=0))
    weights, scaling = model[-1].weights_, model[-1].scaling_

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalise(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    window = rng.normal(size=6)
    x = linear((window[:, None] - scaling["mean"]) / scaling["std"], "embed")
    x = x + weights["positions"]
    for block in (f"blocks.{index}" for index in range(4)):
        projected = linear(normalise(x, f"{block}.project.0"), f"{block}.project.1")
        Q, K, V = (np.hsplit(part, 2) for part in np.hsplit(projected, 3))
        heads = [
            softmax(q @ k.T / np.sqrt(k.shape[1]), axis=1) @ v
            for q, k, v in zip(Q, K, V, strict=True)
        ]
        y = normalise(
            linear(np.hstack(heads), f"{block}.merge.0"), f"{block}.convolve.0"
        )
        y = linear(
            np.maximum(linear(y, f"{block}.convolve.1"), 0), f"{block}.convolve.4"
        )
        x = np.hstack([x, y])
    expected = softmax(linear(np.maximum(linear(x.mean(0), "head.0"), 0), "head.3"))
    assert_allclose(model.predict_proba([window])[0], expected, atol=1e-5)

    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert_array_equal(loaded.predict_proba([window]), model.predict_proba([window]))


def test_the_beam_network_gets_603_rows_from_a_circular_convolution():
    signal = np.fft.irfft(SPECTRA[0, 1])[:201]
    kernel = np.zeros(201)
    kernel[[-1, 0, 1]] = np.exp([-1, 0, -1])
    smooth = np.fft.ifft(np.fft.fft(signal) * np.fft.fft(kernel / kernel.sum())).real
    model = papers.beam_network(random_state=0).fit(SPECTRA, ["a", "b", "c"])
    rows = model[:-1].transform(SPECTRA)
    assert rows.shape == (603, 12)
    d1 = pywt.idwt(None, pywt.dwt(smooth, "haar")[1], "haar")[:201]
    assert_allclose(rows[:201, 6], d1, atol=1e-12)
    assert_allclose(rows[:201, 9], smooth - d1, atol=1e-12)
    assert len(model[-1].weights_) == 7 * (12 + 1) + 3 * (7 + 1)


@pytest.mark.parametrize("channel", [0, 1])
def test_service_life_halves_with_the_spread_of_the_peaks(channel):
    def spectra(spread):
        # Haar's d1 band mirrors every line about 800 Hz, so the hump is centred there.
        lines, hz = np.zeros((1, 2, 201)), 8 * np.arange(201)
        lines[0, channel, 2::4] = np.exp(-(((hz[2::4] - 800) / spread) ** 2))
        return lines

    model = papers.beam_service_life(channel).fit(spectra(120))
    assert model.predict(spectra(60)) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("make", [papers.robot_arm_mlp, papers.robot_arm_jordan])
def test_the_arms_networks_stop_by_their_gradient_and_find_the_joints(make):
    train, test = make_robot_arm(25, random_state=0), make_robot_arm(5, random_state=1)
    model = make("rms", random_state=0).fit(train.data, train.target)
    assert model[-1].n_iter_ < 5000
    assert model.score(test.data, test.target) > 0.9

    model = make(step=500, random_state=0)
    model[-1].set_params(max_iter=1)
    n_context = 17 * 8 if make is papers.robot_arm_jordan else 0
    n_weights = len(model.fit(test.data, test.target)[-1].weights_)
    assert n_weights == 17 * (24 + 1) + 8 * (17 + 1) + n_context
    with pytest.raises(ValueError, match="inputs must be one of"):
        make("spectra")
