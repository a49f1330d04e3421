"""White noise on the readings."""

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import Array, Sensors
from surefoot.sim.config import SimConfig
from surefoot.sim.flaws.quaternions import product, turn
from surefoot.sim.plant import Plant
from surefoot.sim.wrapper import Wrapper


class Noise(Wrapper):
    """White Gaussian noise on each reading. The IMU's orientation is turned in its own frame."""

    def __init__(self, plant: Plant, config: SimConfig, rng: np.random.Generator) -> None:
        super().__init__(plant)
        joints = config.angle_noise, config.velocity_noise, config.torque_noise
        imu = config.angle_noise, config.gyro_noise, config.accelerometer_noise
        self._spreads = np.repeat(joints + imu, [len(self.robot.stance)] * 3 + [3] * 3)
        self._wrench_spreads = np.repeat([config.force_noise, config.torque_noise], 3)
        self._rng = rng

    def distort(self, sensors: Sensors) -> Sensors:
        n, torques = len(sensors.joint_positions), sensors.joint_torques
        values = self._rng.standard_normal(len(self._spreads))
        joints = sensors.joint_positions, sensors.joint_velocities, torques
        imu = sensors.imu_angular_velocity, sensors.imu_linear_acceleration
        _to_readings(values, self._spreads, *joints, *imu)
        if (wrenches := sensors.foot_wrenches) is not None:
            wrenches = wrenches + self._wrench_spreads * self._rng.standard_normal((2, 6))
        return Sensors(
            time=sensors.time,
            joint_positions=values[:n],
            joint_velocities=values[n : n + len(sensors.joint_velocities)],
            joint_torques=values[2 * n : 2 * n + len(torques)],
            imu_orientation=product(sensors.imu_orientation, turn(values[-9:-6])),
            imu_angular_velocity=values[-6:-3],
            imu_linear_acceleration=values[-3:],
            foot_wrenches=wrenches,
        )


@compiled
def _to_readings(
    values: Array, spreads: Array, q: Array, v: Array, torques: Array, gyro: Array, accel: Array
) -> None:
    """Scale standard normal `values`, and add the truth. The orientation's three stay errors."""
    n = len(q)
    values *= spreads
    values[:n] += q
    values[n : n + len(v)] += v
    values[2 * n : 2 * n + len(torques)] += torques
    values[-6:-3] += gyro
    values[-3:] += accel
