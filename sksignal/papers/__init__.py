"""The models of four papers, as unfitted pipelines with the published settings."""

from sksignal.papers._beam import beam_network, beam_service_life
from sksignal.papers._conveyor import (
    conveyor_logistic_regression,
    conveyor_lstm,
    conveyor_random_forest,
    conveyor_svm,
    conveyor_transformer,
)
from sksignal.papers._robot_arm import robot_arm_jordan, robot_arm_mlp
from sksignal.papers._v_belt import v_belt_rules

__all__ = [
    "beam_network",
    "beam_service_life",
    "conveyor_logistic_regression",
    "conveyor_lstm",
    "conveyor_random_forest",
    "conveyor_svm",
    "conveyor_transformer",
    "robot_arm_jordan",
    "robot_arm_mlp",
    "v_belt_rules",
]
