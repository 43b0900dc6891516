"""Tell time columns from channels, and get the sampling rate out of them."""

import re

import numpy as np
import pandas as pd

from sksignal.io._cells import TIME, split_unit, tidy
from sksignal.io._column import Column
from sksignal.io._files import ContentError
from sksignal.io._rates import SECONDS, round_rate

_DAY = 86400.0
_TIME_NAME = re.compile(
    r"(?:(?:elapsed|rel|relative|abs|absolute|unix|epoch|utc|sample) ?)?"
    r"(?:time(?: ?stamps?)?|date ?time|elapsed|x value|"
    r"zeit|temps|tiempo|tijd|czas|время|时间|時間|시간)"
)
# These also name channels (T is often a temperature), so the values must agree.
_MAYBE_TIME_NAME = re.compile(
    r"t|ts|tout|x|x axis|epoch|date|tempo|.*(?:time|elapsed).*|"
)
_INDEX_NAME = re.compile(
    r"i|n|no|nr|id|idx|index|row|seq|sequence|count|counter|point|unnamed 0|"
    r"record|samples? ?(?:no|nr|id|index|number)?"
)
_FREQUENCY_NAME = re.compile(r"f|freq|frequency|frequenz|hz|order|orders")


class UnevenTimes(ContentError):
    """Times that no single sampling rate explains."""


def _name_and_unit(column: Column) -> tuple[str, str]:
    """Read ``Time (ms)``, ``time_ms`` and ``time/ms`` alike."""
    name, unit = split_unit(
        re.sub(r"\[\d+\]$", "", column.name.removeprefix(column.group))
    )
    name = re.sub(r"(time|stamp|elapsed)([mun]s|millis|micros)$", r"\1 \2", name)
    words = re.findall(r"[^\W_]+", name)
    if not unit and words and (words[-1] in SECONDS or words[-1] == "hz"):
        unit = words.pop()
    return " ".join(words), unit or tidy(column.unit).casefold()


def _holds_times(column: Column) -> bool:
    if column.values.dtype.kind != "O":
        return column.values.dtype.kind in "mM"
    matches = [TIME.fullmatch(tidy(cell)) for cell in column.values[:9]]
    return 2 * sum(map(bool, matches)) > len(matches)


def rises_steadily(column: Column, decimal: str | None) -> bool:
    """Tell whether the values count or keep time, if perhaps with gaps."""
    if len(column.values) < 3 or column.values.dtype.kind == "c":
        return False
    values = column.numbers(decimal, "keep")[:1000].astype(np.float64)
    steps = np.diff(values[np.isfinite(values)])
    if len(steps) and steps.min() == steps.max():
        return steps[0] > 0
    if not len(steps) or (steps < 0).mean() > 0.02 or not (steps > 0).any():
        return False
    step = np.median(steps[steps > 0])
    is_regular = abs(steps - step) <= 0.1 * step
    # Rounded times stand still or step unevenly, but keep close to a line.
    is_straight = abs(np.cumsum(steps - steps.mean())).max() <= step
    return is_regular.mean() >= 0.75 or (
        len(steps) > 30 and is_straight and (steps > 0).sum() > 9
    )


def axis_kind(column: Column, columns: list[Column], decimal: str | None) -> str | None:
    """Return "time", "index" or "frequency", or None for a channel."""
    name, unit = _name_and_unit(column)
    if _holds_times(column) or _TIME_NAME.fullmatch(name):
        return "time"
    if len(columns) == 1:
        return None
    is_first = column is columns[0] or column.name == f"{column.group}[0]"
    if _FREQUENCY_NAME.fullmatch(name) or (unit in ("hz", "khz") and name in ("", "x")):
        steps = np.diff(column.numbers(decimal, "keep"))
        return "frequency" if len(steps) > 1 and (steps > 0).all() else None
    if _INDEX_NAME.fullmatch(name) or unit == "sequence" or column.name == "#":
        # Further right, a rising "n" may be the shaft speed.
        counts = is_first or np.diff(column.numbers(decimal, "keep")[:2]).tolist() == [
            1
        ]
        return "index" if counts and rises_steadily(column, decimal) else None
    if name == "x" and not unit and any(c.name.casefold() == "y" for c in columns):
        return None
    may_be_time = unit in SECONDS or (
        _MAYBE_TIME_NAME.fullmatch(name) and (name or is_first)
    )
    return "time" if may_be_time and rises_steadily(column, decimal) else None


def _parse_times(column: Column) -> np.ndarray:
    """Return written dates and times of day as seconds."""
    cells = pd.Series(column.values).map(tidy).str.replace(",", ".")
    if re.match(r"\d{4}-\d\d-", cells[0]):
        stamps = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
        return (stamps - stamps.min()).dt.total_seconds().to_numpy()
    parts = cells.str.extract(f"^{TIME.pattern}$")
    fields = parts["clock"].fillna("0:0:0").str.split(":", expand=True).astype(float)
    # Two fields are hours and minutes, but Excel shows minutes and seconds as 12:34.5.
    is_short = fields.shape[1] == 2 and "." in cells[0][-4:]
    weights = [60, 1] if is_short else [3600, 60, 1, 1e-3]
    seconds = fields.fillna(0).to_numpy() @ weights[: fields.shape[1]]
    if parts["half"].notna().any():
        seconds = seconds % (_DAY / 2) + _DAY / 2 * (parts["half"].str.lower() == "pm")
    if parts["date"].isna().all():
        return np.unwrap(np.where(parts["clock"].isna(), np.nan, seconds), period=_DAY)
    # Whether the day or the month comes first shows in which keeps the dates closer.
    days = [
        pd.to_datetime(parts["date"], format="mixed", dayfirst=first, errors="coerce")
        for first in (False, True)
    ]
    dates = min(days, key=lambda day: day.max() - day.min())
    return np.asarray(seconds + (dates - dates.min()).dt.total_seconds())


def _offsets(column: Column, decimal: str | None) -> tuple[np.ndarray, float | None]:
    """Return the times since the first, and their unit in seconds if it is known."""
    values = column.values
    if values.dtype.kind in "mM":
        return (values - values[0]) / np.timedelta64(1, "s"), 1.0
    if _holds_times(column):
        times = _parse_times(column)
        return times - times[0], 1.0
    values = column.numbers(decimal, "keep")
    values = values.astype(
        np.float64 if values.dtype.kind == "f" else np.int64, copy=False
    )
    offsets = np.asarray(values - (values[0] if np.isfinite(values[0]) else 0), float)
    name, unit = _name_and_unit(column)
    if unit:
        return offsets, SECONDS.get(unit)
    for seconds in (1.0, 1e-3, 1e-6, 1e-9):
        if 6e8 < values[0] * seconds < 5e9:  # Since 1970, in the years 1989 to 2128.
            return offsets, seconds
    if (offsets == offsets.round()).all():  # They may count samples or ticks.
        return offsets, None
    # Spreadsheets count days since 1900, and MATLAB since the year 0. Such numbers may
    # also be seconds, unless they would then give a rate of 86 kHz or more.
    if 3e4 < values[0] < 7e4 or 7.25e5 < values[0] < 7.65e5:
        if "date" in name or np.median(np.diff(offsets)) < 1.005 / _DAY:
            return offsets, _DAY
        return offsets, None if "stamp" in name else 1.0
    return offsets, 1.0


def axis_rate(column: Column, decimal: str | None) -> float | None:
    """Return the rate that a time column gives, after checking that it is even."""
    offsets, seconds = _offsets(column, decimal)
    if not (known := np.isfinite(offsets)).all():
        raise UnevenTimes(f"{column.place(int(known.argmin()))} is not a time.")
    if len(offsets) < 2:
        return None
    steps = np.diff(offsets)
    low, high = steps.min(), steps.max()
    if low == high > 0:
        return seconds and round_rate(low * seconds, 1e-9)
    samples = np.arange(len(offsets))
    is_regular = high - low < 0.9 * low
    ticks = np.flatnonzero(steps > 0.75 * high) + 1
    # A clock with too few digits stands still, or takes one step and two by turns.
    is_rounded = (
        min(len(ticks), len(steps) - len(ticks)) >= 4 and 0 <= low < 0.51 * high
    )
    if is_rounded and low == 0:
        samples = ticks
    step = (offsets[samples[-1]] - offsets[samples[0]]) / (samples[-1] - samples[0])
    drift = np.ptp(offsets[samples] - step * samples)
    if (
        not (is_regular or (is_rounded and (low == 0 or high < 2.02 * low)))
        or drift > 1.5 * step
    ):
        usual = np.median(steps)
        worst = int(abs(steps - usual).argmax())
        raise UnevenTimes(
            f"{column.place(worst + 1)} is {steps[worst]:.6g} after the one before, "
            f"and the usual step is {usual:.6g}: the times are uneven or have a gap."
        )
    if seconds is None:
        return None
    span = step * (samples[-1] - samples[0])
    return round_rate(step * seconds, max(drift / span, 1e-9))
