"""Composition: learn from windows, answer per recording."""

from sksignal.pipeline._per_window import predict_windows, window_scorer
from sksignal.pipeline._signal_pipeline import SignalPipeline, make_pipeline
from sksignal.pipeline._window_model import WindowModel

__all__ = [
    "SignalPipeline",
    "WindowModel",
    "make_pipeline",
    "predict_windows",
    "window_scorer",
]
