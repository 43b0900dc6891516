"""Studies of window length and noise, and their plots."""

from sksignal.model_selection._noise_robustness import (
    NoiseRobustnessDisplay,
    noise_robustness_curve,
)
from sksignal.model_selection._window_length import (
    WindowLengthDisplay,
    window_length_curve,
)

__all__ = [
    "NoiseRobustnessDisplay",
    "WindowLengthDisplay",
    "noise_robustness_curve",
    "window_length_curve",
]
