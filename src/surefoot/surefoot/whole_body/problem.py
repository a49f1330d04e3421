"""The whole-body QP.

Variables    x = (a, f): generalised accelerations, and each foot's wrench in its sole's frame,
             in units of the robot's weight.
Cost         Weighted squares of the errors in: each foot's acceleration, the CoM's vertical
             acceleration, the ZMP (which sets the CoM's horizontal motion), the base's angular
             acceleration, the posture's acceleration; and of f.
Constraints  M·a + h − Jᵀf = (0, τ), with τ within the torque limits;
             f within each sole's wrench cone;
             a within the bounds that keep the position and speed limits.
"""

import numpy as np
import pinocchio as pin
from scipy.linalg import block_diag

from surefoot.config import WholeBodyConfig
from surefoot.model.robot import Robot
from surefoot.poses import mean_yaw
from surefoot.signals import GRAVITY, Array, Contact, MotionTarget, Side
from surefoot.whole_body.cone import wrench_cone
from surefoot.whole_body.limits import JointLimits
from surefoot.whole_body.qp import INFINITY, Qp

_LEG_POSTURE_WEIGHT = 1e-4  # only keeps a straight knee well posed
_GEAR_WEIGHT = 100.0
_WRENCH_WEIGHTS = np.array([1.0, 1.0, 0.01, 100.0, 100.0, 100.0])  # prefer loading sole centres
_SWING_WEIGHTS = np.array([1.0, 1.0, 5.0, 0.3, 0.3, 0.1])  # height first: it decides touchdown
_LEAST_LOAD = 0.02  # [weight] keeps a foot in contact pressed down
_CONTACT_DAMPING = 40.0  # [1/s] brings a foot in contact to rest
_TIPPED = 0.01  # [rad] of roll, at which a foot has only its edge on the ground
_CONE_SIZE = 0.9  # share of the sole within which the centre of pressure stays
# Rows of the task matrix.
_FEET, _COM, _BASE = (slice(0, 6), slice(6, 12)), slice(12, 15), slice(15, 18)
_LOCAL, _WORLD = pin.LOCAL, pin.Convention.WORLD


class WholeBodyProblem:
    def __init__(self, robot: Robot, config: WholeBodyConfig) -> None:
        self._robot, self._config = robot, config
        self._data = robot.model.createData()
        self._joint_limits = JointLimits(robot)
        nv = self._nv = robot.model.nv
        n = nv + 12
        self._wrenches = slice(nv, nv + 6), slice(nv + 6, n)
        self._rest = np.zeros(nv)
        self._contact: Contact | None = None

        self._tasks, self._goals, self._weights = np.zeros((18, n)), np.zeros(18), np.zeros(18)
        self._tasks[_BASE, 3:6] = np.eye(3)
        self._weights[_COM], self._weights[_BASE] = config.com_weight, config.torso_weight
        # The ground's vertical force and its torques about the ZMP count as the m/s² they cause.
        self._weights[_COM] *= np.array([GRAVITY, robot.omega**2, robot.omega**2]) ** 2
        posture_weights = np.full(nv - 6, config.posture_weight)
        posture_weights[robot.leg_joints] = _LEG_POSTURE_WEIGHT
        wrench_weights = _WRENCH_WEIGHTS / np.repeat([1.0, robot.leg_length**2], 3)

        gears = robot.gear_matrix
        # The stance keeps the couplings, so a posture task along them does too.
        self._posture = np.diag(posture_weights) + _GEAR_WEIGHT * gears.T @ gears
        self._H0 = block_diag(np.zeros((6, 6)), self._posture, *[np.diag(wrench_weights)] * 2)
        # Without ankle roll, a foot rolls with its leg, and stands on its lower edge.
        self._edge = abs(robot.tread.offset.imag)
        self._foot_rows = np.array([1.0, 1.0, 1.0, robot.rolls_ankles, 1.0, 1.0])

        # Rows of A: the dynamics, scaled to lie within ±1, then the cones.
        self._row_scale = np.r_[np.full(6, robot.weight), robot.torque_limits]
        self._actuation = np.r_[np.zeros(6), np.ones(nv - 6)]
        self._dynamics, self._bias = np.zeros((nv, n)), np.zeros(nv)
        self._loads = np.zeros(12)  # −weight for each wrench that acts
        A = np.zeros((nv + 32, n))
        for side, sole in zip(Side, robot.soles, strict=True):
            size = (
                _CONE_SIZE * sole.size[0],
                _CONE_SIZE * sole.size[1] * (robot.rolls_ankles or 0.02),
            )
            A[nv + 16 * side :][:16, self._wrenches[side]] = wrench_cone(size, config.friction)
        unbounded = np.full(n + len(A), INFINITY)
        self._qp = Qp(self._H0, np.zeros(n), A, -unbounded, unbounded, equalities=6)

    def build(self, target: MotionTarget) -> Qp:
        """Return the QP for this tick. Its arrays are reused by the next call."""
        model, data, nv, qp = self._robot.model, self._data, self._nv, self._qp
        q, v = target.configuration, target.velocity
        if target.contact != self._contact:
            self._switch(target.contact)
        self._dynamics[:, :nv] = pin.crba(model, data, q, _WORLD)
        self._bias = pin.nonLinearEffects(model, data, q, v)
        pin.forwardKinematics(model, data, q, v, self._rest)
        self._add_foot(Side.LEFT, target)
        self._add_foot(Side.RIGHT, target)
        self._add_base(target)
        self._goals[_COM.start] = 1 + target.vertical_acceleration / GRAVITY

        weighted = self._tasks.T * self._weights
        qp.H = weighted.dot(self._tasks) + self._H0
        qp.g = -weighted.dot(self._goals)
        k, positions, velocities = self._config.posture_bandwidth, q[7:], v[6:]
        posture = k * k * (self._robot.stance - positions) - 2 * k * velocities
        qp.g[6:nv] -= self._posture.dot(posture)

        self._dynamics[:, nv:] = self._tasks[:12, :nv].T * self._loads
        np.divide(self._dynamics, self._row_scale[:, None], out=qp.A[:nv])
        dynamics, unbiased = slice(nv + 12, 2 * nv + 12), -self._bias / self._row_scale
        qp.lower[dynamics] = unbiased - self._actuation
        qp.upper[dynamics] = unbiased + self._actuation
        qp.lower[6:nv], qp.upper[6:nv] = self._joint_limits.accelerations(positions, velocities)
        return qp

    def without_joint_limits(self) -> Qp:
        """Return the last QP less its position and speed limits, which torque may not meet."""
        self._qp.lower[: self._nv], self._qp.upper[: self._nv] = -INFINITY, INFINITY
        return self._qp

    def torques(self, x: Array) -> Array:
        return (self._dynamics.dot(x) + self._bias)[6:]

    def joint_accelerations(self, x: Array) -> Array:
        return x[6 : self._nv]

    def _switch(self, contact: Contact) -> None:
        """Cut a swinging foot's wrench out of dynamics, cone and tasks; its cost keeps it zero."""
        self._contact, config = contact, self._config
        cones = self._qp.upper[-32:].reshape(2, 16)
        for side, touching in zip(Side, contact, strict=True):
            rows, wrench = _FEET[side], self._wrenches[side]
            swing_weights = config.swing_weight * _SWING_WEIGHTS
            weights = config.contact_weight if touching else swing_weights
            self._weights[rows] = weights * self._foot_rows
            self._loads[rows] = -self._robot.weight * touching
            self._qp.lower[wrench][2] = _LEAST_LOAD if touching else -INFINITY
            cones[side] = 0.0 if touching else INFINITY
            self._tasks[_COM, wrench] = 0.0

    def _add_foot(self, side: Side, target: MotionTarget) -> None:
        """A foot in contact comes to rest and bears a wrench. A swinging one follows its path."""
        model, data, frame = self._robot.model, self._data, self._robot.sole_frames[side]
        rows, T_odom_sole = _FEET[side], pin.updateFramePlacement(model, data, frame)
        J = pin.getFrameJacobian(model, data, frame, _LOCAL)
        if self._edge and target.contact[side]:
            rise = T_odom_sole.rotation[2, 1] / _TIPPED
            T_sole_edge = pin.SE3(np.eye(3), np.array([0, -self._edge * min(max(rise, -1), 1), 0]))
            J, T_odom_sole = T_sole_edge.toActionMatrixInverse().dot(J), T_odom_sole * T_sole_edge
        self._tasks[rows, : self._nv] = J
        twist = J.dot(target.velocity)
        drift = pin.getFrameClassicalAcceleration(model, data, frame).vector
        if target.contact[side]:
            self._goals[rows] = -_CONTACT_DAMPING * twist - drift
            # Moved to the ZMP, the ground's wrench has no horizontal torque.
            T_odom_sole.translation -= (target.zmp.real, target.zmp.imag, target.ground_height)
            self._tasks[_COM, self._wrenches[side]] = T_odom_sole.toDualActionMatrix()[2:5]
        else:
            self._goals[rows] = self._swing_acceleration(side, target, T_odom_sole, twist) - drift

    def _swing_acceleration(
        self, side: Side, target: MotionTarget, T_odom_sole: pin.SE3, twist: Array
    ) -> Array:
        """Return the critically damped acceleration toward the path, in the sole's frame."""
        k, R = self._config.swing_bandwidth, T_odom_sole.rotation
        pose, velocity, ahead = target.feet[side], target.swing_velocity, target.swing_acceleration
        x, y, z = T_odom_sole.translation.tolist()
        level = ahead.xy + 2 * k * velocity.xy + k * k * (pose.xy - complex(x, y))
        upward = ahead.z + 2 * k * velocity.z + k * k * (pose.z - z)
        turning = ahead.yaw + 2 * k * velocity.yaw
        acceleration = np.array([(level.real, level.imag, upward), (0.0, 0.0, turning)]).dot(R)
        acceleration[1] += k * k * _rotation_to_level(R, pose.yaw)
        return acceleration.ravel() - 2 * k * twist

    def _add_base(self, target: MotionTarget) -> None:
        """The base stays upright, and turns with the mean of the feet."""
        k, R = self._config.torso_bandwidth, self._data.oMi[1].rotation
        yaw = mean_yaw(target.feet[0].yaw, target.feet[1].yaw)
        rate_error = target.swing_velocity.yaw / 2 * R[2] - target.velocity[3:6]
        self._goals[_BASE] = k * k * _rotation_to_level(R, yaw) + 2 * k * rate_error


def _rotation_to_level(R_odom_body: Array, yaw: float) -> Array:
    """Return the rotation vector, in the body's frame, that turns it level and facing `yaw`."""
    return pin.log3(R_odom_body.T.dot(pin.rpy.rpyToMatrix(0.0, 0.0, yaw)))
