"""Walk the objects that a model is made of."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from types import FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

_ATOMS = (NoneType, int, float, str, type, FunctionType, ModuleType)


def parts_of(model: Any, skip_inside: Callable[[Any], bool] | None = None) -> list:
    """Return every object in a model once, each after the objects inside it."""
    parts, seen = [], set()

    def visit(part: Any) -> None:
        seen.add(id(part))
        if not (skip_inside and skip_inside(part)):
            for inner in _inside(part):
                if not isinstance(inner, _ATOMS) and id(inner) not in seen:
                    visit(inner)
        parts.append(part)

    visit(model)
    return parts


def attributes_of(part: Any) -> dict[str, Any]:
    return {} if isinstance(part, _ATOMS) else getattr(part, "__dict__", {})


@cache
def defaults_of(cls: type) -> dict[str, Any]:
    """Return every parameter of a class, with its default or `Parameter.empty`."""
    return {name: p.default for name, p in signature(cls).parameters.items()}


def _inside(part: Any) -> Any:
    if isinstance(part, dict):
        return part.values()
    if isinstance(part, list | tuple):
        return part
    if isinstance(part, np.ndarray):
        return part.flat if part.dtype == object else ()
    return attributes_of(part).values()
