"""From limp joints to balance, with no jump in torque."""

import numpy as np

from surefoot.config import SafetyConfig
from surefoot.model.robot import Robot
from surefoot.signals import Array, JointCommand, Sensors

_HANDOVER_TIME = 0.3  # [s]
_MOST_LAG = 0.4  # [rad]


class Rise:
    """Springs grow from nothing as they draw the joints to the stance.

    They hold it for as long as the robot hangs. Once balance has a command, they fade into that.
    """

    def __init__(self, robot: Robot, config: SafetyConfig, start: Sensors) -> None:
        self._start, self._stance, self._duration = start, robot.stance, config.rise_time
        self._stiffness = config.rise_bandwidth**2 * robot.free_inertias
        self._damping = config.rise_bandwidth * robot.free_inertias
        self._time, self._position = start.time, start.joint_positions
        self._handover = 0.0  # from 0 to 1, and back if the feet lose the weight again
        self._balanced: JointCommand | None = None  # the latest that balance could give
        self.in_stance = self.done = False

    def lagging(self, sensors: Sensors) -> int | None:
        """Return a joint that is blocked, switched off or mixed up with another, if any is."""
        lag = abs(sensors.joint_positions - self._position)
        return int(lag.argmax()) if lag.max() > _MOST_LAG else None

    def command(self, offered: JointCommand) -> JointCommand:
        dt, self._time = offered.time - self._time, offered.time
        progress = (offered.time - self._start.time) / self._duration
        if usable := progress >= 1 and not offered.fault:
            self._balanced = offered
        self._handover = max(self._handover + (dt if usable else -dt) / _HANDOVER_TIME, 0.0)
        self.in_stance, self.done = progress >= 1, self._handover >= 1
        share, balanced = _smooth(self._handover), self._balanced or offered

        start = self._start.joint_positions
        position = self._position = start + _smooth(progress) * (self._stance - start)
        spring = (1 - share) * _smooth(2 * progress) * self._stiffness
        damper = (1 - share) * self._damping
        stiffness, damping = spring + share * balanced.stiffness, damper + share * balanced.damping
        return JointCommand(
            time=offered.time,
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
