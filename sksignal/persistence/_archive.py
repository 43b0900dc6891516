"""The zip archive on disk: written in one step, and checked when it is read."""

import os
import shutil
import zipfile
import zlib
from pathlib import Path
from secrets import token_hex

MAX_BYTES = 4 * 2**30
# What zipfile raises, depending on which bytes are wrong.
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError

Members = dict[str, bytes]


class RefusedError(ValueError):
    """A reason not to open a file. `load_model` puts the file's name in front."""


def write_archive(path: Path, members: Members) -> None:
    """Write a draft, flush it to disk, and only then move it over the old file."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}. Create it first.")
    if (size := sum(map(len, members.values()))) > MAX_BYTES:
        raise ValueError(
            f"The model takes {size / 2**30:.1f} GiB, and load_model opens up to "
            f"{MAX_BYTES / 2**30:g} GiB. Fit a smaller one."
        )
    draft = path.with_name(f".{token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            with zipfile.ZipFile(file, "w") as archive:
                for name, data in members.items():
                    archive.writestr(name, data, zipfile.ZIP_DEFLATED, compresslevel=1)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_archive(path: Path) -> Members:
    """Return every member, so that a file that passes is known to be undamaged."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Check the path.")
    with path.open("rb") as file:
        if not (first := file.read(1)):
            raise RefusedError("The file is empty. Copy it again.")
        if first == b"\x80":
            raise RefusedError("It is a pickle, which is never loaded. Use save_model.")
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise RefusedError(
                        f"It unpacks to more than the limit of {MAX_BYTES / 2**30:g} "
                        "GiB, so save_model did not write it."
                    )
                return {name: archive.read(name) for name in archive.namelist()}
        except _DAMAGE as error:
            raise RefusedError(
                f"The file is truncated, damaged or not a saved model ({error}). Copy "
                "it again."
            ) from error
