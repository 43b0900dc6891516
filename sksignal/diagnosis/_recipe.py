"""The window and the families of features that suit some training data."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sksignal.diagnosis._survey import Survey
from sksignal.features import (
    ConditionNormalizer,
    ConvolutionFeatures,
    FFTBandMean,
    IntervalFeatures,
    OrderFeatures,
    WaveformFeatures,
    check_orders,
)
from sksignal.preprocessing import Envelope
from sksignal.windowing import SlidingWindow

PIECES = 4  # windows in a steady recording, or in a run of one label
STEADY_LENGTHS = (16, 2**14)  # unless the revolutions need more
REVOLUTIONS = 64  # in a window, so that a bin is under 1 % of a fault order
HIGHEST_ORDER = 16

Family = tuple[Any, list]


def choose_window(
    survey: Survey, length: int | None, has_faults: bool
) -> SlidingWindow:
    """Return the window, of the given length if there is one."""
    lengths = survey.recordings.lengths
    if length is None:
        # Where lengths differ, a later recording may be shorter than any so far.
        length = int(np.ceil(lengths.min() * (0.75 if np.ptp(lengths) else 1)))
        if not survey.is_cycle:
            steady = np.clip(survey.span // PIECES, *STEADY_LENGTHS)
            if has_faults:
                resolving = REVOLUTIONS / survey.turns.min()
                steady = max(steady, min(resolving, survey.span // 2))
            length = int(min(steady, length))
    is_scarce = survey.span < PIECES * length
    return SlidingWindow(length, max(length // 3, 1) if is_scarce else length)


def choose_families(
    survey: Survey, length: int, fault_orders: Any, n_trees: int
) -> dict[str, Family]:
    """Return the features and the models to try on windows of this length."""
    n_channels = survey.recordings.n_channels
    forest = ExtraTreesClassifier(n_trees, class_weight="balanced")
    linear = LogisticRegression(C=0.3, class_weight="balanced", tol=1e-3, max_iter=1000)
    # A taper would blank out the start and the end of a cycle.
    bands = FFTBandMean(
        max(min(128, 1024 // n_channels, length // 4), 1),
        window=None if survey.is_cycle else "hann",
        log=True,
    )
    # A Gaussian kernel needs few columns, and only the waveform has few.
    kernel = SVC(C=10, class_weight="balanced")
    families: dict[str, Family] = {
        "waveform": (_normalized(WaveformFeatures(), survey), [forest, linear, kernel]),
        "spectrum": (_normalized(bands, survey), [forest, linear]),
    }
    if (orders := _shaft_orders(survey.turns, length)) is not None:
        families["orders"] = _normalized(orders, survey), [forest, linear]

    if fault_orders is not None:
        # These columns share one scale, on which standardising would only lift noise.
        evidence = _fault_evidence(check_orders(fault_orders), survey.turns, length)
        model = LogisticRegression(C=3, class_weight="balanced")
        families["faults"] = evidence, [model]
    elif survey.is_cycle and length > survey.recordings.lengths.min() / 2:
        # Few intervals hold the answer, so a split compares many, up to about 500.
        share = min(0.1, 40 / (n_channels * min(length, 400)))
        wide = ExtraTreesClassifier(
            n_trees, max_features=share, class_weight="balanced"
        )
        ridge = RidgeClassifierCV(
            np.logspace(0, 4, 9).tolist(), class_weight="balanced"
        )
        families["intervals"] = _scaled(IntervalFeatures()), [wide]
        families["shapes"] = _scaled(ConvolutionFeatures()), [ridge]
    return families


def _scaled(features: Any) -> Pipeline:
    """Standardise for trees too: they take a range under 1e-7 for a constant."""
    return make_pipeline(features, StandardScaler())


def _normalized(features: Any, survey: Survey) -> Pipeline:
    if survey.varying:
        features = ConditionNormalizer(
            features,
            conditions=survey.varying,
            append_conditions=survey.classes_share_conditions(),
        )
    return _scaled(features)


def _shaft_orders(turns: np.ndarray, length: int) -> OrderFeatures | None:
    """Return the shaft's harmonics and the bands between, as far as they show."""
    if not len(turns):
        return None
    highest = min(0.5 / turns.max(), HIGHEST_ORDER)
    revolutions = np.median(turns) * length
    if highest <= 1 or revolutions < 2 * OrderFeatures.min_cycles:
        return None
    n_bands = int(np.clip(highest * revolutions / 4, 1, 64))
    return OrderFeatures(
        np.arange(1, highest - 1e-6).tolist(),
        bands=np.linspace(0, highest, n_bands + 1).tolist(),
        log=True,
    )


def _fault_evidence(
    orders: dict[str, float], turns: np.ndarray, length: int
) -> OrderFeatures:
    """Return how clearly each fault knocks, in whichever envelope shows it best."""
    revolutions = turns.max() * length
    shown = {
        k: v for k, v in orders.items() if v * revolutions >= OrderFeatures.min_cycles
    }
    return OrderFeatures(
        shown or orders,  # with none shown it raises, and says why
        n_harmonics=3,
        tolerance=0.015,
        combine_harmonics=True,
        envelope=[Envelope("each"), Envelope(None), Envelope(None, whiten=True)],
        relative="bounded",
    )
