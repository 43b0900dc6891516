"""What every network refuses or warns of."""

from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from sksignal.exceptions import warn
from sksignal.utils import check_number

# A loss this many times that of guessing is divergence, even while it is finite.
DIVERGED = 100
# Above this share of the loss of guessing, a network has learned nothing.
GUESSING = 0.98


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


def warn_if_guessing(loss: float, guessing_loss: float) -> None:
    if loss > GUESSING * guessing_loss:
        warn(
            f"The network does no better than guessing: its loss is {loss:.3g}, and "
            f"the class frequencies alone give {guessing_loss:.3g}. Check that the "
            "inputs differ between the classes, or train for longer.",
            ConvergenceWarning,
        )
