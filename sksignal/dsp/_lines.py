"""Spectra on an axis of orders, and the odds that they hold a comb of lines.

The odds are likelihood ratios against noise, scaled so that noise gives 1 on average.
So does their product over separate lines, and their mean over the places searched.
By Markov's inequality, noise then reaches odds of 1 / p in a share p of recordings at
most, however wide the search was.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from sksignal.dsp._spectrum import taper
from sksignal.utils import kernel

LONGEST_SEGMENT = 128  # revolutions: slip and drift blur a line beyond them
LOBE = 2  # bins on each side of a line that a Hann taper spreads it over
STRAY_ODDS = 100.0  # against a line of another cause lying just at a given order
FLOOR_BINS = 48  # at least, that the noise floor is the median of


@dataclass(frozen=True)
class LineSpectra:
    """Squared amplitudes above the noise floor, as ``(points, signals)``."""

    excess: np.ndarray
    spread: np.ndarray  # its standard deviation in noise; infinite where unreadable
    revolutions: float  # in a segment, which is also the number of bins per order
    fineness: int  # points per bin, by zero padding

    @classmethod
    def of(cls, signals: np.ndarray, revolutions: float, fineness: int) -> Self:
        """Average the spectra of half-overlapping segments of each row."""
        n_segments = max(int(np.ceil(2 * revolutions / LONGEST_SEGMENT)) - 1, 1)
        hop = signals.shape[1] // (n_segments + 1)
        window = taper("hann", 2 * hop, signals.dtype)
        n_fft = scipy.fft.next_fast_len(fineness * 2 * hop, real=True)
        power = np.zeros((len(signals), n_fft // 2 + 1), signals.dtype)
        for start in range(0, n_segments * hop, hop):
            segment = signals[:, start : start + 2 * hop] * window
            power += np.abs(scipy.fft.rfft(segment, n_fft)) ** 2
        power *= 4 / hop**2 / n_segments
        revolutions *= n_fft / fineness / signals.shape[1]

        # Neighbouring segments share a sixth of their amplitude.
        independent = n_segments / (1 + (1 - 1 / n_segments) / 18)
        floor = _median_floor(power, revolutions, fineness)
        floor /= (1 - 1 / (9 * independent)) ** 3
        spread = floor / independent**0.5 + np.finfo(power.dtype).tiny
        spread[: 2 * LOBE * fineness] = spread[-1] = np.inf
        return cls(
            np.subtract(power.T, floor, order="C"), spread, revolutions, fineness
        )

    @cached_property
    def orders(self) -> np.ndarray:
        return np.arange(len(self.excess)) / (self.fineness * self.revolutions)

    @cached_property
    def odds(self) -> np.ndarray:
        """The odds of a line at each point.

        They grow as the fourth power of its height, not exponentially, so a floor that
        is somewhat off does no harm.
        """
        height = np.clip(1 + self.excess / self.spread, 0, 1e7)  # exponential in noise
        squares = np.square(1 + height / 4)
        return squares * squares / (103 / 32)  # their mean in noise

    def points(self, orders: ArrayLike) -> np.ndarray:
        """Return the nearest point to each order, or an unreadable one."""
        points = np.rint(np.multiply(orders, self.fineness * self.revolutions))
        return np.clip(points, 0, len(self.excess) - 1).astype(np.intp)

    def peaks(self, orders: np.ndarray) -> np.ndarray:
        """Return ``(orders, signals)``: the highest excess within half a bin."""
        around = orders + np.array([[-0.5], [0], [0.5]]) / self.revolutions
        return self.excess[self.points(around)].max(axis=0, initial=0)

    def comb_odds(self, orders: np.ndarray) -> np.ndarray:
        """Return ``(combs, signals)`` odds for ``(combs, lines)`` orders.

        Any one line may have another cause, so the highest counts for ``STRAY_ODDS``
        at most.
        """
        return _combs(self.odds, self.points(orders), STRAY_ODDS)

    def optional_odds(
        self, orders: np.ndarray, chances: np.ndarray, cap: float = STRAY_ODDS
    ) -> np.ndarray:
        """Do the same for lines that may be absent, and count for ``cap`` at most."""
        return _optional_lines(
            self.odds, self.points(orders), chances, cap, self.fineness
        )

    def harmonics(self, order: float) -> np.ndarray:
        """Return the harmonics of ``order``, up to the first that is out of reach."""
        return order * np.arange(1, self.orders[-1] / order + 1.5)

    def without(self, lines: np.ndarray, blur: float) -> Self:
        """Make these orders unreadable, and a fraction ``blur`` on each side."""
        _, distance = self._nearest(lines)
        is_near = distance < LOBE + blur * self.orders * self.revolutions
        return replace(self, spread=np.where(is_near[:, None], np.inf, self.spread))

    def less(self, lines: np.ndarray, allowances: ArrayLike) -> Self:
        """Lower the lines by ``(lines, signals)`` squared amplitudes, to the floor."""
        nearest, distance = self._nearest(lines)
        near = np.flatnonzero(distance < LOBE + 1)
        allowances = np.broadcast_to(allowances, (len(lines), self.excess.shape[1]))
        # Somewhat wider than the taper's own lobe, as the lines' places are estimates.
        lobes = np.exp(-0.7 * distance[near, np.newaxis] ** 2)
        excess = self.excess.copy()
        excess[near] -= np.clip(excess[near], 0, lobes * allowances[nearest[near]])
        return replace(self, excess=excess)

    def _nearest(self, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the line that is nearest to each point, and the bins between them."""
        ranks = np.argsort(lines)
        between = (lines[ranks[1:]] + lines[ranks[:-1]]) / 2
        nearest = ranks[np.searchsorted(between, self.orders)]
        return nearest, np.abs(self.orders - lines[nearest]) * self.revolutions


def _median_floor(power: np.ndarray, revolutions: float, fineness: int) -> np.ndarray:
    """Return ``(points, signals)``, drawn through the medians of overlapping spans."""
    n_points, edges = power.shape[1], [0, 4 * fineness]
    widest = fineness * max(FLOOR_BINS, int(4 * revolutions)) // 2
    # The spans narrow toward order 0, where the floor is steep.
    while edges[-1] < n_points:
        edges.append(edges[-1] + min(edges[-1], widest))
    medians, centres = [], []
    for low, high in zip(edges, edges[2:] or edges[1:], strict=False):
        bins = power[:, low : high : fineness // 2]
        medians.append(np.sort(bins)[:, bins.shape[1] // 2])
        centres.append((low + min(high, n_points)) / 2)
    position = np.interp(np.arange(n_points), centres, np.arange(len(centres)))
    table, below = np.array([*medians, medians[-1]]), position.astype(int)
    weight = (position - below).astype(power.dtype)[:, np.newaxis]
    return table[below] + weight * np.diff(table, axis=0)[below]


@kernel
def _combs(odds: np.ndarray, points: np.ndarray, cap: float) -> np.ndarray:
    products = np.ones((len(points), odds.shape[1]))
    highest = np.empty(odds.shape[1])
    for comb in range(len(points)):
        product = products[comb]
        highest[:] = cap
        for point in points[comb]:
            line = odds[point]
            for signal in range(len(line)):
                product[signal] *= line[signal]
                highest[signal] = max(highest[signal], line[signal])
        for signal in range(len(product)):
            product[signal] *= cap / highest[signal]
    return products


@kernel
def _optional_lines(
    odds: np.ndarray, points: np.ndarray, chances: np.ndarray, cap: float, fineness: int
) -> np.ndarray:
    products = np.ones((len(points), odds.shape[1]))
    peak = np.empty(odds.shape[1], odds.dtype)
    for comb in range(len(points)):
        product = products[comb]
        for index, chance in enumerate(chances):
            point = points[comb, index]
            # Scaling a strong line down to the cap, not cutting it, keeps it sharp.
            peak[:] = cap
            for near in odds[max(point - fineness, 0) : point + fineness + 1]:
                for signal in range(len(peak)):
                    peak[signal] = max(peak[signal], near[signal])
            line = odds[point]
            for signal in range(len(peak)):
                ratio = cap * line[signal] / peak[signal]
                product[signal] *= 1 - chance + chance * ratio
    return products
