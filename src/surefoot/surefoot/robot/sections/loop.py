"""Parameters of the control loop, of what it knows of the plant, and of its estimator."""

from pathlib import Path
from typing import Any

from pydantic import field_validator

from surefoot.core.parameters import Schema, option, parameter
from surefoot.core.plugin_loader import built_in_or_plugin, names_class, plugin_list


class ControlConfig(Schema):
    period: float = parameter(
        0.002,
        "s",
        (0.001, 0.02),
        "Time between ticks. On position servos the default is 5 or 10 ms. Torque motors allow "
        "at most 10 ms.",
    )
    policy: str | type = option("", "A policy to walk by: an .onnx file, g1, or a module:Class.")
    policy_haste: float = parameter(
        2.5,
        "",
        (1, 4),
        "Factor by which a policy's gait clock speeds up while the robot tips over sideways.",
    )
    behaviours: Any = option("", "Behaviours of your own, as module:Class with commas between.")

    @field_validator("behaviours", mode="before")
    @classmethod
    def _known(cls, behaviours: object) -> object:
        return plugin_list(behaviours, "Behaviour")

    @field_validator("policy", mode="before")
    @classmethod
    def _file_or_class(cls, policy: object) -> str | type:
        if isinstance(policy, str | Path) and not names_class(policy):
            return str(policy)
        return built_in_or_plugin(policy, (), "Policy")


class PlantConfig(Schema):
    """What the controller is told of the robot beyond its URDF, in the simulator's terms."""

    delay: int = parameter(1, "ticks", (0, 50), "Time from a sensor sample to its command.")
    joint_friction: float = parameter(0, "torque limits", (0, 0.5), "Dry friction of each joint.")
    joint_damping: float = parameter(
        0, "torque limits", (0, 1), "Viscous friction of each joint, at its speed limit."
    )
    joint_compliance: float = parameter(
        0,
        "rad",
        (0, 0.5),
        "How far a leg's joint bends at its torque limit, unseen by its encoder.",
    )
    hip_sag: float = parameter(
        0, "m", (0, 0.2), "How far a lifted foot sags inward, because the standing hip bends."
    )
    payload: float = parameter(0, "model masses", (-0.5, 2), "A load on the trunk.")
    payload_ahead: float = parameter(
        0.15, "leg lengths", (-2, 2), "How far that load is ahead of the trunk's CoM."
    )
    payload_left: float = parameter(
        0, "leg lengths", (-2, 2), "How far that load is to the left of the trunk's CoM."
    )


class EstimatorConfig(Schema):
    accelerometer_noise: float = parameter(
        0.03,
        "m/s²/√Hz",
        (1e-4, 10),
        "Noise that the filter expects of the accelerometer, impacts and tilt included.",
    )
    position_noise: float = parameter(
        0.002, "m", (1e-5, 0.1), "Error that the filter expects in a leg's kinematics."
    )
    velocity_noise: float = parameter(
        0.05,
        "m/s",
        (1e-4, 10),
        "Error that the filter expects in the velocity that a standing leg implies.",
    )
    slip_noise: float = parameter(0.002, "m/√s", (1e-6, 1), "Drift of a foot on the ground.")
    force_filter: float = parameter(
        0.008, "s", (0.001, 0.1), "Time constant of the ground force estimate."
    )
    contact_force: float = parameter(
        0.1,
        "weight",
        (0.01, 0.4),
        "Force above which a foot is in contact. Contact ends at half of it.",
    )
    max_imu_tilt: float = parameter(
        0.03, "rad", (0, 0.2), "A floor that slopes by less than this is taken for a tilted IMU."
    )
    odometry_error: float = parameter(
        1,
        "",
        (0.01, 100),
        "Factor on the standard deviations in `odom`. A value of 1 fits field conditions.",
    )
    payload_filter: float = parameter(
        2,
        "s",
        (0, 600),
        "Time constant of the payload's estimate. With 0, `plant.payload` is used as it is.",
    )
