"""Turn what any reader found into a Recording."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from numbers import Integral

import numpy as np

from sksignal.core import Recording
from sksignal.exceptions import FileWarning, warn
from sksignal.io._cells import split_unit, unit_in_name
from sksignal.io._column import Column, Contents, common_start
from sksignal.io._files import ContentError, Options, as_list, listing
from sksignal.io._piece import Piece, probe
from sksignal.io._time_axis import UnevenTimes, axis_kind, axis_rate, rises_steadily

# As a channel, such a column would tell a classifier the answer.
_ANSWER = re.compile(
    r"(?:is[ _]?)?(?:labels?|class|target|anomaly|change[ _]?point|faulty?)"
    r"(?:[ _]?(?:code|type|class|label|id))?",
    re.I,
)


def assemble(
    contents: Contents, options: Options, source: str, name: str | None
) -> list[Piece]:
    """Choose the channels, settle the rate and stack the samples.

    Doubts are added to ``contents.doubts``, for `report_doubts`.
    """
    columns = [c for c in contents.columns if len(c.values) and c.holds_values()]
    # A bare array holds samples alone, whatever they look like.
    is_bare = contents.matrix is not None and options.time_column == "auto"
    is_bare = is_bare and not contents.columns[0].name
    axes = {} if is_bare else _find_axes(columns, options)
    _number_repeats(columns)
    candidates = [column for column in columns if column not in axes]
    conditions, used = _find_conditions(contents, candidates, options)
    chosen = _choose([c for c in candidates if c not in used], options)
    rows = [column.numbers(options.decimal, options.missing) for column in chosen]
    is_whole = len(rows) == len(contents.columns) and all(
        row is column.values for row, column in zip(rows, contents.columns, strict=True)
    )
    data = (
        contents.matrix if is_whole and contents.matrix is not None else np.stack(rows)
    )
    for title in contents.vacant if options.channels is None else []:
        contents.doubts.append(
            f"{title} is empty or holds no number, and was left out. Pass channels= "
            "if that is right."
        )
    is_guessed = options.channels is None and options.time_column == "auto"
    if is_guessed and not (axes or chosen[0].rate) and _may_be_time(chosen):
        contents.doubts.append(
            f"{chosen[0].title} rises steadily, but is read as a channel. Pass "
            "time_column=0 if it is the time, and time_column=None if not."
        )
    names = [column.name for column in chosen]
    recording = Recording(
        data.astype(data.dtype.newbyteorder("="), copy=False),
        sampling_rate=_settle_rate(chosen, axes, options, contents.doubts),
        channel_names=[n or str(i) for i, n in enumerate(names)]
        if any(names)
        else None,
        conditions=conditions,
        units=[column.unit or unit_in_name(column.name) for column in chosen],
        name=name,
        start_time=common_start(chosen),
    )
    codes = {
        c.name: c.values[0]
        for c in candidates
        if _ANSWER.fullmatch(c.name)
        and c not in chosen + used
        and (c.values == c.values[0]).all()
    }
    return [Piece(recording, source, probe(data), slice(None), codes)]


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


def _may_be_time(chosen: list[Column]) -> bool:
    first = chosen[0]
    is_long = len(chosen) > 1 and len(first.values) >= 32
    return is_long and first.values.dtype != "O" and rises_steadily(first, None)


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
    kinds = {column: axis_kind(column, columns, options.decimal) for column in columns}
    # Beside a time column, a rising frequency is a channel: a sweep.
    wanted = ("index", "time" if "time" in kinds.values() else "frequency")
    axes = {column: kind for column, kind in kinds.items() if kind and kind in wanted}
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
        # Next to a signal, a handful of gains or filter taps is no candidate.
        longest = max(len(column.values) for column in columns)
        chosen = [c for c in columns if len(c.values) >= min(16, longest / 100)]
        chosen = [
            c for c in chosen if not c.problem and not _ANSWER.fullmatch(c.name)
        ] or chosen
        if len(chosen) > max(32, longest):
            raise ContentError(
                f"It has {len(chosen)} columns of only {longest} rows. Save it with a "
                "row per sample, or read it with numpy.loadtxt if a row is a signal."
            )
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
        raise _several_candidates({column: column.rate for column in chosen})
    return chosen


def _several_candidates(rates: dict[Column, float | None]) -> ContentError:
    found = []
    for column, rate in rates.items():
        size = f"{len(column.values)} samples" + (f" at {rate:g} Hz" if rate else "")
        found.append(f"{column.name or column.position!r} ({size})")
    return ContentError(
        "It holds several candidate signals, which differ in length, sampling rate or "
        f"group: {listing(found)}. Choose those that belong together with channels=."
    )


def _axis_of(channel: Column, axes: dict[Column, str]) -> Column | None:
    """Return the best axis of a channel: times before indices, the nearest first."""
    ranks = {"time": 0, "frequency": 1, "index": 2}
    return channel.times or min(
        (
            axis
            for axis, kind in axes.items()
            if kind in ranks
            and len(axis.values) == len(channel.values)
            and channel.group.startswith(axis.group)
        ),
        key=lambda axis: (
            ranks[axes[axis]],
            -len(axis.group),
            _is_constant(axis),
            axis.position > channel.position,
            abs(axis.position - channel.position),
        ),
        default=None,
    )


def _is_constant(axis: Column) -> bool:
    """Recognise a column of dates beside the column with the time of day."""
    return bool(axis.values[0] == axis.values[min(1, len(axis.values) - 1)])


def _settle_rate(
    chosen: list[Column], axes: dict[Column, str], options: Options, doubts: list[str]
) -> float | None:
    given = options.sampling_rate
    own_axis = {c: _axis_of(c, axes) for c in chosen if options.time_column is not None}
    measured: dict[Column | None, float | None] = {}
    for axis in dict.fromkeys(filter(None, own_axis.values())):
        if axes.get(axis) == "frequency":
            raise ContentError(
                f"{axis.title} holds frequencies, so this is a spectrum and not a time "
                "signal. Pass time_column=None to read all its columns as they are."
            )
        try:
            rate = axis_rate(axis, options.decimal)
        except UnevenTimes as error:
            if given is None:
                raise ContentError(
                    f"{error} Mend the file, or pass sampling_rate= to take the "
                    "samples as evenly spaced. If this column is a channel, pass "
                    "time_column=None."
                ) from None
            doubts.append(f"{error} Using {given:g} Hz.")
            return given
        measured[axis] = None if axes.get(axis) == "index" else rate
    rates = {}
    for channel in chosen:
        rate = measured.get(own_axis.get(channel)) or channel.rate
        # Where they agree, a stated rate is more exact than one from rounded times.
        rates[channel] = channel.rate if _agree(rate, channel.rate, 1e-4) else rate
    rate = rates[chosen[0]]
    if not all(other == rate or _agree(other, rate, 1e-4) for other in rates.values()):
        raise _several_candidates(rates)
    stated = chosen[0].rate
    if stated and not given and not _agree(stated, rate, 0.01):
        doubts.append(
            f"It states {stated:g} Hz, but its times give {rate:g} Hz, which is used. "
            "Pass sampling_rate= to settle it."
        )
    if (
        given
        and rate
        and not (_agree(given, stated, 0.01) or _agree(given, rate, 0.01))
    ):
        doubts.append(f"It gives {rate:g} Hz. Using {given:g} Hz.")
    return rate if given is None else given


def _agree(a: float | None, b: float | None, tolerance: float) -> bool:
    return a is not None and b is not None and abs(a / b - 1) <= tolerance
