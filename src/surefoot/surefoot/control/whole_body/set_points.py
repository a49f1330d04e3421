"""The set-points of the springs and dampers within the motors, where no delay reaches them."""

import math

import numpy as np
from numpy.typing import NDArray

from surefoot.core.compiled import compiled
from surefoot.core.signals import GAP, Array, JointCommand, MotionTarget
from surefoot.robot.config import Config
from surefoot.robot.model.gains import holding_gains, walking_gains
from surefoot.robot.model.robot import Robot

_LEAD = 1.5  # [ticks] a command arrives a tick late, and acts for one
# [1/s] at which a position and a velocity leak toward the robot's: in the air, and under load.
_FREE, _LOADED = (10.0, 20.0), (50.0, 100.0)
_STIFFENING, _SOFTENING = 0.3, 0.03  # [s]


class SetPoints:
    """Integrates the QP's accelerations twice, with a leak toward the robot's own motion.

    So the motors make up at once for what the model has wrong of friction and inertia, and carry
    the motion on through a late command. A leg under load leaks faster, since it is to give a
    force. While the robot stands, the gains grow until any one command would hold it up for good.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._period = period = config.control.period
        walking = walking_gains(robot, period, config.whole_body.motor_damping)
        self._gains = np.array([walking, holding_gains(robot, period)])
        self._sides = robot.leg_sides
        self._points = np.zeros((3, len(robot.stance)))  # positions, velocities, accelerations
        self.reset()

    def reset(self) -> None:
        self._standing = 0.0
        self.restart()

    def restart(self) -> None:
        """Begin again from the robot's own motion."""
        self._time = -math.inf

    def command(
        self, target: MotionTarget, accelerations: Array, torque: Array, yielding: bool = False
    ) -> JointCommand:
        """Return the command with this feed-forward torque. One that is `yielding` stays soft."""
        dt, self._time = target.time - self._time, target.time
        q, v = target.configuration[7:], target.velocity[6:]
        if not 0 < dt <= GAP:
            self._points[0], self._points[1], dt = q, v, 0.0
        change = dt / _STIFFENING if target.standing and not yielding else -dt / _SOFTENING
        self._standing = min(max(self._standing + change, 0.0), 1.0)
        loads = (
            target.contact[0] * float(target.loads[0]),
            target.contact[1] * float(target.loads[1]),
        )
        _integrate(self._points, q, v, accelerations, self._sides, loads, dt)
        lead = _LEAD * (dt or self._period)
        position, velocity, stiffness, damping = _ahead(
            self._points, self._gains, self._standing, lead
        )
        return JointCommand(
            time=target.time,
            torque=torque.copy(),
            position=position,
            velocity=velocity,
            stiffness=stiffness,
            damping=damping,
        )


@compiled
def _integrate(
    points: Array,
    q: Array,
    v: Array,
    accelerations: Array,
    sides: NDArray[np.int64],
    loads: tuple[float, float],
    dt: float,
) -> None:
    for joint, side in enumerate(sides):
        point, load = points[:, joint], min(loads[side], 1.0) ** 2 if side >= 0 else 0.0
        point[0] += dt * (point[1] + dt * point[2] / 2)
        point[1] += dt * point[2]
        point[2] = accelerations[joint]
        for order, measured in enumerate((q[joint], v[joint])):
            leak = _FREE[order] + load * (_LOADED[order] - _FREE[order])
            point[order] -= math.expm1(-dt * leak) * (measured - point[order])


@compiled
def _ahead(
    points: Array, gains: Array, standing: float, lead: float
) -> tuple[Array, Array, Array, Array]:
    velocity = points[1] + lead * points[2]
    blend = gains[0] + standing * (gains[1] - gains[0])
    return points[0] + lead * velocity, velocity, blend[0].copy(), blend[1].copy()
