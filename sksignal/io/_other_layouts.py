"""Refuse the tables that are not one recording with a column per channel."""

import re

import numpy as np
import pandas as pd

from sksignal.core import keeps_counting
from sksignal.io._cells import CLOCK, REMARKS
from sksignal.io._column import ONE_NUMBER_A_CELL, Column
from sksignal.io._files import ContentError

_SENSOR_NAME = re.compile(
    r"(?:sensor|channel|ch|axis|tag|variable|signal|device|node)"
    r"(?:[ _]?(?:id|name|type|no|nr|number))?|id",
    re.I,
)
_NUMBER_IN_TEXT = re.compile(r"\d[.,]\d|(?<!\w)-\d|[:=\[(]\s*\d|^\d+\D+$")
_TIME_OF_DAY = r"(?<![\d.,])" + CLOCK
_HEAD = 2000


def check_words(columns: list[Column], is_guessed: bool) -> None:
    """Look at the columns of words, which would be left out without a trace."""
    for column in columns:
        if column.values.dtype != object or REMARKS.match(column.name):
            continue
        cells = pd.unique(column.values[:50])
        if column.name.casefold() == "file" and len(cells) > 1 and is_guessed:
            raise ContentError("It is a table of files. Pass it to load_recordings.")
        texts = dict.fromkeys(re.sub(_TIME_OF_DAY, "", str(cell)) for cell in cells)
        # A named column may hold an id, such as A1023, in each row.
        pattern = _NUMBER_IN_TEXT if column.name else re.compile(r"\d")
        holding = [text for text in texts if pattern.search(text)]
        if is_guessed and len(holding) > max(1, len(column.values[:50]) / 4):
            raise ContentError(
                f"{column.title} holds numbers in text, such as {holding[0]!r:.40}. "
                + ONE_NUMBER_A_CELL
            )
        is_named = _SENSOR_NAME.fullmatch(column.name) and column.name.lower() != "id"
        if (is_named and len(pd.unique(column.values)) > 1) or _count_turns(
            column.values
        ):
            raise _interleaved(column)


def check_sensor_numbers(columns: list[Column], axes: list[Column]) -> None:
    """Look for a column of whole numbers that tells sensors apart."""
    repeats = [
        len(head) / len(pd.unique(head))
        for axis in axes
        if len(head := axis.values[:_HEAD]) > 2 and head[1] in (head[0], head[2])
    ]
    for column in columns:
        is_named = _SENSOR_NAME.fullmatch(column.name)
        if (is_named or repeats) and column.values.dtype.kind in "iuf":
            head = column.values[:_HEAD]
            n_sensors = _count_turns(head) if (head == head.round()).all() else 0
            if n_sensors and (is_named or abs(max(repeats) / n_sensors - 1) < 0.1):
                raise _interleaved(column)


def _count_turns(values: np.ndarray) -> int:
    """Return how many values take turns, each at its own steady pace, or else 0."""
    codes, _ = pd.factorize(values[:_HEAD])
    common = np.flatnonzero(np.bincount(codes + 1)[1:] >= 3)
    if not 2 <= len(common) <= 64 or np.isin(codes, common).mean() < 0.9:
        return 0
    for code in common:
        waits = np.diff(np.flatnonzero(codes == code))
        usual = np.median(waits)
        if waits[waits < usual + len(common)].sum() + 2 * usual < 0.9 * len(codes):
            return 0
    return len(common) if len(codes) >= 12 or (codes[1:] != codes[:-1]).all() else 0


def _interleaved(column: Column) -> ContentError:
    return ContentError(
        f"{column.title} shows that the rows of several sensors are interleaved, as in "
        "a long table. Give each sensor its own column with pandas.DataFrame.pivot, "
        "and pass the result to recordings_from_table."
    )


def check_width_of_rows(chosen: list[Column], has_times: bool) -> None:
    """Many columns without names of their own are the samples of a window."""
    if len(chosen) <= 16:
        return
    stems = {re.sub(r"\d+", "", column.name) for column in chosen}
    limit = 64
    if chosen[0].rows is not None:  # In a table, names and times speak for channels.
        limit = 16 * (2 if has_times else 1) * (2 if any(stems) else 1)
    n_rows = max(len(column.values) for column in chosen)
    if len(chosen) > max(32, n_rows) or len(chosen) > max(limit, 8 * len(stems) - 1):
        raise ContentError(
            f"It has {len(chosen)} columns and {n_rows} rows, and seems to hold a "
            "recording or a window per row. Read it with pandas or NumPy: an array "
            "with a recording per row is an X for every model. If each column is a "
            "channel, pass channels='*'."
        )


def check_no_clock(
    columns: list[Column],
    chosen: list[Column],
    samples: list[np.ndarray],
    has_times: bool,
) -> None:
    """Refuse a channel that counts, unless it has a name and the times are known."""
    counting = [
        i
        for i, column in enumerate(chosen)
        if not (has_times and (column.name or column.rows is None))
        and keeps_counting(samples[i])
    ]
    if 0 < len(counting) < len(chosen):
        column = chosen[counting[-1]]
        key = column.name or columns.index(column)
        raise ContentError(
            f"{column.title} rises steadily, like a clock or a part of one. Pass "
            f"time_column={key!r} if it is the whole time, "
            "or name the channels without the clock's columns in channels=. If it is "
            "a channel, pass channels='*'."
        )
