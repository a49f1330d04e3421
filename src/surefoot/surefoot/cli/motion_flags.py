"""The flags of the commands that design motions."""

from pathlib import Path
from typing import Any

from surefoot.cli.flags import ROBOT, add_command, add_json, add_set, within


def add_motions(commands: Any) -> None:
    _add_optimize(commands)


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
    add, speeds = optimize.add_argument, optimize.add_mutually_exclusive_group().add_argument
    add("--robot", default="reference", metavar="R", help=f"{ROBOT}, or planar-human (reference)")
    speed, weight = within(0.01, 10), within(0, 1000)
    speeds("--speed", type=speed, nargs="+", metavar="V", help="m/s")
    speeds("--sweep", type=speed, nargs=3, metavar=("FROM", "TO", "STEP"), help="m/s")
    add("--acceleration", type=weight, default=0, metavar="W", help="cost, to torque's 1; try 0.01")
    add("--jerk", type=weight, default=0, metavar="W", help="likewise; try 1e-6")
    add("--out", type=Path, metavar="DIR", help="for gaits, plot and animation (new, in runs/)")
    add_set(optimize)
    add_json(optimize)
