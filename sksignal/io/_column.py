"""The columns that every reader returns, whatever the format."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sksignal.io._cells import NO_VALUE, is_value, parse_numbers, tidy
from sksignal.io._files import MAX_COLUMNS, ContentError

# A number with something stuck to it, such as "0.5 g" or "(0.5)".
_NEARLY_A_NUMBER = re.compile(r"[-+(<>~]?\d*[.,]\d+\D{0,8}|-?\d+ \D{1,5}")
_HEADING = re.compile(r"[#/\[;=*%].*|[^\W\d][\w :=-]*")
ONE_NUMBER_A_CELL = (
    "Save it with a row per sample and one plain number in each cell, not with named "
    "values or a recording per row. Or choose other columns with channels=."
)


@dataclass(eq=False)
class Column:
    """A series of values in a file: a channel, or the times of other columns."""

    name: str  # Empty where the file gives none.
    values: np.ndarray  # Numbers, times, or cells that are still text.
    unit: str = ""
    group: str = ""  # The struct, matrix or TDMS group that holds it.
    rate: float | None = None
    start_time: pd.Timestamp | float | None = None  # A date, or seconds.
    times: "Column | None" = None
    rows: pd.Index | None = None  # Where each value stands in the file.
    usual_decimal: str = "."
    problem: str = ""  # Why it cannot be read. Raised only if it is chosen.
    position: int = 0
    # Cells that `convert` turned into NaN, by their row in the file.
    bad_cells: dict[int, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"Column {self.name!r}" if self.name else f"Column {self.position + 1}"

    def place(self, sample: int) -> str:
        if self.rows is None:
            return f"{self.title}, sample {sample}"
        return f"{self.title}, {self.rows.name} {self.rows[sample]}"

    def holds_values(self) -> bool:
        """Tell a column of numbers or times, even a damaged one, from remarks."""
        if self.values.dtype.kind != "O":
            return self.values.dtype.kind in "iufcmM"
        cells = map(tidy, pd.unique(self.values))
        return any(is_value(cell) or _NEARLY_A_NUMBER.fullmatch(cell) for cell in cells)

    def convert(self, decimal: str | None) -> None:
        """Turn text into numbers now, and keep the first bad cell for the message."""
        if self.values.dtype == object and self.rows is not None:
            cells, self.values = self.values, self.numbers(decimal, "keep")
            for row in np.flatnonzero(np.isnan(self.values))[:1]:
                self.bad_cells[self.rows[row]] = cells[row]

    def numbers(self, decimal: str | None, missing: str = "raise") -> np.ndarray:
        """Return the values as real numbers, with holes treated as ``missing`` says."""
        if self.problem:
            raise ContentError(self.problem)
        numbers = self.values
        if numbers.dtype.kind == "O":
            rows = pd.RangeIndex(len(numbers), name="sample")
            cells = pd.Series(numbers, rows if self.rows is None else self.rows, object)
            numbers = parse_numbers(
                cells.rename(self.title), decimal, self.usual_decimal
            )
        if numbers.dtype.kind not in "iuf":
            raise ContentError(
                f"{self.title} holds {numbers.dtype} values, like a spectrum or a "
                "date, where real samples are needed. Choose others with channels=."
            )
        if missing == "keep" or numbers.dtype.kind != "f" or _all_finite(numbers):
            return numbers
        known = np.isfinite(numbers)
        if missing == "interpolate" and known.any():
            samples = np.arange(len(numbers))
            filled = np.interp(samples, samples[known], numbers[known])
            return filled.astype(numbers.dtype)
        first = int(known.argmin())
        cell = self.values[first]
        if self.rows is not None:
            cell = self.bad_cells.get(self.rows[first], cell)
        found = "is empty or NaN" if pd.isna(cell) else f"holds {str(cell)!r}"
        if known.mean() < 0.5 and re.search(r"\d", str(cell)):
            raise ContentError(f"{self.place(first)} {found}. {ONE_NUMBER_A_CELL}")
        advice = "Pass missing='interpolate' or 'keep', leave"
        text = tidy(cell) if isinstance(cell, str) else ""
        if _HEADING.fullmatch(text) and not NO_VALUE.fullmatch(text):
            # Interpolating across a heading would join two recordings.
            advice = "If it heads another recording, save each in its own file. If it "
            advice += "stands for a sample, see missing=. Or leave"
        elif len(known) > 20 and known.mean() < 0.75:
            advice = "If sensors take turns or differ in rate, save each in its own "
            advice += "file. For single holes, see missing=. Or leave"
        raise ContentError(
            f"{self.place(first)} {found} where a number is needed ({(~known).sum()} "
            f"of {len(known)} values). {advice} the column out with channels=, or, if "
            "the samples start further down, pass header_lines=."
        )


def _all_finite(numbers: np.ndarray) -> bool:
    """Look at a piece at a time, as a mapped file may be larger than memory."""
    starts = range(0, len(numbers), 2**18)
    return all(np.isfinite(numbers[start : start + 2**18]).all() for start in starts)


@dataclass
class Contents:
    """What a reader found."""

    columns: list[Column]
    scalars: dict[str, float] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # These become warnings.
    vacant: list[str] = field(default_factory=list)  # Columns without any sample.
    is_long_table: bool = False  # The user says that a row is a sample.
    matrix: np.ndarray | None = None  # The columns, if they are one array already.


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ContentError(
            f"It has {n_columns} columns, more than the limit of {MAX_COLUMNS}. Save "
            "it with a row per sample and a column per channel."
        )


def common_start(columns: list[Column]) -> pd.Timestamp | float | None:
    """Return when channels start, and refuse those that are over a sample apart."""
    starts = {c: c.start_time for c in columns if c.start_time is not None}
    dates = {c: t for c, t in starts.items() if isinstance(t, pd.Timestamp)}
    seconds = {c: t.timestamp() for c, t in dates.items()} or starts
    if not seconds:
        return None
    first, last = (end(seconds, key=seconds.__getitem__) for end in (min, max))
    if (lag := seconds[last] - seconds[first]) > 1 / (first.rate or 1.0):
        raise ContentError(
            f"{last.title} starts {lag:g} s after {first.name!r}, so their samples do "
            "not line up. Choose those that start together with channels=."
        )
    return first.start_time


def series_values(series: pd.Series) -> np.ndarray:
    """Return a pandas column as numbers, times or objects, whatever backs it."""
    if isinstance(series.dtype, pd.DatetimeTZDtype):
        return series.dt.tz_convert(None).to_numpy()
    values = series.to_numpy()
    return (
        values if values.dtype.kind != "O" else series.to_numpy(object, na_value=np.nan)
    )


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """Return the columns of a DataFrame, and its index if that has a meaning."""
    check_width(frame.shape[1])
    if any(frame.index.names) or frame.index.dtype.kind in "mM":
        frame = frame.reset_index(allow_duplicates=True)
    return [
        Column(str(name), series_values(series), position=position)
        for position, (name, series) in enumerate(frame.items())
    ]
