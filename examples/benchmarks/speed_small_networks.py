"""The Levenberg-Marquardt and Jordan networks beside their peers, for equal work."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyrenn
import torch
import torch_levenberg_marquardt as tlm
from harness import SMALL, Case
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from sksignal import JordanRNNClassifier, LevenbergMarquardtClassifier

N_HIDDEN, N_CLASSES = 17, 8
warnings.simplefilter("ignore", ConvergenceWarning)


def problem(*shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    summary = X.reshape(*shape[:2], -1)[:, :, 0]
    scores = summary @ rng.normal(size=(shape[1], N_CLASSES))
    return X, (scores + rng.normal(size=scores.shape)).argmax(axis=1)


def fit(Network, X, y, n_iter, **options):
    """Train for exactly ``n_iter`` iterations."""
    network = Network(max_iter=n_iter, n_iter_no_change=n_iter, random_state=0)
    return network.set_params(**options).fit(X, y)


def fit_pyrenn(X, y, n_iter):
    network = pyrenn.CreateNN([X.shape[1], N_HIDDEN, N_CLASSES])
    with contextlib.redirect_stdout(io.StringIO()):
        return pyrenn.train_LM(X.T, np.eye(N_CLASSES)[y].T, network, k_max=n_iter)


def fit_torch_lm(X, y, n_iter):
    torch.manual_seed(0)
    model = torch.nn.Sequential(
        torch.nn.Linear(X.shape[1], N_HIDDEN),
        torch.nn.Tanh(),
        torch.nn.Linear(N_HIDDEN, N_CLASSES),
    )
    trainer = tlm.training.LevenbergMarquardtModule(
        model, loss_fn=tlm.loss.MSELoss(), solve_method="cholesky"
    )
    inputs, targets = torch.tensor(X).float(), torch.eye(N_CLASSES)[y]
    for _ in range(n_iter):
        trainer.training_step(inputs, targets)


def fit_torch_jordan(X, y, n_epochs):
    """The same network, loss, batches and optimiser as JordanRNNClassifier."""
    X, y = torch.tensor(X).float(), torch.tensor(y)
    X = X if X.ndim == 3 else X[:, :, None].expand(-1, -1, 3)
    cell = torch.nn.Linear(X.shape[1] + N_CLASSES, N_HIDDEN)
    readout = torch.nn.Linear(N_HIDDEN, N_CLASSES)
    parameters = [*cell.parameters(), *readout.parameters()]
    adam = torch.optim.Adam(parameters, lr=0.01, weight_decay=0.1 / len(X))
    for _ in range(n_epochs):
        for batch in torch.randperm(len(X)).split(32):
            context, outputs = torch.zeros(len(batch), N_CLASSES), []
            for x in X[batch].unbind(2):
                outputs.append(readout(cell(torch.cat([x, context], 1)).tanh()))
                context = context.lerp(outputs[-1], 0.5)
            mean = torch.stack(outputs).mean(0)
            adam.zero_grad()
            torch.nn.functional.cross_entropy(mean, y[batch]).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1)
            adam.step()


def cases() -> Iterator[Case]:
    X, y = problem(1000, 24)
    for cores, n_threads in [("one core", 1), ("all cores", None)]:
        with threadpool_limits(n_threads):  # which holds while the case is timed
            yield Case(
                f"LevenbergMarquardtClassifier, 24-17-8, 1000 rows, 12 steps, {cores}",
                partial(fit, LevenbergMarquardtClassifier, X, y, 12),
                {
                    "pyrenn": partial(fit_pyrenn, X, y, 12),
                    "torch-levenberg-marquardt": partial(fit_torch_lm, X, y, 12),
                },
                target=10,
            )
    for shape, n_epochs in [
        ((1000, 24), 20),
        ((512, 3, 100), 10),
        ((512, 24, 100), 10),
    ]:
        X, y = problem(*shape)
        yield Case(
            f"JordanRNNClassifier, {shape}, {n_epochs} epochs",
            partial(fit, JordanRNNClassifier, X, y, n_epochs),
            {"torch": partial(fit_torch_jordan, X, y, n_epochs)},
            target=20,
        )

    X, y = problem(100, 4)
    mlp = make_pipeline(StandardScaler(), MLPClassifier(N_HIDDEN, activation="tanh"))
    for Network in (LevenbergMarquardtClassifier, JordanRNNClassifier):
        network = Network(random_state=0)
        yield Case(
            f"{Network.__name__}, default fit, 100 x 4",
            partial(network.fit, X, y),
            {"MLPClassifier": partial(mlp.fit, X, y)},
            target=SMALL,
        )
        yield Case(
            f"{Network.__name__}, predict one row",
            partial(network.fit(X, y).predict, X[:1]),
            {"MLPClassifier": partial(mlp.fit(X, y).predict, X[:1])},
            target=SMALL,
        )
