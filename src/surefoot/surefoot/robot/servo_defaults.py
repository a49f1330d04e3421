"""The parameters that differ for a robot that walks on position servos."""

from typing import Any

from surefoot.robot.model.robot import Robot

_DELAY = 0.01  # [s] from a sample until a servo has its target
_MOST_IN_A_TICK = 0.6  # of the swing's bandwidth times the period; from 1 on it is unstable
# Each pair is for stiff servos, and for soft ones, which are slow and sag.
_PERIODS = 0.005, 0.01  # [s]
_LIFTS = 0.068, 0.085  # [leg lengths] of a foot
_LONGER = 0.92, 1.2  # factor on the time of a step
_GENTLER = 0.6, 0.5  # factor on the acceleration of a step that catches the robot

SERVO_DEFAULTS: dict[str, Any] = {
    # The estimator knows the ground's forces only as they were planned.
    "estimator.contact_force": 0.35,
    "estimator.force_filter": 0.015,
    "estimator.payload_filter": 0.0,
    "estimator.imu_tilt": 0.0,
    # Each new target jolts the robot, always at the same time before a sample. That biases the
    # accelerometer, so the legs are trusted instead.
    "estimator.accelerometer_noise": 1.0,
    "balance.push_foresight": 0.0,
    # Nothing would stop a foot that is aimed below the ground.
    "gait.touchdown_depth": 0.0,
    # A sole that tips onto its edge is no harm, since a servo holds its ankle.
    "balance.sole_use": 0.9,
    # What is abrupt comes out as a tipping foot, or a saturated servo.
    "balance.lqr_position_weight": 1.7,
    "balance.lqr_velocity_weight": 1.7,
    "balance.max_lean": 0.13,
    "whole_body.posture_weight": 0.3,
    "whole_body.acceleration_weight": 6e-4,
}
SLOWER = 0.8  # factor on the usual top speeds
_DOUBLE_SUPPORT = 0.13  # of a step; on soft servos, its least
_QUICKER = 1.5  # factor on the bandwidth of a foot in the air, which stiff servos can follow


def servo_defaults(robot: Robot, fitted: dict[str, Any]) -> dict[str, Any]:
    """Return what replaces the parameters that were `fitted` to the robot's joints."""
    soft = robot.walks_on_soft_servos
    values = SERVO_DEFAULTS | {
        "control.period": _PERIODS[soft],
        "gait.step_time": _LONGER[soft] * fitted["gait.step_time"],
        "gait.double_support": max(fitted["gait.double_support"], _DOUBLE_SUPPORT),
        "gait.swing_height": _LIFTS[soft] * robot.leg_length,
        "balance.swing_acceleration": _GENTLER[soft] * fitted["balance.swing_acceleration"],
    }
    if soft:
        return values
    return values | {
        # Two stiff legs on the ground fight each other.
        "gait.double_support": _DOUBLE_SUPPORT,
        "whole_body.swing_bandwidth": _QUICKER * fitted["whole_body.swing_bandwidth"],
        # The gears' play rattles, and a sole that rattles twists easily.
        "whole_body.arm_swing": 0.75,
        "whole_body.friction": 0.45,
        "balance.sole_use": 0.85,
        "balance.max_lean": 0.09,
    }


def at_rate(defaults: dict[str, Any], period: float) -> dict[str, Any]:
    """Return what replaces those `defaults` that depend on the control period."""
    bandwidth = min(defaults["whole_body.swing_bandwidth"], _MOST_IN_A_TICK / period)
    return {"plant.delay": round(_DELAY / period), "whole_body.swing_bandwidth": bandwidth}
