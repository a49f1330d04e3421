"""From a URDF or xacro file to XML elements, and from their attributes to numbers."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np
import pinocchio as pin
from transforms3d.euler import euler2mat

from surefoot.core.errors import InputError
from surefoot.core.files import read_bytes
from surefoot.core.signals import Array
from surefoot.robot.description.expand import expand
from surefoot.robot.description.lfs import refuse_pointer

MAX_BYTES = 10_000_000
MAX_DEPTH = 50
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
# A file with none of these is a plain URDF, even if the call of some macro was left in it.
_XACRO_TAGS = {f"xacro:{tag}" for tag in ("include", "macro", "property", "arg", "if", "unless")}


def read_robot_element(path: Path, xacro_args: Mapping[str, str]) -> tuple[Element, bool]:
    """Return <robot> or <mujoco>, and whether it took xacro to make it."""
    refuse_pointer(path)
    robot = parse_xml(read_bytes(path, MAX_BYTES), path)
    tags = {element.tag for element in robot.iter()}
    if has_macros := path.suffix.casefold() == ".xacro" or bool(tags & _XACRO_TAGS):
        if len(content := expand(path, xacro_args)) > MAX_BYTES:
            raise InputError(f"{path}: expands beyond the limit of {MAX_BYTES:,} bytes")
        robot = parse_xml(content, path)
    if robot.tag not in ("robot", *["mujoco"] * (not has_macros)):
        outer = "<robot>, or <mujoco> in an MJCF"
        raise InputError(f"{path}: the outer element must be {outer}, not <{robot.tag:.40}>")
    return robot, has_macros


def parse_xml(content: bytes, path: Path) -> Element:
    """As in ROS's own parser, a comment may hold anything, and a prefix needs no namespace."""

    def refuse_entity(*_: object) -> NoReturn:
        raise InputError(f"{path}: XML entities are not allowed; write them out")

    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(
            _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), content).lstrip(), True
        )
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not valid XML: {error}") from None
    level = [root := builder.close()]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH}")
    return root


def numbers(
    element: Element | None,
    key: str,
    count: int,
    where: str,
    default: str = "",
    finite: bool = True,
) -> Array:
    text = default if element is None else element.get(key, "").strip() or default
    try:
        values = [float(word) for word in text.split()]
    except ValueError:
        values = []
    if len(values) != count or (finite and not all(map(math.isfinite, values))):
        wanted = "a finite number" if count == 1 else f"{count} finite numbers"
        raise InputError(f'{where}: {key}: should be {wanted}, not "{text:.60}"')
    return np.array(values)


def number(element: Element | None, key: str, where: str, default: str = "") -> float:
    return numbers(element, key, 1, where, default).item()


def origin(holder: Element, where: str) -> pin.SE3:
    element = holder.find("origin")
    xyz, rpy = (numbers(element, key, 3, f"{where}: origin", "0 0 0") for key in ("xyz", "rpy"))
    return pin.SE3(euler2mat(*rpy), xyz)
