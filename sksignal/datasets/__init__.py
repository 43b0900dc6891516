"""Simulated rigs."""

from sksignal.datasets._conveyor_belt import make_conveyor_belt

__all__ = [
    "make_conveyor_belt",
]
