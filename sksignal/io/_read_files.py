"""Read the files that a model is to check, so that a bad one stops no other."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.utils import Bunch

from sksignal.core import Recording
from sksignal.io._bearing_columns import fault_orders
from sksignal.io._cells import split_unit
from sksignal.io._delimited import read_delimited
from sksignal.io._files import Options, as_list, format_suffix, read_text, reading
from sksignal.io._labels import (
    clean_table,
    column_key,
    column_numbers,
    list_folder,
    listed_path,
    read_table,
)
from sksignal.io._read_signal import READERS, read_pieces
from sksignal.io._spreadsheet import WORKBOOKS
from sksignal.pipeline import checks_of
from sksignal.utils import progress_bar, thread_map

_REFUSALS = (ValueError, OSError, ImportError, MemoryError)
# Any other file in a folder is tried, so that no measurement is passed over unseen.
_NO_SIGNALS = (".html", ".skops", ".py", ".md", ".pdf", ".png", ".jpg")
_FILE = re.compile("file", re.I)
_LARGEST_TABLE = 2**24  # bytes


def read_files(
    sources: str | PathLike | Iterable[str | PathLike],
    *,
    model: Any = None,
    conditions: Mapping[str, float] | None = None,
    channels: Sequence[int | str] | int | str | None = None,
    sampling_rate: float | None = None,
    progress: bool = True,
    **read_options: Any,
) -> Bunch:
    """Read each file on its own, and list those that cannot be read.

    Use this for new files that a fitted model is to check. Unlike `load_recordings`,
    it does not require the files to fit together, as `diagnose` judges each alone.

    Parameters
    ----------
    sources : path, or list of paths
        Files, folders and tables of files as in `load_recordings`, in any mix. A table
        inside a folder is read as a table. Reports, models, scripts and pictures in a
        folder are passed over.
    model : estimator, optional
        A fitted model. Its conditions, and ``rpm`` in any case, are taken from the
        table's or the file's columns of the same name.
    conditions : dict, optional
        Values such as ``{"rpm": 1480}``, for the files that do not state their own.
    channels, sampling_rate, progress, **read_options
        As in `load_recordings`.

    Returns
    -------
    Bunch
        ``data`` is a list of `Recording`. ``unreadable`` is a dict from the name of
        each other file to the reason, which `write_report` takes.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sksignal import read_files
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "a.csv").write_text("acc\\n0.1\\n-0.2\\n0.1\\n")
    ...     Path(folder, "b.csv").touch()
    ...     files = read_files(folder)
    >>> files.data
    [Recording(shape=(1, 3), channel_names=['acc'], name='a.csv')]
    >>> files.unreadable
    {'b.csv': 'The file is empty. Export or copy it again.'}
    """
    options = Options(channels, sampling_rate, **read_options)
    trained = [] if model is None else checks_of(model)
    wanted = {"rpm"}.union(*(getattr(one, "condition_ranges_", ()) for one in trained))
    files: dict[Path, dict[str, Any]] = {}
    for source in as_list(sources):
        for path, known in _files_in(Path(source).expanduser(), options, wanted):
            files.setdefault(path.resolve(), {}).update(known)
    if not files:
        raise ValueError(f"There is no file in {sources}. Check the path.")
    names = _short_names(list(files))

    with progress_bar("Reading", len(files), progress) as advance:

        def read(path: Path) -> list[Recording] | str:
            known = files[path]
            rate = sampling_rate or known.get("sampling_rate")
            try:
                if "problem" in known:
                    return known["problem"]
                own = replace(options, sampling_rate=rate)
                return [
                    _with_conditions(piece.recording, wanted, conditions or {}, known)
                    for piece in read_pieces(path, own, names[path])
                ]
            except _REFUSALS as error:
                return str(error).removeprefix(f"{path}: ")
            finally:
                advance()

        results = dict(zip(names.values(), thread_map(read, files), strict=True))
    unreadable = {name: why for name, why in results.items() if isinstance(why, str)}
    data = [x for found in results.values() if isinstance(found, list) for x in found]
    return Bunch(data=data, unreadable=unreadable)


def _files_in(
    source: Path, options: Options, wanted: set[str]
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield the files that a source stands for, with what a table says of each."""
    for path in list_folder(source) if source.is_dir() else [source]:
        if path != source and path.suffix.lower() in _NO_SIGNALS:
            continue
        if (table := _table_of_files(path, options)) is None:
            yield path, {}
            continue
        for index, name in enumerate(table["file"]):
            known = _details(table.iloc[[index]], wanted, options.decimal)
            yield listed_path(path.parent, name), known


def _table_of_files(path: Path, options: Options) -> pd.DataFrame | None:
    """Return the table if the file is one. A logger's header may say "file" too."""
    reader = READERS.get(format_suffix(path), read_delimited)
    with suppress(*_REFUSALS), reading(path):
        is_small = path.stat().st_size < _LARGEST_TABLE
        if is_small and (
            format_suffix(path) in WORKBOOKS
            or (
                reader is read_delimited
                and _FILE.search(read_text(path, options.encoding))
            )
        ):
            table, usual = read_table(path, options)
            table = table[[name for name in table if column_key(name) != "label"]]
            table = clean_table(table, options.decimal, usual)
            listed = (listed_path(path.parent, name) for name in table["file"])
            return table if any(p != path and p.is_file() for p in listed) else None
    return None


def _details(row: pd.DataFrame, wanted: set[str], decimal: str | None) -> dict:
    """Return what a table's row says of its file, or the problem with it."""
    try:
        known = {"fault_orders": fault_orders(row, decimal)[0]}
        for name in wanted | {"sampling_rate"}:
            if (numbers := column_numbers(row, name, decimal)) is not None:
                known[name] = numbers[0]
    except ValueError as error:
        return {"problem": f"In the table of files: {error}"}
    return known


def _with_conditions(
    recording: Recording,
    wanted: set[str],
    defaults: Mapping[str, float],
    listed: dict[str, Any],
) -> Recording:
    """Attach the table's conditions, or else the file's, or else the defaults."""
    keys = [split_unit(column_key(name))[0] for name in recording.channel_names or []]
    found = dict(defaults) | recording.conditions
    for name in sorted(wanted):
        if name in listed:
            found[name] = listed[name]
        elif column_key(name) in keys:
            found[name] = recording.data[keys.index(column_key(name))]
    return recording.replace(conditions=found, fault_orders=listed.get("fault_orders"))


def _short_names(paths: list[Path]) -> dict[Path, str]:
    """Name each file by as many of its last parts as it takes to tell all apart."""
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    return {path: Path(*path.parts[-depth:]).as_posix() for path in paths}
