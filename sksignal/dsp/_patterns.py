"""The lines that each bearing fault leaves in an envelope spectrum, and their odds."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from sksignal.dsp._lines import LineSpectra

Places = np.ndarray | float

HARMONICS = np.arange(1, 6)
SLIP = 0.02  # by which a fault's order may be off: two standard deviations
RULED_OUT = 1e-5  # of the odds of the likeliest speed
# A harmonic, a multiple of the modulating order, and the chance that this line shows.
SIDEBANDS = np.array(
    [
        (harmonic, side * multiple, chance)
        for harmonic, multiple, chance in [
            (1, 1, 0.7),
            (2, 1, 0.5),
            (3, 1, 0.3),
            (1, 2, 0.3),
        ]
        for side in (-1, 1)
    ]
)
MINOR_ODDS = 20.0  # the most that a sideband, or one bin of a hump, counts for
HUMP_WIDTH = 0.025  # of the ball's order, on each side
HUMP_CHANCES = (0.9, 0.7, 0.5)  # that a bin around each harmonic is raised


class Comb(NamedTuple):
    """The best place for a pattern of lines."""

    odds: np.ndarray  # of the pattern at any place, in each envelope
    order: float
    factor: float  # the speed factor that goes with it
    envelope: int
    sideband_odds: float = 1.0  # at that place

    @property
    def strength(self) -> float:
        """The common logarithm of the odds."""
        return float(np.log10(self.odds.mean()))


class Shifts(NamedTuple):
    """The factors by which speed and slip may move a fault's lines, all together."""

    factors: np.ndarray
    chances: np.ndarray
    speed_factors: np.ndarray  # the speed's share in each

    @classmethod
    def of(cls, speed_factors: np.ndarray, odds: np.ndarray, step: float) -> Self:
        """Add slip to speed factors whose logarithms are ``step`` apart."""
        n_slips = int(SLIP / step)
        slips = np.exp(-2 * np.linspace(-1, 1, 2 * n_slips + 1) ** 2)
        odds = np.where(odds > RULED_OUT * odds.max(), odds, 0)
        chances = np.convolve(odds, slips)
        kept = np.flatnonzero(chances)
        return cls(
            speed_factors[0] * np.exp(step * (kept - n_slips)),
            chances[kept] / chances.sum(),
            np.convolve(odds * speed_factors, slips)[kept] / chances[kept],
        )


def sideband_spacing(
    name: str, orders: Mapping[str, float], order: Places, shaft: Places
) -> Places | None:
    """Return the order at which a defect passes through the load, where known."""
    if name == "ball" and "cage" in orders:
        return order * orders["cage"] / orders["ball"]
    return shaft if name in ("inner", "outer") else None


def fault_comb(
    envelopes: LineSpectra, name: str, orders: Mapping[str, float], shifts: Shifts
) -> Comb:
    """Weigh the fault ``name``, as one of equally likely ``orders``."""
    places = orders[name] * shifts.factors
    odds = envelopes.comb_odds(np.outer(places, HARMONICS))
    if name == "ball":
        # The defect may strike only one of the races, or strike in bursts.
        spin = envelopes.comb_odds(np.outer(places / 2, HARMONICS))
        odds = (odds + spin + _hump_odds(envelopes, places, orders[name])) / 3
    spacing = sideband_spacing(name, orders, places, shifts.speed_factors)
    sidebands = np.ones_like(odds)
    if spacing is not None:
        harmonics, multiples, chances = SIDEBANDS.T
        # Only a load that turns with the shaft modulates an outer-race defect.
        chances = chances / (2 if name == "outer" else 1)
        lines = np.outer(places, harmonics) + np.outer(spacing, multiples)
        sidebands = envelopes.optional_odds(lines, chances, MINOR_ODDS)
        # They support the harmonics, but prove nothing without them.
        odds *= np.minimum(sidebands, np.maximum(odds, 1))
    odds *= shifts.chances[:, np.newaxis] / len(orders)
    best, envelope = divmod(int(odds.argmax()), odds.shape[1])
    factor, support = shifts.speed_factors[best], sidebands[best, envelope]
    return Comb(odds.sum(axis=0), places[best], factor, envelope, support)


def any_comb(envelopes: LineSpectra, places: np.ndarray | None = None) -> Comb:
    """Weigh impacts at these orders, or at any that has three harmonics in reach."""
    if places is None:
        bins = envelopes.orders[-1] * envelopes.revolutions
        places = np.arange(6, max(bins / 3, 7), 0.1) / envelopes.revolutions
    odds = envelopes.comb_odds(np.outer(places, HARMONICS))
    best, envelope = divmod(int(odds.argmax()), odds.shape[1])
    return Comb(odds.mean(axis=0), places[best], 1.0, envelope)


def overtone_depth(envelopes: LineSpectra, comb: Comb) -> float:
    """Return the depth of all but the first harmonic, which smooth modulation lacks."""
    overtones = envelopes.harmonics(comb.order)[1:]
    peaks = envelopes.peaks(overtones)[:, comb.envelope]
    noise = envelopes.spread[envelopes.points(overtones), comb.envelope]
    return float(np.sqrt(peaks[peaks > 5 * noise].sum()))


def _hump_odds(envelopes: LineSpectra, places: np.ndarray, order: float) -> np.ndarray:
    """Return the odds of broad harmonics, from bins that noise raises independently."""
    n_offsets = int(HUMP_WIDTH * order * envelopes.revolutions / 2)
    offsets = 2 * np.arange(-n_offsets, n_offsets + 1) / envelopes.revolutions
    centres = np.outer(places, HARMONICS[: len(HUMP_CHANCES)])
    lines = np.add.outer(centres, offsets).reshape(len(places), -1)
    chances = np.repeat(HUMP_CHANCES, len(offsets))
    return envelopes.optional_odds(lines, chances, MINOR_ODDS)
