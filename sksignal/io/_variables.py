"""Read the formats that hold named arrays: MATLAB, NumPy and Parquet."""

import re
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sksignal.io._column import Column, Contents, check_width, frame_columns
from sksignal.io._files import (
    MAX_NESTING,
    ContentError,
    Options,
    check_archive,
    check_size,
    require,
)
from sksignal.io._rates import named_rate, only_rate

Variable = tuple[str, Any]  # A path such as "run.sensor[2].values", and an array.
_MATLAB_NUMBER = re.compile(rb"double|single|u?int\d+")


def _as_channels(array: np.ndarray, title: str) -> np.ndarray:
    """Return a vector or matrix as ``(channels, time)``: time is the longer axis."""
    array = np.atleast_2d(array.squeeze())
    if array.ndim > 2:
        raise ContentError(
            f"{title} has the shape {array.shape}, and one recording has at most two "
            "axes. Choose another variable with channels=, or load the array yourself: "
            "(recordings, channels, time) is an X for every model."
        )
    array = array.T if array.shape[0] > array.shape[1] else array
    check_width(len(array))
    return array


def _parent(name: str) -> str:
    return name[: name.rfind(".") + 1]


def _gather(variables: Iterable[Variable], options: Options) -> Contents:
    """Sort variables into series and single numbers, such as the sampling rate."""
    contents = Contents([])
    for name, value in variables:
        array = np.asarray(value)
        is_ignored = options.channels is not None and array.squeeze().ndim > 2
        if array.dtype.kind not in "iufcmM" or not array.size or is_ignored:
            continue
        if array.size > 1:
            rows = _as_channels(array, repr(name))
            for i, row in enumerate(rows):
                group = name if len(rows) > 1 else _parent(name)
                label = f"{name}[{i}]" if len(rows) > 1 else name
                position = len(contents.columns)
                contents.columns.append(
                    Column(label, row, group=group, position=position)
                )
        elif array.dtype.kind in "iuf" and np.isfinite(array).all():
            contents.scalars[name] = float(array.item())
    rates = {
        name: rate
        for name, value in contents.scalars.items()
        if (rate := named_rate(name.removeprefix(_parent(name)), value))
    }
    for column in contents.columns:
        # The rate in the closest struct holds; elsewhere, only one that has no rival.
        around = [name for name in rates if column.name.startswith(_parent(name))]
        depth = max((len(_parent(name)) for name in around), default=0)
        found = [rates[n] for n in around if len(_parent(n)) == depth] or list(
            rates.values()
        )
        column.rate = only_rate(found)
    return contents


def _check_depth(name: str, depth: int) -> None:
    if depth > MAX_NESTING:
        raise ContentError(
            f"{name[:40]}... is nested deeper than the limit of {MAX_NESTING} levels. "
            "Save the signal as a variable of its own."
        )


def _walk_v5(name: str, value: Any, depth: int) -> Iterator[Variable]:
    _check_depth(name, depth)
    if isinstance(value, dict):
        for key, item in value.items():
            if not key.startswith("__"):
                yield from _walk_v5(f"{name}.{key}".lstrip("."), item, depth + 1)
    elif isinstance(value, list) or getattr(value, "dtype", None) == "O":
        for i, item in enumerate(value):
            yield from _walk_v5(f"{name}[{i}]", item, depth + 1)
    else:
        yield name, value


def _walk_v73(name: str, node: Any, depth: int) -> Iterator[Variable]:
    """Yield the numeric datasets of an HDF5 file, still unread."""
    _check_depth(name, depth)
    if "MATLAB_sparse" in node.attrs or "MATLAB_empty" in node.attrs:
        return
    if hasattr(node, "keys"):
        for key in node:
            if not key.startswith("#"):
                yield from _walk_v73(f"{name}.{key}".lstrip("."), node[key], depth + 1)
    elif node.dtype == "O":
        check_size(8 * node.size)
        for i, reference in enumerate(node[()].ravel()):
            label = f"{name}[{i}]" if node.size > 1 else name
            yield from _walk_v73(label, node.file[reference], depth + 1)
    elif _MATLAB_NUMBER.fullmatch(np.bytes_(node.attrs.get("MATLAB_class", ""))):
        yield name, node


def _unpacked_size_v5(path: Path) -> int:
    """Add up the sizes that the variables declare, without unpacking them."""
    total = 0
    with path.open("rb") as file:
        order = "<" if file.read(128).endswith(b"IM") else ">"
        while tag := file.read(8):
            kind, size = struct.unpack(order + "II", tag)
            end = file.tell() + size
            if kind == 15:  # Compressed, with a tag of its own inside.
                tag = zlib.decompressobj().decompress(file.read(min(size, 1024)), 8)
                size = struct.unpack(order + "II", tag)[1]
            total += size
            file.seek(end)
    return total


def read_matlab(path: Path, options: Options) -> Contents:
    from scipy.io import matlab

    version, _ = matlab.matfile_version(str(path))
    if version == 2:
        with require("h5py", "h5py", path).File(path, "r") as file:
            datasets = list(_walk_v73("", file, 0))
            check_size(sum(dataset.nbytes for _, dataset in datasets))
            return _gather(((name, data[()].T) for name, data in datasets), options)
    check_size(_unpacked_size_v5(path) if version == 1 else path.stat().st_size)
    variables = matlab.loadmat(str(path), simplify_cells=True)
    return _gather(_walk_v5("", variables, 0), options)


def _check_plain(dtype: np.dtype) -> None:
    if dtype.hasobject:
        raise ContentError(
            "It holds pickled Python objects, which are never loaded. Save the samples "
            "as an array of numbers."
        )


def _npy_header(file: Any) -> tuple[tuple[int, ...], np.dtype]:
    is_first = np.lib.format.read_magic(file) == (1, 0)
    read = (
        np.lib.format.read_array_header_1_0
        if is_first
        else np.lib.format.read_array_header_2_0
    )
    shape, _, dtype = read(file)
    return shape, dtype


def _fields(name: str, array: np.ndarray) -> list[Variable]:
    names = array.dtype.names
    return (
        [(f"{name}.{n}".lstrip("."), array[n]) for n in names]
        if names
        else [(name, array)]
    )


def read_npy(path: Path, options: Options) -> Contents:
    """Read one array, or map it into memory if it is to stay on disk."""
    with path.open("rb") as file:
        shape, dtype = _npy_header(file)
    _check_plain(dtype)
    if not options.lazy:
        check_size(np.prod(shape, dtype=float) * dtype.itemsize)
    array = np.asarray(np.load(path, mmap_mode="r" if options.lazy else None))
    if dtype.names:
        return _gather(_fields("", array), options)
    matrix = _as_channels(array, "Its array")
    columns = [Column("", row, position=i) for i, row in enumerate(matrix)]
    return Contents(columns, matrix=matrix)


def read_npz(path: Path, options: Options) -> Contents:
    check_archive(path)
    variables = []
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            with archive.open(member) as file:
                shape, dtype = _npy_header(file)
                _check_plain(dtype)
                check_size(np.prod(shape, dtype=float) * dtype.itemsize)
                file.seek(0)
                array = np.lib.format.read_array(file)
            variables += _fields(member.removesuffix(".npy"), array)
    return _gather(variables, options)


def read_parquet(path: Path, options: Options) -> Contents:
    with require("pyarrow.parquet", "pyarrow", path).ParquetFile(path) as file:
        outline = file.metadata
        groups = map(outline.row_group, range(outline.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups))
        check_size(8 * outline.num_rows * outline.num_columns)
        frame = file.read().to_pandas()
    columns = frame_columns(frame)
    rates = [
        named_rate(str(k), v)
        for k, v in frame.attrs.items()
        if isinstance(v, int | float)
    ]
    for column in columns:
        column.rate = only_rate(rates)
    return Contents(columns)
