"""Set-points for the joints above the legs."""

import numpy as np

from surefoot.control.manipulation.body import UpperBody
from surefoot.core.compiled import Flags, Matrix, Struct, compiled, entry
from surefoot.core.signals import Array
from surefoot.planning.patterns.quintic import quintic
from surefoot.planning.primitives.spring import LEAST_JERK
from surefoot.robot.model.robot import Robot

_PACE = 0.55  # [ω] the top speed of a joint on its own way [rad/s]
_SPEED_USE = 0.6  # and its share of the joint's limit
_LEAST_TIME = 1.0  # [1/ω]


class JointReference(Struct):
    """Each joint goes to its next waypoint on the path of least jerk, from wherever it has got to.

    `rows` are as in a `MotionTarget`. A joint that is not held only has its rest moved, and so
    still swings with the walk and yields to a hand's task.
    """

    rows: Matrix
    waypoints: Matrix  # offsets from the stance, velocities, accelerations, and the times left
    resting: bool  # whether all are back in the stance
    _speeds: Array
    _stance: Array
    _fresh: Flags
    _least_time: float

    def __init__(self, robot: Robot) -> None:
        self.rows, self.waypoints = np.zeros((2, 4, len(robot.stance)))
        self._stance, self._fresh = robot.stance.copy(), np.zeros(len(robot.stance), bool)
        self._speeds = np.minimum(_PACE * robot.omega, _SPEED_USE * robot.model.velocityLimit[6:])
        self._least_time = _LEAST_TIME / robot.omega

    def reset(self) -> None:
        self.rows[:] = self.waypoints[:] = self._fresh[:] = 0

    def hold(self, joints: list[int], positions: Array) -> None:
        """Take hold of these joints. `positions` are where all are now."""
        loose = [joint for joint in joints if not self.rows[3, joint]]
        self.rows[:, loose] = np.outer((0, 0, 0, 1), np.ones(len(loose)))
        self.rows[0, loose], self._fresh[joints] = (positions - self._stance)[loose], False

    def send_home(self, joints: list[int]) -> None:
        """Let these joints go to the stance, from where they are on the next tick."""
        self._fresh[joints] = True

    @compiled
    def steer(self, joint: int, offset: float, time: float) -> None:
        """Hold a joint, and have it come to rest at that offset, in no less than this time."""
        way = LEAST_JERK * abs(offset - self.rows[0, joint]) / self._speeds[joint]
        self.rows[3, joint], self._fresh[joint] = 1.0, False
        self._set(joint, offset, max(way, time))

    @entry
    def advance(self, body: UpperBody, dt: float) -> None:
        rows, ends, self.resting = self.rows, self.waypoints, True
        for joint, fresh in enumerate(self._fresh):
            if fresh:
                offset = body.q[7 + joint] - self._stance[joint]
                rows[0, joint], rows[1, joint], rows[2, joint] = offset, 0.0, 0.0
                self.steer(joint, 0.0, self._least_time)
                rows[3, joint] = 0.0
            if ends[3, joint] > 0:
                now = rows[0, joint], rows[1, joint], rows[2, joint]
                end = ends[0, joint], ends[1, joint], ends[2, joint]
                now = quintic(now, end, ends[3, joint], dt)
                rows[0, joint], rows[1, joint], rows[2, joint] = now
                ends[3, joint] -= dt
            self.resting &= not (rows[0, joint] or rows[3, joint] or ends[3, joint] > 0)

    @compiled
    def _set(self, joint: int, offset: float, time: float) -> None:
        ends = self.waypoints
        ends[0, joint], ends[1, joint], ends[2, joint], ends[3, joint] = offset, 0.0, 0.0, time
