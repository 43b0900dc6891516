import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline as make_stock_pipeline

from sksignal import JordanRNNClassifier, SlidingWindow, make_pipeline
from sksignal.neural import _jordan
from sksignal.neural._recurrence import loss_and_gradient


def written_out(network, theta, X):
    """The textbook recurrence, in torch."""
    n_hidden, n_classes = network.hidden_size, len(network.classes_)
    sizes = [n_hidden * (X.shape[1] + 1), n_classes * (n_hidden + 1)]
    W, V, U = theta.split([*sizes, len(theta) - sum(sizes)])
    W, V, U = W.view(n_hidden, -1), V.view(n_classes, -1), U.view(n_hidden, -1)
    context, outputs = torch.zeros(len(X), U.shape[1], dtype=theta.dtype), []
    for x in torch.tensor(X).unbind(2):
        hidden = getattr(torch, network.activation)(
            x @ W[:, :-1].T + W[:, -1] + context @ U.T
        )
        outputs.append(hidden @ V[:, :-1].T + V[:, -1])
        fed_back = outputs[-1] if network.feedback == "output" else hidden
        context = network.decay * context + (1 - network.decay) * fed_back
    return torch.stack(outputs).mean(0)


def order_task(n_rows, seed):
    """Two pulses, 3 to 6 steps apart, on a channel each. Which came first?"""
    rng = np.random.default_rng(seed)
    X, y = 0.1 * rng.normal(size=(n_rows, 2, 20)), rng.integers(2, size=n_rows)
    first, rows = rng.integers(10, size=n_rows), np.arange(n_rows)
    X[rows, y, first] += 1
    X[rows, 1 - y, first + rng.integers(3, 7, n_rows)] += 1
    return X, y


@pytest.mark.parametrize("feedback", ["output", "hidden"])
@pytest.mark.parametrize(
    ("activation", "loss"), [("tanh", "log_loss"), ("sigmoid", "squared_error")]
)
def test_outputs_and_gradients_match_autograd(feedback, activation, loss):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(9, 2, 7)), np.arange(9) % 3, rng.uniform(1, 2, 9)
    network = JordanRNNClassifier(
        4,
        feedback=feedback,
        activation=activation,
        loss=loss,
        decay=0.3,
        random_state=0,
    )
    network.fit(X, y)
    scaled = (X - X.mean((0, 2), keepdims=True)) / X.std((0, 2), keepdims=True)
    outputs = written_out(network, torch.tensor(network.weights_), scaled)
    positive = outputs.exp()
    if loss == "squared_error":
        positive = (outputs / network.temperature_).exp().log1p()
    assert_allclose(network.predict_proba(X), positive / positive.sum(1, keepdim=True))

    theta = torch.tensor(rng.normal(size=len(network.weights_)), requires_grad=True)
    outputs, targets = written_out(network, theta, X), torch.eye(3)[y]
    terms = (
        -targets * outputs.log_softmax(1)
        if loss == "log_loss"
        else (outputs - targets) ** 2 / 2
    )
    expected = terms.sum(1) @ torch.tensor(weights)
    expected.backward()
    single = (
        theta.detach().numpy().astype(np.float32),
        X.swapaxes(1, 2).astype(np.float32, "C"),
    )
    value, gradient = loss_and_gradient(
        *single, np.arange(9), y, weights, network._network()
    )
    assert value == pytest.approx(expected.item(), rel=1e-5)
    assert_allclose(gradient, theta.grad, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("feedback", ["output", "hidden"])
def test_learns_the_order_of_events(feedback):
    network = JordanRNNClassifier(feedback=feedback, random_state=0)
    X, y = order_task(300, 1)
    assert network.fit(*order_task(400, 0)).score(X, y) > 0.95
    assert network.score(X[:, ::-1], y) < 0.05


@pytest.mark.parametrize("early_stopping", [False, True])
def test_leaves_the_plateau_at_chance_for_every_seed(early_stopping):
    """Do two pulses, five steps apart, share a channel? Neither says so alone."""
    rng = np.random.default_rng(0)
    X, channels = 0.1 * rng.normal(size=(600, 2, 12)), rng.integers(2, size=(600, 2))
    X[np.arange(600)[:, None], channels, [3, 8]] += 1
    y = channels[:, 0] == channels[:, 1]
    for seed in range(8):
        network = JordanRNNClassifier(early_stopping=early_stopping, random_state=seed)
        assert network.fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9


def test_weights_of_the_wrong_size_are_refused():
    network = JordanRNNClassifier(3, tol=0.1).fit(*order_task(40, 0))
    network.mean_ = network.mean_[:1]
    with pytest.raises(ValueError, match="do not match its size"):
        network._check_loaded()


@pytest.mark.parametrize("shape", [(150, 3), (150, 3, 12)])
def test_rows_never_influence_each_other(shape):
    rng = np.random.default_rng(0)
    X, sorted_labels = rng.normal(size=shape), np.arange(150) // 50
    network = JordanRNNClassifier(3, random_state=0).fit(X, sorted_labels)
    proba, order = network.predict_proba(X), rng.permutation(150)
    assert_array_equal(network.predict(X[order]), network.predict(X)[order])
    assert_allclose(network.predict_proba(X[order]), proba[order], rtol=1e-12)
    assert_allclose(network.predict_proba(X[70:71]), proba[70:71], rtol=1e-12)


def test_a_table_is_a_constant_sequence():
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc")
    )
    sequences, y = table.to_numpy()[:, :, None].repeat(4, axis=2), table.a > 0
    on_table = JordanRNNClassifier(3, n_steps=4, random_state=0).fit(table, y)
    on_sequences = JordanRNNClassifier(3, random_state=0).fit(sequences, y)
    assert_allclose(
        on_table.predict_proba(table), on_sequences.predict_proba(sequences), atol=1e-4
    )
    assert list(on_table.feature_names_in_) == list("abc")
    with pytest.raises(ValueError, match="fitted on a table"):
        on_table.predict(sequences)
    with pytest.raises(ValueError, match="fitted on sequences"):
        on_sequences.predict(table)


def test_both_kinds_of_pipeline_learn_from_windows():
    y = np.arange(24) % 2
    X = np.random.default_rng(0).normal(size=(24, 200)) * (1 + y[:, None])
    probabilities = [
        make(SlidingWindow(20), JordanRNNClassifier(4, random_state=0))
        .fit(X[:16], y[:16])
        .predict_proba(X[16:])
        for make in (make_pipeline, make_stock_pipeline)
    ]
    assert_allclose(*probabilities)
    assert_array_equal(probabilities[0].argmax(axis=1), y[16:])


def test_learns_from_more_windows_than_it_holds(monkeypatch):
    monkeypatch.setattr(_jordan, "CHUNK_SAMPLES", 4000)
    X, y = order_task(400, 0)
    by_label = np.argsort(y)
    network = JordanRNNClassifier(random_state=0).fit(X[by_label], y[by_label])
    assert network.score(*order_task(300, 1)) > 0.95


@pytest.mark.parametrize("learning_rate", [1e4, 1e30])
def test_divergence_is_an_error(learning_rate):
    network = JordanRNNClassifier(learning_rate=learning_rate, random_state=0)
    with pytest.raises(ValueError, match=r"diverged.*learning_rate"):
        network.fit(*order_task(100, 0))


def test_very_long_sequences_are_refused():
    with pytest.raises(ValueError, match=r"GiB.*SlidingWindow"):
        JordanRNNClassifier(1000).fit(np.zeros((2, 1, 100_000)), [0, 1])


@pytest.mark.parametrize(
    "option",
    [
        {"feedback": "input"},
        {"decay": 1},
        {"n_steps": 0},
        {"batch_size": 0},
        {"learning_rate": 0},
    ],
)
def test_bad_parameters_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        JordanRNNClassifier(**option).fit([[0], [1]], [0, 1])
