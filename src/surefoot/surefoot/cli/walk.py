"""`surefoot walk`."""

import logging
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from importlib import import_module
from threading import Event
from typing import Any

from surefoot.cli import EXIT_FAILED, EXIT_INTERRUPTED
from surefoot.cli.shared import make_folder, new_folder, ros_runner, settings
from surefoot.core.errors import InputError, RunError
from surefoot.core.interruption import interruption
from surefoot.core.parameters import validate
from surefoot.io.log.keeping import way_made
from surefoot.io.log.reader import Recording, read_log
from surefoot.io.log.stream import read_header
from surefoot.robot.model.robot import Robot
from surefoot.sim.assembly import check_world
from surefoot.sim.mujoco.viewer import require_screen
from surefoot.sim.scenes.courses import OWNERS, SCENES
from surefoot.tools.porting.checkup import loads
from surefoot.tools.runs.feasibility import check_feasible
from surefoot.tools.runs.loop import run_in_process
from surefoot.tools.runs.metrics import failed, summarize
from surefoot.tools.runs.scenario import Command, Push, Scenario, read_scenario
from surefoot.tools.runs.setup import Run, gestures_of, run_config, scene_of
from surefoot.tools.runs.video import Video


def main(arguments: Namespace) -> int:
    return perform(arguments, lambda: _prepare(arguments))


def perform(
    arguments: Namespace,
    prepare: Callable[[], Run],
    measure: Callable[[Run], dict[str, Any]] = lambda _: {},
) -> int:
    """Play a run and tell of it, along with what `measure` finds in its log."""
    play, run = _player(arguments), prepare()
    if play is run_in_process and not run.config.pace.lockstep:
        raise InputError("pace.lockstep: only the ROS 2 graph can run freely; add --ros")
    check_feasible(run)
    check_world(run.robot, run.config.sim)
    video = Video(arguments.video, run) if arguments.video else None
    make_folder(run.log_path.parent)
    files = {"log": run.log_path, "report": run.log_path.with_name("report.html")}
    failure = None
    with way_made(files["log"], files["report"]):
        with interruption() as interrupted:
            try:
                play(run, interrupted)
            except RunError as error:
                failure = error
            if interrupted.is_set():
                print("surefoot: interrupted; writing the report", file=sys.stderr)
            if not (recording := _recording(run)):
                if interrupted.is_set():
                    return EXIT_INTERRUPTED
                raise failure or RunError(f"{run.log_path}: the run ended before its first tick")
            summary = summarize(recording) | measure(run)
            report = import_module("surefoot.cli.report")  # only now, since Matplotlib takes long
            report.write_report(files["report"], recording, summary)
        if video and not interrupted.is_set():
            video.render(run.log_path)
            files["video"] = arguments.video
    report.show(arguments, summary, files)
    _explain(summary, run)
    if failure:
        raise failure
    if interrupted.is_set():
        return EXIT_INTERRUPTED
    return EXIT_FAILED if failed(summary) else 0


def _recording(run: Run) -> Recording | None:
    """Return the run's log, unless that ends before the first tick."""
    if not (run.log_path.exists() and read_header(run.log_path)):
        return None
    topics = (recording := read_log(run.log_path)).topics.keys()
    return recording if "sensors" in topics and topics & {"ground_truth", "state"} else None


def _player(arguments: Namespace) -> Callable[[Run, Event], None]:
    if arguments.view:
        require_screen()
    if arguments.ros or arguments.composed:
        return partial(ros_runner().play, composed=arguments.composed)
    return run_in_process


def _prepare(arguments: Namespace) -> Run:
    """Check all input, naming the file or the flag that each fault came from."""
    from_file = read_scenario(arguments.scenario) if arguments.scenario else Scenario()
    changes = _flag_changes(arguments)
    changes["settings"] = from_file.settings | settings(arguments)
    scenario = validate(Scenario, dict(from_file) | changes, "command line")
    robot = Robot.load(scenario.robot)
    run_config(robot, from_file.settings, f"{arguments.scenario}: settings")
    config = run_config(robot, scenario.all_settings, "--set")
    scene = scene_of(robot, scenario, config, str(arguments.scenario))
    if not scenario.orders and scene.goal:
        scenario = scenario.model_copy(update={"orders": (Command(goal=scene.goal),)})
    elif not scenario.orders and not arguments.scenario:
        stroll = round(config.planner.cruise * config.planner.placed_speed, 2), 0.0, 0.0
        scenario = scenario.model_copy(update={"orders": (Command(velocity=stroll),)})
    _warn_of_slips(scenario)
    folder = arguments.out or new_folder()
    gestures = gestures_of(robot, scenario)
    return Run(scenario, robot, config, scene, folder / "log.mcap", arguments.view, gestures)


def _warn_of_slips(scenario: Scenario) -> None:
    if not scenario.orders and scenario.scene not in tuple(SCENES):
        logging.warning("the scenario has no commands, so the robot only stands; give it a --goal")
    for name in scenario.settings:
        if name in OWNERS and scenario.scene not in (OWNERS[name], "course"):
            logging.warning("%s has no effect without --scene %s", name, OWNERS[name])


def _flag_changes(arguments: Namespace) -> dict[str, Any]:
    flags = vars(arguments)
    changes = {key: flags[key] for key in ("robot", "scene", "duration", "seed")}
    for kind in ("velocity", "goal"):
        if flags[kind]:
            changes["orders"] = [validate(Command, {kind: flags[kind]}, "command line")]
    if arguments.push:
        pushes = [dict(zip(Push.model_fields, push, strict=True)) for push in arguments.push]
        changes["pushes"] = [validate(Push, push, "--push") for push in pushes]
    return {key: value for key, value in changes.items() if value is not None}


def _explain(summary: dict[str, Any], run: Run) -> None:
    if failed(summary) and (worst := loads(run.robot, run.config)[0]).load > 1:
        print(f"surefoot: {worst}; `surefoot import` gives the whole check-up", file=sys.stderr)
