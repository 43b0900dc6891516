"""Read a labelled collection of files."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import Progress
from sklearn.utils import Bunch

from sksignal.core import Recording
from sksignal.io._assemble import match_first
from sksignal.io._files import Options, as_list, reading
from sksignal.io._labels import (
    clean_table,
    condition_values,
    locate,
    read_table,
    scan_folders,
)
from sksignal.io._leaks import warn_of_copies, warn_of_tags
from sksignal.io._read_signal import read_recording
from sksignal.utils import thread_map


def load_recordings(
    source: str | PathLike | pd.DataFrame,
    *,
    conditions: Sequence[str] = (),
    channels: Sequence[int | str] | int | str | None = None,
    sampling_rate: float | None = None,
    lazy: bool = False,
    progress: bool = True,
    **read_options: Any,
) -> Bunch:
    """Read labelled recordings, in parallel.

    Parameters
    ----------
    source : str, path-like or DataFrame
        A folder with a subfolder per class, or a table (text or a workbook) with the
        columns ``file`` and ``label``. Paths start at the table's folder, and for a
        DataFrame at the current one. A column ``sampling_rate`` is used as such.
    conditions : list of str, default=()
        Operating conditions such as ``"rpm"`` to attach to each recording. Each is a
        column of the table, or else a column or a single number in every file.
    channels : list of int or str, optional
        The channels to keep, as in `read_signal`.
    sampling_rate : float, optional
        In Hz. It replaces the files' rate, with a warning if one contradicts it.
    lazy : bool, default=False
        Leave the samples on disk and read them when they are needed, for collections
        larger than memory. The recordings then pickle as paths.
    progress : bool, default=True
        Show a progress bar in a terminal or a notebook.
    **read_options
        ``time_column``, ``missing``, ``decimal``, ``header_lines``, ``sheet`` and
        ``encoding``, as in `read_signal`. ``decimal`` and ``encoding`` also hold for
        the table.

    Returns
    -------
    Bunch
        ``data`` is a list of `Recording`, ``target`` an array of their labels, and
        ``metadata`` the table as a DataFrame, with its column names in lower case.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sksignal import load_recordings
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "a.csv").write_text("acc\\n0.1\\n-0.2\\n0.1\\n")
    ...     _ = Path(folder, "labels.csv").write_text("file,label,rpm\\na.csv,worn,900")
    ...     runs = load_recordings(Path(folder, "labels.csv"), conditions=["rpm"])
    >>> runs.data
    [Recording(shape=(1, 3), channel_names=['acc'], conditions={'rpm': 900.0})]
    >>> runs.target.tolist()
    ['worn']
    """
    options = Options(channels, sampling_rate, lazy=lazy, **read_options)
    names = as_list(conditions)
    path = Path() if isinstance(source, pd.DataFrame) else Path(source).expanduser()
    with nullcontext() if path.is_dir() else reading(path):
        if isinstance(source, pd.DataFrame):
            table, usual = source.reset_index(drop=True), "."
        elif path.is_dir():
            table, usual = scan_folders(path), "."
        else:
            table, usual = read_table(path, options)
        table = clean_table(table, options.decimal, usual)
        paths = locate(table, path if path.is_dir() else path.parent)
        columns = {n: condition_values(table, n, options.decimal) for n in names}
        rates = condition_values(table, "sampling_rate", options.decimal)
    listed = {name: values for name, values in columns.items() if values is not None}
    options = replace(
        options, conditions=[name for name in names if name not in listed]
    )

    console = Console(stderr=True)
    is_shown = progress and (console.is_terminal or console.is_jupyter)
    with Progress(console=console, transient=True, disable=not is_shown) as bar:
        task = bar.add_task("Reading", total=len(paths))

        def read(row: int) -> Recording:
            rate = sampling_rate or (None if rates is None else rates[row])
            recording = read_recording(paths[row], replace(options, sampling_rate=rate))
            bar.advance(task)
            return Recording(
                recording, conditions={n: v[row] for n, v in listed.items()}
            )

        recordings = thread_map(read, range(len(paths)))
    match_first(recordings, paths)
    warn_of_copies(paths)
    if channels is None:
        warn_of_tags(recordings)
    target = np.array(table["label"].tolist())
    return Bunch(data=recordings, target=target, metadata=table.reset_index(drop=True))
