"""Driving by hand: from the sticks of a gamepad, or from keys, to a velocity."""

import math

import numpy as np

from surefoot.planning.footsteps.speed import finite
from surefoot.robot.sections.planning import PlannerConfig

LAPSE = 0.5  # [s] of silence from the sticks, after which the robot stops
_DEAD_ZONE = 0.1  # within which a stick at rest may lie


def velocity_of(
    config: PlannerConfig, forward: float, leftward: float, turn: float
) -> tuple[float, float, float]:
    """Each stick is within ±1. Its end stands for the share `cruise` of a top speed."""
    sticks = np.clip(finite("sticks", forward, leftward, turn), -1, 1)
    sticks = np.sign(sticks) * np.maximum(abs(sticks) - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE)
    ahead = config.flat_speed if forward > 0 else config.max_backward
    tops = ahead, config.max_sideways, config.max_yaw_rate
    vx, vy, yaw_rate = (config.cruise * sticks * tops / max(math.hypot(*sticks), 1)).tolist()
    return vx, vy, yaw_rate
