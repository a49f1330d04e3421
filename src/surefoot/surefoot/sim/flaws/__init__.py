"""Delay, noise and the errors of sensors and motors, each as a wrapper around any plant."""

import math

import numpy as np

from surefoot.sim.config import SimConfig
from surefoot.sim.errors import Errors, draw_errors, per_radian
from surefoot.sim.flaws.imu import ImuBias, ImuTilt, ImuYaw
from surefoot.sim.flaws.joints import (
    EncoderCounts,
    EncoderZeros,
    MotorGains,
    NoVelocities,
    TorqueOffsets,
)
from surefoot.sim.flaws.noise import Noise
from surefoot.sim.flaws.servos import PositionServos
from surefoot.sim.flaws.springs import BridgeSprings
from surefoot.sim.flaws.timing import Delay, ImuDelay, LostSamples, Stalls
from surefoot.sim.plant import Plant

# The parameters of `sim` that `with_flaws` applies. A new flaw adds its own here.
FLAWS = (
    *("delay", "latency", "jitter", "drop_rate", "stall", "stall_interval", "bridge_springs"),
    *("imu_delay", "imu_tilt", "imu_yaw", "imu_yaw_drift", "gyro_bias", "accelerometer_bias"),
    *("encoder_offset", "encoder_bits", "velocity_sensors", "motor_gain_error", "torque_offset"),
    *("angle_noise", "velocity_noise", "torque_noise", "force_noise"),
    *("gyro_noise", "accelerometer_noise", "servo_stiffness", "servo_feedback", "bus_delay"),
)


def with_flaws(plant: Plant, config: SimConfig, seed: int, tick: float | None = None) -> Plant:
    """Wrap a plant, from the inside out. `config.delay` counts in `tick`s, by default periods."""
    errors = draw_errors(plant.robot, config, seed)
    plant = _with_joint_errors(_with_imu_errors(plant, config, errors), config, errors)
    plant = Noise(plant, config, rng := np.random.default_rng(seed))
    if config.encoder_bits:
        count = math.tau / 2**config.encoder_bits
        plant = EncoderCounts(plant, count * per_radian(plant.robot))
    if on_bus := plant.robot.servos.joints.any():
        plant = PositionServos(plant, config)
    if not config.velocity_sensors:
        plant = NoVelocities(plant)
    if config.drop_rate:
        plant = LostSamples(plant, config.drop_rate, rng)
    if config.stall:
        plant = Stalls(plant, config.stall, config.span("stall_interval"), seed)
    lateness = config.lateness(tick or plant.period) + on_bus * config.bus_delay
    plant = Delay(plant, lateness, config.jitter, seed)
    return BridgeSprings(plant) if config.bridge_springs else plant


def _with_imu_errors(plant: Plant, config: SimConfig, errors: Errors) -> Plant:
    if config.imu_delay:
        plant = ImuDelay(plant, config.imu_delay)
    if errors.imu_tilt.any():
        plant = ImuTilt(plant, errors.imu_tilt)
    if config.gyro_bias or config.accelerometer_bias:
        plant = ImuBias(plant, errors.gyro_bias, errors.accelerometer_bias)
    if config.imu_yaw or config.imu_yaw_drift:
        plant = ImuYaw(plant, config.imu_yaw, errors.yaw_drift)
    return plant


def _with_joint_errors(plant: Plant, config: SimConfig, errors: Errors) -> Plant:
    if config.encoder_offset:
        plant = EncoderZeros(plant, errors.encoder_offsets)
    if config.motor_gain_error:
        plant = MotorGains(plant, errors.motor_gains)
    if config.torque_offset:
        plant = TorqueOffsets(plant, errors.torque_offsets)
    return plant
