"""StreamMonitor beside a hand-written loop around the same fitted classifier."""

from functools import partial

import by_hand
import numpy as np
from harness import SMALL, Case, close
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from sksignal import SlidingWindow, StreamMonitor, TimeStatsFeatures, make_pipeline

LENGTH, STEP = 1024, 256


def with_monitor(model, chunks):
    monitor = StreamMonitor(model)
    return [monitor.push(chunk) for chunk in chunks]


def with_numpy(model, chunks):
    scaler, last = model[-2], model[-1]
    buffer, answers = chunks[0][:, :0], []
    for chunk in chunks:
        buffer = np.hstack([buffer, chunk])
        if buffer.shape[1] >= LENGTH:
            windows = by_hand.windows_of(buffer, LENGTH, STEP)
            table = scaler.transform(by_hand.blocked(by_hand.statistics, windows))
            answers.append((last.predict(table), last.predict_proba(table)))
            buffer = buffer[:, len(windows) * STEP :]
    return answers


def agree(ours, theirs):
    found = np.vstack([answers.iloc[:, 2:] for answers in ours])
    close(found, np.vstack([proba for _, proba in theirs]))


def cases():
    rng = np.random.default_rng(0)
    y = np.arange(20) % 2
    X = rng.normal(size=(20, 3, 5000)) * (1 + 0.05 * y[:, None, None])
    steps = SlidingWindow(LENGTH, STEP), TimeStatsFeatures(), StandardScaler()
    model = make_pipeline(*steps, LogisticRegression()).fit(X, y)
    for n_chunks, size, target in [(500, STEP, SMALL), (20, 200_000, 2)]:
        chunks = list(rng.normal(size=(n_chunks, 3, size)))
        yield Case(
            f"StreamMonitor, {n_chunks} chunks of {size:,}",
            partial(with_monitor, model, chunks),
            {"NumPy loop": partial(with_numpy, model, chunks)},
            target,
            agree,
        )
