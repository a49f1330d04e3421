"""Parameters of balance, of whole-body control and of the hands."""

from typing import Any, Literal

from pydantic import field_validator

from surefoot.core.parameters import Schema, option, parameter
from surefoot.core.plugin_loader import built_in_or_plugin, plugin_list


class BalanceConfig(Schema):
    law: str | type = option(
        "lqr", "The feedback law on the ZMP: lqr, pid, or your own as module:Class."
    )
    lqr_position_weight: float = parameter(
        3, "", (0, 100), "Weight of the CoM's position error in LQR, relative to the ZMP's."
    )
    lqr_velocity_weight: float = parameter(
        3, "", (0, 100), "Weight of the CoM's velocity error over ω in LQR, relative to the ZMP's."
    )
    pid_proportional: float = parameter(3.6, "", (1, 20), "ZMP shift per CoM error.")
    pid_integral: float = parameter(
        1.0, "1/s", (0, 20), "ZMP shift per integrated CoM error.", scaled=True
    )
    pid_derivative: float = parameter(
        1.0, "s", (0, 10), "ZMP shift per CoM velocity error.", scaled=True
    )
    pid_zmp: float = parameter(0.2, "", (0, 1), "ZMP shift against the measured ZMP's error.")
    height_bandwidth: float = parameter(
        8, "rad/s", (1, 50), "Bandwidth of the CoM's height.", scaled=True
    )
    observer_bandwidth: float = parameter(
        90,
        "rad/s",
        (5, 5000),
        "Bandwidth of the observer that filters the DCM. It acts on torque motors only.",
    )
    bias_filter: float = parameter(
        0.8,
        "s",
        (0, 600),
        "Time in which a robot on torque motors leans against a steady force. 0 turns that off.",
        scaled=True,
    )
    virtual_damping: float = parameter(
        3.2,
        "ω",
        (0, 10),
        "On position servos, the rate at which the planned CoM takes up the measured velocity.",
    )
    virtual_pull: float = parameter(
        1.7,
        "ω²",
        (0, 5),
        "On position servos, how hard the planned CoM is drawn toward the measured one.",
    )
    sole_use: float = parameter(0.8, "sole", (0.1, 1), "Part of a sole that the ZMP may use.")
    adjust_steps: bool = option(True, "Move a step, and take it sooner, to catch the robot.")
    cross_over: bool = option(
        True, "Let a step that catches the robot cross ahead of the other foot, or behind it."
    )
    max_lean: float = parameter(
        0.18,
        "rad",
        (0, 0.6),
        "Most by which the upper body leans to catch a push that the ankles cannot.",
    )
    push_foresight: float = parameter(
        0.04, "s", (0, 0.2), "For how much longer a push that is under way is expected to last."
    )
    swing_acceleration: float = parameter(
        90,
        "m/s²",
        (5, 300),
        "Highest acceleration of a foot in an adjusted step. The default is lower for weak hips.",
    )

    @field_validator("law", mode="before")
    @classmethod
    def _known(cls, law: object) -> str | type:
        return built_in_or_plugin(law, ("lqr", "pid"), "BalanceLaw")


class WholeBodyConfig(Schema):
    solver: Literal["daqp", "quadprog"] = option("daqp", "The QP solver.")
    tasks: Any = option("", "Tasks of your own, as module:Class with commas between.")

    @field_validator("tasks", mode="before")
    @classmethod
    def _known(cls, tasks: object) -> object:
        return plugin_list(tasks, "Task")

    friction: float = parameter(
        0.55,
        "",
        (0.05, 2),
        "Friction coefficient that the controller relies on, along each axis of a sole.",
    )
    contact_weight: float = parameter(
        100, "", (1e-3, 1e5), "Weight of the task that keeps a standing foot at rest."
    )
    com_weight: float = parameter(
        30, "", (1e-3, 1e5), "Weight of the task that tracks the CoM's height and the ZMP."
    )
    swing_weight: float = parameter(
        2, "", (1e-3, 1e5), "Weight of the task that tracks the swinging foot's path."
    )
    torso_weight: float = parameter(
        1, "", (1e-3, 1e5), "Weight of the task that keeps the base upright."
    )
    posture_weight: float = parameter(
        0.1, "", (1e-4, 1e5), "Weight of the task that holds the upper body's posture."
    )
    hand_weight: float = parameter(
        10, "", (1e-3, 1e5), "Weight of the task that tracks a hand's position."
    )
    acceleration_weight: float = parameter(
        1e-4, "", (0, 100), "Weight of the cost on joint accelerations."
    )
    jerk_weight: float = parameter(
        0.005,
        "",
        (0, 100),
        "Weight of the cost on changing the joint accelerations from one tick to the next.",
    )
    arm_swing: float = parameter(
        0.5, "", (0, 1), "Share of the legs' yaw momentum that the arms cancel by swinging."
    )
    motor_damping: float = parameter(
        35,
        "1/s",
        (0, 200),
        "Damping in a leg's torque motors, over the inertia that each moves. It is limited to "
        "what is stable.",
    )
    observer_bandwidth: float = parameter(
        30,
        "rad/s",
        (5, 5000),
        "Bandwidth of the observer that filters joint velocities. It acts on torque motors only.",
    )
    ground_give: float = parameter(
        0.007,
        "leg lengths/weight",
        (0, 0.05),
        "On position servos, how far the ground is expected to sink under a foot.",
    )
    sole_righting: float = parameter(
        1.4,
        "",
        (0, 3),
        "On position servos, how far a sole is tilted into the ground, per radian of lean.",
    )
    servo_give: float = parameter(
        0.06,
        "rad",
        (0, 0.1),
        "How far a leg's servo is made to yield at its torque limit. It is kept within three "
        "times the servo's own give.",
    )
    swing_bandwidth: float = parameter(
        25, "rad/s", (1, 100), "Bandwidth of the swinging foot.", scaled=True
    )
    torso_bandwidth: float = parameter(
        12, "rad/s", (1, 100), "Bandwidth of the base's rotation.", scaled=True
    )
    hand_bandwidth: float = parameter(20, "rad/s", (1, 100), "Bandwidth of a hand.", scaled=True)
    posture_bandwidth: float = parameter(
        10, "rad/s", (1, 100), "Bandwidth of the posture.", scaled=True
    )


class ManipulationConfig(Schema):
    posture_speed: float = parameter(
        0.4, "m/s", (0.01, 2), "Top speed at which the body rises or sinks.", scaled=True
    )
    hand_speed: float = parameter(
        0.6,
        "m/s",
        (0.01, 3),
        "Top speed of a hand toward its target, on top of that target's own speed.",
        scaled=True,
    )
    assist: bool = option(True, "Bend the waist and the knees for a target beyond the arm's reach.")
    step: bool = option(False, "Walk up to a target that is out of reach even with `assist`.")
    grip_friction: float = parameter(
        0.6, "", (0.05, 2), "Friction coefficient that the controller relies on in a grasp."
    )
    max_load: float = parameter(
        0.25,
        "weight",
        (0.01, 1),
        "Heaviest load that both hands may carry, if the arms are strong enough.",
    )
    max_push: float = parameter(
        0.2, "weight", (0, 0.25), "Largest horizontal force with which the hands push or pull."
    )


class ImpedanceConfig(Schema):
    arms: bool = option(False, "Put the arms on virtual springs.")
    torso: bool = option(False, "Put the waist and the neck on virtual springs.")
    standing: bool = option(False, "Stand on virtual springs alone, for as long as no step is due.")
    arm_stiffness: float = parameter(
        0.3, "torque limits/rad", (0, 20), "Stiffness of each joint of an arm."
    )
    torso_stiffness: float = parameter(
        5, "torque limits/rad", (0, 20), "Stiffness of each joint of the waist and the neck."
    )
    com_stiffness: float = parameter(
        2,
        "weights/leg length",
        (0.2, 10),
        "Horizontal stiffness of the standing CoM. The vertical one is four times as high.",
    )
    tilt_stiffness: float = parameter(
        0.6,
        "weight·leg length/rad",
        (0.05, 5),
        "Stiffness of the standing base in roll, pitch and yaw.",
    )
    crouch: float = parameter(
        0, "leg lengths", (0, 0.3), "How far the CoM is lowered while `impedance.standing` is on."
    )
    damping_ratio: float = parameter(
        0.7, "", (0, 2), "Damping ratio of all the springs in this section."
    )
    tank: bool = option(True, "Change a spring only as far as the energy tank can pay for.")
    tank_size: float = parameter(
        0.01,
        "weight·leg length",
        (0, 10),
        "Energy that the tank holds when it is full, as it is at the start.",
    )
