"""`surefoot dmp play`."""

from argparse import Namespace
from typing import Any

from surefoot.cli.shared import new_folder, settings
from surefoot.cli.walk import play
from surefoot.core.parameters import validate
from surefoot.planning.gestures.rendition import Rendition
from surefoot.robot.model.robot import Robot
from surefoot.tools.analysis.motions import gesture_errors
from surefoot.tools.runs.scenario import Command, Cue, Scenario
from surefoot.tools.runs.setup import Run, gestures_of, run_config, scene_of

_SETTING_OFF, _PAUSE = 2.0, 0.3  # [s] before the gesture, if the robot walks and if not


def main(arguments: Namespace) -> int:
    how = {key: vars(arguments)[key] for key in Rendition.model_fields}
    time = _SETTING_OFF if arguments.velocity else _PAUSE
    cue = validate(Cue, how | {"primitive": arguments.primitive, "time": time}, "command line")
    return play(arguments, lambda: _prepare(arguments, cue), _measure)


def _prepare(arguments: Namespace, cue: Cue) -> Run:
    velocity = arguments.velocity
    commands = (validate(Command, {"velocity": velocity}, "command line"),) if velocity else ()
    scenario = Scenario(
        robot=arguments.robot, orders=commands, gestures=(cue,), settings=settings(arguments)
    )
    robot = Robot.load(scenario.robot)
    config, gestures = run_config(robot, scenario.settings, "--set"), gestures_of(robot, scenario)
    end = cue.time + gestures[0].duration  # the run goes on if a gait slows the gesture
    scenario = scenario.model_copy(update={"duration": end + _PAUSE})
    log = (arguments.out or new_folder()) / "log.mcap"
    return Run(
        scenario, robot, config, scene_of(robot, scenario, config), log, arguments.view, gestures
    )


def _measure(run: Run) -> dict[str, Any]:
    return gesture_errors(run.log_path, run.robot, run.gestures[0])
