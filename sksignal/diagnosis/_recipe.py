"""What SignalClassifier makes of its training data: window, families and groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV

from sksignal.core import WindowArray, is_per_sample, label_runs
from sksignal.features import (
    ConditionNormalizer,
    ConvolutionFeatures,
    FFTBandMean,
    IntervalFeatures,
    OrderFeatures,
    WaveformFeatures,
)
from sksignal.features._condition_normalizer import varies
from sksignal.features._orders import MIN_CYCLES, name_orders
from sksignal.preprocessing import Envelope
from sksignal.windowing import SlidingWindow

SHORT = 2048  # samples: up to here a recording is one window, steady or not
LONGEST_CYCLE = 2**15
LONGEST_WINDOW = 2**14  # of a steady recording, unless its revolutions need more
PIECES = 4  # windows in a steady recording, or in a run of one label
REVOLUTIONS = 64  # in a window, so that a bin is under 1 % of a fault order
N_SEGMENTS = 32  # in the profile by which recordings are compared
N_PROFILES = 64
ALIKE = 0.25  # the mean correlation of profiles from which they line up
N_LEVELS = 32  # steps in a condition's range; runs on one step are repeats


@dataclass
class Recipe:
    """The choices for some training recordings. None of them reads a score."""

    recordings: WindowArray
    y: Any
    fault_orders: Any
    n_estimators: int

    def __post_init__(self) -> None:
        recordings = self.recordings
        known = recordings.signals.conditions or [{}]
        names = [n for n in recordings.condition_names if all(n in c for c in known)]
        self.conditions = {name: recordings.condition(name) for name in names}
        self.varying = [
            name
            for name, means in self.conditions.items()
            if varies(means) or any(np.ndim(c[name]) and varies(c[name]) for c in known)
        ]
        self.turns = None  # per sample, in each recording in which the shaft turns
        rate = recordings.sampling_rate
        if rate and np.any(self.conditions.get("rpm", 0)):
            rpm = np.abs(self.conditions["rpm"])
            self.turns = rpm[rpm > 0] / 60 / rate
        elif self.fault_orders is not None:
            raise ValueError(
                "fault_orders needs the sampling rate and the shaft speed of every "
                "recording. Pass Recording(data, sampling_rate=..., conditions={'rpm': "
                "...}), or load_recordings(..., conditions=['rpm'])."
            )
        self.has_sample_labels = is_per_sample(self.y, recordings.lengths)
        self.is_cycle = not self.has_sample_labels and _are_cycles(recordings)

    def window(self, length: int | None) -> SlidingWindow:
        """Return the window, of the given length if there is one."""
        lengths = self.recordings.lengths
        if length is None:
            # Where lengths differ, a later recording may be shorter than any so far.
            fits = -(-3 * lengths.min() // 4) if np.ptp(lengths) else lengths[0]
            length = int(fits if self.is_cycle else min(self._steady_length(), fits))
        is_scarce = np.median(lengths) < PIECES * length
        return SlidingWindow(length, max(length // 3, 1) if is_scarce else length)

    def _steady_length(self) -> float:
        span = np.median(self.recordings.lengths)
        if self.has_sample_labels:
            rows = np.asarray(self.y) if hasattr(self.y, "columns") else self.y
            runs = [np.diff(label_runs(np.asarray(labels))) for labels in rows]
            span = np.quantile(np.concatenate(runs), 0.25)
        length = np.clip(span // PIECES, min(span, 16), LONGEST_WINDOW)
        if self.fault_orders is not None and self.turns is not None:
            length = max(length, min(REVOLUTIONS / self.turns.min(), span // 2))
        return length

    def families(self, length: int) -> dict[str, tuple[Any, list]]:
        """Return the families of features that suit windows of this length."""
        n_channels = self.recordings.n_channels
        n_bands = max(min(128, 1024 // n_channels, length // 4), 1)
        levels: dict[str, Any] = {
            "waveform": WaveformFeatures(),
            # A taper would blank out the start and the end of a cycle.
            "spectrum": FFTBandMean(
                n_bands, window=None if self.is_cycle else "hann", log=True
            ),
        }
        if (orders := self._orders(length)) is not None:
            levels["orders"] = orders
        if self.varying:
            levels = {
                name: ConditionNormalizer(features, conditions=self.varying)
                for name, features in levels.items()
            }
        families = {
            name: (features, [self._forest(), _linear()])
            for name, features in levels.items()
        }
        if self.fault_orders is not None:
            return self._with_faults(families, length)
        if self.is_cycle and length > self.recordings.lengths.min() / 2:
            forest = self._forest(
                max_features=min(0.1, 50 / (n_channels * min(length, 400)))
            )
            ridge = RidgeClassifierCV(np.logspace(0, 4, 9), class_weight="balanced")
            families["intervals"] = IntervalFeatures(), [forest]
            families["shapes"] = ConvolutionFeatures(), [ridge]
        return families

    def _orders(self, length: int) -> OrderFeatures | None:
        """Return the shaft's harmonics and the bands between, as far as they show."""
        if self.turns is None:
            return None
        highest = min(0.5 / self.turns.max(), 16)
        revolutions = np.median(self.turns) * length
        if highest <= 1 or revolutions < MIN_CYCLES:
            return None
        n_bands = int(np.clip(highest * revolutions / 4, 1, 64))
        return OrderFeatures(
            np.arange(1, highest).tolist(),
            bands=np.linspace(0, highest, n_bands + 1).tolist(),
            log=True,
        )

    def _with_faults(self, families: dict, length: int) -> dict:
        assert self.turns is not None
        orders = name_orders(self.fault_orders)
        revolutions = self.turns.max() * length
        shown = {k: v for k, v in orders.items() if v * revolutions >= MIN_CYCLES}

        def evidence(envelope: Envelope) -> OrderFeatures:
            return OrderFeatures(
                shown or orders,  # which raises, and says why
                n_harmonics=3,
                tolerance=0.015,
                combine_harmonics=True,
                envelope=envelope,
                relative=True,
                log=True,
            )

        from sklearn.pipeline import FeatureUnion

        faults = FeatureUnion(
            [
                ("impulsive", evidence(Envelope("each"))),
                ("whitened", evidence(Envelope(None, whiten=True))),
            ]
        )
        # On a part unlike any it has seen a forest hedges, where a linear model is sure.
        others = {name: (step, models[:1]) for name, (step, models) in families.items()}
        return {"faults": (faults, [self._forest(), _linear()]), **others}

    def _forest(self, max_features: Any = "sqrt") -> ExtraTreesClassifier:
        return ExtraTreesClassifier(
            self.n_estimators, max_features=max_features, class_weight="balanced"
        )

    def groups(self) -> np.ndarray | None:
        """Return each recording's operating point, if every class has several."""
        means = [self.conditions[name] for name in self.varying]
        levels = [
            np.round((m - m.min()) / np.ptp(m) * N_LEVELS) for m in means if varies(m)
        ]
        if not levels:
            return None
        points = np.unique(np.transpose(levels), axis=0, return_inverse=True)[1].ravel()
        labels = np.zeros(len(points)) if self.has_sample_labels else np.ravel(self.y)
        if len(labels) != len(points):
            return None  # the pipeline says what is wrong with y
        fewest = min(
            len(set(points[labels == label])) for label in set(labels.tolist())
        )
        return points if fewest >= 3 else None


def _linear() -> LogisticRegression:
    return LogisticRegression(C=0.3, class_weight="balanced", tol=1e-3, max_iter=1000)


def _are_cycles(recordings: WindowArray) -> bool:
    """Tell whether the recordings are short, or rise and fall at the same moments."""
    shortest, longest = recordings.lengths.min(), recordings.lengths.max()
    if longest <= SHORT:
        return True
    if longest > min(LONGEST_CYCLE, 1.25 * shortest) or len(recordings) < 2:
        return False
    rows = np.linspace(0, len(recordings) - 1, min(len(recordings), N_PROFILES))
    profiles = np.array([_profile(recordings[int(row)]) for row in rows])
    # The square of a sum of unit vectors holds the correlation of every pair.
    squares = (profiles.sum(axis=0) ** 2).sum(axis=-1) - (profiles**2).sum(axis=(0, -1))
    return bool(squares.max() > ALIKE * len(rows) * (len(rows) - 1))


def _profile(signals: np.ndarray) -> np.ndarray:
    """Return how each channel's mean and spread run over time, as unit vectors."""
    segments = np.array_split(signals, N_SEGMENTS, axis=-1)
    profile = np.transpose([np.r_[part.mean(-1), part.std(-1)] for part in segments])
    profile = profile - profile.mean(axis=-1, keepdims=True)
    size = np.linalg.norm(profile, axis=-1, keepdims=True)
    is_flat = size <= 1e-6 * np.tile(np.abs(signals).max(-1, keepdims=True), (2, 1))
    return profile / np.where(is_flat, np.inf, size)
