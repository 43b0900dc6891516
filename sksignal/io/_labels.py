"""Find the files of a collection and their labels, in a table or in folders."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from sksignal.io._cells import is_number, split_unit, tidy, usual_decimal
from sksignal.io._column import Column
from sksignal.io._delimited import SEPARATORS, split
from sksignal.io._files import ContentError, Options, format_suffix, listing, read_text
from sksignal.io._layout import HEAD_ROWS
from sksignal.io._read_signal import READERS
from sksignal.io._spreadsheet import WORKBOOKS, as_text, read_sheets

_LITTER = re.compile(
    r"(?:\.|~\$|readme).*|license(?:\..*)?|thumbs\.db|desktop\.ini|__macosx|"
    r".*\.tdms_index",
    re.I,
)


def _key(name: object) -> str:
    return tidy(name).lstrip("# ").casefold()


def _is_header(row: list) -> bool:
    return {"file", "label"} <= set(map(_key, row))


def _grids(path: Path, options: Options) -> Iterator[tuple[dict[int, list[str]], str]]:
    """Yield the rows from the header on, by number, and their separator."""
    if format_suffix(path) in WORKBOOKS:
        for rows in map(as_text, read_sheets(path).values()):
            for start, row in enumerate(rows[:HEAD_ROWS]):
                if _is_header(row):
                    yield dict(enumerate(rows[start:], start + 1)), "\t"
        return
    # A label must be exact, so here a byte that cannot be decoded is an error.
    text = read_text(path, options.encoding, errors="strict")
    lines = io.StringIO(text, newline=None).readlines()
    for start, line in enumerate(lines[:HEAD_ROWS]):
        for mark in SEPARATORS:
            if _is_header(split(line, mark)):
                body = [x.strip() if mark == " " else x for x in lines[start:]]
                reader = csv.reader(body, delimiter=mark, skipinitialspace=True)
                yield dict(enumerate(reader, start + 1)), mark


def read_table(path: Path, options: Options) -> tuple[pd.DataFrame, str]:
    """Return a labels table as text, indexed by row, and its usual decimal mark."""
    rows, separator = next(_grids(path, options), ({}, ""))
    if not rows:
        raise ContentError(
            "No row names the columns 'file' and 'label'. A labels table needs both; a "
            "single recording is read with read_signal."
        )
    header = rows.pop(min(rows))
    named = [position for position, name in enumerate(header) if name.strip()]
    for number, row in rows.items():
        if any(cell.strip() for cell in row[named[-1] + 1 :]):
            raise ContentError(
                f"Row {number} has more cells than there are column names. Name every "
                "column, and put a cell that holds the separator in quotes."
            )
    cells = [
        [row[i].strip() if i < len(row) else "" for i in named] for row in rows.values()
    ]
    table = pd.DataFrame(cells, list(rows), [header[i] for i in named], dtype=object)
    return table.where(table != ""), usual_decimal(cells, separator)


def clean_table(table: pd.DataFrame, decimal: str | None, usual: str) -> pd.DataFrame:
    """Check a labels table, and give its columns their types."""
    table = table.rename(columns=_key).rename_axis("row").dropna(how="all")
    if not _is_header(list(table)) or table.columns.has_duplicates:
        raise ContentError(
            f"The columns are {listing(list(table))}. A labels table needs 'file' and "
            "'label', and each name once."
        )
    blank = table[["file", "label"]].isna() | table[["file", "label"]].isin(["-"])
    first = table.iloc[:1].dropna(axis=1).to_numpy().ravel()
    if blank[:1].all(axis=None) and not any(is_number(tidy(cell)) for cell in first):
        table = table[1:]  # A row of units.
    if table.empty:
        raise ContentError("The table lists no recordings. Add a row for each file.")
    for name in ("file", "label"):
        if table[name].hasnans:
            raise ContentError(
                f"Row {table[name].isna().idxmax()} has no {name}. Fill it in, or "
                "delete the row."
            )
    typed = {
        name: _typed(table[name], decimal, usual) for name in table if name != "file"
    }
    return table.assign(file=table["file"].map(str), **typed).infer_objects()


def _typed(cells: pd.Series, decimal: str | None, usual: str) -> pd.Series:
    """Return numbers as numbers, and text with one spelling for each value."""
    texts = cells.dropna()
    if texts.empty or not all(isinstance(cell, str) for cell in texts):
        return cells
    if all(is_number(tidy(cell)) for cell in texts):
        column = Column(
            str(cells.name),
            cells.to_numpy(object),
            rows=cells.index,
            usual_decimal=usual,
        )
        numbers = pd.Series(column.numbers(decimal, "keep"), cells.index)
        # Long serial numbers would be rounded into each other, and so would the
        # labels 1.1 and 1.10.
        is_whole = (numbers % 1 == 0).all()
        merges = cells.name == "label" and numbers.nunique() < texts.nunique()
        if numbers.abs().max() < 2**53 and (is_whole or not merges):
            return numbers.astype(np.int64) if is_whole else numbers
    texts = texts.map(lambda cell: " ".join(unicodedata.normalize("NFC", cell).split()))
    spelling = {_key(text): text for text in texts.value_counts().index[::-1]}
    return texts.map(lambda text: spelling[_key(text)]).reindex(cells.index)


def condition_values(
    table: pd.DataFrame, name: str, decimal: str | None
) -> np.ndarray | None:
    """Return the numbers in the column called ``name``, if there is one."""
    for key in table:
        if _key(name) in (key, split_unit(key)[0]):
            column = Column(key, table[key].to_numpy(object), rows=table.index)
            numbers = column.numbers(decimal, "keep")
            if not (known := np.isfinite(numbers)).all():
                row = int(known.argmin())
                found = "nothing" if pd.isna(cell := column.values[row]) else repr(cell)
                raise ContentError(f"{column.place(row)} holds {found}. Give a number.")
            return numbers
    return None


def locate(table: pd.DataFrame, folder: Path) -> list[Path]:
    """Return the path of each row's file."""
    rows: dict[Path, int] = {}
    for row, name in table["file"].items():
        path = folder / Path(name.replace("\\", "/")).expanduser()
        if not path.is_file():
            near = get_close_matches(
                path.name, [p.name for p in path.parent.glob("*")], 1
            )
            raise FileNotFoundError(
                f"Row {row} of the labels table lists {name!r}, but there is no file "
                f"{path}. Paths start at the table's folder."
                + (f" The closest name there is {near[0]!r}." if near else "")
            )
        if rows.setdefault(path := path.resolve(), row) != row:
            raise ContentError(
                f"Rows {rows[path]} and {row} both list {name!r}, which could then be "
                "in the training set and the test set at once. Delete one of them."
            )
    return list(rows)


def scan_folders(folder: Path) -> pd.DataFrame:
    """Return the labels table of a folder with a subfolder per class."""
    rows, skipped = [], []
    for child in sorted(folder.iterdir()):
        # rglob does not enter a linked folder, but starts in one.
        for path in sorted(child.rglob("*")) if child.is_dir() else [child]:
            name = path.relative_to(folder)
            if path.is_dir() or any(map(_LITTER.fullmatch, name.parts)):
                continue
            is_known = format_suffix(path) in READERS
            if is_known and path != child:
                rows.append((name.as_posix(), child.name))
            elif is_known or path != child:
                skipped.append(name)
    if not rows:
        raise ValueError(
            f"{folder} has no subfolders with recordings. Give each class a subfolder, "
            "or pass a table with the columns 'file' and 'label'."
        )
    if skipped:
        warnings.warn(
            f"Files in {folder} of unknown format, or in no class's subfolder, were "
            f"left out: {listing(skipped, 5)}. To read them, list them in a labels "
            "table, and pass the table.",
            stacklevel=3,
        )
    return pd.DataFrame(rows, columns=["file", "label"])
