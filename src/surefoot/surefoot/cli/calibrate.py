"""`surefoot calibrate`."""

import math
from argparse import Namespace

from surefoot.core.errors import InputError
from surefoot.robot.model.robot import load_quietly
from surefoot.tools.playing.request import ros_module
from surefoot.tools.porting.calibrating import calibrate, check_file


def main(arguments: Namespace) -> int:
    check_file(robot := load_quietly(arguments.robot))
    with ros_module("remote").connected(arguments.namespace, real=True) as remote:
        running = load_quietly(remote.robot_source())
        if running.path.resolve() != robot.path.resolve():
            raise InputError(f"{robot.path}: the nodes run {running.source}; launch them with this")
        if remote.planner_text("_calibration") != str(robot.given.calibration):
            raise InputError(f"{robot.path}: its calibration has changed; launch the nodes again")
        print("Support the robot, and switch its motors' torque off. Ctrl-C changes nothing.")
        try:
            found = calibrate(robot, remote.passive_sample)
        except EOFError:
            raise InputError("calibrate: the input ended before the last step") from None
    for name, entry in found.items():
        way = "  reversed" if entry["reversed"] else ""
        print(f"  {name:<30}{math.degrees(entry['zero']):7.1f}°{way}")
    print(f"Wrote {robot.path}. Launch again for it to take effect.")
    return 0
