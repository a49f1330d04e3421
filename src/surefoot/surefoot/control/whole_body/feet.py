"""The tasks of a foot: to rest on the ground, and to follow its path through the air.

Each is the error in the linear and then the angular acceleration of a point of the sole. x is along
the foot. On the ground z is the ground's normal, and in the air it is up.
"""

import cmath
import math

import numpy as np

from surefoot.control.whole_body.kinematics import at_point
from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import compiled, dot
from surefoot.core.signals import Array, Side
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import Vector, cross, inner, norm, plus, scaled, turned, vector
from surefoot.robot.sections import WholeBodyConfig

_SWING_WEIGHTS = np.array([1.0, 1.0, 5.0, 0.3, 0.3, 0.1])  # height first: it decides touchdown
CONTACT_DAMPING = 40.0  # [1/s] brings a foot in contact to rest
_ROCKER_GAIN = 0.07  # [1/ticks] the bandwidth of a pitch on an edge, as high as the delay allows
_LEAST_DAMPING, _LIGHTEST = 0.6, 0.2  # shares of those two, on a foot that has only just landed
_TIPPED = 0.01  # [rad] of roll, at which a foot has only its edge on the ground
_ROLL_ROOM = 0.05  # [rad] left of an ankle's roll, within which a swinging sole gives way

Axes = tuple[Vector, Vector, Vector]
Sole = tuple[Array, Array, Array, Array]  # as `RobotState.frame` returns it


class StanceTask(RowTask):
    """Damps the motion of the contact patch's centre, and pitches the foot about it as planned.

    `roll` is the sole's, against the ground.
    """

    roll = 0.0

    def __init__(self, robot: Robot, config: Config, side: Side) -> None:
        super().__init__(np.zeros((6, 0)))
        self._side, self._frame = side, robot.sole_frames[side]
        self._rocker_bandwidth = _ROCKER_GAIN / max(config.control.period, 0.002)
        self._toe = robot.soles[side].size[0] / 2
        # Without ankle roll, a foot rolls with its leg, and stands on its lower edge.
        self._edge = abs(robot.cop_region.offset.imag)
        self._weights = config.whole_body.contact_weight * np.r_[1, 1, 1, robot.rolls_ankles, 1, 1]

    def update(self, state: RobotState) -> None:
        target, side = state.target, self._side
        grip, edge = max(target.loads[side], _LIGHTEST), target.pitches[side].edge
        gains = (
            max(grip, _LEAST_DAMPING) * CONTACT_DAMPING,
            grip * abs(edge) * self._rocker_bandwidth,
        )
        patch, slope = complex(self._toe * edge, self._edge), target.feet[side].slope
        self.roll = _stand(
            self.rows, state.frame(self._frame), slope, patch, *gains, target.pitches[side][:]
        )
        self.weights[:] = self._weights


class SwingTask(RowTask):
    """p̈ = p̈_path + 2k·(ṗ_path − ṗ) + k²·(p_path − p) for the sole's centre, and for its angles."""

    def __init__(self, robot: Robot, config: WholeBodyConfig, side: Side) -> None:
        super().__init__(np.zeros((6, 0)))
        self._side, self._frame = side, robot.sole_frames[side]
        self._bandwidth = config.swing_bandwidth
        roll, (lower, upper) = robot.legs[side].ankle_roll, robot.position_limits
        self._roll = None if roll is None else (7 + roll, lower.item(roll), upper.item(roll))
        self._weights = config.swing_weight * _SWING_WEIGHTS * (1, 1, 1, robot.rolls_ankles, 1, 1)

    def update(self, state: RobotState) -> None:
        if (target := state.target).contact[self._side]:
            return
        self.weights[:] = self._weights
        if self._roll:  # a sole is not worth keeping level by tilting the whole body
            joint, low, high = self._roll
            angle = state.q.item(joint)
            if (room := min(angle - low, high - angle)) < _ROLL_ROOM:
                self.weights[3] *= max(room / _ROLL_ROOM, 0.25) ** 4
        k, foot, pitch = self._bandwidth, target.feet[self._side], target.pitches[self._side]
        velocity, ahead = target.swing_velocity, target.swing_acceleration
        level = ahead.xy + 2 * k * velocity.xy + k * k * foot.xy
        linear = level.real, level.imag, ahead.z + 2 * k * velocity.z + k * k * foot.z
        tilting = ahead.slope + 2 * k * velocity.slope
        pitching = pitch.acceleration + 2 * k * pitch.rate + k * k * pitch.angle
        angular = tilting.imag, pitching - tilting.real, ahead.yaw + 2 * k * velocity.yaw
        _swing(self.rows, state.frame(self._frame), k, linear, angular, foot.yaw, foot.slope)


@compiled
def _stand(
    rows: Array, sole: Sole, slope: complex, patch: complex, damping: float, k: float, pitch: Vector
) -> float:
    """The patch lies ahead of the sole's centre, and aside toward the lower edge. Return roll."""
    T, (angle, rate, acceleration) = sole[0], pitch
    r = turned(T, (patch.real, -patch.imag * min(max(T[2, 1] / _TIPPED, -1.0), 1.0), 0.0))
    axes, left = _axes(T, slope), _axes(T, 0j)[1]
    spin = _follow_point(rows, sole, axes, r, damping)
    pitching = k * (k * (angle - _angles(T, slope)[1]) + 1.5 * (rate - inner(left, spin)))
    for row, axis in enumerate(axes):
        rows[3 + row, -1] -= (acceleration + damping * rate + pitching) * inner(axis, left)
    return _angles(T, slope)[0]


@compiled
def _swing(
    rows: Array, sole: Sole, k: float, linear: Vector, angular: Vector, yaw: float, slope: complex
) -> None:
    """The accelerations still lack the feedback of the foot's own pose and twist."""
    T, axes = sole[0], _axes(sole[0], 0j)
    _follow_point(rows, sole, axes, (0.0, 0.0, 0.0), 2 * k)
    turn = cmath.phase(complex(T[0, 0], T[1, 0]) * cmath.rect(1.0, -yaw))
    for row, angle in enumerate((*_angles(T, slope), turn)):
        rows[row, -1] += k * k * inner(axes[row], vector(T[:, 3], 0)) - inner(axes[row], linear)
        rows[3 + row, -1] += k * k * angle - angular[row]


@compiled
def _follow_point(rows: Array, sole: Sole, axes: Axes, r: Vector, damping: float) -> Vector:
    """Bring the point r from the sole's centre to rest. Return the sole's angular velocity."""
    _, J, drift, v = sole
    twist = np.array([dot(v, row) for row in J])
    spin, bias = vector(twist, 3), drift + damping * twist
    for column in range(len(v)):
        _resolve(rows, column, axes, at_point(J[:, column], r), vector(J[:, column], 3))
    _resolve(rows, -1, axes, plus(at_point(bias, r), cross(spin, cross(spin, r))), vector(bias, 3))
    return spin


@compiled
def _resolve(rows: Array, column: int, axes: Axes, linear: Vector, angular: Vector) -> None:
    for row, axis in enumerate(axes):
        rows[row, column], rows[3 + row, column] = inner(axis, linear), inner(axis, angular)


@compiled
def _angles(T: Array, slope: complex) -> tuple[float, float]:
    """Return the roll and the pitch, less those of a sole that lies flat on the slope."""
    roll = math.atan2(T[2, 1], T[2, 2]) - math.atan2(slope.imag, math.hypot(1.0, slope.real))
    return roll, math.atan2(-T[2, 0], math.hypot(T[0, 0], T[1, 0])) + math.atan(slope.real)


@compiled
def _axes(T: Array, slope: complex) -> Axes:
    """Return those of a sole with the heading of T that lies flat on the slope."""
    heading = complex(T[0, 0], T[1, 0]) / math.hypot(T[0, 0], T[1, 0])
    gradient = heading * slope
    x, z = (heading.real, heading.imag, slope.real), (-gradient.real, -gradient.imag, 1.0)
    x, z = scaled(1 / norm(x), x), scaled(1 / norm(z), z)
    return x, cross(z, x), z
