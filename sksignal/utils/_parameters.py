"""Checks of parameters, with messages that say what would be right."""

from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np


def check_count(value: Any, name: str, minimum: int = 1) -> int:
    """Return ``value``, which must be a whole number of at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < minimum:
        raise ValueError(
            f"{name} must be a whole number of at least {minimum}, not {value!r}."
        )
    return int(value)


def check_number(value: Any, name: str, *, allow_zero: bool = False) -> float:
    """Return ``value``, which must be finite and positive."""
    is_number = isinstance(value, Real) and 0 <= float(value) < np.inf
    if not is_number or (value == 0 and not allow_zero):
        kind = "a number of at least 0" if allow_zero else "a positive number"
        raise ValueError(f"{name} must be {kind}, not {value!r}.")
    return float(value)


def check_choice(value: Any, name: str, choices: Collection) -> Any:
    """Return ``value``, which must be one of ``choices``."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}.")
    return value


def check_choices(values: Any, name: str, choices: Collection[str]) -> list[str]:
    """Return one or more of ``choices`` as a list."""
    values = [values] if isinstance(values, str) else list(values)
    if not values or len(set(values)) < len(values):
        raise ValueError(f"{name} must list at least one name, and each only once.")
    return [check_choice(value, f"Each of {name}", choices) for value in values]


def check_orders(orders: Any) -> dict[str, float]:
    """Check a dict or a sequence of orders, and return it as a dict."""
    if not isinstance(orders, Mapping):
        values = [check_number(x, "Each order") for x in np.ravel(orders).tolist()]
        return {f"{order:g}": order for order in values}
    return {str(name): check_number(x, f"Order {name!r}") for name, x in orders.items()}
