"""From sensors to the state of the robot."""

import numpy as np
import pinocchio as pin
from transforms3d.euler import euler2mat
from transforms3d.quaternions import quat2mat

from surefoot.config import Config
from surefoot.estimation.base_filter import BaseFilter
from surefoot.estimation.ground_force import GroundForceObserver
from surefoot.model.robot import Robot
from surefoot.poses import mean_yaw, yaw_of
from surefoot.signals import GRAVITY, Array, Sensors, State

_UP = np.array([0.0, 0.0, GRAVITY])
_LEAST_FORCE = 0.05  # share of the weight below which there is no ZMP to speak of
# Rows of the tracked points.
_SOLES, _COM, _BASE, _IMU = slice(0, 2), 2, 3, 4


class StateEstimator:
    """The odometry frame is level, and starts between the soles with their heading."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config
        self._data = robot.model.createData()
        self._imu_frame = robot.model.getFrameId(robot.imu_link, pin.FrameType.BODY)
        self._least_force = _LEAST_FORCE * robot.weight
        self._ground = GroundForceObserver(robot, config.estimator)
        self._filter: BaseFilter | None = None
        self._R_odom_world = np.eye(3)
        self._time = 0.0
        # Kinematics relative to the base: the model with its base held at the origin.
        self._q, self._v = pin.neutral(robot.model), np.zeros(robot.model.nv)
        self._points, self._velocities = np.zeros((5, 3)), np.zeros((5, 3))

    def update(self, sensors: Sensors) -> State:
        R_base_imu, imu_spin, R_base_soles = self._measure_body(sensors)
        x, y, z, w = sensors.imu_orientation.tolist()
        R_world_base = quat2mat((w, x, y, z)) @ R_base_imu.T
        if self._filter is None:
            self._filter = self._start(sensors.time, R_world_base, R_base_soles)
        R_odom_base = self._R_odom_world @ R_world_base
        dt, self._time = sensors.time - self._time, sensors.time

        # The points relative to the IMU, along odometry axes.
        angular_velocity = R_base_imu @ sensors.imu_angular_velocity - imu_spin
        arms = self._points - self._points[_IMU]
        swept = self._velocities - self._velocities[_IMU] - arms @ pin.skew(angular_velocity)
        arms, swept = arms @ R_odom_base.T, swept @ R_odom_base.T

        acceleration = R_odom_base @ (R_base_imu @ sensors.imu_linear_acceleration) - _UP
        self._filter.predict(acceleration, self._ground.contact, dt)
        self._filter.correct(arms[_SOLES], swept[_SOLES], self._ground.contact)
        points, velocities = arms + self._filter.position, swept + self._filter.velocity

        orientation = pin.Quaternion(R_odom_base).coeffs().copy()
        linear_velocity = velocities[_BASE] @ R_odom_base
        q = np.concatenate([points[_BASE], orientation, sensors.joint_positions])
        v = np.concatenate([linear_velocity, angular_velocity, sensors.joint_velocities])
        wrenches = sensors.foot_wrenches
        if wrenches is None:
            wrenches = self._ground.infer(q, v, sensors.joint_torques, dt)
        self._ground.update(wrenches, dt)

        R_odom_soles = R_odom_base @ R_base_soles
        feet = np.empty((2, 4))
        feet[:, :3], feet[:, 3] = points[_SOLES], (yaw_of(R_odom_soles[0]), yaw_of(R_odom_soles[1]))
        foot_forces, zmp = self._ground_reaction(feet, R_odom_soles, points[_COM])
        return State(
            time=sensors.time,
            base_position=points[_BASE],
            base_orientation=orientation,
            base_linear_velocity=linear_velocity,
            base_angular_velocity=angular_velocity,
            joint_positions=sensors.joint_positions,
            joint_velocities=sensors.joint_velocities,
            com=points[_COM],
            com_velocity=velocities[_COM],
            zmp=zmp,
            dcm=self._dcm(q, v, points[_COM]),
            feet=feet,
            foot_forces=foot_forces,
            contact=self._ground.contact,
        )

    def _measure_body(self, sensors: Sensors) -> tuple[Array, Array, Array]:
        """Place the points in the base's frame.

        Returns the IMU's rotation and angular velocity there, and the soles' rotations.
        """
        model, data = self._robot.model, self._data
        self._q[7:], self._v[6:] = sensors.joint_positions, sensors.joint_velocities
        self._points[_COM] = pin.centerOfMass(model, data, self._q, self._v, False)
        self._velocities[_COM] = data.vcom[0]
        rotations = np.empty((3, 3, 3))
        frames = (*self._robot.sole_frames, self._imu_frame)
        for index, (row, frame) in enumerate(zip((0, 1, _IMU), frames, strict=True)):
            T_base_frame = pin.updateFramePlacement(model, data, frame)
            twist = pin.getFrameVelocity(model, data, frame, pin.LOCAL_WORLD_ALIGNED)
            self._points[row], self._velocities[row] = T_base_frame.translation, twist.linear
            rotations[index] = T_base_frame.rotation
        return rotations[2], twist.angular, rotations[:2]

    def _start(self, time: float, R_world_base: Array, R_base_soles: Array) -> BaseFilter:
        self._time = time - self._config.control.period
        heading = mean_yaw(*(yaw_of(R) for R in R_world_base @ R_base_soles))
        self._R_odom_world = euler2mat(0.0, 0.0, -heading)
        points = self._points @ (self._R_odom_world @ R_world_base).T
        points -= points[_SOLES].mean(axis=0)
        return BaseFilter(self._config.estimator, points[_IMU], points[_SOLES])

    def _dcm(self, q: Array, v: Array, com: Array) -> Array:
        """Return c + L/(m·h·ω), with L the angular momentum about the ground below the CoM.

        For a point mass that is c + ċ/ω. For a robot it also counts the spin of a swinging leg,
        so that ξ̇ = ω(ξ − z) holds far better.
        """
        robot = self._robot
        momentum = pin.computeCentroidalMomentum(robot.model, self._data, q, v).vector
        px, py, _, spin_x, spin_y, _ = (momentum / self._data.mass[0]).tolist()
        velocity = np.array([px + spin_y / robot.com_height, py - spin_x / robot.com_height])
        return com[:2] + velocity / robot.omega

    def _ground_reaction(self, feet: Array, R_odom_soles: Array, com: Array) -> tuple[Array, Array]:
        """Return each foot's vertical force, and the ZMP. In flight that is the CoM's shadow."""
        turned = self._ground.wrenches.reshape(2, 2, 3) @ R_odom_soles.transpose(0, 2, 1)
        forces = turned[:, 0, 2]
        loaded = forces * self._ground.contact
        total = loaded[0] + loaded[1]
        if total < self._least_force:
            return forces, com[:2]
        torque_x, torque_y, _ = self._ground.contact @ turned[:, 1]
        return forces, (loaded @ feet[:, :2] + (-torque_y, torque_x)) / total
