"""The two studies, beside the same loops written with NumPy and scikit-learn."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import SMALL, Case
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB

from sksignal import (
    SlidingWindow,
    TimeStatsFeatures,
    make_pipeline,
    noise_robustness_curve,
    split_recordings,
    window_length_curve,
)
from sksignal.datasets import make_conveyor_belt

STEP, LENGTH, LENGTHS = 20, 320, [80, 320, 1280]
LEVELS = [*(1 / np.arange(100, 0, -10)), 1]
FOLDS = StratifiedKFold(3)


def cut(X, length):
    return sliding_window_view(X, length, axis=1)[:, ::STEP]


def statistics(windows):
    """The conveyor paper's 16, a recording at a time so as to stay in cache."""

    def of(x):
        mean, size = x.mean(axis=1), np.abs(x)
        rms = np.sqrt(np.einsum("ij,ij->i", x, x) / x.shape[1])
        root, level = np.sqrt(size).mean(axis=1) ** 2, size.mean(axis=1)
        centred = x - mean[:, None]
        square = centred * centred
        third, fourth = (
            np.einsum("ij,ij->i", square, c) / x.shape[1] for c in (centred, square)
        )
        top, bottom = x.max(axis=1), x.min(axis=1)
        variance = square.sum(axis=1) / (x.shape[1] - 1)
        plain = mean, rms, root, level, third, fourth, top, bottom, top - bottom
        ratios = rms / level, top / rms, top / level, top / root
        return np.c_[*plain, variance, *ratios, third / rms**3, fourth / rms**4]

    return np.stack([of(x) for x in windows])


def table(features, y):
    return features.reshape(-1, 16), np.repeat(y, features.shape[1])


def lengths_by_hand(X, y):
    scores = []
    for length in LENGTHS:
        features = statistics(cut(X, length))  # once for all folds
        for train, test in FOLDS.split(X, y):
            model = GaussianNB().fit(*table(features[train], y[train]))
            scores.append(model.score(*table(features[test], y[test])))
    return scores


def noise_by_hand(X, y):
    rng, windows, scores = np.random.default_rng(0), cut(X, LENGTH), []
    features = statistics(windows)
    for train, test in FOLDS.split(X, y):
        model = GaussianNB().fit(*table(features[train], y[train]))
        scores.append(model.score(*table(features[test], y[test])))
        clean = windows[test]
        std = clean.std(axis=2, keepdims=True)
        laplace = std * rng.laplace(0, 0.5**0.5, clean.shape)
        drift = std * rng.standard_normal(clean.shape).cumsum(axis=2)
        for noise in (laplace, drift, laplace + drift):
            for level in LEVELS:
                noisy = statistics(
                    x + level * n for x, n in zip(clean, noise, strict=True)
                )
                scores.append(model.score(*table(noisy, y[test])))
    return scores


def agree(curve, scores, atol):
    np.testing.assert_allclose(curve["score"], scores, atol=atol)


def cases() -> Iterator[Case]:
    model = make_pipeline(
        SlidingWindow(LENGTH, STEP), TimeStatsFeatures(), GaussianNB()
    )
    for n_runs, target in [(100, 2), (3, SMALL)]:
        belt = make_conveyor_belt(n_runs, random_state=0)
        parts, y, _ = split_recordings(belt.data, belt.target, length=2000)
        X = np.concatenate([part.data for part in parts])
        yield Case(
            f"window_length_curve, {len(X)} recordings",
            partial(window_length_curve, model, X, y, LENGTHS, cv=FOLDS),
            {"NumPy and scikit-learn": partial(lengths_by_hand, X, y)},
            target,
            partial(agree, atol=1e-3),
        )
        yield Case(
            f"noise_robustness_curve, {len(X)} recordings",
            partial(noise_robustness_curve, model, X, y, cv=FOLDS, random_state=0),
            {"NumPy and scikit-learn": partial(noise_by_hand, X, y)},
            target,
            partial(agree, atol=0.1),  # the two draw different noise
        )
