"""The third phase: gradient descent, while what the rules do not need is dropped."""

import numpy as np
from scipy.special import softmax

from sksignal.fuzzy._batches import Batches
from sksignal.fuzzy._rules import Rules, distances, smoothed
from sksignal.fuzzy._soft_maximum import HIGHEST_LEVEL, LOWEST_LEVEL, SoftDistances
from sksignal.fuzzy._table import Table

N_STEPS = 600  # for up to a thousand rows; more rows get more
BATCH_SIZE, JUDGING_SIZE = 128, 512
LEARNING_RATE = 0.05
SHRINKAGE = 0.2  # the pull of each condition towards an infinite width, in rows
# In training, "no idea" competes with the rules as if it fired at this distance. So a
# row must lie within three widths of a rule, not just nearer to it than to the others.
UNKNOWN = 9.0
NEEDLESS = 1e-6  # a condition that saves less log loss than this goes
FAINT = 1e-4  # a gradient well below this moves nothing
# Parts of the run: the conditions are cut to the cap, and then the maximum hardens.
CUTS = np.linspace(0.2, 0.6, 8)
TRIMS = np.linspace(0.65, 0.85, 5)
HARDENING = (0.6, 0.87)


def refine(
    table: Table, rules: Rules, max_conditions: int, rng: np.random.Generator
) -> Rules:
    """Return rules with better centres, widths and consequents, and few conditions."""
    n_rows, n_features = table.X.shape
    n_steps = int(N_STEPS * np.sqrt(np.clip(n_rows / 1000, 1, 25)))
    caps = np.geomspace(n_features, max_conditions, len(CUTS) + 1)[1:].round()
    cap_at = dict(zip((CUTS * n_steps).astype(int), caps.astype(int), strict=True))
    trim_at = set((TRIMS * n_steps).astype(int))
    levels = np.interp(
        np.arange(n_steps) / n_steps, HARDENING, [LOWEST_LEVEL, HIGHEST_LEVEL]
    )
    batches = Batches(table, rng)

    # The norm exceeds the maximum: widen, until a typical row is one width from a rule.
    start = SoftDistances(batches.draw(JUDGING_SIZE)[0], rules, LOWEST_LEVEL)
    typical = max(float(np.median(start.values.min(axis=0))), 1) ** 0.5
    descent = _Descent(table, rules._replace(sharpness=rules.sharpness / typical))

    for step, level in enumerate(np.ceil(levels).astype(int).tolist()):
        if step in trim_at:
            descent.keep(_is_at_work(table, descent.rules))
        if step in cap_at or step in trim_at:
            votes = _Votes(descent.rules, *batches.draw(JUDGING_SIZE), level)
            _drop_conditions(descent.rules, votes, cap_at.get(step))
        votes = _Votes(descent.rules, *batches.draw(BATCH_SIZE), level)
        descent.step(votes, LEARNING_RATE * min(1, 2 * (1 - step / n_steps)))
    return descent.rules.take(_is_at_work(table, descent.rules))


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
        credit = self._firing / (self._right * len(self._y))
        blame = self._firing / (self._total * len(self._y))
        slopes = credit * self._truth - blame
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
        """Return the firing, relative to the strongest for each row."""
        return np.exp(np.maximum(self._nearest - distances, -80)).astype(float)


class _Descent:
    """Rules that move against their gradients, by Kingma and Ba's Adam."""

    def __init__(self, table: Table, rules: Rules) -> None:
        self.rules = Rules(*(part.copy() for part in rules))
        self._range = table.X.min(axis=0), table.X.max(axis=0)
        self._shrinkage = SHRINKAGE / len(table.y)
        self._logits = np.log(smoothed(rules.consequents))
        n_parameters = 2 * table.X.shape[1] + table.n_classes
        self._moments = np.zeros((2, len(rules.nodes), n_parameters), np.float32)
        self._count = 0

    def keep(self, is_kept: np.ndarray) -> None:
        self.rules, self._logits = self.rules.take(is_kept), self._logits[is_kept]
        self._moments = self._moments[:, is_kept]

    def step(self, votes: _Votes, rate: float) -> None:
        centers, sharpness, consequents, _ = self.rules
        by_center, by_sharpness, by_logits = votes.gradients()
        by_sharpness += self._shrinkage * sharpness / (1 + sharpness)
        gradient = np.hstack([by_center, by_sharpness, by_logits], dtype=np.float32)

        self._count += 1
        mean, power = self._moments
        mean += 0.1 * (gradient - mean + 1e-20)  # the floors keep subnormals away
        power += 0.01 * (gradient**2 - power + 1e-20)
        rate *= (1 - 0.99**self._count) ** 0.5 / (1 - 0.9**self._count)
        move = rate * mean / (np.sqrt(power) + FAINT)

        # A centre moves in units of its own width, and stays among the values seen.
        n_features = centers.shape[1]
        centers -= move[:, :n_features] / np.maximum(sharpness, 0.5)
        centers.clip(*self._range, out=centers)
        sharpness *= np.exp(-move[:, n_features : 2 * n_features])
        self._logits -= move[:, 2 * n_features :]
        consequents[:] = softmax(self._logits, axis=1)


def _drop_conditions(rules: Rules, votes: _Votes, cap: int | None) -> None:
    """Cut each rule to the cap or, without one, drop a condition if it is needless."""
    for rule, sharpness in enumerate(rules.sharpness):
        features = sharpness.nonzero()[0]
        if len(features) > (cap or 1):
            harm = votes.harm(rule, features)
            n_kept = cap or len(features) - (harm.min() < NEEDLESS)
            sharpness[features[np.argsort(-harm)[n_kept:]]] = 0


def _is_at_work(table: Table, rules: Rules) -> np.ndarray:
    """Tell which rules are the strongest for some row, or the best for their class."""
    columns = np.ascontiguousarray(table.X[table.sample].T)
    strongest = distances(columns, rules.centers, rules.sharpness).argmin(axis=0)
    is_kept = np.bincount(strongest, minlength=len(rules.nodes)) > 0
    labels = rules.consequents.argmax(axis=1)
    lacking = np.setdiff1d(np.arange(table.n_classes), labels[is_kept])
    is_kept[rules.consequents[:, lacking].argmax(axis=0)] = True
    return is_kept
