"""Split a long table into recordings."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from sksignal.core import Recording
from sksignal.io._assemble import assemble, match_first
from sksignal.io._column import Contents, frame_columns
from sksignal.io._files import ContentError, Options, as_list, listing
from sksignal.io._leaks import warn_of_tags


def recordings_from_table(
    table: pd.DataFrame,
    by: Hashable | Sequence[Hashable],
    *,
    label: Hashable | None = None,
    channels: Sequence[int | str] | int | str | None = None,
    conditions: Sequence[str] = (),
    sampling_rate: float | None = None,
    time_column: int | str | None = "auto",
    missing: str = "raise",
) -> Bunch:
    """Split a table with a row per sample into recordings.

    Recordings come in the order of their first rows, and samples in the table's order.

    Parameters
    ----------
    table : DataFrame
        The samples of all recordings, one below the other.
    by : str or list of str
        The columns whose values together identify a recording.
    label : str, optional
        The column of labels, which may be one of ``by``.
    channels : list of int or str, optional
        By default every numeric column that has no other role.
    conditions : list of str, default=()
        Columns to attach as operating conditions: a number where a column is constant
        within the recording, and otherwise a series.
    sampling_rate : float, optional
        In Hz. By default it comes from the time column, if there is one.
    time_column : int, str or None, default="auto"
        As in `read_signal`.
    missing : {"raise", "interpolate", "keep"}, default="raise"
        As in `read_signal`.

    Returns
    -------
    Bunch
        ``data`` is a list of `Recording`, and ``metadata`` a DataFrame with the ``by``
        columns of each. ``target`` has a label per recording; it is a list with an
        array per recording if the label changes within any, and None without ``label``.

    Examples
    --------
    >>> import pandas as pd
    >>> from sksignal import recordings_from_table
    >>> table = pd.DataFrame(
    ...     {"run": [1, 1, 2, 2], "state": list("aabb"), "acc": [0.1, -0.1, 0.9, -0.8]}
    ... )
    >>> runs = recordings_from_table(table, "run", label="state", sampling_rate=50)
    >>> runs.data[1].data, runs.target.tolist()
    (array([[ 0.9, -0.8]]), ['a', 'b'])
    """
    by, conditions = as_list(by), as_list(conditions)
    roles = by if label is None or label in by else [*by, label]
    table = _check_table(table, roles, conditions)
    options = Options(channels, sampling_rate, conditions, time_column, missing)
    columns = frame_columns(
        table.drop(columns=[n for n in roles if n not in conditions])
    )
    ids = table.groupby(by, sort=False, observed=True).ngroup().to_numpy()
    groups = np.split(np.argsort(ids, kind="stable"), np.bincount(ids).cumsum()[:-1])
    metadata = table[by].iloc[[rows[0] for rows in groups]].reset_index(drop=True)

    recordings = []
    for rows, key in zip(groups, metadata.to_dict("records"), strict=True):
        index = pd.Index(rows, name="row")
        part = Contents(
            [replace(c, values=c.values[rows], rows=index) for c in columns]
        )
        try:
            recording = assemble(part, options, f"Recording {key}")
        except ContentError as error:
            raise ValueError(f"Recording {key}: {error}") from None
        steady = {n: v[0] for n, v in recording.conditions.items() if np.ptp(v) == 0}
        recordings.append(Recording(recording, conditions=steady))
    match_first(recordings, [f"Recording {key}" for key in metadata.to_dict("records")])
    if channels is None:
        warn_of_tags(recordings)

    target: Any = None
    if label is not None:
        labels = table[label].to_numpy()
        labels = np.array(labels.tolist()) if labels.dtype == object else labels
        target = [labels[rows] for rows in groups]
        if all((series == series[0]).all() for series in target):
            target = np.array([series[0] for series in target])
    return Bunch(data=recordings, target=target, metadata=metadata)


def _check_table(table: pd.DataFrame, roles: list, conditions: list) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise ValueError("table must be a DataFrame with a row per sample.")
    if any(table.index.names):
        table = table.reset_index(drop=set(table.index.names) <= set(table.columns))
    for name in [*roles, *conditions]:
        if name not in table:
            raise ValueError(
                f"The table has no column {name!r}. Choose from {listing(list(table))}."
            )
        if name in roles and table[name].hasnans:
            raise ValueError(
                f"Column {name!r} is empty in row {table[name].isna().argmax()}. Fill "
                "it in, or drop the row."
            )
    return table
