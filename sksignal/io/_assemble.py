"""Turn what any reader found into a Recording."""

from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from numbers import Integral

import numpy as np

from sksignal.core import Recording
from sksignal.exceptions import FileWarning, warn
from sksignal.io._cells import split_unit, unit_in_name
from sksignal.io._column import Column, Contents
from sksignal.io._files import ContentError, Options, as_list, listing
from sksignal.io._grid import fill
from sksignal.io._other_layouts import (
    check_no_blocks,
    check_no_clock,
    check_one_run,
    check_sensor_numbers,
    check_time_runs_down,
    check_width_of_rows,
    check_words,
)
from sksignal.io._piece import Piece, probe
from sksignal.io._time_axis import find_axes
from sksignal.io._timing import Timing, settle_timing, several_candidates
from sksignal.utils import LABEL_NAME


def assemble(
    contents: Contents, options: Options, source: str, name: str | None
) -> list[Piece]:
    """Choose the channels, find the rate and stack the samples.

    Warnings are added to ``contents.doubts``, and `report_doubts` issues them.
    """
    is_guessed = options.channels is None
    columns = [c for c in contents.columns if len(c.values) and c.holds_values()]
    check_words([c for c in contents.columns if c not in columns], is_guessed)
    # An unnamed array has no time column, even if one of its rows rises.
    is_bare = contents.matrix is not None and options.time_column == "auto"
    is_bare = is_bare and not contents.columns[0].name
    axes = {} if is_bare else _find_axes(columns, options)
    _number_repeats(columns)
    candidates = [column for column in columns if column not in axes]
    conditions, used = _find_conditions(contents, [*candidates, *axes], options)
    chosen = _choose([c for c in candidates if c not in used], options)
    has_times = bool(chosen[0].rate or chosen[0].times or "time" in axes.values())
    if options.time_column is not None:
        check_sensor_numbers(candidates, [a for a in axes if axes[a] == "time"])
    if is_guessed and not contents.is_long_table:
        check_width_of_rows(chosen, has_times)
        if not axes:
            check_no_blocks(chosen[0])
    if is_guessed and not axes and not has_times:
        check_one_run([c for c in contents.columns if c not in used])

    rows = [column.numbers(options.decimal, options.missing) for column in chosen]
    if is_guessed and options.time_column == "auto":
        check_no_clock(columns, chosen, rows, has_times)
    is_whole = len(rows) == len(contents.columns) and all(
        row is column.values for row, column in zip(rows, contents.columns, strict=True)
    )
    data = (
        contents.matrix if is_whole and contents.matrix is not None else np.stack(rows)
    )
    if is_guessed and not contents.is_long_table:
        check_time_runs_down(chosen, data)
    for title in contents.vacant if is_guessed else []:
        contents.doubts.append(
            f"{title} is empty or holds no number, and was left out. Pass channels= "
            "if that is right."
        )

    timing = settle_timing(chosen, data, axes, options, contents.doubts)
    names = [column.name for column in chosen]
    whole = Recording(
        data.astype(data.dtype.newbyteorder("="), copy=False),
        sampling_rate=timing.rate,
        channel_names=[n or str(i) for i, n in enumerate(names)]
        if any(names)
        else None,
        conditions=conditions,
        units=[column.unit or unit_in_name(column.name) for column in chosen],
        name=name,
        start_time=timing.starts[0],
    )
    codes = {
        c.name: c.values[0]
        for c in columns
        if (LABEL_NAME.fullmatch(c.name) or axes.get(c) == "part")
        and c not in chosen + used
        and (c.values == c.values[0]).all()
    }
    return [
        Piece(recording, source, probe(recording.data), rows, codes)
        for recording, rows in _stretches(whole, timing, contents.is_long_table)
    ]


def _stretches(
    whole: Recording, timing: Timing, needs_rows: bool
) -> Iterator[tuple[Recording, np.ndarray | slice]]:
    """Yield the stretches between gaps, with lost samples filled in, and their rows."""
    ends = pairwise([0, *timing.breaks, whole.shape[1]])
    for number, (start, stop) in enumerate(ends):
        recording, rows = whole, slice(start, stop)
        if timing.breaks:
            recording = whole[:, rows].replace(
                name=f"{whole.name or ''} #{number + 1}".strip(),
                start_time=timing.starts[number],
            )
        if timing.lost is None or not (lost := timing.lost[start : stop - 1]).any():
            yield recording, rows
            continue
        conditions = {
            name: fill(value, lost) if np.ndim(value) else value
            for name, value in recording.conditions.items()
        }
        recording = recording.replace(fill(recording.data, lost), conditions=conditions)
        if needs_rows:
            yield recording, fill(np.arange(start, stop), lost).round().astype(np.intp)
        else:
            yield recording, rows


def report_doubts(contents: Contents, source: str) -> None:
    for doubt in contents.doubts:
        warn(f"{source}: {doubt}", FileWarning)


def find(columns: list[Column], key: int | str, option: str) -> list[Column]:
    """Return the columns that an index, a name, a group or a pattern stands for."""
    if isinstance(key, Integral):
        if -len(columns) <= int(key) < len(columns):
            return [columns[int(key)]]
    else:
        text = str(key).casefold()
        for matches in (
            lambda c: c.name == key,
            lambda c: text in (c.name.casefold(), split_unit(c.name)[0]),
            lambda c: text == c.group.rstrip("./").casefold(),
            lambda c: text == c.name.removeprefix(c.group).lstrip("./").casefold(),
            lambda c: c.group.casefold().startswith((f"{text}.", f"{text}/")),
            lambda c: fnmatchcase(c.name.casefold(), text),
        ):
            if found := list(filter(matches, columns)):
                return found
    names = [repr(c.name or i) for i, c in enumerate(columns)]
    raise ContentError(f"{option} asks for {key!r}. Choose from {listing(names)}.")


def _number_repeats(columns: list[Column]) -> None:
    seen: Counter[str] = Counter()
    for column in columns:
        seen[column.name] += 1
        if column.name and seen[column.name] > 1:
            column.unit = column.unit or unit_in_name(column.name)
            column.name += f" #{seen[column.name]}"


def _find_axes(columns: list[Column], options: Options) -> dict[Column, str]:
    if options.time_column is None:
        return {}
    axes = find_axes(columns, options.decimal)
    if options.time_column != "auto":
        stated = find(columns, options.time_column, "time_column")
        return dict.fromkeys(axes, "unused") | dict.fromkeys(stated, "time")
    return axes


def _find_conditions(
    contents: Contents, columns: list[Column], options: Options
) -> tuple[dict, list[Column]]:
    """Take each condition from a single number in the file, or else from a column."""
    conditions: dict = {}
    used = []
    for name in ["rpm"] if options.conditions is None else as_list(options.conditions):
        key = name.casefold()
        values = {v for k, v in contents.scalars.items() if k.casefold().endswith(key)}
        if len(values) == 1:
            conditions[name] = values.pop()
        elif options.conditions is not None:
            used.append(find(columns, name, "conditions")[0])
            missing = "interpolate" if options.missing == "interpolate" else "raise"
            conditions[name] = used[-1].numbers(options.decimal, missing)
    return conditions, used


def _choose(columns: list[Column], options: Options) -> list[Column]:
    if not columns:
        raise ContentError(
            "No array or column of numbers was found in it, apart from times. If a "
            "channel was taken for the time, pass time_column=None. MATLAB tables and "
            "time series must be saved as plain arrays."
        )
    if options.channels is None:
        # A short array beside a long one holds settings, such as gains or filter taps.
        longest = max(len(column.values) for column in columns)
        chosen = [c for c in columns if len(c.values) >= min(16, longest / 100)]
        chosen = [
            c for c in chosen if not c.problem and not LABEL_NAME.fullmatch(c.name)
        ] or chosen
    else:
        chosen = []
        for key in as_list(options.channels):
            found = find(columns, key, "channels")
            if len(found) == 1 and "*" in str(key):
                # "*_DE_time" then has one name in files that number their variables.
                found[0].name = str(key).strip("*_ ") or found[0].name
            chosen += found
        if not chosen or len(set(chosen)) < len(chosen):
            raise ContentError("channels must name at least one channel, each once.")
    is_mixed = options.channels is None and len({c.group for c in chosen}) > 1
    if is_mixed or len({(len(c.values), c.rate) for c in chosen}) > 1:
        raise several_candidates(chosen, [column.rate for column in chosen])
    return chosen
