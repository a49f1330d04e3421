"""An IMU that is biased, mounted askew, or wrong about its heading."""

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array, Sensors
from surefoot.robot.model.posture import Posture
from surefoot.sim.flaws.quaternions import product, turn
from surefoot.sim.plant import Plant
from surefoot.sim.wrapper import Wrapper


class ImuBias(Wrapper):
    """Constant errors of the gyroscope [rad/s] and the accelerometer [m/s²], in the IMU's frame."""

    def __init__(self, plant: Plant, gyro: Array, accelerometer: Array) -> None:
        super().__init__(plant)
        self._gyro = gyro
        self._accelerometer = accelerometer

    def distort(self, sensors: Sensors) -> Sensors:
        gyro = sensors.imu_angular_velocity + self._gyro
        accelerometer = sensors.imu_linear_acceleration + self._accelerometer
        return _with_imu(sensors, sensors.imu_orientation, gyro, accelerometer)


class ImuTilt(Wrapper):
    """The IMU is turned in its mount, by a rotation vector along the world's axes in the stance."""

    def __init__(self, plant: Plant, tilt: Array) -> None:
        super().__init__(plant)
        stance = Posture(self.robot.model, self.robot.standing.configuration)
        in_link = stance.link(self.robot.imu_link).rotation.T @ tilt
        self._q_link_imu, self._R_imu_link = turn(in_link), pin.exp3(-in_link)

    def distort(self, sensors: Sensors) -> Sensors:
        orientation = product(sensors.imu_orientation, self._q_link_imu)
        gyro = self._R_imu_link.dot(sensors.imu_angular_velocity)
        accelerometer = self._R_imu_link.dot(sensors.imu_linear_acceleration)
        return _with_imu(sensors, orientation, gyro, accelerometer)


class ImuYaw(Wrapper):
    """The IMU's yaw is off by `yaw` [rad] at the start, and then drifts at `drift` [rad/s].

    The gyroscope reads the drift too, as a turn about the vertical.
    """

    def __init__(self, plant: Plant, yaw: float, drift: float) -> None:
        super().__init__(plant)
        self._yaw = yaw
        self._drift = drift

    def distort(self, sensors: Sensors) -> Sensors:
        heading = turn(np.array([0.0, 0.0, self._yaw + self._drift * sensors.time]))
        x, y, z, w = sensors.imu_orientation.tolist()
        up = np.array([2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)])
        gyro = sensors.imu_angular_velocity + self._drift * up
        turned = product(heading, sensors.imu_orientation)
        return _with_imu(sensors, turned, gyro, sensors.imu_linear_acceleration)


def _with_imu(sensors: Sensors, orientation: Array, gyro: Array, accelerometer: Array) -> Sensors:
    """As `dataclasses.replace`, which is several times slower."""
    return Sensors(
        time=sensors.time,
        joint_positions=sensors.joint_positions,
        joint_velocities=sensors.joint_velocities,
        joint_torques=sensors.joint_torques,
        imu_orientation=orientation,
        imu_angular_velocity=gyro,
        imu_linear_acceleration=accelerometer,
        foot_wrenches=sensors.foot_wrenches,
    )
