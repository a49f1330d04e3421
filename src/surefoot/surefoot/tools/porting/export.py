"""Writing robot files: all that was inferred, or new settings into a file that exists."""

import io
import itertools
import os
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from transforms3d.euler import mat2euler

from surefoot.core.errors import InputError
from surefoot.core.files import atomic
from surefoot.core.parameters import flatten
from surefoot.robot.description.parts import Coupling
from surefoot.robot.description.robot_file import is_robot_file
from surefoot.robot.model.robot import Robot

_WIDTH = 100
_OPTIONAL = {
    "limits": ("over the URDF's", '"*knee*": {effort: 80, velocity: 10}'),
    "dynamics": ("over the URDF's", '"*": {friction: 0, damping: 0.1}'),
    "actuators": (
        "for position servos, give {mode: position} or {model: MX-64}",
        '"*": {rotor_inertia: 0.01, stiffness: 40}',
    ),
    "calibration": ("as `surefoot calibrate` finds it", "a_joint: {zero: 0.02, reversed: true}"),
    "settings": ("over the defaults", "gait.step_time: 0.5"),
}


def write_robot(path: Path, robot: Robot, settings: Mapping[str, Any]) -> None:
    """Write the robot file that gives this robot, with these settings laid over its own."""
    save(path, "\n".join(_lines(robot, path.parent, {**robot.settings, **settings})) + "\n")


def with_settings(path: Path, settings: Mapping[str, Any]) -> str:
    """Return a robot file with these settings laid over its own, and its comments kept."""

    def laid_over(own: Any) -> Any:
        own = own if dict(own) == flatten(own) else flatten(own)
        own.update(settings)
        return own

    return with_block(path, "settings", laid_over)


def with_block(path: Path, name: str, change: Callable[[Any], Any]) -> str:
    """Return a robot file with one of its blocks changed, and its comments kept."""
    yaml, text = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, _WIDTH
    content = yaml.load(path.read_bytes())
    key = next((key for key in content if key.casefold() == name), name)
    content[key] = change(content.get(key) or {})
    yaml.dump(content, text)
    return text.getvalue()


def check_output(path: Path) -> None:
    """Raise an `InputError` before any work is spent on a file that cannot be written."""
    if not is_robot_file(path) or path.is_dir():
        raise InputError(f"--output: {path}: should be a file that ends in .yaml")
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise InputError(f'--output: no folder "{path.parent}" that can be written to')


def save(path: Path, text: str | bytes) -> None:
    """Write a file. If that replaces a different one, keep the old one and say where."""
    content, backup = text.encode() if isinstance(text, str) else text, None
    if path.exists() and (old := path.read_bytes()) != content:
        names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
        backup = next(name for name in names if not name.exists())
        with atomic(backup) as partial:
            partial.write_bytes(old)
    with atomic(path.resolve()) as partial:
        partial.write_bytes(content)
    if backup:
        print(f"surefoot: kept the earlier {path} as {backup}", file=sys.stderr)


def _lines(robot: Robot, folder: Path, settings: Mapping[str, Any]) -> Iterator[str]:
    given, source = robot.given, robot.urdf.source
    yield "# Edit any value, or delete a key to have it inferred again. Units are SI."
    for note in robot.notes:
        yield from textwrap.wrap(
            note, _WIDTH, initial_indent="# Repaired: ", subsequent_indent="#   "
        )
    yield "version: 1"
    packaged = given.urdf.startswith("package://")
    urdf = given.urdf if packaged else os.path.relpath(source.resolve(), folder.resolve())
    yield _entry("urdf", urdf)
    if given.xacro_args:
        yield _entry("xacro_args", given.xacro_args)
    yield _entry("imu_link", robot.imu_link, "the link in whose frame the IMU measures")
    forward, _, up = map(_rounded, robot.R_root_base.T)
    yield _entry("forward", forward, f"along the axes of {robot.urdf.root_link}")
    yield _entry("up", up)

    yield "feet:  # each sole's centre in its link, with x forward and z up; its length and width"
    for side, sole in zip(("left", "right"), robot.soles, strict=True):
        place = {"xyz": _rounded(sole.pose[:3, 3]), "rpy": _rounded(mat2euler(sole.pose))}
        yield _entry(f"  {side}", {"link": sole.link, **place, "size": _rounded(sole.size)})

    if robot.hands:
        yield "hands:  # each one's centre in its link; x along the fingers, z along the thumb"
    for side, hand in zip(("left", "right"), robot.hands, strict=False):
        place = {"xyz": _rounded(hand.pose[:3, 3]), "rpy": _rounded(mat2euler(hand.pose))}
        yield _entry(f"  {side}", {"link": hand.link, **place})

    yield from _stance(robot)
    yield _entry("locked_joints", robot.locked_joints, "held at zero")
    names = robot.joint_names
    couplings = {
        names[gear.follower]: Coupling(names[gear.leader], gear.ratio, gear.offset)._asdict()
        for gear in robot.gears
    }
    if given.coupled_joints == {}:
        yield _entry("coupled_joints", {})
    else:
        yield from _block("coupled_joints", couplings, "joints of the legs that move with another")
    blocks = given.model_dump(exclude_none=True) | {"settings": settings}
    for key, (comment, example) in _OPTIONAL.items():
        if entries := blocks[key]:
            yield from _block(key, entries, comment)
        else:  # an empty key would clash with one that the user adds
            yield from (f"# {key}:  # {comment}", f"#   {example}")


def _stance(robot: Robot) -> Iterator[str]:
    given, stance = robot.given, robot.standing
    yield "stance:"
    yield _entry("  knees", "forward" if stance.knee_bend > 0 else "backward")
    for key, value, comment in (
        ("knee_bend", abs(robot.crouch.knee_bend), "if given, it stands and crouches with this"),
        ("width", round(stance.width, 3), "between the soles' centres"),
    ):
        own = getattr(given.stance, key)
        yield _entry(f"  {key}" if own else f"  # {key}", own or value, comment)
    posed = abs(robot.stance - robot.resting(0.0)) > 1e-3
    posed[robot.leg_joints] = False
    joints = dict(zip(robot.joint_names, _rounded(robot.stance, 3), strict=True))
    joints = {name: joints[name] for name in itertools.compress(joints, posed)}
    yield from _block("  joints", joints | given.stance.joints, "the others rest near zero")


def _block(key: str, entries: Mapping[str, Any], comment: str) -> Iterator[str]:
    yield f"{key}:  # {comment}"
    indent = " " * (len(key) - len(key.lstrip()) + 2)
    yield from (_entry(indent + _flow(name), value) for name, value in entries.items())


def _entry(key: str, value: Any, comment: str = "") -> str:
    line = f"{key}: {_flow(value)}".replace("\n", "\n    ")
    return f"{line}  # {' '.join(comment.split())}" if comment else line


def _flow(value: Any) -> str:
    """Return a value in YAML's flow style, with any name quoted as it needs to be."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = True
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.width = _WIDTH - 30 if isinstance(value, list) else sys.maxsize
    yaml.dump({"_": value}, text)
    return text.getvalue().strip().removeprefix("{_:").removesuffix("}").strip()


def _rounded(values: Any, digits: int = 5) -> list[float]:
    return [int(x) if x == int(x) else x for x in np.round(values, digits).tolist()]
