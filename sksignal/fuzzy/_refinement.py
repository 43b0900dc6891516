"""The third phase: gradient descent, while the least useful conditions are dropped."""

import numpy as np
from scipy.special import softmax

from sksignal.fuzzy._batches import Batches
from sksignal.fuzzy._rules import Rules, smoothed
from sksignal.fuzzy._soft_maximum import HIGHEST_LEVEL, LOWEST_LEVEL, SoftDistances
from sksignal.fuzzy._table import Table

N_STEPS = 600  # for up to a thousand rows; more rows get more
BATCH_SIZE, JUDGING_SIZE = 128, 512
LEARNING_RATE = 0.05
SHRINKAGE = 0.2  # the pull of each condition towards an infinite width, in rows
# In training, "no idea" competes with the rules as if it fired at this distance. So a
# row must lie within three widths of a rule, not just nearer to it than to the others.
UNKNOWN = 9.0
NEEDLESS = 1e-4  # a condition that saves less log loss than this goes
# Parts of the run: the conditions are cut to the cap, and then the maximum hardens.
CUTS = np.linspace(0.2, 0.6, 8)
TRIMS = np.linspace(0.64, 0.8, 5)
HARDENING = (0.6, 0.87)
PULL = 0.0


def refine(
    table: Table, rules: Rules, max_conditions: int, rng: np.random.Generator
) -> Rules:
    """Return rules with better centres, widths and consequents, and few conditions."""
    n_rows, n_features = table.X.shape
    n_steps = int(N_STEPS * np.sqrt(np.clip(n_rows / 1000, 1, 25)))
    caps = np.geomspace(n_features, max_conditions, len(CUTS) + 1)[1:].round()
    cap_at = dict(zip((CUTS * n_steps).astype(int), caps.astype(int), strict=True))
    trim_at = set((TRIMS * n_steps).astype(int))
    batches = Batches(table, rng)

    rules = Rules(*(part.copy() for part in rules))
    centers, sharpness, consequents, _ = rules
    # The norm exceeds the maximum: widen, until a typical row is one width from a rule.
    start = SoftDistances(batches.draw(JUDGING_SIZE)[0], rules, LOWEST_LEVEL)
    sharpness /= np.sqrt(max(np.median(start.values.min(axis=0)), 1))
    logits = np.log(smoothed(consequents))
    move_centers, move_sharpness, move_logits = _Adam(), _Adam(), _Adam()

    for step in range(n_steps):
        progress = step / n_steps
        level = int(
            np.ceil(np.interp(progress, HARDENING, [LOWEST_LEVEL, HIGHEST_LEVEL]))
        )
        if step in cap_at or step in trim_at:
            votes = _Votes(rules, *batches.draw(JUDGING_SIZE), level)
            _drop_conditions(rules, votes, cap_at.get(step))

        votes = _Votes(rules, *batches.draw(BATCH_SIZE), level)
        by_center, by_sharpness, by_logits = votes.gradients()
        by_sharpness += SHRINKAGE / n_rows * sharpness / (1 + sharpness)
        rate = LEARNING_RATE * min(1, 2 * (1 - progress))
        # A centre moves in units of its own width, so narrow rules take small steps.
        centers -= rate * move_centers(by_center) / np.maximum(sharpness, 0.5)
        sharpness *= np.exp(-rate * move_sharpness(by_sharpness))
        logits -= rate * move_logits(by_logits)
        consequents[:] = softmax(logits, axis=1)
    return rules


class _Votes:
    """The rules' votes on a batch, and the log loss's dependence on them."""

    def __init__(
        self, rules: Rules, columns: np.ndarray, y: np.ndarray, level: int
    ) -> None:
        self._consequents, self._y = rules.consequents, y
        self._distances = SoftDistances(columns, rules, level)
        self._nearest = self._distances.values.min(axis=0, initial=UNKNOWN)
        self._firing = self._fire(self._distances.values)
        self._truth = smoothed(rules.consequents)[:, y]
        unknown = self._fire(UNKNOWN)
        self._total = self._firing.sum(axis=0) + unknown
        self._right = (self._firing * self._truth).sum(axis=0)
        self._right += unknown / rules.consequents.shape[1]

    def gradients(self) -> tuple[np.ndarray, ...]:
        """Return the gradients by centre, by log sharpness and by consequent logit."""
        credit = self._firing / self._right / len(self._y)
        slopes = (1 + PULL) * credit * self._truth - self._firing / self._total / len(
            self._y
        )
        is_class = self._y[:, None] == np.arange(self._consequents.shape[1])
        gains = credit @ is_class * self._consequents
        by_logits = self._consequents * gains.sum(axis=1, keepdims=True) - gains
        return *self._distances.gradients(slopes * self._distances.values), by_logits

    def harm(self, rule: int, features: np.ndarray) -> np.ndarray:
        """Return the log loss that dropping each condition adds, on rows that it hurts.

        Gains on other rows are not set against it: the training can recover those.
        """
        change = self._fire(self._distances.without_each(rule, features))
        change = np.maximum(change - self._firing[rule], 0)
        right = 1 + change * (self._truth[rule] / self._right)
        return np.log(np.maximum((1 + change / self._total) / right, 1)).mean(axis=1)

    def _fire(self, distances: np.ndarray | float) -> np.ndarray:
        return np.exp(np.maximum(self._nearest - distances, -80).clip(max=80)).astype(
            float
        )


def _drop_conditions(rules: Rules, votes: _Votes, cap: int | None) -> None:
    """Cut each rule to the cap or, without one, drop a condition if it is needless."""
    dropped = np.zeros(rules.sharpness.shape, dtype=bool)
    for rule, sharpness in enumerate(rules.sharpness):
        features = sharpness.nonzero()[0]
        if len(features) > (cap or 1):
            harm = votes.harm(rule, features)
            n_kept = cap or len(features) - (harm.min() < NEEDLESS)
            dropped[rule, features[np.argsort(-harm)[n_kept:]]] = True
    rules.sharpness[dropped] = 0


class _Adam:
    """Turns gradients into steps of about unit size (Kingma and Ba's Adam)."""

    def __init__(self) -> None:
        self._mean = self._power = np.zeros((), np.float32)
        self._count = 0

    def __call__(self, gradient: np.ndarray) -> np.ndarray:
        self._count += 1
        self._mean = 0.9 * self._mean + 0.1 * gradient
        self._power = 0.99 * self._power + 0.01 * gradient**2 + 1e-20
        unbias = (1 - 0.99**self._count) ** 0.5 / (1 - 0.9**self._count)
        return unbias * self._mean / (np.sqrt(self._power) + 1e-5)
