"""From limp joints to balance, with no jump in torque."""

import numpy as np

from surefoot.config import SafetyConfig
from surefoot.model.robot import Robot
from surefoot.signals import Array, JointCommand, Sensors

_HANDOVER_TIME = 0.3  # [s]


class Rise:
    """Springs grow from nothing as they draw the joints to the stance.

    They hold it for as long as the robot hangs. Once balance has a command, they fade into that.
    """

    def __init__(self, robot: Robot, config: SafetyConfig, start: Sensors) -> None:
        self._start, self._stance, self._duration = start, robot.stance, config.rise_time
        self._stiffness = config.rise_bandwidth**2 * robot.free_inertias
        self._damping = config.rise_bandwidth * robot.free_inertias
        self._waited_until = start.time
        self.in_stance = self.done = False

    def command(self, balanced: JointCommand) -> JointCommand:
        progress = (balanced.time - self._start.time) / self._duration
        if progress < 1 or balanced.fault:
            self._waited_until = balanced.time
        share = _smooth((balanced.time - self._waited_until) / _HANDOVER_TIME)
        self.in_stance, self.done = progress >= 1, share == 1

        start = self._start.joint_positions
        position = start + _smooth(progress) * (self._stance - start)
        spring = (1 - share) * _smooth(2 * progress) * self._stiffness
        damper = (1 - share) * self._damping
        stiffness, damping = spring + share * balanced.stiffness, damper + share * balanced.damping
        return JointCommand(
            time=balanced.time,
            torque=share * balanced.torque,
            position=_between(position, balanced.position, share * balanced.stiffness, stiffness),
            velocity=_between(0 * start, balanced.velocity, share * balanced.damping, damping),
            stiffness=stiffness,
            damping=damping,
            fallback=balanced.fallback if share else "",
        )


def _smooth(x: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return x * x * (3 - 2 * x)


def _between(first: Array, second: Array, second_gain: Array, both_gains: Array) -> Array:
    """Return the set-point of the one spring, or damper, that acts as two do together."""
    return first + (second - first) * second_gain / np.maximum(both_gains, 1e-12)
