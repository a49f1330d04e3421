"""The robot's pose and motion as seen from its IMU, by that and the encoders alone."""

import math

import numpy as np
import pinocchio as pin

from surefoot.core.compiled import compiled, dot
from surefoot.core.signals import Array, Points
from surefoot.perception.estimation.imu import GYRO
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot

# Rows of `points`.
SOLES, SOLE_MOTION, COM, COM_VELOCITY, ORIGIN, ORIGIN_VELOCITY = slice(2), slice(4), 4, 5, 6, 7
SOLE_VELOCITIES = slice(2, 4)
_ON_EDGE = 0.01  # [rad] of pitch, from which a sole is taken to touch with its edge alone
_CYCLE = (0, 1, 2), (1, 2, 0), (2, 0, 1)
_ALIGNED = pin.LOCAL_WORLD_ALIGNED


class Kinematics:
    """Its axes are those of the IMU's world.

    `points` are relative to the IMU: both footprints, the velocities of the soles' points of
    contact, and the position and the velocity of the CoM and of the base's origin. A footprint is
    the sole laid flat about its lower edge, so it stays put while a foot rolls from heel to toe.
    Flat is along the ground's `gradients`, which the estimator keeps up to date.
    """

    def __init__(self, robot: Robot, model: pin.Model) -> None:
        self._model, self._data = model, model.createData()
        self._imu = robot.model.getFrameId(robot.imu_link, pin.FrameType.BODY)
        self._soles = [
            (f, s.size[0] / 2) for f, s in zip(robot.sole_frames, robot.soles, strict=True)
        ]
        mount = robot.model.frames[self._imu]  # unless it is on the base, joints turn it
        self._R_base_imu = mount.placement.rotation.copy() if mount.parentJoint == BASE else None
        self._base_at_rest = pin.neutral(robot.model), np.zeros(robot.model.nv)
        self.points, self.yaws = np.zeros((8, 3)), [0.0, 0.0]
        self.R_odom_base, self.R_odom_imu = np.eye(3), np.eye(3)
        self.gradients = np.zeros(2, complex)
        self.soles = np.zeros((2, 3, 4))  # each one's axes, and then its angular velocity
        self.spin = 0j  # the angular momentum about the CoM, along x and y

    @property
    def R_odom_soles(self) -> list[Array]:
        return [self._data.oMf[frame].rotation for frame, _ in self._soles]

    def kinetic_energy(self, q: Array, v: Array) -> float:
        return pin.computeKineticEnergy(self._model, self._data, q, v)

    def update(
        self, positions: Array, velocities: Array, imu_reading: Array
    ) -> tuple[Array, Array]:
        """Return q and v, with the base's origin held at zero."""
        model, data, points = self._model, self._data, self.points
        q, v = self._orient(positions, velocities, imu_reading)
        x, y, _ = pin.computeCentroidalMomentum(model, data, q, v).angular.tolist()
        self.spin = complex(x, y)
        for side, (frame, toe) in enumerate(self._soles):
            T_odom_sole = pin.updateFramePlacement(model, data, frame).homogeneous
            twist = pin.getFrameVelocity(model, data, frame, _ALIGNED).vector
            self.yaws[side] = _footprint(
                points, self.soles, self.gradients, side, T_odom_sole, twist, toe
            )
        imu = pin.updateFramePlacement(model, data, self._imu).homogeneous
        imu_twist = pin.getFrameVelocity(model, data, self._imu, _ALIGNED).vector
        _from_imu(points, imu, imu_twist, data.com[0], data.vcom[0])
        return q, v

    def _orient(self, positions: Array, velocities: Array, reading: Array) -> tuple[Array, Array]:
        model, data = self._model, self._data
        q, v = self._base_at_rest[0].copy(), self._base_at_rest[1].copy()
        q[7:], v[6:] = positions, velocities
        if (R_base_imu := self._R_base_imu) is None:
            pin.forwardKinematics(model, data, q, v)
            R_base_imu = pin.updateFramePlacement(model, data, self._imu).rotation
            reading = reading.copy()
            reading[GYRO] -= pin.getFrameVelocity(model, data, self._imu).angular
        _place_base(q, v, self.R_odom_imu, self.R_odom_base, R_base_imu, reading)
        return q, v


@compiled
def _place_base(
    q: Array, v: Array, R_odom_imu: Array, R: Array, R_base_imu: Array, reading: Array
) -> None:
    """Fill in all that depends on the IMU's quaternion and angular velocity."""
    x, y, z, w = reading[:4]
    axis, scale = (x, y, z), 2 / (x * x + y * y + z * z + w * w)
    for i, j, k in _CYCLE:
        R_odom_imu[i, i] = 1 - scale * (axis[j] ** 2 + axis[k] ** 2)
        R_odom_imu[i, j] = scale * (axis[i] * axis[j] - w * axis[k])
        R_odom_imu[j, i] = scale * (axis[i] * axis[j] + w * axis[k])
    for i in range(3):
        v[3 + i] = dot(R_base_imu[i], reading[4:])
        for j in range(3):
            R[i, j] = dot(R_odom_imu[i], R_base_imu[j])
    # Four times the base's quaternion times its transpose. The largest row gives it best.
    outer = np.empty((4, 4))
    outer[3, 3], best = 1 + R[0, 0] + R[1, 1] + R[2, 2], 3
    for i, j, k in _CYCLE:
        outer[i, i] = 1 + R[i, i] - R[j, j] - R[k, k]
        outer[i, j] = outer[j, i] = R[i, j] + R[j, i]
        outer[i, 3] = outer[3, i] = R[k, j] - R[j, k]
        best = i if outer[i, i] > outer[best, best] else best
    for i in range(4):
        q[3 + i] = outer[best, i] / (2 * math.sqrt(outer[best, best]))


@compiled
def _footprint(
    points: Array, soles: Array, gradients: Points, side: int, T: Array, twist: Array, toe: float
) -> float:
    """Fill in a footprint and the velocity of its contact, and return its yaw."""
    edge, lift = laid_flat(T, gradients[side], toe)
    for i, j, k in _CYCLE:
        points[side, i] = T[i, 3] + lift[i]
        points[2 + side, i] = twist[i] + edge * (twist[3 + j] * T[k, 0] - twist[3 + k] * T[j, 0])
        soles[side, i, :3], soles[side, i, 3] = T[i, :3], twist[3 + i]
    return math.atan2(T[1, 0], T[0, 0])


@compiled
def laid_flat(R: Array, gradient: complex, toe: float) -> tuple[float, tuple[float, float, float]]:
    """Return where along a sole it touches the ground, and how laying it flat moves its centre."""
    up = 1 / math.hypot(1.0, abs(gradient))
    normal = -up * gradient.real, -up * gradient.imag, up
    sine = R[0, 0] * normal[0] + R[1, 0] * normal[1] + R[2, 0] * normal[2]
    edge = toe * min(max(-sine / _ON_EDGE, -1.0), 1.0)
    secant = 1 / math.sqrt(max(1 - sine * sine, 0.01))
    along, off = edge * (1 - secant), edge * secant * sine
    return edge, (
        along * R[0, 0] + off * normal[0],
        along * R[1, 0] + off * normal[1],
        along * R[2, 0] + off * normal[2],
    )


@compiled
def _from_imu(points: Array, T: Array, twist: Array, com: Array, com_velocity: Array) -> None:
    for axis in range(3):
        at, moving = T[axis, 3], twist[axis]
        for side in range(2):
            points[side, axis] -= at
            points[2 + side, axis] -= moving
        points[COM, axis], points[COM_VELOCITY, axis] = com[axis] - at, com_velocity[axis] - moving
        points[ORIGIN, axis], points[ORIGIN_VELOCITY, axis] = -at, -moving
