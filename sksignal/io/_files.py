"""What every reader needs: its options, its limits, its errors and its text."""

import bz2
import gzip
import lzma
import operator
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from sksignal.core import Recording

MAX_TEXT_BYTES = 2**30
MAX_ARRAY_BYTES = 4 * 2**30
MAX_COLUMNS = 4096
MAX_NESTING = 32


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
    except (FileNotFoundError, ImportError, MemoryError, PermissionError, Warning):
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
            f"Its contents take more than the limit of {limit / 2**30:g} GiB. Split "
            "the file, or save the samples as .npy and pass lazy=True."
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
    """Return names as text. What is not UTF-8 comes from Windows."""
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "ignore")


def read_text(path: Path, encoding: str | None, errors: str = "replace") -> str:
    """Return the text of a file, which may be compressed.

    Digits are the same in most encodings, so by default a stray byte in a name or a
    unit does not keep a signal from being read.
    """
    check_size(path.stat().st_size, MAX_TEXT_BYTES)
    unpack = COMPRESSED.get(path.suffix.lower())
    data = bytearray()
    with unpack(path) if unpack else path.open("rb") as file:
        while chunk := file.read(2**20):
            data += chunk
            check_size(len(data), MAX_TEXT_BYTES)
    advice = "If it is text, pass its encoding, such as encoding='cp1252' or 'utf-16'."
    try:
        text = data.decode(encoding or "utf-8", errors).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ContentError(f"Line {line} is not {error.encoding}. {advice}") from None
    except LookupError as error:
        raise ContentError(f"{error}. {advice}") from None
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise ContentError(
            f"Line {line} holds a zero byte: the file is damaged, or its format is "
            f"not known. {advice}"
        )
    # Python's csv module doubles the carriage return on Windows.
    return text.replace("\r\r\n", "\n") if "\r" in text else text
