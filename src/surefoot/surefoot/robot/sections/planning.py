"""Parameters of the gait, and of the stages that plan it."""

import functools
from pathlib import Path

from pydantic import field_validator

from surefoot.core.parameters import Schema, option, parameter
from surefoot.core.plugin_loader import built_in_or_plugin
from surefoot.planning.primitives.swing import read_swing
from surefoot.robot.description.gait_file import Library, Optimum, read_library


class GaitConfig(Schema):
    step_time: float = parameter(0.46, "s", (0.1, 2), "Time between footfalls.", scaled=True)
    double_support: float = parameter(
        0.2, "step", (0.05, 0.6), "Share of a step in which both feet are on the ground."
    )
    shift_time: float = parameter(
        0.6, "s", (0.1, 3), "Time to shift the weight at a start or a stop.", scaled=True
    )
    swing_height: float = parameter(
        0.055, "m", (0.002, 0.3), "How high a swinging foot is lifted.", scaled=True
    )
    touchdown_speed: float = parameter(
        0.08, "m/s", (0.01, 1), "Downward speed at which a foot meets the ground.", scaled=True
    )
    touchdown_depth: float = parameter(
        0.0025,
        "m",
        (0, 0.02),
        "How far below the ground a foot aims, so that it bears weight on time.",
        scaled=True,
    )
    extra_clearance: float = parameter(0, "m", (0, 0.2), "Extra distance between the feet.")
    heel_to_toe: bool = option(
        True, "Land on the heel and push off with the toes. With flat feet, the top speed is half."
    )
    knee_bend: float = parameter(
        0.36,
        "rad",
        (0.2, 2),
        "Bend of the standing knee in a slow walk. By default it is that of the stance.",
    )
    rolling_speed: float = parameter(
        0.55,
        "m/s",
        (0.05, 3),
        "Speed from which the feet roll fully from heel to toe. They start at half of it.",
        scaled=True,
    )
    running: bool = option(False, "Run under a command above 85% of `planner.max_forward`.")
    running_step_time: float = parameter(
        0.3, "s", (0.1, 1), "Time between footfalls in a run.", scaled=True
    )
    running_knee_bend: float = parameter(
        0.8,
        "rad",
        (0.3, 1.2),
        "Bend of the knee as a foot lands in a run. A straighter knee has to move faster.",
    )
    flight: float = parameter(
        0.29, "step", (0.05, 0.6), "Least share of a running step that is spent in the air."
    )
    step_in_place: bool = option(False, "Keep stepping under a command of zero velocity.")
    library: str = option(
        "", "A file of gaits from `surefoot optimize`, which the walk then follows."
    )
    swing_shape: str = option("", "A primitive's file, for the path of a swinging foot.")

    @functools.cached_property
    def gaits(self) -> Library | None:
        return read_library(Path(self.library)) if self.library else None

    @functools.cached_property
    def swing(self) -> list[list[float]] | None:
        """The `swing_shape`, as a gait's `swing` but with a height of 1."""
        return read_swing(Path(self.swing_shape)).tolist() if self.swing_shape else None

    def optimum(self, speed: float) -> Optimum:
        return self.gaits.at(speed) if self.gaits else Optimum()


class PlannerConfig(Schema):
    max_forward: float = parameter(1.63, "m/s", (0.01, 3), "Top speed forward.", scaled=True)
    max_running: float = parameter(3.3, "m/s", (0.01, 8), "Top speed of a run.", scaled=True)
    max_backward: float = parameter(0.4, "m/s", (0.01, 3), "Top speed backward.", scaled=True)
    max_sideways: float = parameter(0.22, "m/s", (0.01, 2), "Top speed sideways.", scaled=True)
    max_yaw_rate: float = parameter(0.75, "rad/s", (0.01, 4), "Top rate of turn.", scaled=True)
    max_placed_speed: float = parameter(
        1.35, "m/s", (0.01, 3), "Top speed forward to a goal, or on given footsteps.", scaled=True
    )
    max_flat_speed: float = parameter(
        0.7,
        "m/s",
        (0.01, 3),
        "Top speed forward under keys and gamepads. The speed on uneven ground follows from it.",
        scaled=True,
    )
    ramp_time: float = parameter(1.8, "s", (0.2, 10), "Time from rest to top speed.", scaled=True)
    cruise: float = parameter(
        0.65, "top speed", (0.1, 1), "Share of the top speeds that is used on the way to a goal."
    )
    goal_tolerance: float = parameter(
        0.04, "m", (0.005, 1), "Distance within which a goal is reached.", scaled=True
    )
    goal_yaw_tolerance: float = parameter(
        0.05, "rad", (0.01, 3.2), "Heading error within which a goal is reached."
    )
    cmd_vel_timeout: float = parameter(
        0.5,
        "s",
        (0, 60),
        "The robot stops once `cmd_vel` has been silent for so long. With 0 it never does.",
    )

    @property
    def placed_speed(self) -> float:
        return min(self.max_forward, self.max_placed_speed)

    @property
    def flat_speed(self) -> float:
        return min(self.placed_speed, self.max_flat_speed)


class TerrainConfig(Schema):
    use_map: bool = option(False, "Step only on mapped ground. On by default in a scene.")
    resolution: float = parameter(
        0.018, "m", (0.002, 0.1), "Width of a cell of the elevation map.", scaled=True
    )
    cells: int = parameter(
        280,
        "",
        (60, 1000),
        "Number of cells along each side of the map, which moves with the robot.",
    )
    depth_noise: float = parameter(
        0.003,
        "m",
        (1e-4, 0.1),
        "Expected error of a point 1 m away. It grows with the square of the distance.",
    )
    roughness: float = parameter(
        0.012,
        "m",
        (0.001, 0.1),
        "Most by which the ground under a sole may differ from a plane.",
        scaled=True,
    )
    max_rise: float = parameter(
        0.34,
        "leg lengths",
        (0.01, 1),
        "Highest stair or hurdle to attempt. The default is lower for weak knees or ankles.",
    )
    max_slope_deg: float = parameter(
        32,
        "°",
        (1, 45),
        "Steepest slope to attempt. The default is lower for weak knees or ankles.",
    )
    max_step: float = parameter(
        0.72,
        "leg lengths",
        (0.1, 1),
        "Longest step on mapped ground. The default is shorter for weak knees or ankles.",
    )


class PatternConfig(Schema):
    generator: str | type = option(
        "mpc", "How the CoM's path is found: mpc, dcm, preview, or your own as module:Class."
    )
    mpc_steps: int = parameter(
        4, "steps", (1, 8), "Number of steps whose place and time MPC may change."
    )
    mpc_smoothing: float = parameter(
        0.01,
        "s",
        (0, 0.1),
        "Weight of the CoM's jerk over ω² in MPC, relative to the ZMP's error.",
        scaled=True,
    )
    mpc_step_weight: float = parameter(
        3,
        "",
        (0.01, 1000),
        "Weight of moving a step in MPC, relative to a ZMP error that lasts 1/ω.",
    )
    mpc_time_weight: float = parameter(
        0.3,
        "",
        (0.001, 1000),
        "Weight of changing a step's time by 1/ω, relative to moving it by a leg length.",
    )
    preview_time: float = parameter(
        2.0, "s", (0.5, 5), "How far preview control looks ahead.", scaled=True
    )
    preview_smoothing: float = parameter(
        0.015,
        "s",
        (0.001, 0.1),
        "Time over which preview control rounds the corners of the ZMP's path.",
        scaled=True,
    )

    @field_validator("generator", mode="before")
    @classmethod
    def _known(cls, generator: object) -> str | type:
        return built_in_or_plugin(generator, ("mpc", "dcm", "preview"), "PatternGenerator")
