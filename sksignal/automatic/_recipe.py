"""The window and the families of features that suit some training data."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sksignal.automatic._faults import fault_evidence
from sksignal.automatic._screening import BestColumns
from sksignal.automatic._survey import Survey
from sksignal.features import (
    ConditionNormalizer,
    ConvolutionFeatures,
    FFTBandMean,
    IntervalFeatures,
    OrderFeatures,
    WaveformFeatures,
)
from sksignal.preprocessing import Envelope
from sksignal.utils import check_orders
from sksignal.windowing import SlidingWindow

PIECES = 4  # windows in a steady recording, or in a run of one label
STEADY_LENGTHS = (16, 2**14)  # unless the revolutions need more
REVOLUTIONS = 64  # in a window, so that a bin is under 1 % of a fault order
HIGHEST_ORDER = 16
FINE_LENGTH = 4096  # past it, one even band may hold several of the shaft's lines
MAX_WINDOWS = 5000  # that the ensemble trains on
FAULT_EVIDENCE = 20  # independent examples that the training windows count as
FASTEST_KNOCK_HZ = 500  # where no speed is known: order 16 at 1875 rpm
MIN_KNOCK_BANDS = 8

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
            # Long windows give steady features, but blur a change of label.
            pieces = PIECES if survey.has_sample_labels else 2
            steady = np.clip(survey.span // pieces, *STEADY_LENGTHS)
            if has_faults:
                resolving = REVOLUTIONS / survey.turns.min()
                steady = max(steady, min(resolving, survey.span // 2))
            length = int(min(steady, length))
    is_scarce = survey.span < PIECES * length
    step = max(length // 3, 1) if is_scarce else length
    return SlidingWindow(length, step, cover=True)


def choose_families(
    survey: Survey, window: SlidingWindow, fault_orders: Any, n_trees: int
) -> dict[str, Family]:
    """Return the features and the models to try on these windows."""
    length, n_channels = window.length, survey.recordings.n_channels
    forest = ExtraTreesClassifier(n_trees, class_weight="balanced")
    linear = LogisticRegression(C=0.3, class_weight="balanced", tol=1e-3, max_iter=1000)
    # A taper would blank out the start and the end of a cycle.
    bands = FFTBandMean(
        max(min(128, 1024 // n_channels, length // 4), 1),
        window=None if survey.is_cycle else "hann",
        log=True,
    )
    # A Gaussian kernel and wide splits need few columns, as only the waveform has.
    kernel = SVC(C=10, class_weight="balanced")
    wide = clone(forest).set_params(max_features=0.5)
    families: dict[str, Family] = {
        "waveform": (_normalized(WaveformFeatures(), survey), [wide, linear, kernel]),
        "spectrum": (_normalized(bands, survey), [forest, linear]),
    }
    if (orders := _shaft_orders(survey.turns, length)) is not None:
        families["orders"] = _normalized(orders, survey), [forest, linear]
    elif (rate := survey.recordings.sampling_rate) and length > FINE_LENGTH:
        families["octaves"] = (
            _normalized(_octaves(rate, length), survey),
            [forest, linear],
        )

    if fault_orders is not None:
        # These columns share one scale, on which standardising would only lift noise.
        evidence = fault_evidence(check_orders(fault_orders), survey.turns, length)
        # A part's windows are alike, so more of them must not loosen the penalty.
        n_windows = ((survey.recordings.lengths - length) // window.step + 1).sum()
        strength = FAULT_EVIDENCE / np.clip(n_windows, 1, MAX_WINDOWS)
        model = LogisticRegression(C=float(strength), class_weight="balanced")
        families["faults"] = evidence, [model]
        return families
    if (knocks := _knocks(survey, length)) is not None:
        families["envelope"] = _scaled(knocks), [forest, linear]
    if survey.is_cycle and length > survey.recordings.lengths.min() / 2:
        families |= _cycle_families(n_trees)
    return families


def _cycle_families(n_trees: int) -> dict[str, Family]:
    """Return the families that tell what happens when."""
    ridge = RidgeClassifierCV(np.logspace(0, 4, 9).tolist(), class_weight="balanced")
    forest = ExtraTreesClassifier(n_trees, class_weight="balanced")
    wide = clone(forest).set_params(max_features=0.2)
    # A late valve shows in a few columns of thousands, which a forest seldom draws.
    screened = [_screened(wide, 256), _screened(ridge, 512)]
    return {
        "intervals": (_scaled(IntervalFeatures()), [forest, *screened]),
        "shapes": (_scaled(ConvolutionFeatures()), [ridge]),
    }


def _screened(model: Any, n_columns: int) -> Pipeline:
    return make_pipeline(BestColumns(n_columns), model)


def _scaled(features: Any) -> Pipeline:
    """Standardise for trees too: they take a range under 1e-7 for a constant."""
    return make_pipeline(features, StandardScaler(copy=False))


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


def _octaves(rate: float, length: int) -> FFTBandMean:
    """Return bands that widen with the frequency, from two bins up."""
    edges = np.unique(2 * np.geomspace(1, length // 4, 96).round()) * rate / length
    return FFTBandMean(edges=edges.tolist(), window="hann", log=True)


def _knocks(survey: Survey, length: int) -> Any:
    """Return bands of the envelope's spectrum, if the rate is high enough to ring."""
    rate, envelope = survey.recordings.sampling_rate, Envelope(None, whiten=True)
    if not rate or rate < 4 * FASTEST_KNOCK_HZ:
        return None
    if len(survey.turns):
        highest = min(0.5 / survey.turns.max(), HIGHEST_ORDER)
        edges = _knock_edges(highest, highest * np.median(survey.turns) * length)
        step = OrderFeatures(
            (), bands=edges, envelope=envelope, relative=True, log=True
        )
    else:
        edges = _knock_edges(FASTEST_KNOCK_HZ, FASTEST_KNOCK_HZ * length / rate)
        bands = FFTBandMean(edges=edges, window="hann", log=True)
        step = make_pipeline(envelope, bands)
    return step if len(edges) > MIN_KNOCK_BANDS else None


def _knock_edges(highest: float, n_bins: float) -> list[float]:
    """Return even bands of three bins at least, but not the one that holds the mean."""
    return np.linspace(0, highest, int(min(n_bins / 3, 96)) + 1)[1:].tolist()
