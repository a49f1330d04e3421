"""The tasks of a foot: to rest on the ground, and to follow its path through the air.

Each is the error in the linear and then the angular acceleration of a point of the sole. x is along
the foot. On the ground z is the ground's normal, and in the air it is up.
"""

import math

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RowTask
from surefoot.core.compiled import Matrix, assign, compiled, entry
from surefoot.core.poses import edge_of, wrap
from surefoot.core.signals import Array, Side
from surefoot.robot.config import Config
from surefoot.robot.model.kinematics import Frame, at_point
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import (
    Vector,
    along,
    column,
    cross,
    inner,
    minus,
    norm,
    plus,
    scaled,
    turned,
    vector,
)
from surefoot.robot.sections.control import WholeBodyConfig

_SWING_WEIGHTS = np.array([1.0, 1.0, 5.0, 0.3, 0.3, 0.1])  # height first: it decides touchdown
# Factors on those in a run. A hip at its limit then lets the foot lag, and spares the trunk.
_RUNNING = np.array([0.2, 0.09, 0.09, 0.075, 0.075, 0.075])
CONTACT_DAMPING = 40.0  # [1/s] brings a foot in contact to rest
_ROCKER_GAIN = 0.07  # [1/ticks] the bandwidth of a pitch on an edge, as high as the delay allows
_LEAST_DAMPING, _LIGHTEST = 0.6, 0.2  # shares of those two, on a foot that has only just landed
TIPPED = 0.01  # [rad] of roll, at which a foot has only its edge on the ground
_ROLL_ROOM = 0.05  # [rad] left of an ankle's roll, within which a swinging sole gives way

Axes = tuple[Vector, Vector, Vector]


class StanceTask(RowTask):
    """Damps the motion of the contact patch's centre, and pitches the foot about it as planned.

    `roll` is the sole's, against the ground. No ground holds the foot of a virtual robot, so there
    the task also draws it to its foothold.
    """

    roll: float
    _side: Side
    _rocker_bandwidth: float
    _toe: float
    _edge: float
    _holding: float
    _weights: Array

    def __init__(self, robot: Robot, config: Config, side: Side) -> None:
        super().__init__(np.zeros((6, 0)))
        self._side = side
        self._rocker_bandwidth = _ROCKER_GAIN / max(config.control.period, 0.002)
        self._holding = robot.walks_on_servos * CONTACT_DAMPING / 2
        self._toe = robot.soles[side].size[0] / 2
        # Without ankle roll, a foot rolls with its leg, and stands on its lower edge.
        self._edge = abs(robot.cop_region.offset.imag)
        self._shares = np.array([1.0, 1.0, 1.0, robot.rolls_ankles, 1.0, 1.0])
        self.tune(config.whole_body)

    def tune(self, gains: WholeBodyConfig) -> None:
        self._weights = gains.contact_weight * self._shares

    @compiled
    def update(self, state: RobotState) -> None:
        """The patch lies ahead of the sole's centre, and aside toward the lower edge."""
        target, sole = state.target, state.soles[self._side]
        T, (angle, rate, acceleration) = sole.T, target.pitches[self._side]
        grip, edge = max(target.loads[self._side], _LIGHTEST), edge_of(angle)
        damping = max(grip, _LEAST_DAMPING) * CONTACT_DAMPING
        k, slope = grip * abs(edge) * self._rocker_bandwidth, target.feet[self._side].slope
        if self._holding:
            damping, k = CONTACT_DAMPING, 0.0
        aside = -self._edge * min(max(T[2, 1] / TIPPED, -1.0), 1.0)
        axes, left = _axes(T, slope), _axes(T, 0j)[1]
        patch = turned(T, (self._toe * edge, aside, 0.0))
        _follow_point(self.rows, sole, axes, patch, damping)
        self.roll, pitch = _angles(T, slope)
        pitching = k * (k * (angle - pitch) + 1.5 * (rate - inner(left, vector(sole.velocity, 3))))
        for row, axis in enumerate(axes):
            self.rows[3 + row, -1] -= (acceleration + damping * rate + pitching) * inner(axis, left)
        assign(self.weights, self._weights)
        if self._holding:
            foot, stiffness = target.feet[self._side], self._holding**2
            spot = along((foot.xy.real, foot.xy.imag, foot.z), self._toe * edge, axes[0])
            error = minus(plus(column(T, 3), patch), along(spot, aside, axes[1]))
            for row, axis in enumerate(axes):
                self.rows[row, -1] += stiffness * inner(axis, error)
            self.rows[3, -1] += stiffness * self.roll
            self.rows[4, -1] += stiffness * (pitch - angle)


class SwingTask(RowTask):
    """p̈ = p̈_path + 2k·(ṗ_path − ṗ) + k²·(p_path − p) for the sole's centre, and for its angles."""

    _side: Side
    _bandwidth: float
    _roll: tuple[int, float, float]  # the ankle's joint, and its range
    _weights: Array

    def __init__(self, robot: Robot, config: WholeBodyConfig, side: Side) -> None:
        super().__init__(np.zeros((6, 0)))
        self._side = side
        roll, (lower, upper) = robot.legs[side].ankle_roll, robot.position_limits
        self._roll = (0, -math.inf, math.inf) if roll is None else (roll, lower[roll], upper[roll])
        self._shares = _SWING_WEIGHTS * (1, 1, 1, robot.rolls_ankles, 1, 1)
        self.tune(config)

    def tune(self, gains: WholeBodyConfig) -> None:
        self._weights, self._bandwidth = gains.swing_weight * self._shares, gains.swing_bandwidth

    @entry
    def update(self, state: RobotState) -> None:
        target, sole = state.target, state.soles[self._side]
        if target.contact[self._side]:
            return
        for row, weight in enumerate(self._weights):
            self.weights[row] = weight * (1 + target.running * (_RUNNING[row] - 1))
        joint, low, high = self._roll  # a sole is not worth keeping level by tilting the whole body
        room = min(state.q[7 + joint] - low, high - state.q[7 + joint])
        if room < _ROLL_ROOM:
            self.weights[3] *= max(room / _ROLL_ROOM, 0.25) ** 4
        k, foot, pitch = self._bandwidth, target.feet[self._side], target.pitches[self._side]
        velocity, ahead = target.swing_velocity, target.swing_acceleration
        if self._side == Side.RIGHT and not target.contact[0]:
            velocity, ahead = target.second_swing
        level = ahead.xy + 2 * k * velocity.xy + k * k * foot.xy
        linear = level.real, level.imag, ahead.z + 2 * k * velocity.z + k * k * foot.z
        tilting = ahead.slope + 2 * k * velocity.slope
        pitching = pitch.acceleration + 2 * k * pitch.rate + k * k * pitch.angle
        angular = tilting.imag, pitching - tilting.real, ahead.yaw + 2 * k * velocity.yaw
        # Those accelerations still lack the feedback of the foot's own pose and twist.
        T, axes = sole.T, _axes(sole.T, 0j)
        _follow_point(self.rows, sole, axes, (0.0, 0.0, 0.0), 2 * k)
        turn = wrap(math.atan2(T[1, 0], T[0, 0]) - foot.yaw)
        for row, angle in enumerate((*_angles(T, foot.slope), turn)):
            self.rows[row, -1] -= inner(axes[row], along(linear, -k * k, column(T, 3)))
            self.rows[3 + row, -1] += k * k * angle - angular[row]


@compiled
def _follow_point(rows: Matrix, sole: Frame, axes: Axes, r: Vector, damping: float) -> None:
    """Bring the point r from the sole's centre to rest."""
    J, spin = sole.jacobian, vector(sole.velocity, 3)
    for j in range(len(J)):
        _resolve(rows, j, axes, at_point(J[j], r), vector(J[j], 3))
    linear = along(at_point(sole.acceleration, r), damping, at_point(sole.velocity, r))
    angular = along(vector(sole.acceleration, 3), damping, spin)
    _resolve(rows, rows.shape[1] - 1, axes, plus(linear, cross(spin, cross(spin, r))), angular)


@compiled
def _resolve(rows: Matrix, j: int, axes: Axes, linear: Vector, angular: Vector) -> None:
    for row, axis in enumerate(axes):
        rows[row, j], rows[3 + row, j] = inner(axis, linear), inner(axis, angular)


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
