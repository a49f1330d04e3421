"""What more than one command needs."""

import os
import tempfile
from argparse import Namespace
from datetime import datetime
from pathlib import Path
from typing import Any

from surefoot.core.errors import InputError
from surefoot.core.files import refuse_log
from surefoot.io.log.format import Header
from surefoot.robot.model.robot import Robot, load_quietly
from surefoot.tools.playing.request import settings_of


def settings(arguments: Namespace) -> dict[str, Any]:
    """Return what `--set` says, and the flags that stand for a setting."""
    given = {}
    for text in arguments.set:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f'--set: should be KEY=VALUE, not "{text}"')
        given[key.strip().casefold()] = value.strip()
    return settings_of(vars(arguments), given)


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


def new_folder() -> Path:
    return Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}")
