"""What more than one command needs."""

import os
import tempfile
from argparse import Namespace
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from surefoot.core.errors import InputError, import_extra, install_hint, pip_install
from surefoot.core.files import data_folder, refuse_log
from surefoot.core.parameters import rooted
from surefoot.io.log.format import Header
from surefoot.robot.model.robot import Robot, load_quietly

_FLAGS = {
    "gait": "gait.library",
    "policy": "control.policy",
    "sim": "sim.plant",
    "model": "sim.model",
}


def settings(arguments: Namespace) -> dict[str, str]:
    """Return what `--set` says, and the flags that stand for a setting."""
    found = {key: value for flag, key in _FLAGS.items() if (value := vars(arguments).get(flag))}
    for text in arguments.set:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f'--set: should be KEY=VALUE, not "{text}"')
        found[key.strip().casefold()] = value.strip()
    return rooted(found, Path())


def ros_runner() -> ModuleType:
    """Return `surefoot_ros.runner`, once it is clear that ROS is there."""
    if find_spec("rclpy") and find_spec("surefoot_msgs"):
        return import_extra("surefoot_ros.runner", "ros")
    build = pip_install(str(data_folder("surefoot_msgs"))) + "  # compiles C++ for a few minutes"
    if not find_spec("rclpy"):
        raise InputError(f"ROS 2 is not sourced; source it or, {install_hint('ros')} && {build}")
    raise InputError(f"surefoot_msgs is not built; build it with colcon, or run: {build}")


def logged_robot(arguments: Namespace, header: Header) -> Robot:
    """Return `--robot`, or else the one that a log names."""
    try:
        robot = load_quietly(arguments.robot or header.source)
    except InputError as error:
        raise InputError(f"{error}; name the log's robot with --robot") from None
    if robot.joint_names != header.joint_names:
        raise InputError(f"{robot.path}: its joints are not those of the log's {header.robot}")
    return robot


def output_file(path: Path, suffix: str | None) -> Path:
    """Return a path that can be written."""
    if suffix and path.suffix.casefold() != suffix:
        raise InputError(f"{path}: should end in {suffix}; name another with -o")
    refuse_log(path)
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"{path.parent}: {error.strerror}; name another file with -o") from None
    return path


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"--out: {folder}: {error.strerror}") from None


def new_folder() -> Path:
    return Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}")
