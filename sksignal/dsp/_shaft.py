"""The lines of the shaft and of the mains, which healthy machines show too.

Orders count the revolutions at the stated speed, so a shaft that turns 3 % faster
than stated lies at order 1.03. That number is called the speed factor.
"""

import numpy as np

from sksignal.dsp._lines import LineSpectra

MAINS_DRIFT = 0.001
CHANCES = 0.9 / np.arange(1, 9) ** 0.7  # that the spectrum shows each shaft harmonic
SEEN = 100  # the odds from which these harmonics count as seen
USUAL_DEPTH = 0.15  # of the modulation that a shaft or the mains may cause
STANDING_OUT = 1.5  # times the power of a shaft harmonic's neighbours


def speed_factors(tolerance: float, step: float) -> np.ndarray:
    """Return the factors within the tolerance, whose logarithms are ``step`` apart."""
    low, high = np.trunc(np.log1p([-tolerance, tolerance]) / step)
    return np.exp(step * np.arange(low, high + 1))


def shaft_odds(
    lines: LineSpectra, factors: np.ndarray, chances: np.ndarray = CHANCES
) -> np.ndarray:
    """Return the odds of the shaft's harmonics, at each speed factor."""
    harmonics = np.outer(factors, np.arange(1, len(chances) + 1))
    return lines.optional_odds(harmonics, chances).mean(axis=1)


def without_mains(lines: LineSpectra, mains_orders: np.ndarray) -> LineSpectra:
    """Hide the hum, which an induction motor's harmonics trail by a few percent."""
    hum = np.concatenate([lines.harmonics(order) for order in mains_orders])
    return lines.without(hum, MAINS_DRIFT)


def less_usual(envelopes: LineSpectra, lines: np.ndarray) -> LineSpectra:
    """Keep of these lines what is deeper than in a healthy machine."""
    return envelopes.less(lines, USUAL_DEPTH**2)


def less_shaft(envelopes: LineSpectra, factor: float) -> LineSpectra:
    """Keep of the shaft's harmonics what is unusually deep and tops its neighbours.

    A fault whose order is almost a whole number then shows, but looseness does not.
    """
    harmonics = envelopes.harmonics(factor)
    peaks = np.pad(envelopes.peaks(harmonics), [(1, 1), (0, 0)])
    neighbours = STANDING_OUT * np.sqrt(peaks[:-2] * peaks[2:])
    return envelopes.less(harmonics, np.maximum(neighbours, USUAL_DEPTH**2))
