"""A URDF's links and joints, each as it was written."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import pinocchio as pin

from surefoot.core.errors import InputError, unknown
from surefoot.core.signals import Array
from surefoot.robot.description.markup import number, numbers, origin
from surefoot.robot.description.shapes import Shape, read_shapes

_MOVING = "revolute", "continuous", "prismatic"
_JOINT_TYPES = *_MOVING, "fixed", "floating", "planar"
_MOMENTS = "ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz"
_ROUNDING = 1e-6  # [kg] a mass no more negative than this is zero


class Limits(NamedTuple):
    lower: float = 0.0
    upper: float = 0.0
    effort: float = 0.0
    velocity: float = 0.0

    @property
    def in_degrees(self) -> bool:
        """Whether the positions would make more sense so."""
        return 2.5 * math.pi < max(abs(self.lower), abs(self.upper)) <= 360


class Dynamics(NamedTuple):
    """A joint's dry `friction` [N·m] and viscous `damping` [N·m·s/rad]."""

    friction: float = 0.0
    damping: float = 0.0


class SoftLimits(NamedTuple):
    """A joint nears either at no more than `k_position` [1/s] times the distance left."""

    lower: float = -math.inf
    upper: float = math.inf
    k_position: float = math.inf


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
    """Limits that are absent or infinite read as zero, and so does an unknown rotor inertia."""

    kind: str
    parent: str
    child: str
    T_parent_child: pin.SE3
    axis: Array
    limits: Limits
    mimic: Coupling | None
    dynamics: Dynamics
    soft_limits: SoftLimits
    rotor_inertia: float

    @property
    def moves(self) -> bool:
        return self.kind in _MOVING and bool(self.axis.any())


def read_link(element: Element, palette: Mapping[str | None, Element], source: Path) -> Link:
    where = f'{source}: link "{element.get("name")}"'
    inertial = next(element.iterfind("inertial"), Element("inertial"))
    mass = number(inertial.find("mass"), "value", f"{where}: mass", "0")
    if mass < -_ROUNDING:
        raise InputError(f"{where}: mass: should not be negative")
    moments = [_or_zero(inertial.find("inertia"), key, f"{where}: inertia") for key in _MOMENTS]
    T = origin(inertial, where)
    return Link(
        mass=max(mass, 0.0),
        com=T.translation.copy(),
        inertia=T.rotation @ np.reshape(moments, (3, 3)) @ T.rotation.T,
        visuals=read_shapes(element, "visual", palette, source),
        collisions=read_shapes(element, "collision", palette, source),
    )


def read_joint(element: Element, source: Path) -> Joint:
    kind, where = element.get("type", "").casefold(), f'{source}: joint "{element.get("name")}"'
    if kind not in _JOINT_TYPES:
        raise InputError(f"{where}: {unknown('type', kind, _JOINT_TYPES)}")
    parent, child = (
        next(element.iterfind(end), Element(end)).get("link", "") for end in ("parent", "child")
    )
    axis, limits, mimic = np.zeros(3), Limits(), None
    dynamics, soft_limits, rotor_inertia = Dynamics(), SoftLimits(), 0.0
    if kind in _MOVING:
        axis = numbers(element.find("axis"), "xyz", 3, f"{where}: axis", "1 0 0")
        axis /= np.linalg.norm(axis) or 1.0
        limit = element.find("limit")
        limits = Limits(*(_or_zero(limit, key, f"{where}: limit") for key in Limits._fields))
        tag = element.find("dynamics")
        dynamics = Dynamics(*(_or_zero(tag, key, f"{where}: dynamics") for key in Dynamics._fields))
        rotor_inertia = max(_or_zero(tag, "armature", f"{where}: dynamics"), 0.0)
        soft_limits = _soft_limits(element.find("safety_controller"), f"{where}: safety_controller")
        if (tag := element.find("mimic")) is not None:
            ratio = number(tag, "multiplier", f"{where}: mimic", "1")
            mimic = Coupling(tag.get("joint", ""), ratio, number(tag, "offset", where, "0"))
    T_parent_child = origin(element, where)
    return Joint(
        kind,
        parent,
        child,
        T_parent_child,
        axis,
        limits,
        mimic,
        dynamics,
        soft_limits,
        rotor_inertia,
    )


def _soft_limits(element: Element | None, where: str) -> SoftLimits:
    """What is absent does not limit, and neither do the zeros that exporters write for that."""
    lower = numbers(element, "soft_lower_limit", 1, where, "-inf", finite=False).item()
    upper = numbers(element, "soft_upper_limit", 1, where, "inf", finite=False).item()
    if lower == upper == 0 or math.isnan(lower) or math.isnan(upper):
        lower, upper = -math.inf, math.inf
    return SoftLimits(lower, upper, _or_zero(element, "k_position", where) or math.inf)


def _or_zero(element: Element | None, key: str, where: str) -> float:
    value = numbers(element, key, 1, where, "0", finite=False).item()
    return value if math.isfinite(value) else 0.0
