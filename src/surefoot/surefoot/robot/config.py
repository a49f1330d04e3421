"""The controller's parameters, as fitted to a robot.

The `scaled` defaults follow the height of the robot's CoM by dynamic similarity. The gait and the
top speeds are then fitted to its joints, so that no robot needs tuning.
"""

import functools
from collections.abc import Mapping
from typing import Any, TypeVar

from surefoot.core.errors import InputError
from surefoot.core.memo import remembered
from surefoot.core.parameters import (
    Schema,
    configure,
    flatten,
    scaled_defaults,
)
from surefoot.robot.model.climb import fit_rise, fit_step, steepest
from surefoot.robot.model.envelope import Envelope, fit_envelope, fit_swing_acceleration
from surefoot.robot.model.gains import most_hand_bandwidth
from surefoot.robot.model.gait_shape import can_tiptoe
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.run_envelope import RunParameters, fit_run
from surefoot.robot.sections.control import (
    BalanceConfig,
    ImpedanceConfig,
    ManipulationConfig,
    WholeBodyConfig,
)
from surefoot.robot.sections.loop import ControlConfig, EstimatorConfig, PlantConfig
from surefoot.robot.sections.planning import GaitConfig, PatternConfig, PlannerConfig, TerrainConfig
from surefoot.robot.sections.safety import RecoveryConfig, SafetyConfig
from surefoot.robot.servo_defaults import SLOWER, at_rate, servo_defaults

NOMINAL_COM_HEIGHT = 0.8
_SLOWEST = 0.01  # [s] of a tick
_TOLERANCES = "planner.goal_tolerance", "planner.goal_yaw_tolerance"
_FLAT_FOOTED = {"terrain.max_rise": 0.285, "terrain.max_slope_deg": 22}

C = TypeVar("C", bound="Config")


class Config(Schema):
    control: ControlConfig
    plant: PlantConfig
    estimator: EstimatorConfig
    gait: GaitConfig
    planner: PlannerConfig
    terrain: TerrainConfig
    pattern: PatternConfig
    balance: BalanceConfig
    whole_body: WholeBodyConfig
    manipulation: ManipulationConfig
    impedance: ImpedanceConfig
    safety: SafetyConfig
    recovery: RecoveryConfig

    @property
    def top_speed(self) -> float:
        """The fastest command forward: a run's if the robot may and can run, or else a walk's."""
        planner = self.planner
        return max(planner.max_forward, self.gait.running * planner.max_running)

    @classmethod
    def for_robot(
        cls: type[C],
        robot: Robot,
        settings: Mapping[str, Any] | None = None,
        source: str = "config",
    ) -> C:
        given = flatten(settings or {})
        config = configure(cls, (defaults := robot_defaults(robot)) | given, source)
        if robot.rolls_ankles and not config.gait.heel_to_toe:
            defaults = robot_defaults(robot, flat=True)
        if robot.walks_on_servos:
            defaults = defaults | at_rate(defaults, config.control.period) | dict(robot.settings)
        if config.gait.running:
            defaults = defaults | running_defaults(robot) | dict(robot.settings)
        if config.control.policy:  # it cannot put a foot on a spot
            defaults = defaults | {
                key: 2 * defaults[key] for key in _TOLERANCES if key not in robot.settings
            }
        config = configure(cls, defaults | given, source)
        _check_files(config.gait, robot)
        if config.control.period > _SLOWEST and not robot.walks_on_servos:
            raise InputError(
                f"{source}: control.period: should be at most {_SLOWEST} s on torque motors"
            )
        if config.top_speed > config.planner.max_forward and robot.walks_on_servos:
            raise InputError(f"{source}: planner.max_running: position servos cannot run")
        if config.control.policy and config.terrain.use_map:
            raise InputError(f"{source}: terrain.use_map: a policy walks blind; set it to false")
        return config


def _check_files(gait: GaitConfig, robot: Robot) -> None:
    """Read the files that a gait names now, rather than in some later step."""
    library, _ = gait.gaits, gait.swing
    if library and not robot.resembles(library.file.mass, library.file.hip_height):
        raise InputError(
            f"{gait.library}: holds the gaits of {library.file.robot:.60}, which differs from "
            f"{robot.name} in size or mass; make its own with `surefoot optimize --robot`"
        )


def usual_defaults(robot: Robot, flat: bool = False) -> dict[str, Any]:
    """Return the parameters of any robot of this one's size.

    Without ankle roll the feet stay `flat`, since an edge would be a point. Flat feet go slower.
    So they do on position servos, which could not feel a heel land.
    """
    values = scaled_defaults(Config, robot.com_height / NOMINAL_COM_HEIGHT)
    values["gait.heel_to_toe"] = robot.rolls_ankles and not (flat or robot.walks_on_servos)
    values["gait.knee_bend"] = min(max(round(abs(robot.standing.knee_bend), 3), 0.2), 2.0)
    if not values["gait.heel_to_toe"]:
        values["planner.max_forward"] = values["planner.max_flat_speed"]
    if robot.walks_on_servos:
        values |= {key: SLOWER * values[key] for key in values if key.startswith("planner.max_")}
    return values if can_tiptoe(robot) else values | _FLAT_FOOTED


@functools.lru_cache(maxsize=8)
def robot_defaults(robot: Robot, flat: bool = False) -> dict[str, Any]:
    """Return the parameters as scaled to a robot, fitted to its joints, and set by its file."""
    values = usual_defaults(robot, flat)
    values |= remembered([*robot.stamp, str(flat)], lambda: _fitted(robot, values))
    if robot.walks_on_servos:
        values |= servo_defaults(robot, values)
    else:
        name = "whole_body.hand_bandwidth"
        values[name] = min(values[name], most_hand_bandwidth(robot))
    values |= robot.settings
    configure(Config, values, f"{robot.path}: settings")
    return values


def running_defaults(robot: Robot) -> dict[str, float]:
    """Return the parameters of a run, as fitted to the robot's joints."""

    def fitted() -> dict[str, float]:
        usual, names = usual_defaults(robot), [f"gait.{name}" for name in RunParameters._fields]
        run, top = fit_run(
            robot, RunParameters(*map(usual.__getitem__, names)), usual["planner.max_running"]
        )
        return dict(zip(names, run, strict=True)) | {"planner.max_running": top}

    return remembered([*robot.stamp, "run"], fitted)


def _fitted(robot: Robot, values: Mapping[str, Any]) -> dict[str, float]:
    rise, _ = fit_rise(robot, values["terrain.max_rise"])
    acceleration = fit_swing_acceleration(robot, BalanceConfig().swing_acceleration)
    return fit_envelope(robot, Envelope.of(values)).parameters | {
        "terrain.max_rise": rise,
        "terrain.max_step": fit_step(robot, values["terrain.max_step"]),
        "terrain.max_slope_deg": min(values["terrain.max_slope_deg"], steepest(robot, rise)),
        "balance.swing_acceleration": acceleration,
    }
