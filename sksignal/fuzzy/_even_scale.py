"""The scale on which the map and the choice of conditions see each feature.

Statistics of signals often have long tails. On a linear scale, a few extreme values
then decide every distance, and a difference between classes that is a hundredth of
the standard deviation goes unseen. Ranks show it, but they close the gaps between
classes. So each feature is moved towards its ranks only as far as that helps.
"""

import numpy as np

from sksignal.fuzzy._rules import Rules


class EvenScale:
    """An increasing, piecewise linear function for each standardised column.

    It is a weighted mean of the value and its standardised rank. The
    value's weight is the variance between classes that it shows, as a share of what
    the rank shows, and at most 1.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self._knots = []
        sizes = np.bincount(y)
        for column in X.T.astype(float):
            values, rows, counts = np.unique(
                column, return_inverse=True, return_counts=True
            )
            ranks = 12**0.5 * ((counts.cumsum() - counts / 2) / len(y) - 0.5)
            by_value, by_rank = (
                np.sum(np.bincount(y, each - each.mean()) ** 2 / sizes) + 1e-9
                for each in (column, ranks[rows])
            )
            weight = min(by_value / by_rank, 1)
            self._knots.append((values, weight * values + (1 - weight) * ranks))

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Return rows on the even scale."""
        pairs = zip(X.T, self._knots, strict=True)
        columns = [np.interp(column, *knots) for column, knots in pairs]
        return np.stack(columns, axis=1, dtype=np.float32)

    def to_even(self, rules: Rules) -> Rules:
        """Convert rules from the linear scale."""
        return _convert(rules, self._knots)

    def to_linear(self, rules: Rules) -> Rules:
        """Convert rules from the even scale."""
        return _convert(rules, [knots[::-1] for knots in self._knots])


def _convert(rules: Rules, knots: list[tuple[np.ndarray, np.ndarray]]) -> Rules:
    """Move each centre, and scale its width by the slopes on its two sides."""
    widths = 1 / np.maximum(rules.sharpness.T, 1e-9, dtype=float)
    old = rules.centers.T[:, None] + widths[:, None] * np.array([[-1], [0], [1]])
    new = np.empty_like(old)
    for feature, (source, target) in enumerate(knots):
        old[feature] = old[feature].clip(source[0], source[-1])
        new[feature] = np.interp(old[feature], source, target)
    # The geometric mean of the slopes. A side counts by its length within the data.
    run, rise = np.diff(old, axis=1) + 1e-30, np.diff(new, axis=1) + 1e-30
    slopes = np.exp(np.average(np.log(rise / run), axis=1, weights=run))
    return rules._replace(
        centers=new[:, 1].T.astype(np.float32, order="C"),
        sharpness=(rules.sharpness / slopes.T).astype(np.float32, order="C"),
    )
