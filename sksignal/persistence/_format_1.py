"""Bring the estimators in a file of format 1 up to date.

Format 1 held each estimator's whole ``__dict__``, as release 0.1 laid it out.
"""

from collections.abc import Callable
from typing import Any

from sksignal.persistence._names import is_ours
from sksignal.persistence._trust import parts_of

Step = Callable[[Any], None]


def rename(**new_names: str) -> Step:
    """Move attributes from old names to new ones, where the model has them."""

    def step(model: Any) -> None:
        state = vars(model)
        for old in new_names.keys() & state.keys():
            state[new_names[old]] = state.pop(old)

    return step


def drop(*names: str) -> Step:
    """Remove attributes that are now derived, or no longer needed."""

    def step(model: Any) -> None:
        for name in names:
            vars(model).pop(name, None)

    return step


def add(**values: Any) -> Step:
    """Set new parameters to the values that keep the old behaviour."""
    return lambda model: vars(model).update(values)


def add_fitted(**values: Any) -> Step:
    """Set new fitted attributes, unless the model was saved before it was fitted."""

    def step(model: Any) -> None:
        if any(name.endswith("_") for name in vars(model)):
            vars(model).update(values)

    return step


# The steps of a class also run on its subclasses, base classes first. A model is
# changed in place, after the models inside it.
MIGRATIONS: dict[str, list[Step]] = {
    "Envelope": [add_fitted(handicaps_=0.0)],
}


def migrate(model: Any) -> None:
    for part in parts_of(model):
        for cls in reversed(type(part).__mro__):
            if is_ours(cls.__module__):
                for step in MIGRATIONS.get(cls.__name__, []):
                    step(part)
