"""StreamMonitor beside a hand-written loop that gives the same tables."""

from functools import partial

import by_hand
import numpy as np
import pandas as pd
from harness import Case, close
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from sksignal import SlidingWindow, StreamMonitor, TimeStatsFeatures, make_pipeline

LENGTH, STEP = 1024, 256


def with_monitor(model, chunks):
    monitor = StreamMonitor(model)
    return [monitor.push(chunk) for chunk in chunks]


def with_numpy(model, chunks):
    scaler, last = model[-2], model[-1]
    buffer, position, answers = chunks[0][:, :0], 0, []
    for chunk in chunks:
        buffer = np.hstack([buffer, chunk])
        if buffer.shape[1] >= LENGTH:
            windows = by_hand.windows_of(buffer, LENGTH, STEP)
            table = scaler.transform(by_hand.blocked(by_hand.statistics, windows))
            starts = position + STEP * np.arange(len(windows))
            labels = last.predict(table)
            columns = {"start": starts, "label": labels}
            columns |= dict(enumerate(last.predict_proba(table).T))
            # The loop makes no checks, and only has the columns for them.
            columns |= {"status": "ok", "best_guess": labels, "reason": None}
            answers.append(pd.DataFrame(columns, copy=False))
            position += len(windows) * STEP
            buffer = buffer[:, len(windows) * STEP :]
    return answers


def agree(ours, theirs):
    ours, theirs = pd.concat(ours), pd.concat(theirs)
    assert (ours.status == "ok").all()
    close(ours.select_dtypes("number"), theirs.select_dtypes("number"))


def cases():
    rng = np.random.default_rng(0)
    y = np.arange(20) % 2
    X = rng.normal(size=(20, 3, 5000)) * (1 + 0.05 * y[:, None, None])
    steps = SlidingWindow(LENGTH, STEP), TimeStatsFeatures(), StandardScaler()
    model = make_pipeline(*steps, LogisticRegression()).fit(X, y)
    for n_chunks, size, target in [(500, STEP, 2), (20, 200_000, 2)]:
        chunks = list(rng.normal(size=(n_chunks, 3, size)))
        yield Case(
            f"StreamMonitor, {n_chunks} chunks of {size:,}",
            partial(with_monitor, model, chunks),
            {"NumPy loop": partial(with_numpy, model, chunks)},
            target,
            agree,
        )
