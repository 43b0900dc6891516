"""Find sksignal's classes by their names alone, so that their modules may move."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == "sksignal"


def find(name: str) -> Any:
    """Return the class or function of sksignal with this name, or None."""
    sksignal = import_module("sksignal")
    if name in sksignal.__all__:
        return getattr(sksignal, name)
    # An inner part is usually imported already, by the estimator that holds it.
    for folder in ["persistence", *(m.name for m in iter_modules(sksignal.__path__))]:
        import_module(f"sksignal.{folder}")
        for path in filter(is_ours, list(sys.modules)):
            found = vars(sys.modules[path]).get(name)
            if getattr(found, "__module__", None) == path:
                return found
    return None
