"""What every reader needs: its options, its limits, its errors and its text."""

import bz2
import codecs
import gzip
import lzma
import operator
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from sksignal.core import Recording
from sksignal.io._unread import unread_format

MAX_TEXT_BYTES = 2**30
MAX_ARRAY_BYTES = 4 * 2**30
MAX_CELLS = 2**27  # As numbers, this many cells take 1 GiB.
MAX_COLUMNS = 4096
MAX_NESTING = 32

_TOO_LARGE = "Split the file, or save the samples as .npy and pass lazy=True."


class ContentError(ValueError):
    """A fault in what a file holds. `reading` puts the file's name in front."""


@dataclass(frozen=True)
class Options:
    """The arguments of `read_signal`, on their way to a reader."""

    channels: Sequence[int | str] | int | str | None = None
    sampling_rate: float | None = None
    conditions: Sequence[str] | None = None
    time_column: int | str | None = "auto"
    missing: str = "raise"
    decimal: str | None = None
    header_lines: int | None = None
    sheet: int | str | None = None
    encoding: str | None = None
    lazy: bool = False
    split_at_gaps: bool = False

    def __post_init__(self) -> None:
        for name, allowed in [
            ("missing", ("raise", "interpolate", "keep")),
            ("decimal", (None, ".", ",")),
        ]:
            if (value := getattr(self, name)) not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, not {value!r}.")
        if not (self.header_lines is None or operator.index(self.header_lines) >= 0):
            raise ValueError(
                f"header_lines must be a count, not {self.header_lines!r}."
            )
        Recording([], sampling_rate=self.sampling_rate)  # Checks the rate.


def as_list(value: Any) -> list:
    """Let one name or index stand for a list of one."""
    is_one = isinstance(value, str) or not hasattr(value, "__iter__")
    return [value] if is_one else list(value)


def listing(items: Sequence[Any], limit: int = 20) -> str:
    """Join items for a message, and cut a long list short."""
    rest = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + rest


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong while it is read."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Check the path.")
    try:
        if not path.stat().st_size:
            raise ContentError("The file is empty. Export or copy it again.")
        yield
    except ContentError as error:
        raise ValueError(f"{path}: {error}") from None
    except MemoryError as error:
        raise MemoryError(
            f"{path} does not fit in the free memory. {_TOO_LARGE}"
        ) from error
    except (FileNotFoundError, ImportError, PermissionError, Warning):
        raise
    except Exception as error:  # The libraries raise all kinds, even bare Exception.
        raise ValueError(
            f"{path}: The file is truncated, damaged or not what its name says "
            f"({type(error).__name__}: {error}). Export or copy it again."
        ) from error


def require(module: str, package: str, path: Path) -> Any:
    """Import an optional reader."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"Reading {path} needs {package}. Install it with: pip install {package}"
        ) from error


def check_size(n_bytes: float, limit: int = MAX_ARRAY_BYTES) -> None:
    """Refuse what would take more than ``limit`` bytes once unpacked."""
    if n_bytes > limit:
        raise ContentError(
            f"Its contents take more than the limit of {limit / 2**30:g} GiB. "
            + _TOO_LARGE
        )


def check_cells(n_cells: int, limit: int = MAX_CELLS) -> None:
    """Refuse a table before its cells are made, which take more room than its text."""
    if n_cells > limit:
        raise ContentError(
            f"It has {n_cells:,} cells, more than the limit of {limit:,}. {_TOO_LARGE}"
        )


def check_archive(path: Path | IO[bytes], limit: int = MAX_ARRAY_BYTES) -> None:
    """Refuse a zip archive whose members unpack to more than ``limit`` bytes."""
    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), limit)


def _open_zip(path: Path) -> IO[bytes]:
    check_archive(path, MAX_TEXT_BYTES)
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if n[-1] != "/" and "__MACOSX" not in n]
        if len(names) != 1:
            raise ContentError(f"It holds {len(names)} files, not one. Unpack it.")
        return archive.open(names[0])


COMPRESSED: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


def format_suffix(path: Path) -> str:
    """Return the suffix that names the format: ``.csv`` for ``run.CSV.gz``."""
    is_compressed = path.suffix.lower() in COMPRESSED
    return (path.with_suffix("") if is_compressed else path).suffix.lower()


def decode(data: bytes, encoding: str | None = None) -> str:
    """Decode a name, as Windows-1252 if it is not valid UTF-8."""
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "ignore")


def read_text(path: Path, encoding: str | None) -> str:
    """Return the text of a file, which may be compressed."""
    return read_utf8(path, encoding).decode()


def read_utf8(path: Path, encoding: str | None) -> bytes:
    """Return the text of a file as UTF-8 bytes. Plain ASCII is not copied."""
    check_size(path.stat().st_size, MAX_TEXT_BYTES)
    if unpack := COMPRESSED.get(path.suffix.lower()):
        chunks = []
        with unpack(path) as file:
            while chunk := file.read(2**20):
                chunks.append(chunk)
                check_size(file.tell(), MAX_TEXT_BYTES)
        data = b"".join(chunks)
    else:
        data = path.read_bytes()
    if encoding is None and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    if encoding is None:
        _refuse_binary(data[:1024], format_suffix(path))
    if encoding or not data.isascii():
        data = _decode_file(data, encoding).removeprefix("\ufeff").encode()
    if (position := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, position) + 1
        raise ContentError(
            f"Line {line} holds a zero byte, as when a logger loses power. Delete the "
            "damaged lines."
        )
    if b"\r" in data and re.search(rb"\r[^\n]", data):
        # Python's csv module doubles the carriage return on Windows.
        return (
            data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        )
    return data


def _refuse_binary(head: bytes, suffix: str) -> None:
    if re.fullmatch(rb"\0?(?:[\t-\r -\xff]\0){4,}.?", head, re.S):
        raise ContentError("It looks like UTF-16. Pass encoding='utf-16-le' or -be.")
    if kind := unread_format(head, suffix):
        raise ContentError(
            f"It is {kind}, which sksignal does not read. Export it as CSV, or read it "
            "with the format's own library and pass the samples to Recording."
        )


def _decode_file(data: bytes, encoding: str | None) -> str:
    advice = "Pass the file's encoding, such as encoding='cp1251' or 'gbk'."
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        # In Western languages, accented letters are rare. Long runs of them mean
        # another encoding than Windows-1252.
        if not encoding and not re.search(
            rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]", data
        ):
            return data.decode("cp1252")
        line = data.count(b"\n", 0, error.start) + 1
        raise ContentError(f"Line {line} is not {error.encoding}. {advice}") from None
    except LookupError as error:
        raise ContentError(f"{error}. {advice}") from None
