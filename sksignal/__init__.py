"""From sensor recordings to machine-fault classifiers, with scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sksignal.automatic import *
    from sksignal.core import Recording as Recording
    from sksignal.core import Windows as Windows
    from sksignal.diagnosis import *
    from sksignal.features import *
    from sksignal.fuzzy import *
    from sksignal.io import *
    from sksignal.model_selection import *
    from sksignal.neural import *
    from sksignal.persistence import *
    from sksignal.pipeline import *
    from sksignal.preprocessing import *
    from sksignal.windowing import *

__version__ = "0.1.0"

# A folder is imported when one of its names is first used, so that a program pays
# only for the libraries that it needs.
_NAMES = {
    "core": ["Recording", "Windows"],
    "windowing": ["NoiseAugmenter", "SlidingWindow", "add_noise", "split_recordings"],
    "preprocessing": [
        "DWTBands",
        "Envelope",
        "GaussianDenoiser",
        "InverseFFT",
        "SignalScaler",
    ],
    "features": [
        "ConditionNormalizer",
        "ConvolutionFeatures",
        "DWTFeatures",
        "FFTBandMean",
        "Flatten",
        "IntervalFeatures",
        "OrderFeatures",
        "PeakGaussianFeatures",
        "TimeStatsFeatures",
        "WaveformFeatures",
        "bearing_orders",
    ],
    "fuzzy": ["GeneticNeuroFuzzyClassifier", "RuleDisplay", "explain", "export_rules"],
    "neural": [
        "JordanRNNClassifier",
        "LSTMClassifier",
        "LevenbergMarquardtClassifier",
        "TransformerClassifier",
    ],
    "pipeline": ["SignalPipeline", "make_pipeline", "predict_windows", "window_scorer"],
    "automatic": ["FamilyEnsembleClassifier", "SignalClassifier"],
    "diagnosis": ["ServiceLifeEstimator", "StreamMonitor"],
    "model_selection": [
        "NoiseRobustnessDisplay",
        "WindowLengthDisplay",
        "noise_robustness_curve",
        "window_length_curve",
    ],
    "io": [
        "load_recordings",
        "read_signal",
        "recordings_from_table",
    ],
    "persistence": ["load_model", "save_model"],
    "datasets": [],
}
_FOLDER_OF = {name: folder for folder, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_FOLDER_OF)


def __getattr__(name: str) -> Any:
    if name in _NAMES:
        return import_module(f"sksignal.{name}")
    if name in _FOLDER_OF:
        return getattr(import_module(f"sksignal.{_FOLDER_OF[name]}"), name)
    raise AttributeError(f"module 'sksignal' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_FOLDER_OF, *_NAMES, "__version__"]
