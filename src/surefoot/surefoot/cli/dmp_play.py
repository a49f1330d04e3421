"""`surefoot dmp play`."""

import json
from argparse import Namespace
from typing import Any

import numpy as np

from surefoot.analysis.motions import gesture_errors
from surefoot.cli.shared import new_folder, output_file, settings
from surefoot.cli.walk import perform
from surefoot.errors import InputError
from surefoot.gestures.parts import Parts
from surefoot.gestures.rendition import USUAL_CYCLES, Rendition
from surefoot.model.robot import Robot
from surefoot.primitives.demonstration import Demonstration
from surefoot.primitives.primitive import Primitive
from surefoot.runs.loop import latest_end
from surefoot.runs.scenario import Cue, Order, Scenario
from surefoot.runs.setup import Run, gestures_of, run_config, scene_of
from surefoot.schema import validate

_SETTING_OFF, _PAUSE = 2.0, 0.3  # [s] before the gesture, if the robot walks and if not
_ROWS = 1000  # of a motion that is written, or of each cycle


def main(arguments: Namespace) -> int:
    how = {key: vars(arguments)[key] for key in Rendition.model_fields}
    time = _SETTING_OFF if arguments.velocity else _PAUSE
    cue = validate(Cue, how | {"primitive": arguments.primitive, "time": time}, "command line")
    if arguments.output:
        return _write(arguments, cue)
    return perform(arguments, lambda: _prepare(arguments, cue), _measure)


def _write(arguments: Namespace, cue: Cue) -> int:
    for flag in ("hand", "velocity", "view", "video", "ros", "composed", "out", "set"):
        if vars(arguments)[flag]:
            raise InputError(f"--{flag}: has no effect with -o, which only writes numbers")
    primitive, output = Primitive.load(cue.primitive), output_file(arguments.output, ".csv")
    scales = np.ones(len(primitive.names))
    if primitive.arm_length:
        parts = Parts(Robot.load(arguments.robot), primitive.names, None)
        scales = parts.scales(primitive.arm_length)
    cycles = cue.cycles or (USUAL_CYCLES if primitive.rhythmic else 1)
    period = (cue.duration or primitive.duration) / _ROWS
    time, values = cue.roll_out(primitive, scales, period, cycles)
    Demonstration(time, values, primitive.names).write(output)
    end = dict(zip(primitive.names, np.round(values[-1], 12).tolist(), strict=True))
    result = {"duration": time[-1], "end": end, "file": str(output)}
    print(json.dumps(result) if arguments.json else f"wrote {output}")
    return 0


def _prepare(arguments: Namespace, cue: Cue) -> Run:
    velocity = arguments.velocity
    orders = (validate(Order, {"velocity": velocity}, "command line"),) if velocity else ()
    scenario = Scenario(
        robot=arguments.robot, orders=orders, gestures=(cue,), settings=settings(arguments)
    )
    robot = Robot.load(scenario.robot)
    config, gestures = run_config(robot, scenario.settings, "--set"), gestures_of(robot, scenario)
    end = latest_end(gestures[0]) if velocity else cue.time + gestures[0].duration
    scenario = scenario.model_copy(update={"duration": end + _PAUSE})
    log = (arguments.out or new_folder()) / "log.mcap"
    return Run(
        scenario, robot, config, scene_of(robot, scenario, config), log, arguments.view, gestures
    )


def _measure(run: Run) -> dict[str, Any]:
    return gesture_errors(run.log_path, run.robot, run.gestures[0])
