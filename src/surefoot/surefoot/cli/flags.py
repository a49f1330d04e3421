"""The parts from which the commands' flags are put together."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

BUILT_IN = ["reference", "talos", "g1"]
ROBOT = "a URDF, a xacro file, a robot YAML, or {}, {} or {}".format(*BUILT_IN)
_MOST = 1_000_000


def add_command(commands: Any, name: str, module: str, **texts: str) -> argparse.ArgumentParser:
    """Add a command that the `main` of a module in this package carries out."""
    command = commands.add_parser(name, **texts)
    command.set_defaults(module=module, parser=command)
    return command


def add_seed(command: argparse.ArgumentParser) -> None:
    seed = partial(count, least=0)
    command.add_argument("--seed", type=seed, default=0, metavar="N", help="default 0")


def add_jobs(flags: Any) -> None:
    flags.add_argument(
        "--jobs", type=count, metavar="N", help="processes (default: one for each core)"
    )


def add_json(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print one JSON object")


def add_set(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter; repeatable"
    )


def add_policy(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--policy", metavar="P", help="walk by a learned one: an .onnx file, or g1"
    )


def add_watching(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--composed", action="store_true", help="over ROS 2, with the fast nodes in one process")
    add("--view", action="store_true", help="watch in MuJoCo's viewer, in real time")


def add_ways_to_run(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--ros", action="store_true", help="run each stage as a ROS 2 node in its own process")
    add_watching(command)
    add("--video", type=Path, metavar="FILE", help="render an .mp4 or .gif; needs no screen")
    add("--out", type=Path, metavar="DIR", help="for log and report (default: a new one in runs/)")


def within(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= float(text) <= most:
            raise argparse.ArgumentTypeError(f'should be from {least} to {most}, not "{text:.20}"')
        return float(text)

    return number


def count(text: str, least: int = 1, most: int = _MOST) -> int:
    if not (text.isdecimal() and least <= int(text) <= most):
        raise argparse.ArgumentTypeError(f'should be from {least} to {most}, not "{text:.20}"')
    return int(text)
