"""Joint position and speed limits, as bounds on acceleration."""

import numpy as np

from surefoot.model.robot import Robot
from surefoot.signals import Array

_MARGIN = 0.01  # [rad] kept from each position limit
_LEAST_BEND = 0.3  # share of a knee's standing angle; a straight knee cannot be bent by a task
_APPROACH_RATE = 30.0  # [1/s] the speed toward a limit is at most this times the distance left
_SPEED_RATE = 120.0  # [1/s] how fast the speed may close in on its bound
_SPEED_USE = 0.95  # share of a speed limit; the rest is for errors in the model
_RETURN_SPEED = 0.5  # [rad/s] asked of a joint that is past its limit
_MOST_BRAKING = 200.0  # [rad/s²] a joint is never forced harder, to leave the torques feasible


class JointLimits:
    """Bounds each joint's speed by its limit and by the room left, and its acceleration by that.

    A joint that runs at its stop brakes at half the most allowed, and ends critically damped.
    """

    def __init__(self, robot: Robot) -> None:
        lower, upper = robot.position_limits
        margin = np.minimum(_MARGIN, (upper - lower) / 4)
        # The lower side is mirrored, so that both sides read as upper bounds.
        self._mirror = np.array([[-1.0], [1.0]]).repeat(len(lower), axis=1)
        self._stops = np.array([-lower - margin, upper - margin])
        for leg in robot.legs:
            for knee, straight in zip(leg.knees, leg.straight, strict=True):
                bend = robot.stance[knee] - straight
                stop = int(bend < 0), knee
                nearest = self._mirror[stop] * (straight + _LEAST_BEND * bend)
                self._stops[stop] = min(self._stops[stop], nearest)
        self._top_speed = _SPEED_USE * np.tile(robot.model.velocityLimit[6:], (2, 1))
        self._least_speed = -np.minimum(_RETURN_SPEED, self._top_speed / 2)

    def accelerations(self, positions: Array, velocities: Array) -> Array:
        """Return as two rows the least and the greatest acceleration of each joint."""
        room = self._stops - self._mirror * positions
        speed = np.minimum(_APPROACH_RATE * room, np.sqrt(_MOST_BRAKING * abs(room)))
        speed = np.minimum(np.maximum(speed, self._least_speed), self._top_speed)
        speed -= self._mirror * velocities
        return self._mirror * np.maximum(_SPEED_RATE * speed, -_MOST_BRAKING)
