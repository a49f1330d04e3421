"""The flags of the commands that design motions."""

import argparse
from pathlib import Path
from typing import Any

from surefoot.cli.flags import ROBOT, add_command, add_json, add_set, add_ways_to_run, count, within

_PARTS = [f"{side}-{part}" for part in ("hand", "arm", "foot") for side in ("right", "left")]


def add_motions(commands: Any) -> None:
    _add_optimize(commands)
    dmp = commands.add_parser("dmp", help="record a motion, fit a primitive to it, and play that")
    steps = dmp.add_subparsers(required=True, metavar="STEP")
    for add_step in (_record, _fit, _play, _export):
        add_json(add_step(steps))


def _add_optimize(commands: Any) -> None:
    optimize = add_command(
        commands,
        "optimize",
        "optimize",
        help="find the gaits of least torque, for `walk --gait`",
        description="Find periodic gaits of least mean squared torque, by direct collocation in "
        "the sagittal plane. By default, a library of seven speeds.",
        epilog="exit status: 0 done, 1 a speed did not converge, 2 bad input",
    )
    add = optimize.add_argument
    add("--robot", default="reference", metavar="R", help=f"{ROBOT}, or planar-human (reference)")
    speed, weight = within(0.01, 10), within(0, 1000)
    add("--speed", type=speed, nargs="+", metavar="V", help="m/s; several make a library")
    add("--acceleration", type=weight, default=0, metavar="W", help="cost, to torque's 1; try 0.01")
    add("--jerk", type=weight, default=0, metavar="W", help="likewise; try 1e-6")
    add("--out", type=Path, metavar="DIR", help="for gaits, plot and animation (new, in runs/)")
    add_set(optimize)
    add_json(optimize)


def _record(steps: Any) -> argparse.ArgumentParser:
    record = add_command(
        steps,
        "record",
        "dmp_record",
        help="make a demonstration from a log, with the mouse, or by posing the robot",
        description="Write a demonstration as CSV: a hand's path, an arm's joints or a swing.",
    )
    add, source = (
        record.add_argument,
        record.add_mutually_exclusive_group(required=True).add_argument,
    )
    source("--log", type=Path, metavar="FILE", help="take it from a log")
    source("--draw", action="store_true", help="draw one stroke in a window")
    source("--pose", action="store_true", help="drag the arm about in MuJoCo's viewer")
    add("--part", choices=_PARTS, default=_PARTS[0], metavar="PART", help=", ".join(_PARTS))
    add("--span", nargs=2, type=float, metavar=("FROM", "TO"), help="seconds of the log (all)")
    add("--robot", metavar="R", help=f"{ROBOT} (the log's, or reference)")
    add("-o", "--output", type=Path, required=True, metavar="CSV", help="the file to write")
    return record


def _fit(steps: Any) -> argparse.ArgumentParser:
    fit = add_command(
        steps,
        "fit",
        "dmp_fit",
        help="fit a dynamic movement primitive to a demonstration",
        description="Fit a primitive to a table of time, and positions, quaternions or joints.",
    )
    add = fit.add_argument
    add("file", type=Path, metavar="FILE", help="CSV or xlsx")
    add("-o", "--output", type=Path, metavar="OUT", help="default: FILE with .dmp")
    add("--basis", type=int, metavar="N", help="basis functions (50)")
    add("--width", type=float, metavar="W", help="of each, in their spacings (1)")
    add("--stiffness", type=float, metavar="K", help="of the spring, in 1/duration² (625)")
    add("--damping-ratio", type=float, metavar="Z", help="of the spring (1)")
    add("--rhythmic", action="store_true", help="a cycle that repeats, and locks to the gait")
    add("--cycles", type=count, default=1, metavar="N", help="that FILE spans, if rhythmic (1)")
    add("--arm-length", type=float, metavar="M", help="of the one who showed it, to scale it by")
    return fit


def _play(steps: Any) -> argparse.ArgumentParser:
    play = add_command(
        steps,
        "play",
        "dmp_play",
        help="play a primitive on a simulated robot",
        description="Check a primitive for reach, limits and collisions, and play it in MuJoCo.",
        epilog="exit status: 0 done, 1 the robot fell, 2 bad input or the motion is refused",
    )
    _add_rendition(play)
    add = play.add_argument
    add("--hand", metavar="SIDE", help="left or right; the other one mirrors it")
    add("--velocity", nargs=3, type=float, metavar=("VX", "VY", "YAW_RATE"), help="walk meanwhile")
    add_set(play)
    add_ways_to_run(play)
    return play


def _export(steps: Any) -> argparse.ArgumentParser:
    export = add_command(
        steps,
        "export",
        "dmp_export",
        help="write a primitive's motion as a table",
        description="Roll out a primitive, scaled to the robot's arm if it has an arm's length.",
    )
    _add_rendition(export)
    export.add_argument("-o", "--output", type=Path, required=True, metavar="CSV", help="the file")
    return export


def _add_rendition(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("primitive", metavar="PRIMITIVE", help="a file, or wave, reach_and_place or figure_eight")
    add("--start", nargs="+", type=float, metavar="V", help="one for each column, in its unit")
    add("--goal", nargs="+", type=float, metavar="V", help="likewise; of a cycle, its centre")
    add("--size", type=float, metavar="K", help="makes its loops and bends larger (1)")
    add("--duration", type=float, metavar="S", help="of the motion, or of one cycle")
    add("--cycles", type=count, metavar="N", help="of a rhythmic one (4)")
    add("--robot", default="reference", metavar="R", help=f"{ROBOT} (reference)")
