"""The simulator's parameters. Their defaults are the standard conditions."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import field_validator, model_validator

from surefoot.core.parameters import Schema, bounds, option, parameter
from surefoot.core.plugin_loader import built_in_or_plugin
from surefoot.core.signals import Array
from surefoot.robot.config import PlantConfig
from surefoot.robot.model.robot import Robot

ENGINES = {  # each is imported on first use
    "mujoco": "surefoot.sim.mujoco.plant:MujocoPlant",
    "pybullet": "surefoot.sim.pybullet.plant:PyBulletPlant",
    "gazebo": "surefoot.sim.gazebo.plant:GazeboPlant",
}
PHYSICS_STEP = 0.001  # [s]
STIFF_ROPE = 0.0157  # [m] that it stretches under the robot
HARSH = {
    "friction": 0.6,
    "delay": 2,
    "jitter": 0.003,
    "torque_bandwidth": 100,
    "torque_droop": 0.25,
    "joint_friction": 0.005,
    "joint_damping": 0.01,
    "joint_compliance": 0.01,
    "hip_sag": 0.01,
    "sole_sink": 0.002,
    "mass_scale": 1,
    "mass_error": 0.075,
    "link_mass_error": 0.05,
    "payload": 0.075,
    "payload_sway": 1.5,
    "imu_tilt": 0.01,
    "gyro_bias": 0.005,
    "accelerometer_bias": 0.05,
}


class SimConfig(PlantConfig):
    plant: Any = option("mujoco", "The world: mujoco, or a plant of your own as module:Class.")
    preset: Literal["standard", "harsh"] = option("standard", "Defaults for the rest of `sim`.")
    friction: float = parameter(0.8, "", (0.05, 2), "Friction between soles and ground.")
    jitter: float = parameter(0, "s", (0, 0.1), "Most that a command comes later still.")
    drop_rate: float = parameter(0, "", (0, 0.5), "Share of the samples that get lost.")
    torque_bandwidth: float = parameter(
        0, "Hz", (0, 1000), "Of the lag with which a motor follows its torque; 0 is no lag."
    )
    torque_droop: float = parameter(
        0, "torque limits", (0, 4), "Driving torque that a motor has lost at its speed limit."
    )
    sole_sink: float = parameter(
        0, "m", (0, 0.02), "How far a sole gives under the whole weight; 0 leaves MuJoCo's contact."
    )
    mass_scale: float = parameter(1.03, "", (0.5, 2), "True mass of each link over the model's.")
    mass_error: float = parameter(
        0, "", (0, 0.5), "Share by which all links are heavier still or, by the seed, lighter."
    )
    link_mass_error: float = parameter(
        0, "", (0, 0.9), "Most share by which each link is off besides, by the seed."
    )
    payload: float = parameter(0, "model masses", (0, 2), "A load on the trunk.")
    payload_above: float = parameter(
        0, "leg lengths", (-2, 2), "The payload's place above the trunk's CoM."
    )
    payload_sway: float = parameter(
        0, "Hz", (0, 20), "At which it sways level, as a carried person does; 0 is fixed."
    )
    foot_sensors: bool = option(False, "Give the controller the wrench on each foot.")
    imu_yaw: float = parameter(0, "rad", (-7, 7), "The yaw that the IMU reports at the start.")
    imu_tilt: float = parameter(0, "rad", (0, 0.3), "Of the IMU in its mount; the seed says where.")
    gyro_bias: float = parameter(0, "rad/s", (0, 1), "Along an axis that the seed draws.")
    accelerometer_bias: float = parameter(0, "m/s²", (0, 5), "Along an axis that the seed draws.")
    angle_noise: float = parameter(1e-4, "rad", (0, 0.1), "Noise of encoders and IMU angles.")
    velocity_noise: float = parameter(1e-2, "rad/s", (0, 10), "Noise of joint velocities.")
    torque_noise: float = parameter(0.1, "N·m", (0, 100), "Noise of joint and foot torques.")
    force_noise: float = parameter(1, "N", (0, 1000), "Noise of the foot sensors' forces.")
    gyro_noise: float = parameter(3e-3, "rad/s", (0, 10), "Noise of the gyroscope.")
    accelerometer_noise: float = parameter(5e-2, "m/s²", (0, 100), "Noise of the accelerometer.")
    gantry_on: Literal["base", "trunk"] = option("base", "The body on which the rope pulls.")
    gantry_roll: float = parameter(0, "rad", (-0.6, 0.6), "Tilt of a hanging robot, to its right.")
    gantry_pitch: float = parameter(0, "rad", (-0.6, 0.6), "Tilt of a hanging robot, forward.")
    gantry_ahead: float = parameter(
        0, "leg lengths", (-1, 1), "How far the pulley is ahead of the robot that it hoists."
    )
    gantry_left: float = parameter(
        0, "leg lengths", (-1, 1), "And to its left. With both at 0, the pulley follows the robot."
    )
    gantry_stretch: float = parameter(
        STIFF_ROPE, "m", (0.002, 2), "How far the rope stretches under the whole weight."
    )
    gantry_speed: float = parameter(
        0.1, "leg lengths/s", (0.005, 2), "At which the rope is let out."
    )

    @field_validator("plant", mode="before")
    @classmethod
    def _known(cls, plant: object) -> object:
        return built_in_or_plugin(plant, tuple(ENGINES), "Plant")

    @model_validator(mode="before")
    @classmethod
    def _over_preset(cls, content: Any) -> Any:
        harsh = isinstance(content, dict) and str(content.get("preset")).casefold() == "harsh"
        return HARSH | content if harsh else content


class Errors(NamedTuple):
    """What the parameters leave to chance. There is a mass scale for each of the model's bodies."""

    mass_scales: Array
    gyro_bias: Array
    accelerometer_bias: Array
    imu_tilt: Array  # a level rotation vector


def draw_errors(robot: Robot, config: SimConfig, seed: int) -> Errors:
    rng = np.random.default_rng([seed, 2])
    whole = config.mass_scale * (1 + config.mass_error * rng.choice((-1, 1)))
    gyro, accelerometer = (axis / np.linalg.norm(axis) for axis in rng.normal(size=(2, 3)))
    bearing = rng.uniform(0, math.tau)
    return Errors(
        whole * (1 + config.link_mass_error * rng.uniform(-1, 1, robot.model.njoints)),
        config.gyro_bias * gyro,
        config.accelerometer_bias * accelerometer,
        config.imu_tilt * np.array([math.cos(bearing), math.sin(bearing), 0.0]),
    )


def draw_gap(rng: np.random.Generator, start: SimConfig, most: float) -> dict[str, Any]:
    """Draw each effect evenly, from its `start` to `most` times what `harsh` adds to it."""
    drawn = {}
    for key, harsh in HARSH.items():
        field = SimConfig.model_fields[key]
        value = getattr(start, key) + rng.uniform(0, most) * (harsh - field.default)
        drawn[key] = float(np.clip(value, *bounds(field)))
    drawn["delay"] = round(drawn["delay"])
    drawn["torque_bandwidth"] = HARSH["torque_bandwidth"] / rng.uniform(0.2, 2)  # by its lag
    return {key: round(value, 5) for key, value in drawn.items()}


class PaceConfig(Schema):
    lockstep: bool = option(True, "Wait for each command, rather than run freely as a robot does.")
    real_time: bool = option(
        True, "In lockstep, never outrun the wall clock. A scenario always may."
    )
    patience: float = parameter(
        3, "s", (0.1, 3600), "Wall time after which lockstep goes on without a silent node."
    )


class SceneConfig(Schema):
    angle_deg: float = parameter(15, "°", (0.1, 60), "Of the ramps in `slope`.")
    rise: float = parameter(0.15, "m", (0.005, 1), "Of each of the `stairs`.")
    tread: float = parameter(0.3, "m", (0.05, 2), "Depth of each of the `stairs`.")
    stair_count: int = parameter(5, "", (1, 50), "Number of `stairs` up, and again down.")
    unevenness: float = parameter(0.02, "m", (0.001, 0.3), "Most rise and dip of `rough` ground.")
    stone_size: float = parameter(0.35, "m", (0.05, 2), "Side of each of the square `stones`.")
    stone_gap: float = parameter(0.1, "m", (0.001, 2), "Between the `stones`.")
    stone_height: float = parameter(0.05, "m", (0, 0.3), "Most rise and dip of the `stones`.")
    hurdle_height: float = parameter(0.1, "m", (0.005, 1), "Of the `hurdle`.")
    maze_length: float = parameter(10, "m", (2, 50), "Of the `maze`, in cells of 2 m.")
    maze_width: float = parameter(6, "m", (2, 50), "Of the `maze`, in an odd number of cells.")


class CameraConfig(Schema):
    link: str = option("", "The link that looks along its x, or its z if it is named optical.")
    pitch_deg: float = parameter(
        55, "°", (0, 90), "With no link: it looks down so, from the chest."
    )
    horizontal_deg: float = parameter(120, "°", (10, 360), "Field of view.")
    vertical_deg: float = parameter(110, "°", (10, 180), "Field of view.")
    rays: int = parameter(8000, "", (100, 300_000), "In each cloud.")
    rate: float = parameter(10, "Hz", (0.5, 50), "Of the clouds.")
    range: float = parameter(4, "m", (0.2, 20), "Beyond which a point is not a number.")
    noise: float = parameter(0.003, "m", (0, 0.1), "Of a range of 1 m. It grows with the square.")
