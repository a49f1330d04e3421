"""What the simulator's parameters leave to the seed, for each link, joint and sensor."""

import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import SimConfig

_LEAD = 0.05  # [leg lengths] by which a sliding joint is taken to move for a radian of its drive


class Errors(NamedTuple):
    """There is a mass scale for each of the model's bodies, and the last three are by joint."""

    mass_scales: Array
    gyro_bias: Array
    accelerometer_bias: Array
    imu_tilt: Array  # a level rotation vector
    yaw_drift: float
    encoder_offsets: Array
    motor_gains: Array
    torque_offsets: Array


def draw_errors(robot: Robot, config: SimConfig, seed: int) -> Errors:
    rng, n = np.random.default_rng([seed, 2]), len(robot.stance)
    whole = config.mass_scale * (1 + config.mass_error * rng.choice((-1, 1)))
    gyro, accelerometer = (axis / np.linalg.norm(axis) for axis in rng.normal(size=(2, 3)))
    bearing = rng.uniform(0, math.tau)
    return Errors(
        whole * (1 + config.link_mass_error * rng.uniform(-1, 1, robot.model.njoints)),
        config.gyro_bias * gyro,
        config.accelerometer_bias * accelerometer,
        config.drawn(seed).imu_tilt * np.array([math.cos(bearing), math.sin(bearing), 0.0]),
        config.imu_yaw_drift * float(rng.choice((-1, 1))),
        config.encoder_offset * per_radian(robot) * rng.uniform(-1, 1, n),
        1 + config.motor_gain_error * rng.uniform(-1, 1, n),
        config.torque_offset * robot.torque_limits * rng.choice((-1, 1), n),
    )


def per_radian(robot: Robot) -> Array:
    """Return what an error of a radian amounts to in each joint: 1, or metres if it slides."""
    model = robot.model
    twists = pin.computeJointJacobians(model, model.createData(), pin.neutral(model))[:, 6:]
    return np.where(twists[3:].any(axis=0), 1.0, _LEAD * robot.leg_length)
