"""The parts from which the commands' flags are put together."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

BUILT_IN = ["reference", "talos", "g1"]
ROBOT = "a URDF, a xacro file, an MJCF, a robot YAML, or {}, {} or {}".format(*BUILT_IN)
_MOST = 1_000_000

Part = Callable[[Any], object]  # adds itself to a parser, or to its list of commands


def command(
    name: str, summary: str, description: str, *flags: Part, epilog: str = "", module: str = ""
) -> Part:
    """Declare a command. Unless a `module` is given, the one of its name carries it out."""

    def add(commands: Any) -> None:
        parser = commands.add_parser(name, help=summary, description=description, epilog=epilog)
        parser.set_defaults(module=module or name, parser=parser)
        _add_all(flags, parser)

    return add


def group(name: str, summary: str, *steps: Part, metavar: str = "STEP") -> Part:
    """Declare a command that is followed by the name of one of its steps."""
    return lambda commands: _add_all(
        steps,
        commands.add_parser(name, help=summary).add_subparsers(required=True, metavar=metavar),
    )


def flag(*names: str, **options: Any) -> Part:
    """Declare a flag, with the arguments of `add_argument`."""
    return lambda parser: parser.add_argument(*names, **options)


def one_of(*flags: Part, required: bool = False) -> Part:
    return lambda parser: _add_all(flags, parser.add_mutually_exclusive_group(required=required))


def _add_all(parts: tuple[Part, ...], parser: Any) -> None:
    for add in parts:
        add(parser)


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


natural = partial(count, least=0)
add_seed = flag("--seed", type=natural, default=0, metavar="N", help="default 0")
add_jobs = flag("--jobs", type=count, metavar="N", help="processes (default: one for each core)")
add_json = flag("--json", action="store_true", help="print one JSON object")
add_set = flag(
    "--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter; repeatable"
)
add_policy = flag("--policy", metavar="P", help="walk by one: an .onnx file, g1, or module:Class")
_ENGINES = ["mujoco", "pybullet", "gazebo"]
add_model = flag("--model", metavar="XML", help="a maker's MJCF, to run untouched in MuJoCo")
WORLD = (
    flag("--sim", type=str.casefold, choices=_ENGINES, help="the simulator (default: mujoco)"),
    add_model,
)
