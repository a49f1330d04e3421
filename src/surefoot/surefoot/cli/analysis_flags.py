"""The flags of the commands that read logs and forces."""

import argparse
from pathlib import Path
from typing import Any

from surefoot.cli.flags import ROBOT, add_command, add_json, add_set, within

_FORCES = "a log, a ROS 2 bag of WrenchStamped, a CSV or a C3D file"


def add_analyses(commands: Any) -> None:
    events = add_command(
        commands,
        "events",
        "events",
        help="find heel strikes and toe-offs in the vertical ground force",
        description="Find heel strikes and toe-offs, by a threshold with hysteresis.",
    )
    events.add_argument("file", type=Path, metavar="FILE", help=_FORCES)
    compare = add_command(
        commands,
        "compare",
        "compare",
        help="compare two walks, and say which setting to change",
        description="Align two walks step by step. Differences are REAL less SIM.",
    )
    compare.add_argument("sim", type=Path, metavar="SIM", help=_FORCES)
    compare.add_argument("real", type=Path, metavar="REAL", help="likewise")
    compare.add_argument(
        "--out", type=Path, metavar="DIR", help="for the plot (a new one in runs/)"
    )
    for command in (events, compare):
        _add_force_flags(command)
    for command in (events, compare, *_add_log_commands(commands)):
        add_json(command)


def _add_force_flags(command: argparse.ArgumentParser) -> None:
    add, feet = command.add_argument, "the feet: columns by name or number, topics or plates"
    add("--columns", nargs="+", default=[], metavar="NAME", help=feet)
    add("--rate", type=within(4, 1e6), metavar="HZ", help="rows a second, of a table with no time")
    add("--threshold", type=within(1e-6, 1e6), metavar="N", help="default: 8%% of a stance's force")


def _add_log_commands(commands: Any) -> list[argparse.ArgumentParser]:
    identify = add_command(
        commands,
        "identify",
        "identify",
        help="fit payload, delay, friction and compliance to a log",
        description="Fit the robot to a walk on level ground. Writes a scenario that simulates it, "
        "and a robot file that tells the controller.",
    )
    identify.add_argument("--out", type=Path, metavar="DIR", help="for both (default: the log's)")
    report = add_command(
        commands,
        "report",
        "report",
        help="make the report of any log",
        description="Summarise a log and write its report. It may be a robot's, or cut short.",
    )
    report.add_argument("-o", "--output", type=Path, metavar="HTML", help="default: beside the log")
    replay = add_command(
        commands,
        "replay",
        "replay",
        help="feed a log's sensors to the controller again",
        description="Say where the commands differ from the logged ones. The robot does not react.",
    )
    replay.add_argument("-o", "--output", type=Path, metavar="MCAP", help="log what it does now")
    add_set(replay)
    for command in (identify, report, replay):
        command.add_argument("log", type=Path, metavar="LOG", help="an .mcap file")
    for command in (identify, replay):
        command.add_argument("--robot", metavar="R", help=f"{ROBOT} (default: the log's)")
    return [identify, report, replay]
