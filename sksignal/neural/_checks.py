"""What every network refuses, and why."""

from typing import Any

import numpy as np

from sksignal.utils import check_number

# A loss this many times that of guessing is divergence, even while it is finite.
DIVERGED = 100


def check_fraction(value: Any, name: str, *, allow_zero: bool = False) -> None:
    if check_number(value, name, allow_zero=allow_zero) >= 1:
        raise ValueError(f"{name} must be less than 1, not {value!r}.")


def check_classes(classes: np.ndarray) -> None:
    if len(classes) < 2:
        raise ValueError(
            f"y holds one class, {classes.tolist()[0]!r}. Add rows of another."
        )


def check_variance(variance: np.ndarray) -> None:
    if not np.isfinite(variance).all():
        raise ValueError(
            f"Input {np.isfinite(variance).argmin()} is too large for its variance to "
            "be computed. Divide it by a constant, or take its logarithm."
        )


def check_loss(loss: float, n_classes: int, learning_rate: float) -> None:
    if not loss < DIVERGED * np.log(n_classes):
        raise ValueError(
            f"Training diverged, at a loss of {loss:.3g}. Lower learning_rate, which "
            f"is {learning_rate:g}."
        )
