"""How one piece of work is timed beside its alternatives."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass
class Case:
    """One piece of work, done by sksignal and by others.

    ``target`` is the least acceptable ratio of the fastest alternative's time to ours:
    2 for large cases, 1 / 1.5 for small ones and 1 / 1.3 where we only wrap a library.
    ``agree(ours, theirs)`` raises if two results differ; it is None where the methods
    differ, as two classifiers do.
    """

    name: str
    ours: Callable[[], object]
    alternatives: dict[str, Callable[[], object]]
    target: float = 2.0
    agree: Callable[[object, object], None] | None = None


SMALL = 1 / 1.5
WRAPPER = 1 / 1.3


def close(ours, theirs, rtol=1e-6):
    """Check that two tables agree, relative to the size of each column."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    scale = np.abs(theirs).max(axis=0) + np.finfo(float).tiny
    np.testing.assert_allclose(ours / scale, theirs / scale, rtol=0, atol=rtol)


def best_time(function, budget=1.0):
    """Return the best time of the calls that fit the budget, and the result.

    The first call may compile, so it counts only where it is too slow to repeat.
    """
    gc.collect()
    times = []
    while len(times) < 2 or sum(times[1:]) < budget:
        result = None
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
        if times[0] > 30:
            break
    return min(times), result


def peak_megabytes(function):
    """Return the most memory that Python, NumPy and numba hold during a call."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(case):
    """Time a case, and return its row of the table."""
    seconds, result = best_time(case.ours)
    theirs = {}
    for name, function in case.alternatives.items():
        theirs[name], their_result = best_time(function)
        if case.agree is not None:
            case.agree(result, their_result)
    fastest = min(theirs, key=theirs.get)
    return {
        "case": case.name,
        "seconds": seconds,
        "peak_mb": peak_megabytes(case.ours),
        "alternative": fastest,
        "their_seconds": theirs[fastest],
        "ratio": theirs[fastest] / seconds,
        "target": case.target,
    }
