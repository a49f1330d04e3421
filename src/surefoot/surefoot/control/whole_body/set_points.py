"""The set-points of the springs and dampers within the motors, where no delay reaches them."""

import math

import numpy as np

from surefoot.control.whole_body.problem import Solution
from surefoot.control.whole_body.state import RobotState
from surefoot.core.compiled import Indices, Matrix, Struct, Tensor, compiled, entry
from surefoot.core.signals import GAP, LEAD, Array, JointCommand
from surefoot.robot.config import Config
from surefoot.robot.model.gains import holding_gains, walking_gains
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import WholeBodyConfig

# [1/s] at which a position and a velocity leak toward the robot's: in the air, and under load.
_FREE, _LOADED = (10.0, 20.0), (50.0, 100.0)
_STIFFENING, _SOFTENING = 0.3, 0.03  # [s]


class SetPoints(Struct):
    """Integrates the QP's accelerations twice, with a leak toward the robot's own motion.

    So the motors make up at once for what the model has wrong of friction and inertia, and carry
    the motion on through a late command. A leg under load leaks faster, since it is to give a
    force. While the robot stands, the gains grow until any one command would hold it up for good.
    """

    ahead: Matrix  # the command's positions, velocities, stiffnesses and dampings
    _points: Matrix  # positions, velocities and accelerations
    _gains: Tensor
    _sides: Indices
    _period: float
    _time: float
    _standing: float

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._period = robot, config.control.period
        self.tune(config.whole_body)
        self._sides = robot.leg_sides
        self._points, self.ahead = (
            np.zeros((3, len(robot.stance))),
            np.zeros((4, len(robot.stance))),
        )
        self.reset()

    def tune(self, gains: WholeBodyConfig) -> None:
        robot = self._robot
        self._gains = np.array([walking_gains(robot, gains.motor_damping), holding_gains(robot)])

    def reset(self) -> None:
        self._standing = 0.0
        self.restart()

    def restart(self) -> None:
        """Begin again from the robot's own motion."""
        self._time = -math.inf

    def command(self, time: float, torque: Array) -> JointCommand:
        """Return the command with this feed-forward torque."""
        ahead = self.ahead.copy()
        return JointCommand(
            time=time,
            torque=torque.copy(),
            position=ahead[0],
            velocity=ahead[1],
            stiffness=ahead[2],
            damping=ahead[3],
        )

    @entry
    def advance(self, state: RobotState, solution: Solution, yielding: bool) -> None:
        """A command that is `yielding` stays soft."""
        target, points, gains = state.target, self._points, self._gains
        dt, self._time = target.time - self._time, target.time
        dt = dt if 0 < dt <= GAP else 0.0
        change = dt / _STIFFENING if target.standing and not yielding else -dt / _SOFTENING
        self._standing = min(max(self._standing + change, 0.0), 1.0)
        lead = LEAD * (dt or self._period)
        (left, right), loads = target.contact, target.loads
        leaks = _leaks(left * loads[0], dt), _leaks(right * loads[1], dt), _leaks(0.0, dt)
        for joint, side in enumerate(self._sides):
            q, v, a = points[0, joint], points[1, joint], points[2, joint]
            q, v, a = q + dt * (v + dt * a / 2), v + dt * a, solution.x[joint]
            leak = leaks[side if side >= 0 else 2]
            q, v = q + leak[0] * (state.q[7 + joint] - q), v + leak[1] * (state.v[6 + joint] - v)
            points[0, joint], points[1, joint], points[2, joint] = q, v, a
            self.ahead[0, joint], self.ahead[1, joint] = q + lead * (v + lead * a), v + lead * a
            for i in range(2):
                walking, holding = gains[0, i, joint], gains[1, i, joint]
                self.ahead[2 + i, joint] = walking + self._standing * (holding - walking)


@compiled
def _leaks(load: float, dt: float) -> tuple[float, float]:
    """Return the shares of a position's and a velocity's error that leak: all, in a new start."""
    share = min(load, 1.0) ** 2
    position = -math.expm1(-dt * (_FREE[0] + share * (_LOADED[0] - _FREE[0])))
    velocity = -math.expm1(-dt * (_FREE[1] + share * (_LOADED[1] - _FREE[1])))
    return (position, velocity) if dt else (1.0, 1.0)
