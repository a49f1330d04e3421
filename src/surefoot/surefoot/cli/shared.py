"""What more than one command needs."""

import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from surefoot.errors import InputError, import_extra, install_hint
from surefoot.porting.export import save


def settings(arguments: Namespace) -> dict[str, str]:
    """Return what `--set` says."""
    found = {}
    for text in arguments.set:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f'--set: should be KEY=VALUE, not "{text}"')
        found[key.strip().casefold()] = value.strip()
    return found


def ros_runner() -> ModuleType:
    """Return `surefoot_ros.runner`, once it is clear that ROS is there."""
    if not find_spec("rclpy"):
        raise InputError(f"ROS 2 is not sourced; source it or, {install_hint('ros')}")
    if not find_spec("surefoot_msgs"):
        raise InputError(
            "surefoot_msgs is not built; "
            "in the Surefoot checkout, run: pip install ./src/surefoot_msgs"
        )
    return import_extra("surefoot_ros.runner", "ros")


def write_robot_file(path: Path, text: str) -> None:
    if backup := save(path, text):
        print(f"surefoot: kept the earlier {path} as {backup}", file=sys.stderr)
