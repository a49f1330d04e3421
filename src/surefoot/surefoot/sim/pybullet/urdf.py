"""Rigid bodies as a URDF that PyBullet reads without loss."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import pinocchio as pin

from surefoot.sim.rigid.description import Collider, Hinge, RigidBody, principal_axes
from surefoot.sim.rigid.hulls import text, write_hull


def write_urdf(bodies: list[RigidBody], folder: Path) -> Path:
    """Links and joints are named by the index of their body, and meshes go beside the file."""
    root = Element("robot", name="robot")
    for index, body in enumerate(bodies):
        link = SubElement(root, "link", name=str(index))
        T_body_principal, moments = principal_axes(body.inertia)
        inertial = _placed(link, "inertial", T_body_principal)
        SubElement(inertial, "mass", value=text([body.inertia.mass]))
        xx, yy, zz = text(moments).split()
        SubElement(inertial, "inertia", ixx=xx, iyy=yy, izz=zz, ixy="0", ixz="0", iyz="0")
        for collider in body.colliders:
            geometry = SubElement(_placed(link, "collision", collider.T_body_shape), "geometry")
            SubElement(geometry, collider.kind, _dimensions(collider, folder))
        if body.joint:
            _add_joint(root, index, body.joint)
    indent(root)  # PyBullet cannot read a long line
    ElementTree(root).write(path := folder / "robot.urdf")
    return path


def _add_joint(root: Element, index: int, hinge: Hinge) -> None:
    joint = _placed(root, "joint", hinge.T_parent_body)
    stopped = all(map(math.isfinite, hinge.stops))
    joint.set("name", str(index))
    joint.set("type", "prismatic" if hinge.slides else "revolute" if stopped else "continuous")
    SubElement(joint, "parent", link=str(hinge.parent))
    SubElement(joint, "child", link=str(index))
    SubElement(joint, "axis", xyz=text(hinge.axis))
    lower, upper = text(hinge.stops if stopped else (0, -1)).split()
    SubElement(joint, "limit", lower=lower, upper=upper)


def _placed(parent: Element, tag: str, T: pin.SE3) -> Element:
    element = SubElement(parent, tag)
    SubElement(
        element, "origin", xyz=text(T.translation), rpy=text(pin.rpy.matrixToRpy(T.rotation))
    )
    return element


def _dimensions(collider: Collider, folder: Path) -> dict[str, str]:
    if collider.kind == "mesh":
        return {"filename": write_hull(collider.size, folder).name}
    if collider.kind == "box":
        return {"size": text(collider.size)}
    return dict(zip(("radius", "length"), text(collider.size).split(), strict=False))
