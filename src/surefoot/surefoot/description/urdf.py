"""A URDF as it was written, checked for the faults that cannot be repaired."""

import atexit
import copy
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

import numpy as np
import pinocchio as pin

from surefoot.description.markup import number, numbers, origin, read_robot_element
from surefoot.description.packages import find_mesh
from surefoot.description.shapes import Shape, read_shape
from surefoot.errors import InputError, unknown
from surefoot.signals import Array

MAX_LINKS = 1000
_MOVING = "revolute", "continuous", "prismatic"
_JOINT_TYPES = *_MOVING, "fixed", "floating", "planar"
_WORLDS = "world", "map", "odom", "ground"
_MOMENTS = "ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz"
_WEIGHTLESS = 1e-3  # share of the robot's mass


class Limits(NamedTuple):
    lower: float
    upper: float
    effort: float
    velocity: float


class Coupling(NamedTuple):
    """A joint's position is `ratio` times that of the joint it `follows`, plus `offset`."""

    follows: str
    ratio: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Link:
    """`inertia` is about the `com` and along the link's axes. It may be impossible."""

    mass: float
    com: Array
    inertia: Array
    visuals: list[Shape]
    collisions: list[Shape]


@dataclass(frozen=True, eq=False)
class Joint:
    """Absent limits read as zero."""

    kind: str
    parent: str
    child: str
    T_parent_child: pin.SE3
    axis: Array
    limits: Limits
    mimic: Coupling | None

    @property
    def moves(self) -> bool:
        return self.kind in _MOVING


class Urdf:
    """`links` and `joints` leave out the `world`: links that only tie the robot to the ground."""

    def __init__(self, source: Path, xacro_args: Mapping[str, str] | None = None) -> None:
        self.source = source
        self._element, self._expanded = read_robot_element(source, xacro_args or {})
        self._palette = {
            material.get("name"): color
            for material in self._element.iter("material")
            if (color := material.find("color")) is not None
        }
        self.links = {name: self._link(name, link) for name, link in self._named("link").items()}
        self.joints = {name: self._joint(name, j) for name, j in self._named("joint").items()}
        self.mass: float = sum(link.mass for link in self.links.values())
        self.children: dict[str, list[str]] = {link: [] for link in self.links}  # their joints
        for name in sorted(self.joints):
            self.children[self.joints[name].parent].append(name)
        self.root_link = self._check_tree()
        if self.mass <= 0:
            raise InputError(
                f"{source}: none of its {len(self.links)} links has any mass; "
                "give each an <inertial> element"
            )
        self.world = self._cut_loose()

    @cached_property
    def path(self) -> Path:
        """A plain URDF. That of a xacro file is temporary, and lasts as long as this process."""
        if not self._expanded:
            return self.source
        atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="surefoot-"), True)
        path = Path(folder, f"{self.source.name.partition('.')[0]}.urdf")
        path.write_text(self.portable(), encoding="utf-8")
        return path

    def portable(self) -> str:
        """Return the URDF without its world and with its meshes' full paths, for other programs."""
        robot = copy.deepcopy(self._element)
        for tag, kept in (("link", self.links), ("joint", self.joints)):
            for element in robot.findall(tag):
                if element.get("name") not in kept:
                    robot.remove(element)
        for mesh in robot.iter("mesh"):
            if path := find_mesh(mesh.get("filename", ""), self.source.resolve().parent):
                mesh.set("filename", f"file://{path}")
        return tostring(robot, encoding="unicode")

    def _named(self, tag: str) -> dict[str, Element]:
        elements = self._element.findall(tag)
        if len(elements) > MAX_LINKS or (tag == "link" and not elements):
            raise InputError(f"{self.source}: has {len(elements)} {tag}s; needs 1 to {MAX_LINKS}")
        names = [element.get("name", "") for element in elements]
        for name, count in Counter(names).items():
            if not name or count > 1:
                raise InputError(f'{self.source}: each {tag} needs a name of its own, not "{name}"')
        return dict(zip(names, elements, strict=True))

    def _link(self, name: str, element: Element) -> Link:
        where = f'{self.source}: link "{name}"'
        inertial = next(element.iterfind("inertial"), Element("inertial"))
        mass = number(inertial.find("mass"), "value", f"{where}: mass", "0")
        if mass < 0:
            raise InputError(f"{where}: mass: should not be negative")
        moments = [
            number(inertial.find("inertia"), key, f"{where}: inertia", "0") for key in _MOMENTS
        ]
        inertia, T = np.reshape(moments, (3, 3)), origin(inertial, where)
        visuals, collisions = (
            [
                read_shape(holder, name, self._palette, self.source)
                for holder in element.findall(tag)
            ]
            for tag in ("visual", "collision")
        )
        shapes = list(filter(None, visuals)), list(filter(None, collisions))
        return Link(mass, T.translation.copy(), T.rotation @ inertia @ T.rotation.T, *shapes)

    def _joint(self, name: str, element: Element) -> Joint:
        kind, where = element.get("type", "").casefold(), f'{self.source}: joint "{name}"'
        if kind not in _JOINT_TYPES:
            raise InputError(f"{where}: {unknown('type', kind, _JOINT_TYPES)}")
        parent, child = (self._end(element, end, where) for end in ("parent", "child"))
        axis, limits, mimic = np.zeros(3), Limits(0.0, 0.0, 0.0, 0.0), None
        if kind in _MOVING:
            axis = numbers(element.find("axis"), "xyz", 3, f"{where}: axis", "1 0 0")
            if not axis.any():
                raise InputError(f"{where}: axis: should not be zero")
            axis /= np.linalg.norm(axis)
            limits = _limits(element.find("limit"), f"{where}: limit")
            if (tag := element.find("mimic")) is not None:
                ratio = number(tag, "multiplier", f"{where}: mimic", "1")
                mimic = Coupling(tag.get("joint", ""), ratio, number(tag, "offset", where, "0"))
        return Joint(kind, parent, child, origin(element, where), axis, limits, mimic)

    def _end(self, joint: Element, end: str, where: str) -> str:
        element = joint.find(end)
        link = "" if element is None else element.get("link", "")
        if link not in self.links:
            raise InputError(f"{where}: {end}: {unknown('link', link, self.links)}")
        return link

    def _check_tree(self) -> str:
        """Return the root link, after making sure that every other link hangs from it once."""
        parents = Counter(joint.child for joint in self.joints.values())
        if twice := [link for link, count in parents.items() if count > 1]:
            raise InputError(f'{self.source}: link "{twice[0]}" is the child of two joints')
        roots = [link for link in self.links if not parents[link]]
        tree = sorted(roots, key=lambda link: not self.children[link])[:1]
        for link in tree:
            tree.extend(self.joints[joint].child for joint in self.children[link])
        if loose := sorted(self.links.keys() - set(tree)):
            raise InputError(f'{self.source}: link "{loose[0]}" is not joined to the other links')
        return tree[0]

    def _cut_loose(self) -> list[str]:
        """Drop the weightless stem, up to its last joint that is not a plain fixed one."""
        stem, cut, link = [], 0, self.root_link
        while len(self.children[link]) == 1 and (
            link.casefold() in _WORLDS or self.links[link].mass < _WEIGHTLESS * self.mass
        ):
            stem.append(link)
            joint = self.joints[self.children[link][0]]
            cut = len(stem) if joint.kind != "fixed" or link.casefold() in _WORLDS else cut
            link = joint.child
        for link in stem[:cut]:
            self.mass -= self.links.pop(link).mass
            self.root_link = self.joints.pop(self.children.pop(link)[0]).child
        return stem[:cut]


def _limits(element: Element | None, where: str) -> Limits:
    """An infinite limit is as good as none."""
    texts = {} if element is None else element.attrib
    finite = Element("limit", {k: v for k, v in texts.items() if "inf" not in v.casefold()})
    return Limits(*(number(finite, key, where, "0") for key in Limits._fields))
