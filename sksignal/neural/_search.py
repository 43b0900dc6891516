"""When a network with one hidden layer stops, starts again, and what it keeps."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

# Small weights make a network almost linear. Where no linear rule helps, the penalty
# then pulls it into a minimum at chance. So training that stalls above this share of
# the loss of guessing starts again, from weights that are larger by the next gain.
PLATEAU = 0.8
GAINS = (1, 2, 4, 4, 8, 8)


class Step(NamedTuple):
    """What one iteration reports."""

    loss: float  # penalised, per unit of weight
    penalty: dict[str, float]  # when it changes, earlier losses no longer compare
    is_flat: bool  # whether the gradient has vanished


class Search:
    """Descents from ever larger first weights, until one leaves the plateau.

    The watched loss is the validation loss if there is one, and else the penalised
    training loss. ``best`` holds the fitted attributes at its lowest point.
    """

    def __init__(
        self,
        start: Callable[[float], tuple[np.ndarray, Iterator[Step]]],
        validation_loss: Callable[[np.ndarray], float] | None,
        guessing_loss: float,
        tol: float,
        patience: int,
    ) -> None:
        self._start, self._validation_loss = start, validation_loss
        self.guessing_loss, self._tol, self._patience = guessing_loss, tol, patience
        self.losses: list[float] = []
        self.validation_losses: list[float] = []
        self.best: dict[str, Any] = {}
        self.best_loss = np.inf
        self.has_settled = False
        self._steps = self._descend()

    def step(self) -> None:
        """Take one iteration."""
        self.has_settled = next(self._steps)

    def _descend(self) -> Iterator[bool]:
        plateau = PLATEAU * self.guessing_loss
        for attempt, gain in enumerate(GAINS, 1):
            theta, steps = self._start(gain)
            earlier = self.best, self.best_loss
            to_beat, n_stalled, last_penalty = np.full(2, np.inf), 0, None
            for loss, penalty, is_flat in steps:
                self.losses.append(loss)
                if self._validation_loss:
                    loss = self._validation_loss(theta)
                    self.validation_losses.append(loss)
                elif penalty != last_penalty:
                    self.best, self.best_loss = earlier
                    to_beat[:], last_penalty = np.inf, penalty
                if loss < self.best_loss:
                    self.best = {"weights_": theta.copy(), **penalty}
                    self.best_loss = loss
                # On the plateau, the validation loss is the last to show progress.
                now = np.array([loss, max(self.losses[-1], plateau)])
                has_fallen = now < to_beat
                to_beat[has_fallen] = now[has_fallen] - self._tol
                n_stalled = 0 if has_fallen.any() else n_stalled + 1
                if is_flat or n_stalled == self._patience:
                    break
                yield False
            yield self.best_loss < plateau or attempt == len(GAINS)
