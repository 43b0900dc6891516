"""Find the samples, names and units in a grid of cells, from text or a spreadsheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from sksignal.io._cells import NO_VALUE, is_number, is_value
from sksignal.io._column import Column, series_values
from sksignal.io._files import ContentError
from sksignal.io._rates import header_rate

HEAD_ROWS = 1000  # The samples must start within this many rows.
N_PROBES = 9

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%]|\S+/\S+|°.?|[mnk\u00b5\u03bcu]?(?:s|g|v|a|n|m|pa|hz|nm|w)|"
    r"(?:milli|micro)?(?:sec|second|volt|amp|newton)s?|rpm|bar|psi|deg.?|db|sequence",
    re.I,
)
Row = list[str]


@dataclass
class Layout:
    """Where the samples are in a grid, and what the rows above them say."""

    start: int
    filled: list[int]  # The columns that a typical row of samples fills with values.
    names: dict[int, str]
    units: dict[int, str]
    rate: float | None


def probes(rows: list) -> list:
    """Return the last few of the leading rows that are not blank."""
    found = []
    for row in reversed(rows):
        if any(c.strip(" \t\r\n,;") for c in ([row] if isinstance(row, str) else row)):
            found.append(row)
            if len(found) == N_PROBES:
                break
    return found[::-1]


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _value_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if is_value(cell)]


def find_layout(rows: Sequence[Row], typical: list[Row], start: int | None) -> Layout:
    """Find the layout of the leading ``rows``, given some ``typical`` late ones."""
    patterns = Counter(tuple(_value_columns(row)) for row in typical)
    del patterns[()]
    if not patterns:
        raise ContentError(
            f"No rows of numbers were found in its first {HEAD_ROWS} rows. A signal "
            "needs a row per sample, with plain numbers. If it starts further down, "
            "pass header_lines=."
        )
    filled = list(max(patterns, key=lambda p: (patterns[p], len(p))))
    if start is None:
        start = _first_sample(rows, filled, typical)
    header = [rows[i] for i in range(start) if any(rows[i])]
    names, units = _names_and_units(header, filled)
    return Layout(start, filled, names, units, header_rate(header))


def _first_sample(rows: Sequence[Row], filled: list[int], typical: list[Row]) -> int:
    def n_values(i: int) -> int:
        return sum(is_value(_cell(rows[i], column)) for column in filled)

    start = next(i for i in range(len(rows)) if n_values(i) == len(filled))
    below = [rows[i] for i in range(start + 1, min(start + 6, len(rows)))]
    if _numbers_the_columns(rows[start], below, filled):
        return start + 1
    # Damaged samples must not pass for header. They lie between the names and the
    # first sound row, or lack the label that starts a line such as "Gain,10,1".
    has_labels = any(_is_word(row[0]) for row in typical[-1:])
    first = start
    is_header = False
    for i in reversed(range(start)):
        cells = [_cell(rows[i], column) for column in filled]
        if not any(rows[i]):
            continue
        if not n_values(i) and any(map(_is_word, cells)):
            if not (is_header and first - i == 2 and all(map(_is_word, cells))):
                break
            return i + 1
        if _is_word(rows[i][0]) and not (has_labels and len(filled) > 1):
            if _numbers_the_columns(rows[i], below, filled):
                break
            is_header = True
        elif not is_header and not _is_units(cells):
            first = i
    return first


def _is_word(cell: str) -> bool:
    return not (is_value(cell) or NO_VALUE.fullmatch(cell))


def _is_units(cells: Row) -> bool:
    cells = [cell for cell in cells if cell]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells) - 1 >= 0


def _numbers_the_columns(row: Row, below: list[Row], filled: list[int]) -> bool:
    """Recognise ``0,1,2`` or ``,0,1``, which pandas writes for unnamed columns."""
    cells = [_cell(row, column) for column in filled]
    numbered = cells if is_value(cells[0]) else cells[1:]
    counts = [[str(i + origin) for i in range(len(numbered))] for origin in (0, 1)]
    if len(cells) < 2 or numbered not in counts:
        return False
    if numbered is not cells:
        return numbered == counts[0] or _is_word(cells[0])
    first = [_cell(r, filled[0]).replace(",", ".") for r in [row, *below]]
    last = [_cell(r, filled[-1]) for r in below]
    if not below or any(cell.lstrip("-").isdigit() for cell in last):
        return False
    # A time of 0 beside a sample of 1 looks the same, but the times go on rising.
    return not all(b > a for a, b in pairwise(pd.to_numeric(first, errors="coerce")))


def _names_and_units(header: list[Row], filled: list[int]) -> tuple[dict, dict]:
    def spans_the_samples(row: Row) -> bool:
        return all(_cell(row, column) for column in filled[1:] or filled)

    def read(row: Row) -> dict[int, str]:
        return dict(enumerate([row[0].lstrip("#% ") or row[0], *row[1:]]))

    if not header:
        return {}, {}
    *above, last = header
    cells = [_cell(last, column) for column in filled]
    if above and _is_units(cells) and spans_the_samples(above[-1]):
        upper = [_cell(above[-1], column) for column in filled]
        # The "g" of a lone column is a unit; "a" under a title is a name.
        if not any(map(is_number, upper)):
            return read(above[-1]), {i: c.strip("[]() ") for i, c in enumerate(last)}
    if spans_the_samples(last) and not any(map(is_value, cells)):
        return read(last), {}
    if _is_word(cells[0]) and all(cell.isdigit() for cell in cells[1:]):
        return {filled[0]: cells[0]} if cells[1:2] in (["0"], ["1"]) else {}, {}
    return {}, {}


def table_columns(table: pd.DataFrame, layout: Layout, decimal: str) -> list[Column]:
    """Name the columns of the rows of samples, less blank rows and a footer."""
    cells = [series_values(series) for _, series in table.items()]
    empty = np.array([pd.isna(values) for values in cells])
    keep = ~empty.all(axis=0)
    for row in np.flatnonzero(keep)[: -N_PROBES // 2 : -1]:
        text = cells[0][row]
        is_footer = isinstance(text, str) and not re.match(r"\W?\d", text)
        if not (is_footer and layout.filled != [0] and empty[1:, row].all()):
            break
        keep[row] = False
    if not keep.any():
        raise ContentError("No samples follow its header. Check header_lines=.")
    if len(layout.filled) == 1 and empty[layout.filled[0]][~empty.all(axis=0)].size:
        # Alone in its row, an empty cell cannot be told from a blank row.
        if (~empty).any(axis=1).sum() == 1:
            first, *_, last = np.flatnonzero(keep)[[0, -1]]
            keep[first:last] = True
    rows = slice(None) if keep.all() else keep
    columns = []
    for position, values in enumerate(cells):
        name = layout.names.get(position, "")
        # Some oscilloscopes write their settings to the left of the samples.
        is_setting = not name and position < layout.filled[0]
        if is_setting or empty[position].all():
            continue
        values = values[rows]
        column = Column(
            name,
            values.astype(np.float64) if _fits_float(values) else values,
            unit=layout.units.get(position, ""),
            rate=layout.rate,
            rows=table.index[rows],
            usual_decimal=decimal,
            position=position,
        )
        if not name and position > layout.filled[-1] and column.holds_values():
            stray = column.place(int(empty[position][rows].argmin()))
            if empty[position][rows].any():
                raise ContentError(
                    f"{stray} holds a value where other rows have none. Mend that row; "
                    "a comma inside a number needs quotes or another separator."
                )
        columns.append(column)
    return columns


def _fits_float(values: np.ndarray) -> bool:
    """Whole numbers become floats, except nanosecond clocks, which would be rounded."""
    return values.dtype.kind in "iu" and abs(int(values[0])) < 2**53
