"""The whole-body QP.

Variables    x = (a, f): the joints' accelerations, and each foot's wrench on its contact patch,
             in units of the robot's weight.
Cost         Weighted squares of the errors in: each foot's acceleration, the CoM's vertical
             acceleration, the ZMP (which sets the CoM's horizontal motion), the base's angular
             acceleration, the posture's acceleration; and of a, of its change, and of f.
Constraints  τ within the torque limits;
             f within each patch's wrench cone, and within the load that its foot may bear;
             a within the bounds that keep the position and speed limits.

In M·(b, a) + h − Jᵀf = (0, τ), the first six rows give the base's acceleration b, and the others τ.
So neither is a variable, and there are no equalities.
"""

import numpy as np
import pinocchio as pin
from scipy.linalg import block_diag
from scipy.linalg.lapack import dposv

from surefoot.config import WholeBodyConfig
from surefoot.model.multibody import BASE
from surefoot.model.robot import Robot
from surefoot.poses import mean_yaw
from surefoot.signals import GRAVITY, Array, MotionTarget, Side
from surefoot.whole_body.cone import patch_cone
from surefoot.whole_body.feet import FootTask
from surefoot.whole_body.limits import JointLimits
from surefoot.whole_body.posture import PostureCost
from surefoot.whole_body.qp import INFINITY, Qp

_WRENCH_WEIGHTS = np.array([1.0, 1.0, 0.01, 400.0, 100.0, 100.0])  # prefer loading sole centres
_STEADINESS = np.array([5.0, 5.0, 5.0, 300.0, 300.0, 300.0])
_SWING_WEIGHTS = np.array([1.0, 1.0, 5.0, 0.3, 0.3, 0.1])  # height first: it decides touchdown
_LEAST_LOAD = 0.02  # [weight] keeps a foot in contact pressed down
_CONE_SIZE = 0.9  # share of the sole within which the centre of pressure stays
# The rows of the tasks come first, and then those of the dynamics.
_FEET, _COM, _TORSO, _TASKS = (slice(0, 6), slice(6, 12)), slice(12, 15), slice(15, 18), 18
_SIDES = tuple(Side)


class WholeBodyProblem:
    """Each task's error and each generalised force is a row that multiplies (b, a, f, 1)."""

    def __init__(self, robot: Robot, config: WholeBodyConfig) -> None:
        self._robot, self._config = robot, config
        self._data = robot.model.createData()
        self._feet = [FootTask(robot, config, self._data, side) for side in Side]
        self._posture, self._joint_limits = PostureCost(robot, config), JointLimits(robot)
        nv, joints = robot.model.nv, len(robot.stance)
        self._nv, self._joints, n = nv, joints, joints + 12
        self._wrenches = slice(nv, nv + 6), slice(nv + 6, nv + 12)
        self._patches: list[float | None] = [-1.0, -1.0]  # as the rows are set up

        self._rows = np.zeros((_TASKS + nv, nv + 13))
        self._rows[_TORSO, 3:6] = np.eye(3)
        self._dynamics = self._rows[_TASKS:]
        self._forces = np.zeros((12, 1))  # [N] on the body for each unit of f
        self._scales = np.zeros((_TASKS + nv, 1))  # of tasks, the root of their weight
        # The ground's vertical force and its torques about the ZMP count as the m/s² they cause.
        units = np.array([GRAVITY, robot.omega**2, robot.omega**2])
        self._scales[_COM, 0] = np.sqrt(config.com_weight) * units
        self._scales[_TORSO] = np.sqrt(config.torso_weight)
        self._foot_axes = np.array([1.0, 1.0, 1.0, robot.rolls_ankles, 1.0, 1.0])
        self._torque_limits = robot.torque_limits
        self._scales[_TASKS + 6 :, 0] = 1 / self._torque_limits
        levers = np.tile(np.repeat([1.0, robot.leg_length**2], 3), 2)
        self._steadiness = np.tile(_STEADINESS, 2) / levers
        self._H0 = block_diag(self._posture.H, np.zeros((12, 12)))
        self._wrench_weights, self._loads = np.tile(_WRENCH_WEIGHTS, 2) / levers, (-1.0, -1.0)

        # Rows of A: x itself, τ as a share of its limit, and the cones.
        self._torques, self._unit = slice(n, n + joints), np.array([[-1.0], [1.0]])
        A = np.eye(n + joints + 32, n)
        A[n:] = 0.0
        self._qp = Qp(self._H0, np.zeros(n), A, INFINITY * self._unit.repeat(len(A), axis=1))
        self._qp.bounds[1, -32:] = 0.0
        self._bias = np.zeros(joints)

    def build(self, target: MotionTarget, last: Array) -> Qp:
        """Return the QP for this tick. Its arrays are reused by the next call."""
        data, nv, joints, qp, rows = self._data, self._nv, self._joints, self._qp, self._rows
        pin.computeAllTerms(self._robot.model, data, target.configuration, target.velocity)
        for side in _SIDES:
            self._add_foot(side, target)
        if target.loads != self._loads:
            self._share(target.loads)
        self._add_torso(target)
        rows[_COM.start, -1] = -1 - target.vertical_acceleration / GRAVITY
        self._dynamics[:, :nv], self._dynamics[:, -1] = data.M, data.nle
        self._dynamics[:, nv:-1] = (rows[:12, :nv] * self._forces).T

        base = dposv(self._dynamics[:6, :6], self._dynamics[:6, 6:])[1]  # b = −base·(x, 1)
        reduced = (rows[:, 6:] - rows[:, :6].dot(base)) * self._scales
        squares = reduced[:_TASKS].T.dot(reduced[:_TASKS])
        positions, velocities = target.configuration[7:], target.velocity[6:]
        qp.H, qp.g = squares[:-1, :-1] + self._H0, squares[-1, :-1]
        qp.g[:joints] += self._posture.gradient(positions, velocities, last[:joints], target.lean)
        qp.g[joints:] -= self._steadiness * last[joints:]
        qp.A[self._torques], self._bias = reduced[-joints:, :-1], reduced[-joints:, -1]
        qp.bounds[:, self._torques] = self._unit - self._bias
        qp.bounds[:, :joints] = self._joint_limits.accelerations(positions, velocities)
        return qp

    def without_joint_limits(self) -> Qp:
        """Return the last QP less its position and speed limits, which torque may not meet."""
        self._qp.bounds[:, : self._joints] = INFINITY * self._unit
        return self._qp

    def torques(self, x: Array) -> Array:
        return (self._qp.A[self._torques].dot(x) + self._bias) * self._torque_limits

    def _add_foot(self, side: Side, target: MotionTarget) -> None:
        """A foot in contact comes to rest and bears a wrench. A swinging one follows its path."""
        rows = self._rows
        patch = 1 - abs(target.pitches[side].edge) if target.contact[side] else None
        if patch != self._patches[side]:
            self._set_patch(side, patch)
        if patch is None:
            J, goal = self._feet[side].swinging(target)
        else:
            J, goal, T_odom_patch = self._feet[side].standing(target)
            # Moved to the ZMP, the ground's wrench has no horizontal torque.
            T_odom_patch.translation -= (target.zmp.real, target.zmp.imag, target.ground_height)
            wrench = rows[_COM, self._wrenches[side]]
            wrench[:] = T_odom_patch.toDualActionMatrix()[2:5]
            if patch < 1:
                wrench[:, 4] *= patch
        rows[_FEET[side], : self._nv], rows[_FEET[side], -1] = J, -goal

    def _set_patch(self, side: Side, patch: float | None) -> None:
        """Let a share `patch` of the sole's length touch the ground, or with None nothing.

        The variable for the pitching torque is divided by that share, so an edge needs no equality.
        The wrench of a foot in the air acts on nothing, and its cost keeps it zero.
        """
        robot, config, qp, foot = self._robot, self._config, self._qp, _FEET[side]
        columns = slice(self._joints + 6 * side, self._joints + 6 * side + 6)
        cone = qp.A[len(qp.A) - 32 + 16 * side :][:16, columns]
        if patch is None or self._patches[side] in (None, -1.0):
            weights = (
                config.swing_weight * _SWING_WEIGHTS if patch is None else config.contact_weight
            )
            self._scales[foot, 0] = np.sqrt(weights) * self._foot_axes
        self._patches[side] = patch
        if patch is None:
            self._forces[foot] = self._rows[_COM, self._wrenches[side]] = cone[:] = 0.0
            qp.bounds[0, columns.start + 2] = -INFINITY
            return
        self._forces[foot] = -robot.weight
        self._forces[foot.start + 4] *= patch
        qp.bounds[0, columns.start + 2] = _LEAST_LOAD
        length, width = robot.soles[side].size
        size = _CONE_SIZE * length, _CONE_SIZE * width * (robot.rolls_ankles or 0.02)
        cone[:] = patch_cone(size, config.friction, patch)

    def _share(self, loads: tuple[float, float]) -> None:
        """Limit each foot's vertical force. The less that is, the more its whole wrench costs."""
        self._loads, joints = loads, self._joints
        weights = self._wrench_weights / (np.repeat(loads, 6) + _LEAST_LOAD) ** 2 + self._steadiness
        np.fill_diagonal(self._H0[joints:, joints:], weights)
        for side, load in enumerate(loads):
            most = _LEAST_LOAD + load if 0 < load < 1 else INFINITY
            self._qp.bounds[1, joints + 6 * side + 2] = most

    def _add_torso(self, target: MotionTarget) -> None:
        """The base turns with the mean of the feet, and is upright unless balance leans it."""
        k, R, lean = self._config.torso_bandwidth, self._data.oMi[BASE].rotation, target.lean
        yaw = mean_yaw(target.feet[0].yaw, target.feet[1].yaw)
        error = pin.log3(R.T.dot(pin.rpy.rpyToMatrix(-lean.imag, lean.real, yaw)))
        rate_error = target.swing_velocity.yaw / 2 * R[2] - target.velocity[3:6]
        self._rows[_TORSO, -1] = -k * k * error - 2 * k * rate_error
