"""The simulator's parameters. Their defaults are the standard conditions."""

import math
from typing import Any, Literal

import numpy as np
from pydantic import field_validator, model_validator

from surefoot.core.parameters import Schema, bounds, option, parameter
from surefoot.core.plugin_loader import built_in_or_plugin
from surefoot.core.signals import GAP
from surefoot.robot.sections.loop import PlantConfig

ENGINES = {  # each is imported on first use
    "mujoco": "surefoot.sim.mujoco.plant:MujocoPlant",
    "pybullet": "surefoot.sim.pybullet.plant:PyBulletPlant",
    "gazebo": "surefoot.sim.gazebo.plant:GazeboPlant",
}
MODEL_PLANT = "surefoot.sim.mujoco.mjcf.plant:MjcfPlant"  # MuJoCo's, with a `sim.model`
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
FIELD = {
    "delay": 0,
    "latency": 0.006,
    "imu_delay": 0.004,
    "stall": 0.04,
    "stall_interval": 1,
    "stall_interval_up_to": 2,
    "imu_averaging": False,
    "imu_tilt_up_to": math.radians(1),
    "imu_yaw_drift": math.radians(0.1),
    "encoder_offset": math.radians(0.5),
    "velocity_noise": 0.05,
    "motor_gain_error": 0.1,
    "rotor_inertia": 0.4,
    "rotor_inertia_up_to": 1.5,
    "joint_friction": 0.005,
    "backlash": math.radians(0.2),
    "servo_period": 0.002,
    "bus_delay": 0.004,
    "foot_shapes": True,
    "sole_sink": 0.0001,
    "sole_sink_up_to": 0.004,
    "friction": 0.6,
    "friction_up_to": 1,
    "mass_scale": 1,
    "link_mass_error": 0.05,
}
PRESETS: dict[str, dict[str, Any]] = {"standard": {}, "harsh": HARSH, "field": FIELD}
UP_TO = "_up_to"  # ends the name of the parameter that makes a range of another


def _up_to(name: str, unit: str, most: float, how: str = "evenly") -> Any:
    return parameter(
        0, unit, (0, most), f"Unless 0, the seed draws `{name}` {how}, up to this value."
    )


class SimConfig(PlantConfig):
    plant: Any = option(
        "mujoco", "The simulator: mujoco, pybullet, gazebo, or a plant of your own as module:Class."
    )
    model: str = option("", "A maker's MJCF, which MuJoCo runs in place of the robot's URDF.")
    timestep: float = parameter(
        0, "s", (0, GAP), "Physics step for `model`. With 0, the model keeps its own."
    )
    preset: Literal["standard", "harsh", "field"] = option(
        "standard", "Defaults for the rest of `sim`."
    )
    friction: float = parameter(0.8, "", (0.05, 2), "Friction between soles and ground.")
    friction_up_to: float = _up_to("friction", "", 2)
    latency: float = parameter(
        0, "s", (0, 0.2), "Time by which each command is late, on top of `delay`."
    )
    jitter: float = parameter(
        0, "s", (0, 0.1), "Most by which a command is later still, at random."
    )
    drop_rate: float = parameter(0, "", (0, 0.5), "Share of the samples that get lost.")
    stall: float = parameter(
        0, "s", (0, 10), "Time for which the computer stalls, and takes no sample."
    )
    stall_interval: float = parameter(
        1.4, "s", (0.01, 3600), "Time from the start of one stall to that of the next."
    )
    stall_interval_up_to: float = _up_to("stall_interval", "s", 3600, "anew for each stall,")
    motor_gain_error: float = parameter(
        0, "", (0, 0.9), "Largest share by which a motor gives more or less torque than it is told."
    )
    rotor_inertia: float = parameter(1, "", (0, 10), "True inertia of each rotor over the model's.")
    rotor_inertia_up_to: float = _up_to("rotor_inertia", "", 10)
    backlash: float = parameter(0, "rad", (0, 0.1), "Total play between each motor and its link.")
    servo_period: float = parameter(
        0,
        "s",
        (0, 0.05),
        "Time for which a motor holds each torque that it computes. 0 is continuous.",
    )
    servo_stiffness: float = parameter(
        1, "", (0.1, 100), "True stiffness of each position servo over the stated one."
    )
    servo_feedback: bool = option(False, "Position servos report their velocities and torques.")
    bus_delay: float = parameter(
        0, "s", (0, 0.1), "Extra delay of each command, on a robot with position servos."
    )
    bridge_springs: bool = option(
        False, "The motors take only a torque, and a bridge works out the springs from each sample."
    )
    torque_bandwidth: float = parameter(
        0, "Hz", (0, 1000), "Bandwidth with which a motor follows its torque command. 0 is no lag."
    )
    torque_droop: float = parameter(
        0, "torque limits", (0, 4), "Driving torque that a motor has lost at its speed limit."
    )
    sole_sink: float = parameter(
        0, "m", (0, 0.02), "How far a sole gives under the whole weight; 0 leaves MuJoCo's contact."
    )
    sole_sink_up_to: float = _up_to("sole_sink", "m", 0.02, "evenly in its logarithm")
    foot_shapes: bool = option(False, "Stand on the URDF's collision shapes, not on a sole's box.")
    mass_scale: float = parameter(1.03, "", (0.5, 2), "True mass of each link over the model's.")
    mass_error: float = parameter(
        0,
        "",
        (0, 0.5),
        "Further share by which all links are heavier or lighter. The seed says which.",
    )
    link_mass_error: float = parameter(
        0, "", (0, 0.9), "Largest share by which each link's own mass is off, as the seed draws it."
    )
    payload: float = parameter(0, "model masses", (0, 2), "A load on the trunk.")
    payload_above: float = parameter(
        0, "leg lengths", (-2, 2), "How far the payload is above the trunk's CoM."
    )
    payload_sway: float = parameter(
        0,
        "Hz",
        (0, 20),
        "Frequency at which the payload sways, as a carried person does. 0 holds it fixed.",
    )
    foot_sensors: bool = option(False, "Give the controller the wrench on each foot.")
    velocity_sensors: bool = option(True, "Give the controller the joints' velocities.")
    encoder_offset: float = parameter(0, "rad", (0, 0.3), "Most by which an encoder's zero is off.")
    encoder_bits: int = parameter(
        0,
        "bits",
        (0, 32),
        "Resolution of a turn. Velocities then come from the counts. 0 is exact.",
    )
    torque_offset: float = parameter(
        0, "torque limits", (0, 1), "Offset of each torque reading. The seed draws its sign."
    )
    imu_averaging: bool = option(
        True, "The accelerometer gives the mean over a tick, and not the value at an instant."
    )
    imu_delay: float = parameter(0, "s", (0, 0.1), "Time by which the IMU is behind the encoders.")
    imu_yaw_drift: float = parameter(
        0, "rad/s", (0, 1), "Drift of the IMU's yaw. The seed draws its sign."
    )
    imu_yaw: float = parameter(0, "rad", (-7, 7), "The yaw that the IMU reports at the start.")
    imu_tilt: float = parameter(
        0, "rad", (0, 0.3), "Tilt of the IMU in its mount. The seed draws its direction."
    )
    imu_tilt_up_to: float = _up_to("imu_tilt", "rad", 0.3)
    gyro_bias: float = parameter(
        0, "rad/s", (0, 1), "Bias of the gyroscope, along an axis that the seed draws."
    )
    accelerometer_bias: float = parameter(
        0, "m/s²", (0, 5), "Bias of the accelerometer, along an axis that the seed draws."
    )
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
        0,
        "leg lengths",
        (-1, 1),
        "How far the pulley is to its left. With both at 0, the pulley follows the robot.",
    )
    gantry_stretch: float = parameter(
        STIFF_ROPE, "m", (0.002, 2), "How far the rope stretches under the whole weight."
    )
    gantry_speed: float = parameter(
        0.1, "leg lengths/s", (0.005, 2), "Speed at which the rope is let out."
    )

    @field_validator("plant", mode="before")
    @classmethod
    def _known(cls, plant: object) -> object:
        return built_in_or_plugin(plant, tuple(ENGINES), "Plant")

    @model_validator(mode="before")
    @classmethod
    def _over_preset(cls, content: Any) -> Any:
        """A value that is given takes the place of the preset's whole range for it."""
        if not isinstance(content, dict):
            return content
        preset = PRESETS.get(str(content.get("preset")).casefold(), {})
        return {k: v for k, v in preset.items() if k.removesuffix(UP_TO) not in content} | content

    @model_validator(mode="after")
    def _in_order(self) -> "SimConfig":
        for name in _RANGES:
            if 0 < getattr(self, name + UP_TO) < getattr(self, name):
                raise ValueError(f"{name}{UP_TO} should be 0, or at least {name}")
        if self.sole_sink_up_to and not self.sole_sink:
            raise ValueError("sole_sink_up_to needs a sole_sink above 0 to start from")
        if self.stall >= self.stall_interval:
            raise ValueError("stall should be shorter than stall_interval")
        return self

    def span(self, name: str) -> tuple[float, float]:
        """Return the least and the most of a parameter that may be drawn."""
        return (least := getattr(self, name)), max(least, getattr(self, name + UP_TO))

    def drawn(self, seed: int) -> "SimConfig":
        """Return these conditions with one value in place of each range that holds for a run."""
        values: dict[str, float] = {}
        names = "friction", "rotor_inertia", "sole_sink", "imu_tilt"
        shares = np.random.default_rng([seed, 5]).random(len(names)).tolist()
        for name, share in zip(names, shares, strict=True):
            least, most = self.span(name)
            values[name], values[name + UP_TO] = least + share * (most - least), 0.0
            if name == "sole_sink" and least:
                values[name] = least * (most / least) ** share
        return self.model_copy(update=values)

    def lateness(self, period: float) -> float:
        """Return the time from a sample to its command, without the jitter [s]."""
        return self.delay * period + self.latency

    def sooner(self, ticks: int, period: float) -> "SimConfig":
        """Return these conditions less the ticks by which a transport delays commands itself."""
        latency = max(self.latency - max(ticks - self.delay, 0) * period, 0.0)
        return self.model_copy(update={"delay": max(self.delay - ticks, 0), "latency": latency})


_RANGES = [name.removesuffix(UP_TO) for name in SimConfig.model_fields if name.endswith(UP_TO)]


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
