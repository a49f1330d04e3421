"""Reading a URDF, and checking it well enough to name a fault before Pinocchio meets it."""

import copy
import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

import numpy as np
import pinocchio as pin
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from transforms3d.euler import euler2mat

from surefoot.errors import InputError, unknown
from surefoot.files import read_bytes, resolve
from surefoot.signals import Array

MAX_URDF_BYTES = 10_000_000
MAX_LINKS = 1000
MAX_JOINTS = 100
UNLIMITED = 1e6  # [rad] stands in for the position limits of a continuous joint
_JOINT_TYPES = ("revolute", "continuous", "prismatic", "fixed")
_DIMENSIONS = {
    "box": {"size": 3},
    "sphere": {"radius": 1},
    "cylinder": {"radius": 1, "length": 1},
}
_GREY = "0.7 0.7 0.72 1"


@dataclass(frozen=True)
class Shape:
    """A link's geometry. `size` is as in the URDF, or a mesh's scale."""

    link: str
    T_link_shape: pin.SE3
    kind: str
    size: Array
    rgba: Array
    mesh: Path | None = None


class Urdf:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._root: Element = fromstring(read_bytes(path, MAX_URDF_BYTES))
        except (ParseError, LookupError) as error:
            raise InputError(f"{path}: not valid XML: {error}") from None
        except DefusedXmlException:
            raise InputError(f"{path}: XML entities are not allowed; write them out") from None
        if self._root.tag != "robot":
            raise InputError(f"{path}: the outer element must be <robot>, not <{self._root.tag}>")
        if any("xacro}" in element.tag for element in self._root.iter()):
            raise InputError(f"{path}: is a xacro file; expand it into a URDF first")
        self.links = self._by_name("link")
        self.joints = self._by_name("joint")
        self.root_link = self._check_tree()

    def build_model(self, locked: Collection[str]) -> pin.Model:
        """Return the floating-base model, with `locked` and mimic joints fixed at zero."""
        robot = Element("robot", name="robot")
        robot.extend([self._clean_link(name) for name in self.links])
        robot.extend([self._clean_joint(name, name in locked) for name in self.joints])
        moving = sum(joint.get("type") != "fixed" for joint in robot.findall("joint"))
        if moving > MAX_JOINTS:
            raise InputError(f"{self.path}: {moving} joints, over {MAX_JOINTS}; lock some")
        return pin.buildModelFromXML(tostring(robot, encoding="unicode"), pin.JointModelFreeFlyer())

    def portable(self) -> str:
        """Return the URDF with the full path of each mesh that can be found, for other programs."""
        robot = copy.deepcopy(self._root)
        for mesh in robot.iter("mesh"):
            if path := resolve(mesh.get("filename", ""), self.path.parent):
                mesh.set("filename", path.as_uri())
        return tostring(robot, encoding="unicode")

    def ends(self, joint: str) -> tuple[str, str]:
        """Return a joint's parent link and child link."""
        return self._end(joint, "parent"), self._end(joint, "child")

    def shapes(self, role: str) -> list[Shape]:
        """Return all "visual" or "collision" shapes, less the meshes that cannot be found."""
        palette = {
            material.get("name"): color
            for material in self._root.iter("material")
            if (color := material.find("color")) is not None
        }
        shapes = []
        for link, element in self.links.items():
            for holder in element.findall(role):
                material = holder.find("material")
                color = None if material is None else material.find("color")
                if material is not None and color is None:
                    color = palette.get(material.get("name"))
                shapes.append(self._shape(link, holder, color))
        return [shape for shape in shapes if shape is not None]

    def _shape(self, link: str, holder: Element, color: Element | None) -> Shape | None:
        where = f'link "{link}": {holder.tag}'
        geometry = holder.find("geometry/*")
        if geometry is None:
            return None
        xyz, rpy = self._origin(holder, where)
        placement = pin.SE3(euler2mat(*rpy), xyz)
        rgba = self._numbers(color, "rgba", 4, where, _GREY)
        if dimensions := _DIMENSIONS.get(geometry.tag):
            size = np.hstack([self._numbers(geometry, *item, where) for item in dimensions.items()])
            return Shape(link, placement, geometry.tag, size, rgba) if size.min() > 0 else None
        mesh = resolve(geometry.get("filename", ""), self.path.parent)
        scale = self._numbers(geometry, "scale", 3, where, "1 1 1")
        return Shape(link, placement, "mesh", scale, rgba, mesh) if mesh else None

    def _by_name(self, tag: str) -> dict[str, Element]:
        elements = self._root.findall(tag)
        if not 0 < len(elements) <= MAX_LINKS:
            raise InputError(f"{self.path}: has {len(elements)} {tag}s; needs 1 to {MAX_LINKS}")
        names = [element.get("name", "") for element in elements]
        for name, count in Counter(names).items():
            if not name or count > 1:
                raise InputError(f'{self.path}: each {tag} needs a name of its own, not "{name}"')
        return dict(zip(names, elements, strict=True))

    def _check_tree(self) -> str:
        """Return the root link, after making sure that every other link hangs from it once."""
        children: dict[str, list[str]] = {link: [] for link in self.links}
        parents = Counter[str]()
        for joint in self.joints:
            children[self._end(joint, "parent")].append(child := self._end(joint, "child"))
            parents[child] += 1
            if parents[child] > 1:
                raise InputError(f'{self.path}: link "{child}" is the child of two joints')
        tree = [link for link in self.links if not parents[link]][:1]
        for link in tree:
            tree.extend(children[link])
        if loose := sorted(self.links.keys() - set(tree)):
            raise InputError(f'{self.path}: link "{loose[0]}" is not joined to the other links')
        return tree[0]

    def _end(self, joint: str, end: str) -> str:
        element = self.joints[joint].find(end)
        link = "" if element is None else element.get("link", "")
        if link not in self.links:
            problem = unknown("link", link, self.links)
            raise InputError(f'{self.path}: joint "{joint}": {end}: {problem}')
        return link

    def _clean_link(self, name: str) -> Element:
        link, where = Element("link", name=name), f'link "{name}"'
        if (source := self.links[name].find("inertial")) is not None:
            inertial = SubElement(link, "inertial")
            xyz, rpy = self._origin(source, where)
            _add(inertial, "origin", xyz=xyz, rpy=rpy)
            mass = self._numbers(source.find("mass"), "value", 1, f"{where}: mass")
            if mass[0] < 0:
                raise InputError(f"{self.path}: {where}: mass: should not be negative")
            _add(inertial, "mass", value=mass)
            moments = {
                key: self._numbers(source.find("inertia"), key, 1, f"{where}: inertia", "0")
                for key in ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
            }
            _add(inertial, "inertia", **moments)
        return link

    def _clean_joint(self, name: str, locked: bool) -> Element:
        source, where = self.joints[name], f'joint "{name}"'
        kind = source.get("type", "")
        if kind not in _JOINT_TYPES:
            raise InputError(f"{self.path}: {where}: {unknown('type', kind, _JOINT_TYPES)}")
        joint = Element("joint", name=name, type="fixed")
        for end in ("parent", "child"):
            SubElement(joint, end, link=self._end(name, end))
        xyz, rpy = self._origin(source, where)
        _add(joint, "origin", xyz=xyz, rpy=rpy)
        if kind != "fixed" and not locked and source.find("mimic") is None:
            joint.set("type", "prismatic" if kind == "prismatic" else "revolute")
            axis = self._numbers(source.find("axis"), "xyz", 3, f"{where}: axis", "1 0 0")
            if not axis.any():
                raise InputError(f"{self.path}: {where}: axis: should not be zero")
            _add(joint, "axis", xyz=axis / np.linalg.norm(axis))
            _add(joint, "limit", **self._limits(source, f"{where}: limit"))
        return joint

    def _limits(self, joint: Element, where: str) -> dict[str, Array]:
        keys = ("lower", "upper", "effort", "velocity")
        limits = {key: self._numbers(joint.find("limit"), key, 1, where, "0") for key in keys}
        if joint.get("type") == "continuous":
            limits |= {"lower": np.array([-UNLIMITED]), "upper": np.array([UNLIMITED])}
        lower, upper, effort, velocity = limits.values()
        if lower >= upper or effort <= 0 or velocity <= 0:
            raise InputError(
                f"{self.path}: {where}: needs lower < upper, effort > 0 and velocity > 0; "
                "supply them, or list the joint under locked_joints in a robot file"
            )
        return limits

    def _origin(self, holder: Element, where: str) -> tuple[Array, Array]:
        origin, where = holder.find("origin"), f"{where}: origin"
        xyz, rpy = (self._numbers(origin, key, 3, where, "0 0 0") for key in ("xyz", "rpy"))
        return xyz, rpy

    def _numbers(
        self, element: Element | None, key: str, count: int, where: str, default: str = ""
    ) -> Array:
        text = default if element is None else element.get(key, default)
        try:
            values = [float(word) for word in text.split()]
        except ValueError:
            values = []
        if len(values) != count or not all(map(math.isfinite, values)):
            wanted = "a finite number" if count == 1 else f"{count} finite numbers"
            raise InputError(f'{self.path}: {where}: {key}: should be {wanted}, not "{text:.60}"')
        return np.array(values)


def _add(parent: Element, tag: str, **attributes: Array) -> None:
    texts = {key: " ".join(map(repr, values.tolist())) for key, values in attributes.items()}
    SubElement(parent, tag, texts)
