"""An outlier detector's threshold for the worst of many windows.

A detector that flags a share c of healthy windows would flag nearly every long
recording. So the threshold moves until a share c of healthy recordings is flagged.
"""

from typing import Any

import numpy as np
from scipy.special import boxcox
from sklearn.base import clone

from sksignal.core import Windows

COUNTS = 2.0 ** np.arange(31)  # the numbers of windows for which a level is kept
N_FOLDS = 5
TAIL = 0.1  # the share of the margins from which rarer ones are extrapolated
CHANCES_PER_LENGTH = 4  # windows that overlap more than this show nothing new


def fit_alarm_levels(detector: Any, table: Any, groups: np.ndarray) -> np.ndarray:
    """Return the margin under which the worst window is abnormal, for each count."""
    if hasattr(detector, "alarm_levels_"):  # it has held out its own groups
        return detector.alarm_levels_
    margins = np.sort(_held_out_margins(detector, table, groups))
    n = len(margins)
    rate = np.clip(np.mean(margins < 0), 1 / n, 0.5)
    shares = -np.expm1(np.log1p(-rate) / COUNTS)
    levels = _low_quantiles(margins, shares)
    levels = np.minimum.accumulate(levels) - levels[0]
    # An isolation forest's margins have a floor, and a level below it would be blind.
    values = np.asarray(table)
    far = table[:1] * 0 + (values.max(axis=0) + 10 * np.ptp(values, axis=0))
    floor = min(detector.decision_function(far)[0], margins[0], 0)
    return np.maximum(levels, 0.95 * floor)


def alarm_level(levels: np.ndarray, windows: Windows) -> np.ndarray:
    """Return each recording's level, from its number of windows."""
    array = windows.array
    novelty = min(CHANCES_PER_LENGTH * (array.step or 1) / array.spans[0], 1)
    chances = 1 + (windows.counts - 1) * novelty
    return np.interp(np.log(chances), np.log(COUNTS), levels)


def _low_quantiles(margins: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return quantiles of sorted margins, the rare ones from a Pareto tail."""
    size = int(TAIL * len(margins))
    levels = np.quantile(margins, shares)
    depths = margins[size] - margins[:size]
    if size < 2 or not depths.any():
        return levels
    # The generalised Pareto distribution, by its probability-weighted moments.
    mean, weighted = depths.mean(), np.mean(depths * (np.arange(size) + 0.35) / size)
    shape = np.clip(2 - mean / max(mean - 2 * weighted, 1e-9 * mean), -0.25, 0.5)
    rarity = size / len(margins) / shares
    tail = margins[size] - mean * (1 - shape) * boxcox(rarity, shape)
    return np.where(rarity > 1, np.minimum(tail, levels), levels)


def _held_out_margins(detector: Any, table: Any, groups: np.ndarray) -> np.ndarray:
    """Score each window by a detector that did not see it, as new windows are."""
    margins = np.array(detector.decision_function(table))
    if len(groups) < 4 * N_FOLDS:
        return margins
    folds = np.unique(groups, return_inverse=True)[1] % N_FOLDS
    if not folds.any():  # one long recording, so hold out stretches of it
        folds = np.arange(len(groups)) * N_FOLDS // len(groups)
    spread = np.abs(margins).mean()
    for fold in np.unique(folds):
        found = clone(detector).fit(table[folds != fold]).decision_function(table)
        # Some detectors' margins grow with the number of rows that they learn from.
        scale = spread / (np.abs(found).mean() or 1)
        margins[folds == fold] = scale * found[folds == fold]
    return margins
