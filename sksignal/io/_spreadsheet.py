"""Read Excel and OpenDocument workbooks."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from sksignal.io._cells import is_value, usual_decimal
from sksignal.io._column import Contents, check_width
from sksignal.io._files import (
    MAX_TEXT_BYTES,
    ContentError,
    Options,
    check_archive,
    check_size,
    listing,
    require,
)
from sksignal.io._layout import HEAD_ROWS, find_layout, table_contents

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_sheets(path: Path) -> dict[str, list[list]]:
    """Return the rows of each sheet."""
    calamine = require("python_calamine", "python-calamine", path)
    check_size(path.stat().st_size, MAX_TEXT_BYTES)
    if zipfile.is_zipfile(path):
        check_archive(path, MAX_TEXT_BYTES)
    sheets = {}
    with calamine.CalamineWorkbook.from_path(path) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            check_size(8 * sheet.total_height * sheet.total_width, MAX_TEXT_BYTES)
            sheets[name] = sheet.to_python(skip_empty_area=False)
    return sheets


def as_text(rows: list[list]) -> list[list[str]]:
    """Write cells as a text export would, where a workbook stores 3 as 3.0."""
    return [
        [
            str(c).removesuffix(".0") if isinstance(c, float) else str(c).strip()
            for c in row
        ]
        for row in rows
    ]


def _choose_sheet(sheets: dict[str, list[list]], sheet: int | str | None) -> list[list]:
    if sheet is None:
        sizes = {
            name: sum(any(map(is_value, row)) for row in as_text(rows[:HEAD_ROWS]))
            for name, rows in sheets.items()
        }
        # A sheet of notes has few rows with numbers, or none.
        names = [name for name in sheets if sizes[name] > max(sizes.values()) / 20]
        if len(names) > 1:
            raise ContentError(
                f"Several sheets hold numbers: {listing(names)}. Choose one with "
                "sheet=."
            )
        return sheets[names[0]] if names else []
    for index, name in enumerate(sheets):
        if sheet == index or str(sheet).casefold() == name.casefold():
            return sheets[name]
    raise ContentError(
        f"It has no sheet {sheet!r}. Choose from {listing(list(sheets))}."
    )


def read_spreadsheet(path: Path, options: Options) -> Contents:
    rows = _choose_sheet(read_sheets(path), options.sheet)
    check_width(len(rows[0]) if rows else 0)
    head = as_text(rows[: HEAD_ROWS + (options.header_lines or 0)])
    layout = find_layout(head, options.header_lines)
    index = pd.RangeIndex(layout.start + 1, len(rows) + 1, name="row")
    table = pd.DataFrame(rows[layout.start :], index)
    table = table.where(table != "", np.nan).infer_objects()
    return table_contents(table, layout, usual_decimal(layout.typical, "\t"))
