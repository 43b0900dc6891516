"""Read delimited text."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from sksignal.io._cells import is_number, is_value, proves, tidy, unclear_decimal
from sksignal.io._column import Contents, check_width
from sksignal.io._files import ContentError, Options, read_text
from sksignal.io._layout import HEAD_ROWS, Layout, find_layout, probes, table_columns

SEPARATORS = "\t;|, "
_WORD = re.compile(r'"[^"]*"|\S+(?: ?[(\[][^)\]]*[)\]])?')
_COMMA_NUMBER = re.compile(r"-?\d+(?:,\d+(?:[eE][-+]?\d+)?)?")


def split(line: str, separator: str) -> list[str]:
    """Split one line into cells. A space stands for any run of white space."""
    if separator == " ":
        return [word.strip('"') for word in _WORD.findall(line.lstrip("#% "))]
    check_width(line.count(separator))
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


class _Rows(Sequence):
    """Lines that are split only when looked at, as most of them never are."""

    def __init__(self, lines: list[str], separator: str) -> None:
        self.lines, self.separator = lines, separator

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: Any) -> Any:
        return split(self.lines[index], self.separator)


def read_delimited(path: Path, options: Options) -> Contents:
    """Look at the first lines for the dialect, and leave the rest to pandas."""
    stream = io.BytesIO(data := read_text(path, options.encoding).encode())
    n_lines = HEAD_ROWS + (options.header_lines or 0)
    lines = _first_lines(data, n_lines)
    late = probes(lines[options.header_lines :])
    separator = _find_separator(late)
    typical = [split(line, separator) for line in late]
    layout = find_layout(_Rows(lines, separator), typical, options.header_lines)
    decimal = options.decimal
    if separator == "," and _is_one_column(lines, layout, decimal):
        separator, decimal = ";", ","
        typical = [split(line, separator) for line in late]
        layout = find_layout(_Rows(lines, separator), typical, options.header_lines)
    decimal = decimal or usual_decimal(typical, separator)

    stream.seek(sum(len(line.encode()) for line in lines[: layout.start]))
    width = max(
        map(len, [*typical, *(split(x, separator) for x in lines[layout.start :][:3])])
    )
    check_width(width)
    if separator == "\t" and data.find(b"\t\t", stream.tell()) >= 0:
        stream = io.BytesIO(_close_doubled_tabs(stream.read(), typical))
    table = _parse(stream, separator, decimal, width, layout.start + 1)
    if separator == " ":
        _check_no_short_rows(table, layout)
    return Contents(table_columns(table, layout, decimal))


def _first_lines(data: bytes, n_lines: int) -> list[str]:
    size = 2**14
    while len(lines := data[:size].splitlines(keepends=True)) <= n_lines and size < len(
        data
    ):
        size *= 4
    return [line.decode() for line in lines[:n_lines]]


def _find_separator(lines: list[str]) -> str:
    """Return the separator that leaves most of the text inside numbers and times."""

    def score(separator: str) -> int:
        rows = [
            split(line, separator) for line in lines if separator in line.strip(" ")
        ]
        cells = [cell for row in rows if len(row) > 1 for cell in row]
        return sum(len(cell) for cell in cells if is_value(tidy(cell)))

    text = "".join(lines)
    present = [separator for separator in SEPARATORS if separator in text]
    if len(present) == 1 and present != [" "]:
        return present[0]
    return max([";", *present], key=score)


def _is_one_column(lines: list[str], layout: Layout, decimal: str | None) -> bool:
    """Tell whether ``0,435`` is one number or two, and refuse to guess."""
    body = [line.strip() for line in lines[layout.start :][:200] if line.strip()]
    if decimal == "." or not body or any(mark in body[0] + body[-1] for mark in '."'):
        return False
    is_single = all(map(_COMMA_NUMBER.fullmatch, body))
    if decimal == "," and is_single:
        return True
    # Nobody writes the whole numbers -0 and 035.
    is_proven = any(re.search(r"^-0,|,-0,|\d,0\d+(?![\d:./-])", line) for line in body)
    has_names = len(layout.names) > 1
    counts = [line.partition(",")[0] for line in body]
    is_counted = (
        len(body) > 2
        and all(map(str.isdigit, counts))
        and len(set(counts)) == len(body)
        and sorted(counts, key=int) == counts
    )
    if is_single and not has_names and not is_counted:
        if is_proven or (layout.start and "0" in counts):
            return True
    elif not is_proven and not _has_half_the_names(lines, layout):
        return False
    raise (
        unclear_decimal(f"Line {layout.start + 1}", body[0])
        if is_single
        else ContentError(
            f"Line {layout.start + 1} holds {body[0]!r}: its commas seem to part both columns "
            "and decimals. Export it with semicolons, or pass decimal='.' if these are whole numbers."
        )
    )


def _has_half_the_names(lines: list[str], layout: Layout) -> bool:
    if layout.names or not layout.start:
        return False
    return 1 < len(split(lines[layout.start - 1], ",")) < len(layout.filled)


def usual_decimal(rows: list[list[str]], separator: str) -> str:
    """Return the decimal mark of a table. Semicolons go with decimal commas."""
    cells = [cell for row in rows for cell in row if "," in cell and is_number(cell)]
    has_comma = any(separator == ";" or proves(",", cell) for cell in cells)
    return "," if has_comma else "."


def _close_doubled_tabs(body: bytes, typical: list[list[str]]) -> bytes:
    """Drop the tabs that only align a row which has all its cells."""
    n_cells = max(sum(map(bool, row)) for row in typical)
    width = min(
        len("\t".join(row).rstrip("\t").split("\t"))
        for row in typical
        if sum(map(bool, row)) == n_cells
    )

    def close(line: bytes) -> bytes:
        cells = line.rstrip().split(b"\t")
        if len(cells) > width and sum(map(bool, cells)) == n_cells == width:
            return b"\t".join(filter(None, cells))
        return line

    return b"\n".join(close(x) if b"\t\t" in x else x for x in body.splitlines())


def _parse(
    stream: io.BytesIO, separator: str, decimal: str, width: int, first_line: int
) -> pd.DataFrame:
    """Return the rows of samples, indexed by their line in the file."""
    try:
        chunks = list(
            pd.read_csv(
                stream,
                sep=r"\s+" if separator == " " else separator,
                decimal=decimal,
                names=range(width),
                index_col=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
                chunksize=max(2**20 // width, 1024),
            )
        )
    except pd.errors.ParserError as error:
        if not (match := re.search(r"in line (\d+), saw (\d+)", str(error))):
            raise
        raise ContentError(
            f"Line {int(match[1]) + first_line - 1} has {match[2]} cells where other "
            f"rows have {width}. Mend that line."
        ) from None
    table = pd.concat(chunks) if len(chunks) > 1 else chunks[0]
    table.index = pd.RangeIndex(first_line, first_line + len(table), name="line")
    return table


def _check_no_short_rows(table: pd.DataFrame, layout: Layout) -> None:
    """Between spaces, a missing value moves the rest of its row to other columns."""
    is_short = (
        table[layout.filled[-1]].isna()
        & table[layout.filled[0]].map(str).str.match(r"\W?\d")
        if table[layout.filled[-1]].hasnans
        else None
    )
    if is_short is not None and is_short.any():
        raise ContentError(
            f"Line {is_short.idxmax()} lacks a value, and spaces do not show which. "
            "Mend that line."
        )
