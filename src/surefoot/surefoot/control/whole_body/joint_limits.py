"""Joint position and speed limits, as bounds on acceleration.

As in Del Prete (2018), a joint must stay able to brake before its stop. Here the bounds are only
approached at a fixed rate, and give way when they would ask for too much.
"""

import math

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import Constraint
from surefoot.core.compiled import Matrix, compiled, entry
from surefoot.robot.model.robot import Robot

_MARGIN = 0.01  # [rad] kept from each position limit
_LEAST_BEND = 0.2  # share of a knee's standing angle; a straight knee cannot be bent by a task
_APPROACH_RATE = 30.0  # [1/s] the speed toward a limit is at most this times the distance left
_SPEED_RATE = 120.0  # [1/s] how fast the speed may close in on its bound
_SPEED_USE = 0.92  # share of a speed limit; the rest is for errors in the model
_RETURN_SPEED = 0.5  # [rad/s] asked of a joint that is past its limit
_MOST_BRAKING = 200.0  # [rad/s²] a joint is never forced harder, to leave the torques feasible


class JointLimits(Constraint):
    """Bounds each joint's speed by its limit and by the room left, and its acceleration by that.

    A joint that runs at its stop brakes at half the most allowed, and ends critically damped.
    """

    _limits: Matrix

    def __init__(self, robot: Robot) -> None:
        super().__init__(np.eye(len(robot.stance)))
        lower, upper = robot.position_limits
        margin = np.minimum(_MARGIN, (upper - lower) / 4)
        lower, upper = lower + margin, upper - margin
        for leg in robot.legs:
            for knee, straight in zip(leg.knees, leg.straight, strict=True):
                bend = robot.crouch.joints[knee] - straight
                stops, nearer = (lower, max) if bend > 0 else (upper, min)
                stops[knee] = nearer(stops[knee], straight + _LEAST_BEND * bend)
        rates = np.minimum(robot.approach_rates, _APPROACH_RATE)
        self._limits = np.array([lower, upper, _SPEED_USE * robot.model.velocityLimit[6:], rates])

    @entry
    def update(self, state: RobotState) -> None:
        limits = self._limits
        for joint, driven in enumerate(state.driven):
            if not driven:  # the motion of a joint on a spring is left free
                q, v, top, rate = (
                    state.q[7 + joint],
                    state.v[6 + joint],
                    limits[2, joint],
                    limits[3, joint],
                )
                self.lower[joint] = -_toward_stop(q - limits[0, joint], -v, top, rate)
                self.upper[joint] = _toward_stop(limits[1, joint] - q, v, top, rate)


@compiled
def _toward_stop(room: float, speed: float, top: float, rate: float) -> float:
    allowed = min(rate * room, math.sqrt(_MOST_BRAKING * abs(room)), top)
    allowed = max(allowed, -_RETURN_SPEED, -top / 2)
    return max(_SPEED_RATE * (allowed - speed), -_MOST_BRAKING)
