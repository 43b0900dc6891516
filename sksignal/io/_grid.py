"""Find the even grid behind times that jitter, are rounded, or lack samples."""

from dataclasses import dataclass, field

import numpy as np

from sksignal.io._piece import spread_out

MAX_LOST_IN_A_ROW = 20
MAX_LOST_SHARE = 0.25
_CATCH_UP = 255  # Samples that came late are back on time within this many.
_LAG = 8
_RATE_CHANGES = "the rate changes, so the times are uneven"


class Uneven(Exception):
    """No even grid explains the times. Its arguments are a row and the reason."""


@dataclass
class Grid:
    """Where the rows of a table lie on an even time axis."""

    step: float
    error: float = 0.0  # How far the step may be off, as a share of it.
    lost: np.ndarray | None = None  # How many samples are missing after each row.
    breaks: list[int] = field(default_factory=list)  # The rows that follow a long gap.
    packet: float = 0.0  # The time between packets, if samples come in such.


def fit_grid(times: np.ndarray, is_exact: bool = False) -> Grid:
    """Fit a grid to two or more times. A counter ``is_exact``: it is never rounded."""
    steps = np.diff(times)
    low, high = steps.min(), steps.max()
    if high - low <= 1e-9 * low and low > 0:
        return Grid(float(steps.mean()))
    slots = np.arange(len(times), dtype=float)
    if high < 1.3 * low:
        return Grid(*_fit_line(slots, times, slice(None), high))

    # Samples that arrive in a packet, or within one tick of the clock, share a time.
    lag = int(np.clip(len(steps) // 4, 1, 32))
    is_tick = steps > max(_median(times[lag:] - times[:-lag]) / lag / 4, 0)
    is_packed = is_tick.mean() < 0.75 and len(steps) > 8
    if is_tick.sum() <= is_packed or (steps < 0).mean() > 0.25:
        raise Uneven(int(steps.argmin()) + 1, "the times are uneven and do not rise")
    tick = _median(steps[is_tick])
    is_break = steps < -0.4 * tick
    steps[is_break] = tick

    # The samples whose times are most exact. A logger's first and last are often off.
    knots: np.ndarray | slice = slice(1, -1) if len(steps) > 8 else slice(None)
    skipped = np.rint(steps / tick) - 1
    if is_packed:
        knots = np.flatnonzero(is_tick) + 1
        skipped[~is_tick] = 0
    elif not is_exact and len(carries := _carries(steps, tick)):
        knots = carries + 1
        skipped[carries] = 0
        odd = np.flatnonzero(skipped)
        skipped[odd] = np.rint(steps[odd] / np.delete(steps, odd).mean()) - 1

    points = knots if is_packed else slice(None)
    lost = skipped
    if skipped.any() or is_break.any():
        skipped = _lasting(skipped)
        lost = skipped * (round(1 / is_tick.mean()) if is_packed else 1)
        is_break |= (lost > MAX_LOST_IN_A_ROW) & (skipped > 1)
        steps[is_break], lost[is_break] = tick, 0
        times = np.concatenate([[0], np.cumsum(steps)])
        filled = slots + np.concatenate([[0], np.cumsum(lost)])
        rough = [_strays(x[points], times[points]).mean() for x in (filled, slots)]
        if rough[0] < rough[1]:
            slots = filled
        else:
            lost[:] = 0  # It was only jitter.
    if _median(_strays(slots[points], times[points])) > (0.75 * tick) ** 2:
        raise Uneven(int(abs(steps - tick).argmax()) + 1, "the times are uneven")
    step, error = _fit_line(slots, times, knots, tick)
    if lost.any() and (abs(steps - tick)[1:-1][lost[1:-1] == 0] < 1e-3 * tick).all():
        step, error = tick, 1e-9  # The clock is exact between its stalls.
    is_break |= lost > MAX_LOST_IN_A_ROW
    lost[is_break] = 0
    holes, many = np.flatnonzero(lost), MAX_LOST_IN_A_ROW
    if (is_slower := holes[many:] - holes[:-many] == many).any():
        raise Uneven(int(holes[is_slower.argmax()]) + 1, _RATE_CHANGES)
    if (share := lost.sum() / (lost.sum() + len(times))) > MAX_LOST_SHARE:
        raise Uneven(
            int(lost.argmax()) + 1,
            f"the times are uneven, or {share:.0%} of the samples are lost, where at "
            f"most {MAX_LOST_SHARE:.0%} are filled in",
        )
    breaks = (np.flatnonzero(is_break) + 1).tolist()
    return Grid(step, error, lost if lost.any() else None, breaks, tick * is_packed)


def _carries(steps: np.ndarray, tick: float) -> np.ndarray:
    """Return the steps that rounding made one digit longer or shorter.

    Such steps recur at a steady pace, which lost samples do not.
    """
    digit = 10 ** np.floor(np.log10(tick * 1.01))
    longer, shorter = (abs(steps - tick - d) < digit / 100 for d in (digit, -digit))
    carries = np.flatnonzero(longer if longer.sum() > shorter.sum() else shorter)
    if len(carries) < 2:
        return carries[:0]
    waits = _enough(np.diff(carries))
    low, high = np.percentile(waits, [25, 75] if len(waits) > 12 else [0, 100])
    is_steady = high - low <= max(1, high / 3)
    is_throughout = (len(carries) + 1) * high > 0.95 * len(steps)
    return carries if is_steady and is_throughout else carries[:0]


def _lasting(skipped: np.ndarray) -> np.ndarray:
    """Keep the skipped ticks that the clock does not make up for soon after."""
    from scipy.ndimage import grey_closing, grey_opening  # slow to import

    # At either end, nothing tells a late time from a lost sample.
    skipped[[0, -1]] *= skipped[[0, -1]] != 1
    if skipped.min() >= 0:
        return skipped
    delay = np.cumsum(np.pad(skipped, _CATCH_UP))
    delay = grey_opening(grey_closing(delay, 3), _CATCH_UP)
    return np.diff(delay)[_CATCH_UP - 1 : -_CATCH_UP].clip(0)


def _strays(slots: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return the squared errors of short spans, which slow drift leaves small."""
    off = times - slots * ((times[-1] - times[0]) / (slots[-1] - slots[0]))
    lag = int(np.clip(len(off) // 4, 1, _LAG))
    return np.concatenate([np.square(off[k:] - off[:-k]) for k in (lag, lag + 1)])


def _median(values: np.ndarray) -> float:
    return float(np.median(_enough(values)))


def _enough(values: np.ndarray) -> np.ndarray:
    """Return as many values as it takes to settle a quantile."""
    return spread_out(values, 4001) if len(values) > 4001 else values


def _fit_line(
    slots: np.ndarray, times: np.ndarray, knots: np.ndarray | slice, tick: float
) -> tuple[float, float]:
    """Return the step and its relative error, and refuse a rate that changes."""
    x, y = slots[knots] - slots[knots].mean(), times[knots]
    step = float(x @ y / (x @ x))
    off = times - step * slots
    off -= off.mean()
    if abs(off).mean() > 0.45 * tick + 0.0015 * step * slots[-1]:
        bend = abs(off - np.linspace(off[0], off[-1], len(off))).argmax()
        raise Uneven(max(int(bend), 1), _RATE_CHANGES)
    near = np.sort(off[knots][:1000])
    spread = 2 * (near[-1 - len(near) // 4] - near[len(near) // 4])
    return step, spread / (step * (x[-1] - x[0]))


def fill(values: np.ndarray, lost: np.ndarray) -> np.ndarray:
    """Draw a straight line through the samples that are lost."""
    slots = np.arange(len(values)) + np.concatenate([[0], np.cumsum(lost)])
    filled = np.interp(np.arange(slots[-1] + 1), slots, values)
    return filled.astype(np.result_type(values, np.float32), copy=False)
