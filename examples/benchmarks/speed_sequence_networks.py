"""The LSTM and the Transformer, beside the conveyor paper's LSTM and plain skorch."""

import os
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from harness import SMALL, Case
from real_data import load_task
from sklearn.base import clone
from skorch import NeuralNetClassifier
from torch import nn

from sksignal import LSTMClassifier, SlidingWindow, TransformerClassifier


class PaperLSTM(nn.Module):
    def __init__(self, n_channels, n_classes):
        super().__init__()
        self.first = nn.LSTM(n_channels, 128, batch_first=True)
        self.dropout = nn.Dropout(0.1)
        self.second = nn.LSTM(128, 8, batch_first=True)
        self.output = nn.Linear(8, n_classes)

    def forward(self, x):
        return self.output(self.second(self.dropout(self.first(x.mT)[0]))[0][:, -1])


def fit_in_torch(X, y, epochs):
    """Train the paper's LSTM as the paper does, in batches of 8."""
    X, y = torch.from_numpy(X), torch.from_numpy(y)
    module = PaperLSTM(X.shape[1], int(y.max()) + 1)
    optimizer = torch.optim.Adam(module.parameters())
    for _ in range(epochs):
        for batch in torch.randperm(len(X)).split(8):
            optimizer.zero_grad()
            nn.functional.cross_entropy(module(X[batch]), y[batch]).backward()
            optimizer.step()


def fan_cases():
    """The training part of one fold of the fan data."""
    task = load_task("fan")
    rows = np.flatnonzero(task.folds != 0)
    windows = SlidingWindow(task.window).fit_transform([task.data[i] for i in rows])
    y = np.unique(task.target[rows], return_inverse=True)[1]
    dense = windows.stack().astype(np.float32), windows.labels(y)
    for Network in (LSTMClassifier, TransformerClassifier):
        yield Case(
            f"{Network.__name__}.fit, fan data, defaults",
            partial(Network(random_state=0).fit, windows, y),
            {"the paper's LSTM in torch, 20 epochs": partial(fit_in_torch, *dense, 20)},
            target=3,
        )
        yield Case(
            f"{Network.__name__}.fit, fan data, 4 epochs",
            partial(Network(max_epochs=4, random_state=0).fit, windows, y),
            {"the paper's LSTM in torch, 4 epochs": partial(fit_in_torch, *dense, 4)},
            target=10,
        )


def predict_cases():
    X = np.random.default_rng(0).normal(size=(2000, 3, 250)).astype(np.float32)
    y = np.arange(64) % 3
    skorch = NeuralNetClassifier(
        PaperLSTM(3, 3), criterion=nn.CrossEntropyLoss
    ).initialize()
    for Network in (LSTMClassifier, TransformerClassifier):
        model = Network(max_epochs=1).fit(X[:64], y)
        for size, part, target in [("2000 windows", X, 2), ("1 window", X[:1], SMALL)]:
            yield Case(
                f"{Network.__name__}.predict_proba, {size}",
                partial(model.predict_proba, part),
                {"the paper's LSTM in skorch": partial(skorch.predict_proba, part)},
                target=target,
            )


def scaling_case():
    X = np.random.default_rng(0).normal(size=(200, 2000))
    y = np.arange(200) % 2
    many, few = (SlidingWindow(80, step).fit_transform(X) for step in (10, 100))
    model = LSTMClassifier(max_epochs=1, early_stopping=False)
    return Case(
        "LSTMClassifier.fit, an epoch of 38,600 windows",
        partial(model.fit, many, y),
        {
            "ten epochs of 4000": partial(
                clone(model).set_params(max_epochs=10).fit, few, y
            )
        },
        target=1 / 1.2,
    )


def cases() -> Iterator[Case]:
    if "SKSIGNAL_DATA" in os.environ:
        yield from fan_cases()
    yield from predict_cases()
    yield scaling_case()
