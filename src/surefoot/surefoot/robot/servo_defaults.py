"""The parameters that differ for a robot that walks on position servos."""

from typing import Any, NamedTuple

from surefoot.robot.model.envelope import Envelope, fit_to_soft_servos
from surefoot.robot.model.robot import Robot

_DELAY = 0.01  # [s] from a sample until a servo has its target
_MOST_IN_A_TICK = 0.6  # of the swing's bandwidth times the period; from 1 on it is unstable
_LIFT = 0.068  # [leg lengths] of a foot
SLOWER = 0.8  # factor on the usual top speeds

SERVO_DEFAULTS: dict[str, Any] = {
    # The estimator knows the ground's forces only as they were planned. Any lag in those would
    # have the odometry stand on a foot that has lifted.
    "estimator.contact_force": 0.35,
    "estimator.force_filter": 0.004,
    "estimator.payload_filter": 0.0,
    "estimator.max_imu_tilt": 0.0,
    # Each new target jolts the robot, always at the same time before a sample. That biases the
    # accelerometer, so the legs are trusted instead.
    "estimator.accelerometer_noise": 1.0,
    "balance.push_foresight": 0.0,
    # Nothing would stop a foot that is aimed below the ground.
    "gait.touchdown_depth": 0.0,
    # A sole that tips onto its edge is no harm, since a servo holds its ankle.
    "balance.sole_use": 0.85,
    # What is abrupt comes out as a tipping foot, or a saturated servo.
    "balance.lqr_position_weight": 1.7,
    "balance.lqr_velocity_weight": 1.7,
    "whole_body.posture_weight": 0.3,
    "whole_body.acceleration_weight": 6e-4,
}


class _Kind(NamedTuple):
    """Both kinds land briskly. A foot that skims the ground lands far too early if a leg sags."""

    values: dict[str, float]
    factors: dict[str, float]  # on what was fitted to the robot's joints


_STIFF = _Kind(
    values={
        "control.period": 0.005,
        "gait.double_support": 0.12,
        # The gears' play rattles, and a sole that rattles twists easily.
        "whole_body.arm_swing": 0.75,
        "whole_body.friction": 0.45,
        "balance.max_lean": 0.08,
    },
    factors={
        "gait.step_time": 0.89,
        "gait.touchdown_speed": 2.5,
        "balance.swing_acceleration": 0.43,
        "whole_body.swing_bandwidth": 1.5,
    },
)
# Soft servos are slow, and they sag.
_SOFT = _Kind(
    values={
        "control.period": 0.01,
        "gait.double_support": 0.11,
        "whole_body.ground_give": 0.014,
        "balance.virtual_pull": 1.1,
        "balance.max_lean": 0.15,
    },
    factors={
        "gait.step_time": 1.27,
        "gait.touchdown_speed": 4.0,
        "balance.swing_acceleration": 0.5,
    },
)


def servo_defaults(robot: Robot, fitted: dict[str, Any]) -> dict[str, Any]:
    """Return what replaces the parameters that were `fitted` to the robot's joints."""
    values, factors = _SOFT if robot.walks_on_soft_servos else _STIFF
    scaled = {key: factor * fitted[key] for key, factor in factors.items()}
    longest = max(robot.longest_step_time, fitted["gait.step_time"])
    scaled["gait.step_time"] = min(scaled["gait.step_time"], longest)
    own = SERVO_DEFAULTS | values | scaled | {"gait.swing_height": _LIFT * robot.leg_length}
    if robot.walks_on_soft_servos:
        own |= fit_to_soft_servos(robot, Envelope.of(fitted | own)).parameters
    return own


def at_rate(defaults: dict[str, Any], period: float) -> dict[str, Any]:
    """Return what replaces those `defaults` that depend on the control period."""
    bandwidth = min(defaults["whole_body.swing_bandwidth"], _MOST_IN_A_TICK / period)
    return {"plant.delay": round(_DELAY / period), "whole_body.swing_bandwidth": bandwidth}
