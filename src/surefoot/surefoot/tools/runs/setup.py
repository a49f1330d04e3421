"""A scenario, checked and ready to run."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from surefoot.control.policy.loading import load_actor
from surefoot.core.errors import InputError, import_extra
from surefoot.core.parameters import validate
from surefoot.core.signals import Gesture
from surefoot.io.log.format import Header
from surefoot.planning.gestures.rehearsal import rehearse
from surefoot.planning.primitives.primitive import Primitive
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.sim.assembly import assemble, check_parameters, check_scene, require, require_honoured
from surefoot.sim.config import PHYSICS_STEP, CameraConfig, PaceConfig, SceneConfig, SimConfig
from surefoot.sim.plant import Conditions, Plant
from surefoot.sim.scenes.courses import SCENES, built_in_scene
from surefoot.sim.scenes.scene import FLAT, Scene, SceneFile, own_scene
from surefoot.tools.runs.scenario import Scenario, read_scene
from surefoot.tools.runs.script import Steps


class RunConfig(Config):
    """Every parameter that a scenario or `--set` can name."""

    sim: SimConfig
    pace: PaceConfig
    scene: SceneConfig
    camera: CameraConfig

    @property
    def controller_settings(self) -> dict[str, Any]:
        return self.model_dump(include=set(Config.model_fields))


def run_config(robot: Robot, settings: Mapping[str, Any], source: str) -> RunConfig:
    config = RunConfig.for_robot(robot, settings, source)
    steps = config.control.period / PHYSICS_STEP
    if abs(steps - round(steps)) > 1e-6:
        raise InputError(f"{source}: control.period: should be a multiple of {PHYSICS_STEP} s")
    if config.whole_body.solver == "quadprog":
        import_extra("quadprog", "quadprog")
    if config.control.policy:
        load_actor(robot, config)
    check_parameters(config.sim)
    if config.terrain.use_map:
        require(config.sim, "look", "terrain.use_map")
    return config


def scene_of(
    robot: Robot, scenario: Scenario, config: RunConfig, source: str = "scenario"
) -> Scene:
    scene: SceneFile | str = scenario.scene
    if scene != "flat":
        require_honoured(config.sim, ["scene"])
    if isinstance(scene, str) and scene not in SCENES:
        source = scene
        scene = read_scene(Path(source))
    if isinstance(scene, str):
        return check_scene(config.sim, built_in_scene(scene, config.scene, scenario.seed))
    return check_scene(config.sim, own_scene(scene, robot.stance_width, source))


def gestures_of(robot: Robot, scenario: Scenario) -> tuple[Gesture, ...]:
    """Return them rehearsed, each with the time of its cue."""
    gestures = []
    for number, cue in enumerate(scenario.gestures):
        primitive = Primitive.load(cue.primitive)
        try:
            gestures.append(replace(rehearse(robot, primitive, cue), time=cue.time, number=number))
        except InputError as error:
            raise InputError(f"{cue.primitive}: {error}") from None
    return tuple(gestures)


def plant_of(
    robot: Robot, config: RunConfig, scene: Scene, seed: int, view: bool = False, lag: int = 0
) -> Plant:
    """The robot has a depth sensor if it is to use a map."""
    camera = config.camera if config.terrain.use_map else None
    conditions = Conditions(config.sim, seed, scene, camera, view)
    return assemble(robot, config.control.period, conditions, lag)


@dataclass(frozen=True)
class Run:
    scenario: Scenario
    robot: Robot
    config: RunConfig
    scene: Scene
    log_path: Path
    view: bool = False
    gestures: tuple[Gesture, ...] = ()
    script: Callable[[Any], Steps] | None = None  # it is given the controller


def logged_run(log: Path, header: Header, robot: Robot) -> Run:
    """Return as much of a logged run as a picture of it needs. No plugin or policy is loaded."""
    if not header.scenario and header.settings.get("terrain.use_map"):
        logging.warning("%s: a recording holds no scene, only what the robot has mapped", log)
    try:
        scenario = validate(Scenario, header.scenario or {}, f"{log}: scenario")
        seen = {key: value for key, value in scenario.settings.items() if _shapes_picture(key)}
        config = RunConfig.for_robot(robot, seen, f"{log}: settings")
        return Run(scenario, robot, config, scene_of(robot, scenario, config), log)
    except InputError as error:
        logging.warning("the scene is left out: %s", error)
        return Run(Scenario(), robot, RunConfig.for_robot(robot), FLAT, log)


def _shapes_picture(setting: str) -> bool:
    return setting.startswith(("scene.", "sim.payload"))
