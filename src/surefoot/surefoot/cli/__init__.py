"""The `surefoot` command. Only parsing lives here, so that `--help` imports nothing heavy."""

import argparse
import ctypes.util
import io
import logging
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from surefoot.errors import InputError, RunError, unknown

EXIT_FAILED, EXIT_BAD_INPUT, EXIT_INTERRUPTED = 1, 2, 130
_ROBOT = "a URDF, a xacro file, a robot YAML, or reference, talos or g1"
_BUILT_IN = ["reference", "talos", "g1"]
_MOST = 1_000_000


class _Parser(argparse.ArgumentParser):
    """Tells each fault in one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        # By itself, argparse takes -1e-3 and -inf for flags.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="surefoot: warning: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error does
    try:
        arguments = _parse(argv)
        _prepare_environment(arguments)
        return import_module(f"surefoot.cli.{arguments.module}").main(arguments)
    except InputError as error:
        return _fail(error, EXIT_BAD_INPUT)
    except (RunError, OSError) as error:
        return _fail(error, EXIT_FAILED)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def _fail(error: Exception, status: int) -> int:
    print("surefoot:", *str(error).splitlines(), file=sys.stderr)
    return status


def _prepare_environment(arguments: argparse.Namespace) -> None:
    """Set what NumPy and MuJoCo read only once, as they are imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # threads only slow matrices this small
    if arguments.module == "tick":
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if vars(arguments).get("video") and sys.platform == "linux":
        for library, back_end in (("EGL", "egl"), ("OSMesa", "osmesa")):
            if ctypes.util.find_library(library):
                os.environ.setdefault("MUJOCO_GL", back_end)


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="surefoot", description="Humanoid locomotion for ROS 2, in Python.")
    parser.add_argument("--version", action="version", version=version("surefoot"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    walk = _command(
        commands,
        "walk",
        "walk",
        help="walk a robot in simulation, and leave a log and a report",
        description="Walk a robot in MuJoCo. With no order it walks straight ahead, or to the goal of its scene.",
        epilog="exit status: 0 done, 1 fell or did not arrive, 2 bad input",
    )
    _add_walk_flags(walk)
    sim = _command(
        commands,
        "sim",
        "sim",
        help="run the ROS 2 graph on a simulated robot that awaits orders",
        description="Run the graph of sim.launch.py until Ctrl-C. It needs no ros2 command.",
    )
    _add_sim_flags(sim)
    _add_porting_commands(commands)
    _add_benchmarks(commands)
    arguments, extra = parser.parse_known_args(argv)
    if extra and not extra[0].startswith("-"):
        arguments.parser.error(f'"{extra[0]}" belongs to no flag')
    if extra:
        flags = re.findall(r"--[a-z-]+", arguments.parser.format_help())
        raise InputError(unknown("flag", extra[0], flags))
    return arguments


def _command(commands: Any, name: str, module: str, **texts: str) -> argparse.ArgumentParser:
    """Add a command that the `main` of a module in this package carries out."""
    command = commands.add_parser(name, **texts)
    command.set_defaults(module=module, parser=command)
    return command


def _add_porting_commands(commands: Any) -> None:
    check = _command(
        commands,
        "import",
        "import_",
        help="infer a robot from its URDF, and say what will limit it",
        description="Print a robot's check-up, and write what was inferred as a file to edit.",
    )
    check.add_argument("robot", metavar="ROBOT", help=_ROBOT)
    check.add_argument("-o", "--output", type=Path, metavar="YAML", help="the file to write")
    tune = _command(
        commands,
        "tune",
        "tune",
        help="search for a faster and steadier gait, and save it in the robot's file",
        description="Search the gait and the gains in simulation. No robot needs this to walk.",
    )
    tune.add_argument("robot", metavar="ROBOT", help=_ROBOT)
    tune.add_argument(
        "-o", "--output", type=Path, metavar="YAML", help="default: ROBOT's own, or a new one here"
    )
    tune.add_argument("--trials", type=_count, default=40, metavar="N", help="to try (default 40)")
    _add_seed(tune)
    _add_jobs(tune)
    for command in (check, tune):
        _add_json(command)


def _add_benchmarks(commands: Any) -> None:
    bench = commands.add_parser("bench", help="measure robots in simulation")
    benchmarks = bench.add_subparsers(required=True, metavar="BENCHMARK")
    fleet = _command(
        benchmarks,
        "fleet",
        "fleet",
        help="have many robots stand, walk, turn and stop",
        description="Have each robot stand, walk at 0.15·√(g × leg length), turn 180° and stop.",
        epilog="exit status: 0 all passed, 1 some did not, 2 bad input",
    )
    fleet.add_argument("paths", nargs="+", metavar="PATH", help="a robot, or a folder of URDFs")
    fleet.add_argument(
        "--duration", type=_within(3, 3600), default=30, metavar="S", help="of the walk (30)"
    )
    _add_jobs(fleet)
    speed, push, tick = _speed(benchmarks), _push(benchmarks), _tick(benchmarks)
    for command, robots in ((speed, _BUILT_IN), (push, _BUILT_IN), (tick, ["talos"])):
        add, usual = command.add_argument, " ".join(robots)
        add("robots", nargs="*", default=robots, metavar="ROBOT", help=f"{_ROBOT} ({usual})")
        add("--out", type=Path, metavar="DIR", help="for the plot (default: a new one in runs/)")
        _add_set(command)
    for command in (speed, push):
        where = command.add_mutually_exclusive_group()
        _add_jobs(where)
        where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    for command in (fleet, speed, push, tick):
        _add_seed(command)
        _add_json(command)


def _speed(benchmarks: Any) -> argparse.ArgumentParser:
    speed = _command(
        benchmarks,
        "speed",
        "speed",
        help="find the top speed, and measure the gait on the way to it",
        description="At each of a ladder of speeds: set off, hold the speed, stop and stand.",
        epilog="exit status: 0 done, 1 no speed counts for some robot, 2 bad input",
    )
    add, ladder = speed.add_argument, "m/s (default: a ladder up to planner.max_forward)"
    add("--speeds", nargs="+", type=_within(0.01, 3), metavar="V", help=ladder)
    add("--duration", type=_within(2, 600), default=20, metavar="S", help="to hold each (20)")
    add("--human", type=Path, metavar="CSV", help="a person's joint angles, to plot as well")
    return speed


def _push(benchmarks: Any) -> argparse.ArgumentParser:
    push = _command(
        benchmarks,
        "push",
        "push",
        help="find the largest push survived, by direction and gait phase",
        description="Bisect for the largest push after which a robot still stops and stands.",
        epilog="exit status: 0 done, 1 some robot cannot walk even unpushed, 2 bad input",
    )
    add, ways = push.add_argument, ["forward", "back", "outward", "inward"]
    add("--speed", type=_within(0, 3), default=0.0, metavar="V", help="m/s (0: step in place)")
    add("--phases", type=partial(_count, most=100), default=8, metavar="N", help="of a step (8)")
    add("--directions", nargs="*", choices=ways, default=ways, help="with no value: only standing")
    add("--no-standing", action="store_true", help="leave out the pushes while standing")
    add("--resolution", type=_within(0.001, 3), default=0.05, metavar="DV", help="m/s (0.05)")
    return push


def _tick(benchmarks: Any) -> argparse.ArgumentParser:
    tick = _command(
        benchmarks,
        "tick",
        "tick",
        help="time the whole-body solve and the tick, beside PlaCo and TSID",
        description="Replay a walk at 0.4 m/s. The peers are installed on first use, with pip.",
        epilog="exit status: 0 done, 1 the robot fell or a peer failed, 2 bad input",
    )
    add = tick.add_argument
    add("--rounds", type=_count, default=9, metavar="N", help="of all contestants in turn (9)")
    add("--no-peers", action="store_true", help="time Surefoot alone")
    return tick


def _add_seed(command: argparse.ArgumentParser) -> None:
    seed = partial(_count, least=0)
    command.add_argument("--seed", type=seed, default=0, metavar="N", help="default 0")


def _add_jobs(flags: Any) -> None:
    flags.add_argument(
        "--jobs", type=_count, metavar="N", help="processes (default: one for each core)"
    )


def _add_json(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print one JSON object")


def _add_set(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter; repeatable"
    )


def _within(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= float(text) <= most:
            raise argparse.ArgumentTypeError(f'should be from {least} to {most}, not "{text:.20}"')
        return float(text)

    return number


def _count(text: str, least: int = 1, most: int = _MOST) -> int:
    if not (text.isdecimal() and least <= int(text) <= most):
        raise argparse.ArgumentTypeError(f'should be from {least} to {most}, not "{text:.20}"')
    return int(text)


def _add_shared_flags(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--robot", metavar="R", help=f"{_ROBOT} (default: reference)")
    add(
        "--scene",
        metavar="NAME",
        help="flat (default), slope, stairs, rough, stones, hurdle, maze or course",
    )
    _add_set(command)
    add("--composed", action="store_true", help="over ROS 2, with the fast nodes in one process")
    add("--view", action="store_true", help="watch in MuJoCo's viewer, in real time")


def _add_sim_flags(sim: argparse.ArgumentParser) -> None:
    _add_shared_flags(sim)
    add = sim.add_argument
    add("--bridge", default="sim", metavar="B", help="pose as a robot: ros2_control or unitree")
    add("--namespace", default="", metavar="NS", help="of every node, topic and service")
    add("--params", type=Path, metavar="FILE", help="a ROS 2 parameter file; it overrides flags")
    add("--record", default="", metavar="DIR", help="write a log into this folder")


def _add_walk_flags(walk: argparse.ArgumentParser) -> None:
    _add_shared_flags(walk)
    add, order = walk.add_argument, walk.add_mutually_exclusive_group().add_argument
    three: dict[str, Any] = {"nargs": 3, "type": float}
    order("--velocity", **three, metavar=("VX", "VY", "YAW_RATE"), help="m/s, m/s, rad/s")
    order("--goal", **three, metavar=("X", "Y", "YAW"), help="m, m, rad, from the start")
    add("--duration", type=float, metavar="S", help="seconds to run; with a goal, the most")
    add(
        "--push",
        **three,
        action="append",
        metavar=("T", "DVX", "DVY"),
        help="at T seconds, change the velocity by so many m/s forward and leftward; repeatable",
    )
    add("--scenario", type=Path, metavar="FILE", help="all this as YAML; flags override it")
    add("--seed", type=int, metavar="N", help="of the sensor noise and the scene (default 0)")
    add("--ros", action="store_true", help="run each stage as a ROS 2 node in its own process")
    add("--video", type=Path, metavar="FILE", help="render an .mp4 or .gif; needs no screen")
    add("--out", type=Path, metavar="DIR", help="for log and report (default: a new one in runs/)")
    add("--json", action="store_true", help="print the summary as one JSON object")
