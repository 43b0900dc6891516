"""Simulated rigs."""

from sksignal.datasets._bearing import make_bearing
from sksignal.datasets._bearing_life import make_bearing_life
from sksignal.datasets._cantilever_beam import make_cantilever_beam
from sksignal.datasets._conveyor_belt import make_conveyor_belt
from sksignal.datasets._robot_arm import make_robot_arm
from sksignal.datasets._v_belt import make_v_belt

__all__ = [
    "make_bearing",
    "make_bearing_life",
    "make_cantilever_beam",
    "make_conveyor_belt",
    "make_robot_arm",
    "make_v_belt",
]
