"""Save and load models, without pickle."""

import io
import json
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import Any

import pandas as pd
from sklearn.callback import ProgressBar

from sksignal import __version__
from sksignal.persistence._format_1 import migrate
from sksignal.persistence._names import find, is_ours
from sksignal.persistence._trust import check_trees, full_name, is_trusted, parts_of

FORMAT_VERSION = 1
_MANIFEST = "sksignal.json"


def save_model(model: Any, path: str | PathLike) -> None:
    """Write an estimator or a pipeline to a file that holds no pickle.

    The file is a skops archive with a format version. It is read back once before it
    takes the place of an older one, so a crash or a model that cannot be stored
    leaves that one whole.

    Parameters
    ----------
    model : estimator
        Any estimator, pipeline or search, fitted or not.
    path : str or path-like
        The file to write. The usual suffix is ``.skops``.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sksignal import load_model, save_model
    >>> model = DecisionTreeClassifier().fit([[0.1], [0.9]], ["sound", "worn"])
    >>> with TemporaryDirectory() as folder:
    ...     save_model(model, Path(folder, "pump.skops"))
    ...     loaded = load_model(Path(folder, "pump.skops"))
    >>> loaded.predict([[0.8]]).tolist()
    ['worn']
    """
    import skops.io  # It imports all of scikit-learn, which takes a while.

    if isinstance(model, str | PathLike):
        raise TypeError("The model comes first: save_model(model, path).")
    try:
        data = skops.io.dumps(
            _storable(model), compression=zipfile.ZIP_DEFLATED, compresslevel=1
        )
        types = skops.io.get_untrusted_types(data=data)
        skops.io.loads(data, trusted=types)
    except (
        AttributeError,
        ImportError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise TypeError(
            f"This {type(model).__name__} holds something that cannot be stored "
            f"({error}). Replace lambdas and local functions or classes by ones that "
            "can be imported from a module."
        ) from error
    buffer = io.BytesIO(data)
    manifest = {"format": FORMAT_VERSION, "sksignal": __version__, "types": types}
    manifest["is_current"] = True
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest))
    _replace_file(Path(path).expanduser().resolve(), buffer.getvalue())


def _storable(model: Any) -> Any:
    """Return the model, or a copy without progress bars and with arrays for indexes."""
    swaps: dict[int, Any] = {}
    for part in parts_of(model):
        if isinstance(part, pd.Index):  # A FeatureUnion keeps its column names so.
            swaps[id(part)] = part.to_numpy()
        elif isinstance(part, list) and ProgressBar in map(type, part):
            swaps[id(part)] = [item for item in part if type(item) is not ProgressBar]
    return deepcopy(model, swaps) if swaps else model


def _replace_file(path: Path, data: bytes) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}. Create it first.")
    draft = path.with_name(f".{token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load_model(path: str | PathLike, *, trusted: Iterable[Any] = ()) -> Any:
    """Read a model that `save_model` wrote.

    The estimators of sksignal and scikit-learn load as they are, with their scorers
    and splitters. Any other class or function is refused by name, before it is
    imported, unless it is in ``trusted``.

    Parameters
    ----------
    path : str or path-like
        The file.
    trusted : list of classes, functions or their full names, default=()
        What else the file may hold, such as ``["my_package.MyTransformer"]``.

    Returns
    -------
    estimator

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from numpy import diff
    >>> from sklearn.preprocessing import FunctionTransformer
    >>> from sksignal import load_model, save_model
    >>> with TemporaryDirectory() as folder:
    ...     save_model(FunctionTransformer(diff), Path(folder, "diff.skops"))
    ...     step = load_model(Path(folder, "diff.skops"), trusted=[diff])
    >>> step.transform([[1, 3, 6]])
    array([[2, 3]])
    """
    import skops.io

    if isinstance(trusted, bool | str):
        raise TypeError(f"trusted must be a list of types or names, not {trusted!r}.")
    path, allowed = Path(path).expanduser(), set(map(full_name, trusted))
    with _reading(path), path.open("rb") as file:
        types = [_current_name(name) for name in _read_manifest(file)["types"]]
        if unknown := [n for n in types if n not in allowed and not is_trusted(n)]:
            raise ContentError(
                f"It holds types that are not known to be safe: {', '.join(unknown)}. "
                f"If you trust the file and that code, pass trusted={unknown}."
            )
        # The manifest only saves a second parse: skops refuses whatever it left out.
        model = skops.io.loads(_with_current_names(file), trusted=types)
        check_trees(model)
        if not _read_manifest(file).get("is_current"):
            migrate(model)
    return model


class ContentError(ValueError):
    """A fault in what a file holds."""


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except ContentError as error:
        raise ValueError(f"{path}: {error}") from None
    except (FileNotFoundError, ImportError, MemoryError, PermissionError, Warning):
        raise
    except Exception as error:
        raise ValueError(
            f"{path}: The file is empty, truncated or damaged ({error}). Copy it again."
        ) from error


def _current_name(name: str) -> str:
    found = find(name.rpartition(".")[2]) if is_ours(name) else None
    return full_name(found or name)


def _with_current_names(file: io.BufferedReader) -> bytes:
    def update(node: dict) -> dict:
        if "__loader__" in node and is_ours(node["__module__"]):
            name = _current_name(f"sksignal.{node['__class__']}")
            node["__module__"] = name.rpartition(".")[0]
        return node

    buffer = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            data: Any = old.read(name)
            if name == "schema.json":
                data = json.dumps(json.loads(data, object_hook=update))
            new.writestr(name, data)
    return buffer.getvalue()


def _read_manifest(file: io.BufferedReader) -> dict:
    file.seek(0)
    if file.read(1) == b"\x80":
        raise ContentError("It is a pickle, which is never loaded. Use save_model.")
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > 4 * 2**30:
            raise ContentError("Its contents take more than the limit of 4 GiB.")
        if _MANIFEST not in archive.namelist():
            raise ContentError(
                "It was not written by save_model. Save the model again."
            )
        manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] > FORMAT_VERSION:
        raise ContentError(
            f"It has format version {manifest['format']}, from sksignal "
            f"{manifest['sksignal']}, and this release reads up to version "
            f"{FORMAT_VERSION}. Upgrade sksignal."
        )
    return manifest
