"""Writing the elements of a URDF."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike
from transforms3d.euler import mat2euler

from surefoot.core.signals import Array
from surefoot.robot.description.markup import number, origin

_MOMENTS = {
    "ixx": (0, 0),
    "ixy": (0, 1),
    "ixz": (0, 2),
    "iyy": (1, 1),
    "iyz": (1, 2),
    "izz": (2, 2),
}


def text(values: ArrayLike) -> str:
    return " ".join(f"{value + 0.0:.10g}" for value in np.ravel(values))


def add(parent: Element, tag: str, **values: ArrayLike) -> Element:
    """Add an element, whose attributes are text or numbers."""
    written = {key: it if isinstance(it, str) else text(it) for key, it in values.items()}
    return SubElement(parent, tag, written)


def add_nested(parent: Element, path: str, content: str) -> Element:
    """Add elements one within the other, as SDF has them. Return the last, which has this text."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = content
    return parent


def add_origin(parent: Element, T: pin.SE3) -> None:
    add(parent, "origin", xyz=T.translation.round(12), rpy=np.round(mat2euler(T.rotation), 12))


def add_inertial(link: Element, inertia: pin.Inertia) -> None:
    inertial = add(link, "inertial")
    add(inertial, "origin", xyz=inertia.lever)
    add(inertial, "mass", value=inertia.mass)
    add(inertial, "inertia", **{key: inertia.inertia[place] for key, place in _MOMENTS.items()})


def add_shape(
    link: Element, role: str, T: pin.SE3, kind: str, size: Mapping[str, ArrayLike], rgba: Array
) -> None:
    """Add a "visual" or a "collision" shape."""
    add_origin(holder := add(link, role), T)
    add(add(holder, "geometry"), kind, **size)
    if role == "visual":
        add(add(holder, "material", name=f"rgba {text(np.round(rgba, 3))}"), "color", rgba=rgba)


def dimensions(kind: str, size: Array) -> dict[str, ArrayLike]:
    """Return the attributes of any shape but a mesh."""
    return {"size": size} if kind == "box" else dict(zip(("radius", "length"), size, strict=False))


def add_joint(robot: Element, name: str, kind: str, links: tuple[str, str], T: pin.SE3) -> Element:
    add_origin(joint := add(robot, "joint", name=name, type=kind), T)
    add(joint, "parent", link=links[0])
    add(joint, "child", link=links[1])
    return joint


def document(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0"?>\n{tostring(root, encoding="unicode")}\n'


def replace_capsules(robot: Element) -> None:
    """ROS's own parser knows none, so each becomes a cylinder between two spheres."""
    for link in robot.findall("link"):
        for holder in [each for each in link if each.find("geometry/capsule") is not None]:
            capsule, T = holder.find("geometry/capsule"), origin(holder, "")
            radius, length = (number(capsule, key, "") for key in ("radius", "length"))
            parts = [(T, "cylinder", {"radius": radius, "length": length})]
            for end in (-length / 2, length / 2):
                parts.append(
                    (T * pin.SE3(np.eye(3), np.array([0, 0, end])), "sphere", {"radius": radius})
                )
            for place, kind, size in parts:
                add_origin(part := add(link, holder.tag), place)
                add(add(part, "geometry"), kind, **size)
                part.extend(holder.findall("material"))
            link.remove(holder)
