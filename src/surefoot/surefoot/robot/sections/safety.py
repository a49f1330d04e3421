"""Parameters of the supervisor, and of what follows a fall."""

from surefoot.core.parameters import Schema, option, parameter


class SafetyConfig(Schema):
    rise_time: float = parameter(2, "s", (0.2, 30), "Time from arming to the stance.")
    rise_bandwidth: float = parameter(
        200,
        "rad/s",
        (5, 200),
        "Upper bound on the bandwidth of the springs with which the robot rises or holds.",
    )
    damping: float = parameter(
        100,
        "1/s",
        (1, 1000),
        "Rate at which a free joint slows down in the mode `damping`, as far as is stable.",
    )
    command_timeout: float = parameter(
        0.25, "s", (0.004, 1), "Longest that a sample may go without a command."
    )
    sensor_timeout: float = parameter(0.25, "s", (0.004, 1), "Longest gap between two samples.")
    silence_timeout: float = parameter(
        0.25, "s", (0.004, 60), "Longest wall time without a sample, at the bridge to a real robot."
    )
    fallback_time: float = parameter(
        0.1, "s", (0, 2), "Longest time for which the whole-body QP may keep failing."
    )
    joint_margin: float = parameter(
        0.1, "rad", (0, 1), "How far a joint may pass its position limit before that is a fault."
    )
    max_tilt: float = parameter(
        0.8, "rad", (0.1, 1.5), "Tilt of the base from which the robot counts as fallen."
    )
    hoist_time: float = parameter(
        0.12,
        "s",
        (0.02, 2),
        "Time for which the feet have to lose weight before the robot counts as hoisted.",
    )


class RecoveryConfig(Schema):
    brace: bool = option(True, "Brace for a fall, rather than go limp.")
    automatic: bool = option(
        False, "In simulation, get up after each fall unasked, and go on with the command."
    )
    tries: int = parameter(
        5, "", (1, 100), "Number of tries at getting up, after which the robot lies still."
    )
    motions: str = option(
        "", "The file that `surefoot get-up` wrote, if it is not beside the robot's own file."
    )
