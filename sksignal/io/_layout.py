"""Find the samples, names and units in a grid of cells, from text or a spreadsheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, takewhile, zip_longest

import numpy as np
import pandas as pd

from sksignal.io._cells import NO_VALUE, REMARKS, UNIT, is_number, is_value, tidy
from sksignal.io._column import Column, Contents, series_values
from sksignal.io._files import ContentError
from sksignal.io._rates import header_rate

HEAD_ROWS = 1000  # The samples must start within this many rows.
N_PROBES = 7

_UNIT = re.compile(rf"[(\[].*[)\]]|-|sequence|{UNIT.pattern}", re.I)
_TIME_HEADING = re.compile(r"[#% ]*(?:t|time(?:stamp)?|x-axis) ?(?:[(\[].*)?", re.I)
_LENGTH = re.compile(
    r"^\W*(?:(?:number of )?(?:data )?(?:points|samples)|record length)"
    r"[ :=\t]+(\d+)\s*$",
    re.I | re.M,
)
_SUMMARY = re.compile(
    r"(?:m(?:in|ax)(?:imum)?|mean|median|average|avg|st\.? ?d(?:ev)?|rms|sum|total)\W*",
    re.I,
)
Row = list[str]


@dataclass
class Layout:
    """Where the samples are in a grid, and what the rows above them say."""

    start: int
    filled: list[int]  # The columns that a typical row of samples fills with values.
    width: int
    typical: list[Row]
    names: dict[int, str]
    units: dict[int, str]
    rate: float | None
    length: int  # The number of samples that the header announces, or 0.
    is_unsure: bool  # Whether the row above the start may be a damaged sample.


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _value_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if is_value(cell)]


def find_layout(rows: Sequence[Row], start: int | None) -> Layout:
    """Find the layout from the first rows of a grid, the last of which are samples."""
    late = (rows[i] for i in reversed(range(start or 0, len(rows))))
    with_values = ((row, found) for row in late if (found := _value_columns(row)))
    typical = list(islice(with_values, N_PROBES))
    patterns = Counter(tuple(found) for _, found in typical)
    if not patterns:
        raise ContentError(
            f"No rows of numbers were found in its first {HEAD_ROWS} rows. A signal "
            "needs a row per sample, with one plain number in each cell. If it starts "
            "further down, pass header_lines=."
        )
    # A damaged row has fewer values than an intact one, and a header row may too.
    filled = list(max(patterns, key=lambda p: (min(patterns[p], 3), len(p), -p[0])))
    samples = [row for row, found in typical if set(found) >= set(filled)]
    is_guessed = start is None
    if start is None:
        start = _first_sample(rows, filled, has_labels=_is_word(samples[0][0]))
        if filled[0] == 1 and not samples[0][0]:
            start += _count_settings(rows[i] for i in range(start, len(rows)))
    header = [rows[i] for i in range(start) if any(rows[i])]
    names, units = _names_and_units(header, filled)
    width = max(
        map(len, [*samples, *map(rows.__getitem__, range(start, len(rows))[:2])])
    )
    announced = _LENGTH.search("\n".join(map("\t".join, header)))
    length = int(announced[1]) if announced else 0
    above = rows[start - 1] if is_guessed and start else []
    is_unsure = (not names or len(filled) == 1) and _is_like(above, samples[0])
    rate = header_rate(header)
    return Layout(start, filled, width, samples, names, units, rate, length, is_unsure)


def _is_like(row: Row, sample: Row) -> bool:
    """Tell whether a header row looks like a damaged sample, and not a setting."""
    text = " ".join(row)
    return (
        list(map(bool, row)) == list(map(bool, sample))
        and bool(re.search(r"\d[.,]\d", text))
        and not (re.search(r"[=:#]", text) or header_rate([row]))
    )


def _first_sample(rows: Sequence[Row], filled: list[int], has_labels: bool) -> int:
    """Return the first row of samples. With ``has_labels``, they start with a word."""

    def cells(i: int) -> Row:
        row = rows[i]  # Asking for a row splits its line.
        return [_cell(row, column) for column in filled]

    start = next(i for i in range(len(rows)) if all(map(is_value, cells(i))))
    if _numbers_the_columns(map(cells, range(start, len(rows)))):
        return start + 1
    # The first samples may be damaged, and must not be taken for header. So move the
    # start up until a row holds names, units or a setting such as "Gain,10,1".
    above = [i for i in reversed(range(start)) if any(rows[i])]
    for i, higher in zip_longest(above, above[1:]):
        has_values = any(map(is_value, cells(i)))
        if not has_values and (any(map(_is_word, cells(i))) or _is_units(cells(i))):
            break
        if _is_word(rows[i][0]) and not (has_labels and has_values and len(filled) > 1):
            follows_names = higher is not None and all(map(_is_word, cells(higher)))
            if not (has_values and follows_names and len(filled) > 1):
                break
        elif not any(cells(i)) or _numbers_the_columns(map(cells, range(i, len(rows)))):
            break
        start = i
    return start


def _count_settings(rows: Iterator[Row]) -> int:
    """Count rows such as "Gain,10,1" above samples whose first cell is empty."""
    names = [row[0] for row in takewhile(lambda row: row and _is_word(row[0]), rows)]
    return len(names) if len(set(names)) == len(names) > 1 else 0


def _is_word(cell: str) -> bool:
    return not (is_value(cell) or NO_VALUE.fullmatch(cell))


def _is_units(cells: Row) -> bool:
    matches = [bool(_UNIT.fullmatch(cell)) for cell in cells if cell]
    if all(map(NO_VALUE.fullmatch, cells)):
        return len(cells) > 1 and "-" in cells
    return any(matches) and 2 * sum(matches) >= len(matches)


def _numbers_the_columns(rows: Iterator[Row]) -> bool:
    """Recognise ``0,1,2`` or ``,0,1``, which pandas writes for unnamed columns."""
    cells = next(rows)
    numbered = cells if cells[0] else cells[1:]
    counts = [[str(i + origin) for i in range(len(numbered))] for origin in (0, 1)]
    if len(cells) < 2 or numbered not in counts[: 1 + bool(cells[0])]:
        return False
    if not cells[0]:
        return True
    below = list(islice(rows, 5))
    if not below or any(row[-1].lstrip("-").isdigit() for row in below):
        return False
    # A time of 0 beside a sample of 1 looks the same, but the times go on rising.
    first = [row[0].replace(",", ".") for row in [cells, *below]]
    return not all(b > a for a, b in pairwise(pd.to_numeric(first, errors="coerce")))


def _names_and_units(header: list[Row], filled: list[int]) -> tuple[dict, dict]:
    def cells(row: Row) -> Row:
        return [_cell(row, column) for column in filled]

    def names_time(row: Row) -> bool:
        return all(cells(row)) and bool(_TIME_HEADING.fullmatch(cells(row)[0]))

    def names_columns(row: Row) -> bool:
        """Tell names from a title, or from a setting such as "Gain,10,1"."""
        is_setting = any(map(is_number, cells(row))) or re.search(r"[=:]\s*\d", row[0])
        return all(cells(row)[1:] or cells(row)) and not is_setting

    # Units, and at times a row or two of details, may stand below the names.
    rows = header[:-9:-1]
    depth = next((i for i, row in enumerate(rows[:4]) if names_time(row)), None)
    if depth is None:
        # A row of details, such as "dt = 5 ms", sets something for each column.
        depth = len(list(takewhile(lambda row: "=" in cells(row)[0], rows)))
        above = rows[depth : depth + 2]
        has_units = (
            len(above) > 1 and _is_units(cells(above[0])) and names_columns(above[1])
        )
        depth = depth + 1 if has_units else 0
        if not rows or not names_columns(rows[depth]):
            return {}, {}
    first, *names = rows[depth]
    units = next((row for row in rows[:depth] if _is_units(cells(row))), [])
    return (
        dict(enumerate([first.lstrip("#% ") or first, *names])),
        {i: cell.strip("[]() -") for i, cell in enumerate(units)},
    )


def table_contents(
    chunks: Iterable[pd.DataFrame], layout: Layout, decimal: str | None, usual: str
) -> Contents:
    """Join the chunks of a table into named columns, without blank rows or a footer.

    ``decimal`` is the mark that the user gave, and ``usual`` is the file's own.
    """
    parts: dict[int, list[Column]] = defaultdict(list)
    for chunk, following in pairwise(chain(chunks, [None])):
        is_large = bool(parts) or following is not None
        for part in _sample_columns(chunk, layout, usual, is_last=following is None):
            # Otherwise one bad cell would turn millions of numbers into objects.
            if is_large and is_number(_cell(layout.typical[0], part.position)):
                part.convert(decimal)
            parts[part.position].append(part)

    first, *later = (part.rows for part in parts[0])
    index = first.append(later)  # type: ignore[union-attr]
    contents = Contents([], doubts=_doubts(index, len(parts), layout))
    starts_with_text = parts[0][0].values.dtype == object
    for position in range(len(parts)):
        column = _joined(parts.pop(position), index)
        name, values, is_empty = column.name, column.values, pd.isna(column.values)
        # Some oscilloscopes write their settings to the left of the samples.
        is_left = position < layout.filled[0] and starts_with_text
        if not name and (is_empty.all() or (is_left and is_empty[-1])):
            continue
        if is_empty.all() or _holds_placeholders(values):
            if not REMARKS.match(name):
                contents.vacant.append(column.title)
            continue
        is_extra = not name and position > layout.filled[-1]
        if is_extra and is_empty.mean() > 0.5 and column.holds_values():
            raise ContentError(
                f"{column.place(int(is_empty.argmin()))} holds a value where other "
                "rows have none. Correct that row, or pass header_lines= if it is part "
                "of the header."
            )
        contents.columns.append(column)
    return contents


def _sample_columns(
    chunk: pd.DataFrame, layout: Layout, usual: str, is_last: bool
) -> Iterator[Column]:
    """Yield the columns of one chunk, with only the rows that hold samples."""
    cells = [series_values(series) for _, series in chunk.items()]
    empty = np.array([pd.isna(values) for values in cells])
    keep = np.asarray(~empty.all(axis=0))
    if is_last and layout.filled != [0]:
        keep[_footer_start(cells[0], empty, keep) :] = False
    rows = slice(None) if keep.all() else keep
    index, cells = chunk.index[rows], [values[rows] for values in cells]
    if layout.filled != [0] and len(index):
        _check_no_heading([cells[i] for i in layout.filled], cells[0], index)
    for position, values in enumerate(cells):
        yield Column(
            layout.names.get(position, ""),
            values.astype(np.float64) if _fits_float(values) else values,
            unit=layout.units.get(position, ""),
            rate=layout.rate,
            rows=index,
            usual_decimal=usual,
            position=position,
        )


def _joined(parts: list[Column], index: pd.Index) -> Column:
    if len(parts) == 1:
        return parts[0]
    values = np.concatenate([part.values for part in parts if len(part.values)])
    bad_cells = {line: cell for part in parts for line, cell in part.bad_cells.items()}
    return replace(parts[0], values=values, rows=index, bad_cells=bad_cells)


def _check_no_heading(
    filled: list[np.ndarray], first: np.ndarray, index: pd.Index
) -> None:
    """Refuse a row of words among the samples. Filling it in could join recordings."""
    if first.dtype != object and not pd.isna(filled[-1][0]):
        return
    rows = np.arange(len(first))
    for values in filled[:0:-1] if first.dtype != object else filled[::-1]:
        if values.dtype == object:
            codes, cells = pd.factorize(values[rows], use_na_sentinel=False)
            rows = rows[~np.array([is_value(cell) for cell in cells], bool)[codes]]
        else:
            rows = rows[pd.isna(values[rows])]
    for row in rows:
        # A heading may be a number, if one stands alone above the first sample too.
        is_word = _is_word(tidy(first[row])) and first[row] != first[row - 1]
        if is_word or (
            len(filled) > 2 and rows[0] == 0 and row == rows[-1] > 4 * len(rows)
        ):
            raise ContentError(
                f"{str(index.name).title()} {index[row]} holds '{first[row]}' and no "
                "sample. If it is a heading, the file holds several recordings in "
                "blocks: save each in its own file. If it is a message, delete it."
            )


def _holds_placeholders(values: np.ndarray) -> bool:
    """Tell whether every cell says NaN or the like, as for an unplugged sensor."""
    return values.dtype == object and all(NO_VALUE.fullmatch(tidy(v)) for v in values)


def _doubts(index: pd.Index, width: int, layout: Layout) -> list[str]:
    """Say what may be missing from a table that can be read all the same."""
    doubts = []
    if layout.is_unsure:
        doubts.append(
            f"{str(index.name).title()} {layout.start} was taken as header, but may be "
            f"a damaged sample. Pass header_lines={layout.start} if it is header."
        )
    if width == 1 and (blank := np.flatnonzero(np.diff(index) > 1)).size:
        doubts.append(
            f"The blank {index.name} {index[blank[0]] + 1} was skipped. In a lone "
            "column it may be a missing sample: write NaN there if it is."
        )
    if len(index) < layout.length:
        doubts.append(
            f"The header announces {layout.length} samples, but {len(index)} follow. "
            "The file may be truncated."
        )
    return doubts


def _footer_start(first: np.ndarray, empty: np.ndarray, is_used: np.ndarray) -> int:
    """Return where closing rows such as "[End]" or "Max,2.5" begin."""
    start = len(first)
    for row in np.flatnonzero(is_used)[::-1] if first.dtype == object else []:
        cell = str(first[row])
        is_summary = _SUMMARY.fullmatch(cell) and cell != first[0]
        is_remark = empty[1:, row].all() and not re.match(r"\W*\d|[-+.]$", cell)
        if not (is_summary or is_remark):
            break
        start = row
    return start


def _fits_float(values: np.ndarray) -> bool:
    """Tell whether whole numbers can become floats. Nanosecond clocks cannot."""
    return values.dtype.kind in "iu" and bool((abs(values[:1]) < 2**53).all())
