"""Measures that tell a broken measurement from a valid one."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sksignal.utils import kernel

OVERLOAD = 9e37  # SCPI instruments send 9.9e37 for infinity and 9.91e37 for NaN
MAINS_HZ = (50, 60)
MAINS_HARMONICS = (1, 2, 3, 5, 7)
HUM_SECONDS = 1.0  # the mains keeps its phase this long, and a motor's slip does not
HUM_SAMPLES = 128


class Quality(NamedTuple):
    """The measures of each signal. All are NaN where it has NaN or an overload."""

    rms: np.ndarray  #: About zero, so that an offset counts.
    spread: np.ndarray  #: The standard deviation; exactly 0 for a constant.
    correlation: np.ndarray  #: Of neighbouring samples; near 0 for white noise.
    levels: np.ndarray  #: The range, in units of the smallest step between samples.
    run: np.ndarray  #: The most equal samples in a row.
    clipped: np.ndarray  #: The share of samples that pile up at the two extremes.
    hum_50: np.ndarray  #: The share of the variance at 50 Hz and its harmonics.
    hum_60: np.ndarray  #: Likewise. Both are 0 if the rate or length cannot show hum.


def channel_quality(data: np.ndarray, sampling_rate: float | None = None) -> np.ndarray:
    """Measure real signals of shape ``(..., time)``.

    The result has the shape ``(measures, ...)``, and ``Quality(*result)`` names them.
    """
    *shape, length = data.shape
    dtype = np.float32 if data.dtype == np.float32 else np.float64
    signals = np.ascontiguousarray(data, dtype).reshape(-1, length)
    signals.flags.writeable = False  # spares the kernel a second compilation
    extremes = signals.min(axis=1), signals.max(axis=1)  # faster than a compiled loop
    found = _measure(signals, *extremes, *_mains_waves(sampling_rate, length))
    return found.reshape(-1, *shape)


@lru_cache(maxsize=16)
def _mains_waves(rate: float | None, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Return some sample numbers, and at those an orthonormal basis for each mains."""
    n_waves = 2 * len(MAINS_HARMONICS)
    if not rate or rate < 2 * min(MAINS_HZ) or length < max(rate / 25, 64):
        return np.empty(0, np.int64), np.empty((len(MAINS_HZ), n_waves, 0))
    span = min(int(rate * HUM_SECONDS), length)
    # Uneven gaps, so that no other frequency aliases onto the mains.
    places = np.sort(np.random.default_rng(0).permutation(span)[:HUM_SAMPLES])
    bases = np.zeros((len(MAINS_HZ), n_waves, len(places)))
    for basis, mains in zip(bases, MAINS_HZ, strict=True):
        lines = [mains * k for k in MAINS_HARMONICS if k == 1 or mains * k < rate / 2]
        phases = 2 * np.pi / rate * np.outer(lines, places)
        waves = np.vstack([np.cos(phases), np.sin(phases)])
        waves -= waves.mean(axis=1, keepdims=True)
        _, sizes, vectors = np.linalg.svd(waves, full_matrices=False)
        basis[: len(sizes)] = vectors * (sizes[:, np.newaxis] > 1e-6)
    return places + (length - span) // 2, bases


@kernel
def _measure(
    signals: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    places: np.ndarray,
    bases: np.ndarray,
) -> np.ndarray:
    found = np.zeros((8, len(signals)))
    picked = np.empty(len(places))
    for i in range(len(signals)):
        x, n, low, high = signals[i], signals.shape[1], lows[i], highs[i]
        if not -OVERLOAD < low <= high < OVERLOAD:
            found[:, i] = np.nan
            continue
        total, squares, steps, repeats = _sums(x)
        variance = max(squares / n - (total / n) ** 2, 0.0)
        found[0, i] = np.sqrt((x[0] + total / n) ** 2 + variance)
        found[4, i] = _longest_run(x) if repeats > 1 else repeats + 1
        if variance == 0:
            continue
        step = _smallest_step(x, high - low)
        found[1, i] = np.sqrt(variance)
        found[2, i] = 1 - steps / (n - 1) / (2 * variance)
        found[3, i] = (high - low) / step
        found[5, i] = _pile_up(x, low, high, step) / n
        for j in range(len(places)):
            picked[j] = x[places[j]]
        found[6, i], found[7, i] = _share(picked, bases[0]), _share(picked, bases[1])
    return found


@kernel(fastmath={"reassoc", "contract"})
def _sums(x: np.ndarray) -> tuple[float, float, float, int]:
    """Sum the distances from the first sample, their squares, and the steps'."""
    first, total, squares, steps, repeats = np.float64(x[0]), 0.0, 0.0, 0.0, 0
    later = x[1:]
    for i in range(len(later)):
        value, step = later[i] - first, np.float64(later[i] - x[i])
        total += value
        squares += value * value
        steps += step * step
        repeats += step == 0
    return total, squares, steps, repeats


@kernel
def _smallest_step(x: np.ndarray, smallest: float) -> float:
    """Return the least change between neighbours, at a few hundred places."""
    for i in range(1, len(x), max(len(x) // 256, 1)):
        step = abs(x[i] - x[i - 1])
        smallest = step if 0 < step < smallest else smallest
    return smallest


@kernel
def _longest_run(x: np.ndarray) -> int:
    longest, start = 1, 0
    while start + longest < len(x):
        # A longer run must span these two samples, so most others are never read.
        end = start + longest
        if x[end] != x[end - 1]:
            start = end
            continue
        begin = end - 1
        while begin > start and x[begin - 1] == x[end]:
            begin -= 1
        while end < len(x) and x[end] == x[begin]:
            end += 1
        longest, start = max(longest, end - begin), end
    return longest


@kernel
def _pile_up(x: np.ndarray, low: float, high: float, step: float) -> float:
    """Count how many more samples lie at the extremes than just inside them.

    A sine and a coarse converter also dwell there, but more so next to them.
    """
    at, near = (high - low) / 1000, max((high - low) / 100, 1.5 * step)
    number = x.dtype.type
    bottom, over = number(low + at), number(low + near)
    top, under = number(high - at), number(high - near)
    n_bottom = n_over = n_top = n_under = np.int32(0)
    for i in range(len(x)):
        n_bottom = np.int32(n_bottom + (x[i] <= bottom))
        n_over = np.int32(n_over + (x[i] <= over))
        n_top = np.int32(n_top + (x[i] >= top))
        n_under = np.int32(n_under + (x[i] >= under))
    chance = 2 * np.sqrt(n_over), 2 * np.sqrt(n_under)
    piles = 2 * n_bottom - n_over - chance[0], 2 * n_top - n_under - chance[1]
    return max(piles[0], 0) + max(piles[1], 0)


@kernel(fastmath={"reassoc", "contract"})
def _share(x: np.ndarray, basis: np.ndarray) -> float:
    """Return the share of the variance of ``x`` that lies in the basis."""
    if not len(x):
        return 0.0
    mean, total, inside = x.mean(), 0.0, 0.0
    for j in range(len(x)):
        total += (x[j] - mean) ** 2
    for k in range(len(basis)):
        product = 0.0
        for j in range(len(x)):
            product += basis[k, j] * (x[j] - mean)
        inside += product * product
    return inside / total if total > 0 else 0.0
