"""Composition: learn from windows, answer per recording."""

from sksignal.pipeline._halves import cut_model
from sksignal.pipeline._per_window import predict_windows, window_scorer
from sksignal.pipeline._signal_pipeline import SignalPipeline, make_pipeline

__all__ = [
    "SignalPipeline",
    "cut_model",
    "make_pipeline",
    "predict_windows",
    "window_scorer",
]
