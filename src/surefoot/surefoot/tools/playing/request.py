"""From the flags of `surefoot walk` to a run, and to what plays it."""

import logging
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from surefoot.core.errors import InputError, import_extra, install_hint, pip_install
from surefoot.core.files import data_folder
from surefoot.core.parameters import rooted, validate
from surefoot.robot.model.robot import Robot
from surefoot.sim.scenes.courses import OWNERS, SCENES
from surefoot.tools.runs.scenario import Command, Push, Scenario, read_scenario
from surefoot.tools.runs.setup import Run, gestures_of, run_config, scene_of

_FLAGS = {  # that stand for a setting
    "gait": "gait.library",
    "policy": "control.policy",
    "sim": "sim.plant",
    "model": "sim.model",
}


def settings_of(flags: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `given` settings over those that flags stand for, with whole paths."""
    found = {key: value for flag, key in _FLAGS.items() if (value := flags.get(flag))} | {**given}
    plain = {key: str(value) if isinstance(value, Path) else value for key, value in found.items()}
    return rooted(plain, Path())


def prepare(
    flags: Mapping[str, Any], settings: Mapping[str, Any], folder: Path, source: str = "--set"
) -> Run:
    """Check all input, naming where each fault came from. `source` is that of the `settings`."""
    file, script = flags["scenario"], flags.get("script")
    from_file = read_scenario(Path(file)) if file else Scenario()
    changes = _changes(flags) | {"settings": from_file.settings | {**settings}}
    scenario = validate(Scenario, dict(from_file) | changes, "command line")
    robot = Robot.load(scenario.robot)
    run_config(robot, from_file.settings, f"{file}: settings")
    config = run_config(robot, scenario.all_settings, source)
    scene = scene_of(robot, scenario, config, str(file))
    if not (scenario.orders or script) and scene.goal:
        scenario = scenario.model_copy(update={"orders": (Command(goal=scene.goal),)})
    elif not (scenario.orders or file or script):
        stroll = round(config.planner.cruise * config.planner.flat_speed, 2), 0.0, 0.0
        scenario = scenario.model_copy(update={"orders": (Command(velocity=stroll),)})
    _warn_of_slips(scenario, bool(script))
    gestures = gestures_of(robot, scenario)
    log = folder / "log.mcap"
    return Run(scenario, robot, config, scene, log, flags["view"], gestures, script)


def ros_module(name: str) -> ModuleType:
    """Return a module of `surefoot_ros`, once it is clear that ROS is there."""
    if find_spec("rclpy") and find_spec("surefoot_msgs"):
        return import_extra(f"surefoot_ros.{name}", "ros")
    build = pip_install(str(data_folder("surefoot_msgs"))) + "  # compiles C++ for a few minutes"
    if not find_spec("rclpy"):
        raise InputError(f"ROS 2 is not sourced; source it or, {install_hint('ros')} && {build}")
    raise InputError(f"surefoot_msgs is not built; build it with colcon, or run: {build}")


def view_module(name: str) -> ModuleType:
    """Return a module of the view in a browser, once it is clear that viser is there."""
    import_extra("viser", "web")
    return import_extra(f"surefoot.tools.view.{name}", "web")


def _warn_of_slips(scenario: Scenario, scripted: bool) -> None:
    if not (scenario.orders or scenario.targets or scripted) and scenario.scene not in tuple(
        SCENES
    ):
        logging.warning("the scenario has no commands, so the robot only stands; give it a --goal")
    for name in scenario.settings:
        if name in OWNERS and scenario.scene not in (OWNERS[name], "course"):
            logging.warning("%s has no effect without --scene %s", name, OWNERS[name])


def _changes(flags: Mapping[str, Any]) -> dict[str, Any]:
    changes = {key: flags[key] for key in ("robot", "scene", "duration", "seed")}
    if given := {kind: flags[kind] for kind in ("velocity", "goal") if flags[kind] is not None}:
        changes["orders"] = [validate(Command, given, "command line")]
    if flags["push"]:
        pushes = [dict(zip(Push.model_fields, push, strict=True)) for push in flags["push"]]
        changes["pushes"] = [validate(Push, push, "--push") for push in pushes]
    return {key: value for key, value in changes.items() if value is not None}
