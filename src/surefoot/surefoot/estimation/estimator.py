"""From sensors to the state of the robot."""

import math

import numpy as np
import pinocchio as pin
from transforms3d.euler import euler2mat
from transforms3d.quaternions import quat2mat

from surefoot.config import Config
from surefoot.estimation.base_filter import BaseFilter
from surefoot.estimation.ground_force import GroundForceObserver
from surefoot.model.robot import Robot
from surefoot.poses import ON_EDGE, Feet, Pose, mean_yaw, yaw_of
from surefoot.signals import GRAVITY, Array, Contact, Sensors, State

_UP = np.array([0.0, 0.0, GRAVITY])
_LEAST_FORCE = 0.05  # share of the weight below which there is no ZMP to speak of
_LONGEST_STEP = 0.05  # [s] a longer gap is not integrated
_LONGEST_FLIGHT = 0.3  # [s] after this the robot hangs or lies, and is taken to be at rest
_ALIGNED = pin.LOCAL_WORLD_ALIGNED
_SOLES, _IMU, _COM, _BASE = slice(0, 2), 2, 3, 4  # the tracked points


class StateEstimator:
    """The odometry frame is level, and starts between the soles with their heading.

    A foot that is pitched counts as its footprint: the sole, laid flat about its lower edge. That
    stays put while the foot rolls from heel to toe.

    It starts anew when time goes back. Samples must have passed a `SensorCheck`.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config
        self._data = robot.model.createData()
        imu = robot.model.getFrameId(robot.imu_link, pin.FrameType.BODY)
        self._frames = (*robot.sole_frames, imu)
        mount = robot.model.frames[imu]  # unless it is on the base, joints turn it
        self._R_base_imu = mount.placement.rotation.copy() if mount.parentJoint == 1 else None
        self._least_force = _LEAST_FORCE * robot.weight
        # Turns the angular momentum about the CoM into its share of the DCM.
        self._spin_gain = GRAVITY / (robot.weight * robot.com_height)
        self._omega, self._toes = robot.omega, [sole.size[0] / 2 for sole in robot.soles]
        self._time = math.inf
        self._base_at_rest = pin.neutral(robot.model), np.zeros(robot.model.nv)

    def update(self, sensors: Sensors) -> State:
        if sensors.time < self._time:
            self._start(sensors)
        dt, self._time = min(sensors.time - self._time, _LONGEST_STEP), sensors.time
        q, v, R_odom_base, R_odom_imu = self._orient(sensors)
        motion, R_odom_soles, spin = self._measure_body(q, v)

        from_imu = motion - motion[:, _IMU, None]
        acceleration = R_odom_imu.dot(sensors.imu_linear_acceleration) - _UP
        soles = from_imu[:, _SOLES].reshape(4, 3)
        self._filter.update(acceleration, soles, self._resting_feet(dt), dt)
        motion = from_imu + self._filter.state[:2, None]
        q[:3], v[:3] = motion[0, _BASE], motion[1, _BASE].dot(R_odom_base)

        if sensors.foot_wrenches is None:
            wrenches = self._ground.infer(q, v, sensors.joint_torques, dt)
        else:
            wrenches = sensors.foot_wrenches.reshape(2, 2, 3) @ np.swapaxes(R_odom_soles, 1, 2)
        self._ground.update(wrenches.ravel(), dt)

        (left, right, _, (x, y, z), _), (*_, (vx, vy, vz), _) = motion.tolist()
        feet = (
            Pose(complex(left[0], left[1]), left[2], yaw_of(R_odom_soles[0])),
            Pose(complex(right[0], right[1]), right[2], yaw_of(R_odom_soles[1])),
        )
        com, com_velocity = complex(x, y), complex(vx, vy)
        foot_forces, zmp = self._ground_reaction(feet, com)
        return State(
            time=sensors.time,
            configuration=q,
            velocity=v,
            com=com,
            com_velocity=com_velocity,
            com_height=z,
            com_climb=vz,
            zmp=zmp,
            # c + L/(m·h·ω), with L the angular momentum about the ground below the CoM. Unlike
            # c + ċ/ω it counts the spin of a swinging leg, so that ξ̇ = ω(ξ − z) holds far better.
            dcm=com + (com_velocity - 1j * self._spin_gain * spin) / self._omega,
            feet=feet,
            foot_forces=foot_forces,
            contact=self._ground.contact,
        )

    def _orient(self, sensors: Sensors) -> tuple[Array, Array, Array, Array]:
        """Return q and v with the base's origin held at zero, and the rotations of base and IMU."""
        model, data, imu = self._robot.model, self._data, self._frames[_IMU]
        q, v = self._base_at_rest[0].copy(), self._base_at_rest[1].copy()
        q[7:], v[6:] = sensors.joint_positions, sensors.joint_velocities
        R_base_imu, angular_velocity = self._R_base_imu, sensors.imu_angular_velocity
        if R_base_imu is None:
            pin.forwardKinematics(model, data, q, v)
            R_base_imu = pin.updateFramePlacement(model, data, imu).rotation
            angular_velocity = angular_velocity - pin.getFrameVelocity(model, data, imu).angular
        v[3:6] = R_base_imu.dot(angular_velocity)

        x, y, z, w = sensors.imu_orientation.tolist()
        R_odom_imu = self._R_odom_world.dot(quat2mat((w, x, y, z)))
        R_odom_base = R_odom_imu.dot(R_base_imu.T)
        q[3:7] = pin.Quaternion(R_odom_base).coeffs()
        return q, v, R_odom_base, R_odom_imu

    def _measure_body(self, q: Array, v: Array) -> tuple[Array, list[Array], complex]:
        """Return the points' motion from the base, the soles' rotations, and the spin in x and y."""
        model, data, imu = self._robot.model, self._data, self._frames[_IMU]
        spin_x, spin_y, _ = pin.computeCentroidalMomentum(model, data, q, v).angular.tolist()
        motion, rotations = np.zeros((2, 5, 3)), []
        positions, velocities = motion
        positions[_COM], velocities[_COM] = data.com[0], data.vcom[0]
        positions[_IMU] = pin.updateFramePlacement(model, data, imu).translation
        velocities[_IMU] = pin.getFrameVelocity(model, data, imu, _ALIGNED).linear
        for side, toe in enumerate(self._toes):
            T = pin.updateFramePlacement(model, data, self._frames[side])
            twist = pin.getFrameVelocity(model, data, self._frames[side], _ALIGNED)
            rotations.append(T.rotation)
            positions[side], velocities[side] = _footprint(T, twist, toe)
        return motion, rotations, complex(spin_x, spin_y)

    def _start(self, sensors: Sensors) -> None:
        self._time, self._flight = sensors.time - self._config.control.period, 0.0
        self._ground = GroundForceObserver(self._robot, self._config.estimator)
        self._R_odom_world = np.eye(3)
        motion, R_world_soles, _ = self._measure_body(*self._orient(sensors)[:2])
        self._R_odom_world = euler2mat(0.0, 0.0, -mean_yaw(*map(yaw_of, R_world_soles)))
        points = motion[0] @ self._R_odom_world.T
        points -= points[_SOLES].mean(axis=0)
        self._filter = BaseFilter(self._config.estimator, points[_IMU], points[_SOLES])

    def _resting_feet(self, dt: float) -> Contact:
        """Without them, the accelerometer alone would carry a hanging robot's odometry away."""
        self._flight = 0.0 if True in self._ground.contact else self._flight + dt
        return (True, True) if self._flight > _LONGEST_FLIGHT else self._ground.contact

    def _ground_reaction(self, feet: Feet, com: complex) -> tuple[tuple[float, float], complex]:
        """Return each foot's vertical force, and the ZMP. In flight that is the CoM's shadow."""
        wrenches = self._ground.wrenches.reshape(2, 6).tolist()
        load, moment = 0.0, 0j
        for foot, wrench, touching in zip(feet, wrenches, self._ground.contact, strict=True):
            if touching:
                load += wrench[2]
                moment += wrench[2] * foot.xy + complex(-wrench[4], wrench[3])
        return (wrenches[0][2], wrenches[1][2]), moment / load if load > self._least_force else com


def _footprint(
    T_odom_sole: pin.SE3, twist: pin.Motion, toe: float
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return a footprint's centre, and the velocity of the sole's point of contact."""
    (ax, _, _, x), (ay, _, _, y), (az, _, _, z), _ = T_odom_sole.homogeneous.tolist()
    vx, vy, vz, wx, wy, wz = twist.vector.tolist()
    edge = toe * min(max(-az / ON_EDGE, -1.0), 1.0)
    back = edge * (1 - 1 / max(math.hypot(ax, ay), 0.1))
    return (
        (x + back * ax, y + back * ay, z + edge * az),
        (
            vx + edge * (wy * az - wz * ay),
            vy + edge * (wz * ax - wx * az),
            vz + edge * (wx * ay - wy * ax),
        ),
    )
