"""Figures that are held to a fixed limit, and not to another package."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import best_time, peak_megabytes
from sklearn.datasets import make_classification

import sksignal as ss
from sksignal.datasets import make_bearing

rng = np.random.default_rng(0)


def seconds_in_new_process(setup, statement, **environment):
    program = (
        f"import time\n{setup}\nstart = time.perf_counter()\n{statement}\n"
        "print(time.perf_counter() - start)"
    )
    command = [sys.executable, "-c", program]
    return float(subprocess.check_output(command, env=os.environ | environment))


def start_up():
    def best(*arguments):
        return min(seconds_in_new_process(*arguments) for _ in range(3))

    yield (
        "`import sksignal` after scikit-learn, s",
        best("import sklearn", "import sksignal"),
        0.5,
    )
    names = "from sksignal import SlidingWindow, TimeStatsFeatures, make_pipeline"
    yield (
        "Importing a window, features and a pipeline, s",
        best("import sklearn.pipeline", names),
        0.5,
    )
    for name in ("TimeStatsFeatures", "FFTBandMean", "DWTFeatures"):
        setup = f"import numpy as np\nfrom sksignal import {name}"
        statement = f"{name}().fit_transform(np.ones((2, 256)))"
        with tempfile.TemporaryDirectory() as cache:
            run = partial(
                seconds_in_new_process, setup, statement, NUMBA_CACHE_DIR=cache
            )
            yield f"{name}, first transform ever, s", run(), 10
            yield f"{name}, first in a later process, s", run(), 1


def growth():
    chains = {
        "TimeStatsFeatures": [ss.TimeStatsFeatures()],
        "FFTBandMean": [ss.FFTBandMean()],
        "DWTFeatures": [ss.DWTFeatures()],
        "A noisy copy and statistics": [
            ss.NoiseAugmenter(n_copies=1),
            ss.TimeStatsFeatures(),
        ],
    }
    X = rng.standard_normal((1000, 2, 50_000))
    for name, steps in chains.items():
        model = ss.make_pipeline(ss.SlidingWindow(1000, 500), *steps)
        small, _ = best_time(partial(model.fit_transform, X[:100]))
        large, table = best_time(partial(model.fit_transform, X))
        extra = peak_megabytes(partial(model.fit_transform, X)) - table.nbytes / 1e6
        yield f"{name}: time for ten times the data", large / small, 12
        yield f"{name}: MB beyond the output, on 800 MB", extra, 50


def conveyor_windows():
    X = rng.standard_normal((200, 2000))
    noise = ss.NoiseAugmenter(windows_per_recording=1921)
    models = [
        ss.make_pipeline(ss.SlidingWindow(length, 1), noise, ss.TimeStatsFeatures())
        for length in (80, 160, 320, 640, 1280, 2000)
    ]
    peak = max(peak_megabytes(partial(model.fit_transform, X)) for model in models)
    yield "The conveyor paper's 384,200 windows, worst length, MB", peak, 200


def rules():
    model = ss.GeneticNeuroFuzzyClassifier(random_state=0)
    for rows, columns, limit in [(19, 789, 5), (100_000, 48, 60)]:
        table = make_classification(
            rows, columns, n_informative=8, n_classes=3, random_state=0
        )
        seconds, _ = best_time(partial(model.fit, *table))
        yield f"Fitting fuzzy rules to {rows:,} x {columns}, s", seconds, limit


def stream():
    y = np.arange(40) % 2
    X = rng.standard_normal((40, 3, 5120)) * (1 + y[:, None, None])
    rules = ss.GeneticNeuroFuzzyClassifier(random_state=0)
    model = ss.make_pipeline(ss.SlidingWindow(1024), ss.TimeStatsFeatures(), rules)
    monitor = ss.StreamMonitor(model.fit(X, y))
    chunks = rng.standard_normal((1000, 3, 1024))
    seconds, _ = best_time(lambda: [monitor.push(chunk) for chunk in chunks])
    yield "Statistics and fuzzy rules on a stream, ms per window", seconds, 1


def bearing():
    recording = ss.Recording(
        rng.standard_normal(480_000), sampling_rate=48_000, conditions={"rpm": 1800}
    )
    model = ss.BearingFaultClassifier(fault_orders=ss.bearing_orders(9, 7.94, 39.04))
    seconds, _ = best_time(partial(ss.diagnose, model, [recording]))
    yield "Diagnosing a bearing from ten seconds at 48 kHz, s", seconds, 0.2


def report():
    runs = make_bearing(4, rpm=[1200, 1800], duration_s=1, random_state=0)
    model = ss.SignalClassifier(random_state=0).fit(runs.data, runs.target)
    X = make_bearing(250, rpm=[1300, 1700], duration_s=1, random_state=1).data
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        ss.write_report(model, X[::100], path)
        start = time.perf_counter()
        ss.write_report(model, X, path)
        yield "A report on 2,000 bearings, s", time.perf_counter() - start, 30
        yield "The size of that report, MB", path.stat().st_size / 1e6, 10


def figures():
    """Yield a name, the measured value and its limit."""
    for group in (start_up, growth, conveyor_windows, rules, stream, bearing, report):
        yield from group()
