"""Read the formats of sound cards and data-acquisition systems."""

import re
import struct
from pathlib import Path

import numpy as np

from sksignal.io._column import Column, Contents
from sksignal.io._files import (
    MAX_TEXT_BYTES,
    ContentError,
    Options,
    check_size,
    read_text,
    require,
)
from sksignal.io._rates import SECONDS, round_rate


def _truncated(found: str) -> ContentError:
    return ContentError(f"The file is truncated: {found}. Export or copy it again.")


def _spectrum(name: str) -> str:
    return (
        f"{name!r} is a spectrum or another derived function, not a time signal. "
        "Export the time history, or choose it with channels=."
    )


def _labview_rate(step: float, unit: str = "s") -> float | None:
    # LabVIEW writes a step of 1 when it was given none.
    if step == 1 or not step > 0 or (unit := unit.casefold() or "s") not in SECONDS:
        return None
    return round_rate(step * SECONDS[unit])


def read_wav(path: Path, options: Options) -> Contents:
    """Read a WAV file, with whole numbers scaled to the range from -1 to 1."""
    from scipy.io import wavfile

    size = path.stat().st_size
    check_size(size)
    with path.open("rb") as file:
        kind, declared, long_declared = struct.unpack("<4sI12xQ", file.read(28))
    # SciPy only warns, and returns what is left.
    declared = {b"RIFF": declared, b"RF64": long_declared}.get(kind, 0)
    if size + 1 < declared + 8:
        raise _truncated(f"it has {size} of {declared + 8} bytes")
    rate, data = wavfile.read(path)
    data = np.atleast_2d(data.T)
    if data.dtype.kind != "f":
        full_scale = 2 ** (8 * data.itemsize - 1)
        is_unsigned = data.dtype.kind == "u"
        data = np.multiply(
            data, 1 / full_scale, dtype=np.result_type(data, np.float32), order="C"
        )
        if is_unsigned:
            data -= 1
    columns = [Column("", row, rate=rate, position=i) for i, row in enumerate(data)]
    return Contents(columns, matrix=np.ascontiguousarray(data))


def read_tdms(path: Path, options: Options) -> Contents:
    nptdms = require("nptdms", "npTDMS", path)
    with path.open("rb") as stream:
        outline = nptdms.TdmsFile.read_metadata(stream)
        if outline.file_status.incomplete_final_segment:
            raise _truncated("its last segment is incomplete")
        check_size(
            sum(8 * len(c) for group in outline.groups() for c in group.channels())
        )
        stream.seek(0)
        file = nptdms.TdmsFile.read(stream)
    groups = [group for group in file.groups() if any(map(len, group.channels()))]
    columns: list[Column] = []
    for group in groups:
        for channel in group.channels():
            known = channel.properties
            name = f"{group.name}/{channel.name}" if len(groups) > 1 else channel.name
            x_unit = str(known.get("wf_xunit_string", ""))
            is_spectrum = (
                x_unit.casefold() == "hz" or known.get("wf_xname") == "Frequency"
            )
            column = Column(
                name,
                channel[:],
                unit=str(known.get("unit_string", "")),
                group=group.name + "/",
                rate=_labview_rate(known.get("wf_increment", 0), x_unit),
                problem=_spectrum(name) if is_spectrum else "",
                position=len(columns),
            )
            columns.append(column)
    return Contents(columns)


def read_lvm(path: Path, options: Options) -> Contents:
    """Read a LabVIEW measurement, with its segments joined."""
    lvm_read = require("lvm_read", "lvm_read", path)
    lines = read_text(path, options.encoding or "cp1252").splitlines()
    text = "\n".join(line.rstrip(" ") for line in lines)
    # A blank line opens a segment, so one among the samples or after them must go.
    text = re.sub(r"\n[\t,]*(?=\n[\t,]*(?:[-\d\n]|\Z)|\Z)", "", text)
    # Given a path, lvm_read would unpickle a file beside it, and write one.
    file = lvm_read.read_str(text)
    segments = [file[i] for i in range(file["Segments"]) if file[i]["data"].size]
    if not segments:
        return Contents([])
    first = segments[0]
    names = first["Channel names"]
    steps = [np.nan_to_num(segment.get("Delta_X", [])).tolist() for segment in segments]
    if any(s["Channel names"] != names for s in segments) or steps != steps[:1] * len(
        steps
    ):
        raise ContentError(
            "Its segments differ in channels or sampling rate. Save each in its own "
            "file."
        )
    if "Frequency" in first.get("X_Dimension", []):
        raise ContentError(_spectrum(names[-2 if names[-1] == "Comment" else -1]))
    width = len(names) - (names[-1] == "Comment")
    data = np.concatenate([segment["data"][:, :width] for segment in segments])
    # The header has an entry per channel, and with one X column none for that.
    own_steps = iter(step for step in steps[0] if step)
    columns = []
    for position, (name, values) in enumerate(zip(names[:width], data.T, strict=True)):
        if name != "X_Value":
            rate = _labview_rate(next(own_steps, 0))
            columns.append(Column(name, values, rate=rate, position=position))
        elif not np.isnan(values).all():
            columns.append(Column(name, values, position=position))
    return Contents(columns)


def read_uff(path: Path, options: Options) -> Contents:
    """Read the functions (dataset 58) of a Universal File."""
    pyuff = require("pyuff", "pyuff", path)
    check_size(path.stat().st_size, MAX_TEXT_BYTES)
    file = pyuff.UFF(str(path))
    functions = np.flatnonzero(file.get_set_types() == 58)
    # pyuff passes in silence over a dataset whose end it does not find.
    if len(functions) < len(
        re.findall(rb"    -1 *\r?\n    58[b\s]", path.read_bytes())
    ):
        raise ContentError(
            f"Function {len(functions) + 1} lacks its end mark. If the last line is "
            "-1, put a line break right after that. If not, the file is truncated: "
            "export or copy it again."
        )
    return Contents([_uff_column(file.read_sets(int(i))) for i in functions])


def _uff_column(function: dict) -> Column:
    labels = [function["rsp_ent_name"], function["id1"]]
    name = next((label for label in labels if label.upper() not in ("", "NONE")), "")
    if function["rsp_node"]:
        axes = ["", "X", "Y", "Z", "RX", "RY", "RZ"]
        direction = function["rsp_dir"]
        sign = "-" if direction < 0 else "+" if direction else ""
        name = f"{name} {function['rsp_node']}{sign}{axes[abs(direction)]}".strip()
    length = function["num_pts"]
    column = Column(name, function["data"][:length])
    if len(column.values) < length:
        raise _truncated(f"{name!r} has {len(column.values)} of {length} samples")
    unit = function["abscissa_axis_units_lab"].casefold()
    # Function 0 is "general" and 1 a time response; abscissa 0 is unknown, 17 time.
    is_time = function["func_type"] in (0, 1) and function[
        "abscissa_spec_data_type"
    ] in (0, 17)
    seconds = SECONDS.get(unit, 1.0)
    if not is_time or unit == "hz":
        column.problem = _spectrum(name)
    elif not function["abscissa_spacing"]:
        column.times = Column(f"time of {name}", function["x"][:length] * seconds, "s")
    elif function["abscissa_inc"] > 0:
        column.rate = round_rate(function["abscissa_inc"] * seconds)
    return column
