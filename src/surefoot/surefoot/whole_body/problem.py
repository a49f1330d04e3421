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

from surefoot.config import WholeBodyConfig
from surefoot.model.robot import Robot
from surefoot.poses import mean_yaw
from surefoot.signals import GRAVITY, Array, MotionTarget, Side, State
from surefoot.whole_body.cone import wrench_cone
from surefoot.whole_body.limits import JointLimits
from surefoot.whole_body.qp import INFINITY, Qp

_LEG_POSTURE_WEIGHT = 1e-4  # only keeps a straight knee well posed
_WRENCH_WEIGHTS = np.array([1.0, 1.0, 0.01, 100.0, 100.0, 100.0])  # prefer loading sole centres
_SWING_WEIGHTS = np.array([1.0, 1.0, 5.0, 0.3, 0.3, 0.1])  # height first: it decides touchdown
_LEAST_LOAD = 0.02  # [weight] keeps a foot in contact pressed down
_CONTACT_DAMPING = 40.0  # [1/s] brings a foot in contact to rest
_CONE_SIZE = 0.9  # share of the sole within which the centre of pressure stays
# Rows of the task matrix.
_FEET, _COM, _BASE = (slice(0, 6), slice(6, 12)), slice(12, 15), slice(15, 18)


class WholeBodyProblem:
    def __init__(self, robot: Robot, config: WholeBodyConfig) -> None:
        self._robot, self._config = robot, config
        self._data = robot.model.createData()
        self._joint_limits = JointLimits(robot)
        self._weight = robot.weight
        nv = self._nv = robot.model.nv
        n = nv + 12
        self._wrenches = slice(nv, nv + 6), slice(nv + 6, n)
        self._com_scale = np.array([[GRAVITY], [robot.omega**2], [robot.omega**2]])  # to m/s²
        self._rest = np.zeros(nv)

        self._tasks, self._goals, self._weights = np.zeros((18, n)), np.zeros(18), np.zeros(18)
        self._tasks[_BASE, 3:6] = np.eye(3)
        self._weights[_COM], self._weights[_BASE] = config.com_weight, config.torso_weight
        self._posture_weights = np.full(nv - 6, config.posture_weight)
        self._posture_weights[robot.legs[0] + robot.legs[1]] = _LEG_POSTURE_WEIGHT
        wrench_weights = _WRENCH_WEIGHTS / np.repeat([1.0, robot.leg_length**2], 3)
        self._H0 = np.diag(
            np.r_[np.zeros(6), self._posture_weights, wrench_weights, wrench_weights]
        )

        # Rows of A: the dynamics, scaled to lie within ±1, then the cones.
        self._row_scale = np.r_[np.full(6, self._weight), robot.torque_limits]
        self._actuation = np.r_[np.zeros(6), np.ones(nv - 6)]
        self._bias = np.zeros(nv)
        A = np.zeros((nv + 32, n))
        lower, upper = np.full(n + len(A), -INFINITY), np.full(n + len(A), INFINITY)
        upper[n + nv :] = 0.0
        for side, sole in zip(Side, robot.soles, strict=True):
            size = _CONE_SIZE * sole.size[0], _CONE_SIZE * sole.size[1]
            A[nv + 16 * side :][:16, self._wrenches[side]] = wrench_cone(size, config.friction)
            lower[self._wrenches[side]][2] = _LEAST_LOAD
        self._qp = Qp(self._H0, np.zeros(n), A, lower, upper, equalities=6)

    def build(self, state: State, target: MotionTarget) -> Qp:
        """Return the QP for this tick. Its arrays are reused by the next call."""
        model, data, nv, qp = self._robot.model, self._data, self._nv, self._qp
        q = np.concatenate([state.base_position, state.base_orientation, state.joint_positions])
        v = np.concatenate(
            [state.base_linear_velocity, state.base_angular_velocity, state.joint_velocities]
        )
        qp.A[:nv, :nv] = pin.crba(model, data, q, pin.Convention.WORLD)
        self._bias = pin.nonLinearEffects(model, data, q, v) / self._row_scale
        pin.forwardKinematics(model, data, q, v, self._rest)
        for side in Side:
            self._add_foot(side, target)
        self._add_base(state, target)
        self._goals[_COM.start] = GRAVITY + target.vertical_acceleration

        weighted = self._tasks.T * self._weights
        qp.H = weighted @ self._tasks + self._H0
        qp.g = -(weighted @ self._goals)
        qp.g[6:nv] -= self._posture_weights * self._posture_acceleration(state)

        qp.A[:nv] /= self._row_scale[:, None]
        dynamics = slice(nv + 12, 2 * nv + 12)
        qp.lower[dynamics] = -self._actuation - self._bias
        qp.upper[dynamics] = self._actuation - self._bias
        qp.lower[6:nv], qp.upper[6:nv] = self._joint_limits.accelerations(q[7:], v[6:])
        return qp

    def without_joint_limits(self) -> Qp:
        """Return the last QP less its position and speed limits, which torque may not meet."""
        self._qp.lower[: self._nv], self._qp.upper[: self._nv] = -INFINITY, INFINITY
        return self._qp

    def torques(self, x: Array) -> Array:
        return ((self._qp.A[: self._nv] @ x + self._bias) * self._row_scale)[6:]

    def joint_accelerations(self, x: Array) -> Array:
        return x[6 : self._nv]

    def _add_foot(self, side: Side, target: MotionTarget) -> None:
        """A foot in contact comes to rest and bears a wrench. A swinging one follows its path."""
        model, data, frame = self._robot.model, self._data, self._robot.sole_frames[side]
        rows, wrench, nv = _FEET[side], self._wrenches[side], self._nv
        T_odom_sole = pin.updateFramePlacement(model, data, frame)
        J = pin.getFrameJacobian(model, data, frame, pin.LOCAL)
        twist = pin.getFrameVelocity(model, data, frame, pin.LOCAL).vector
        drift = pin.getFrameClassicalAcceleration(model, data, frame, pin.LOCAL).vector
        self._tasks[rows, :nv] = J
        if target.contact[side]:
            self._goals[rows] = -_CONTACT_DAMPING * twist - drift
            self._weights[rows] = self._config.contact_weight
            self._qp.A[:nv, wrench] = -self._weight * J.T
            # Moved to the ZMP, the ground's wrench has no horizontal torque.
            T_zmp_sole = pin.SE3(T_odom_sole.rotation, T_odom_sole.translation - target.zmp)
            self._tasks[_COM, wrench] = self._com_scale * T_zmp_sole.toDualActionMatrix()[2:5]
        else:
            self._goals[rows] = self._swing_acceleration(side, target, T_odom_sole, twist) - drift
            self._weights[rows] = self._config.swing_weight * _SWING_WEIGHTS
            self._qp.A[:nv, wrench] = self._tasks[_COM, wrench] = 0.0

    def _swing_acceleration(
        self, side: Side, target: MotionTarget, T_odom_sole: pin.SE3, twist: Array
    ) -> Array:
        """Return the critically damped acceleration toward the path, in the sole's frame."""
        k, pose, R = self._config.swing_bandwidth, target.feet[side], T_odom_sole.rotation
        feedforward = target.foot_accelerations[side] + 2 * k * target.foot_velocities[side]
        linear = (feedforward[:3] + k * k * (pose[:3] - T_odom_sole.translation)) @ R
        angular = feedforward[3] * R[2] + k * k * _rotation_to_level(R, pose[3])
        return np.concatenate([linear, angular]) - 2 * k * twist

    def _add_base(self, state: State, target: MotionTarget) -> None:
        """The base stays upright, and turns with the mean of the feet."""
        k, R = self._config.torso_bandwidth, self._data.oMi[1].rotation
        yaw = mean_yaw(target.feet[0, 3], target.feet[1, 3])
        yaw_rate = (target.foot_velocities[0, 3] + target.foot_velocities[1, 3]) / 2
        rate_error = yaw_rate * R[2] - state.base_angular_velocity
        self._goals[_BASE] = k * k * _rotation_to_level(R, yaw) + 2 * k * rate_error

    def _posture_acceleration(self, state: State) -> Array:
        k = self._config.posture_bandwidth
        return k * k * (self._robot.stance - state.joint_positions) - 2 * k * state.joint_velocities


def _rotation_to_level(R_odom_body: Array, yaw: float) -> Array:
    """Return the rotation vector, in the body's frame, that turns it level and facing `yaw`."""
    return pin.log3(R_odom_body.T @ pin.rpy.rpyToMatrix(0.0, 0.0, yaw))
