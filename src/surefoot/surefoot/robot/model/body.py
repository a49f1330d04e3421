"""The model that is controlled, and the place of each part within it."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from surefoot.core.poses import CopRegion
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.description.shapes import Shape
from surefoot.robot.description.urdf import Urdf
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.servos import Servos
from surefoot.robot.model.soles import Sole

_LIMIT_MARGIN = 0.1  # how far a joint rests from its limits, as a share of its range


@dataclass(frozen=True, eq=False)
class LegJoints:
    """Indices into joint vectors. `joints` runs from pelvis to foot, and `parts` names each."""

    joints: list[int]
    parts: list[str]
    hip: int
    knees: list[int]
    ankle: int
    ankle_roll: int | None
    shapes: list[Shape]  # for collisions, from the hip to the ankle
    straight: Array  # the knees' positions when the leg is straight
    flexing: Array  # and their change for each radian by which a knee bends forward


@dataclass(frozen=True)
class Gear:
    """q[follower] = ratio · q[leader] + offset."""

    follower: int
    leader: int
    ratio: float
    offset: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Body:
    """A robot before it has a stance. The base's frame has x forward and z up."""

    urdf: Urdf
    model: pin.Model
    joint_names: tuple[str, ...]
    soles: tuple[Sole, Sole]
    sole_frames: tuple[int, int]
    legs: tuple[LegJoints, LegJoints]
    arms: list[list[int]]  # indices into joint vectors, from the shoulder out
    gears: list[Gear]
    servos: Servos
    leg_length: float  # from hip to ankle, when straight
    stops: Array  # a row of lower and one of upper hard limits; `position_limits` may be softer
    approach_rates: Array  # [1/s] most speed toward a position limit, over the distance left
    dry_friction: Array  # [N·m]
    viscous_friction: Array  # [N·m·s/rad]

    @cached_property
    def weight(self) -> float:
        """[N]"""
        return pin.computeTotalMass(self.model) * GRAVITY

    @property
    def stamp(self) -> list[bytes | str]:
        """All that tells it from another body, for results that are `remembered`."""
        arrays = self.stops, self.approach_rates, self.dry_friction, self.viscous_friction
        parts = repr((self.gears, self.leg_length, [(sole.link, sole.size) for sole in self.soles]))
        return [self.urdf.stamp, self.model.saveToString(), parts, *(it.tobytes() for it in arrays)]

    @property
    def torque_limits(self) -> Array:
        """The most torque of each joint [N·m]."""
        return self.model.effortLimit[6:].copy()

    @property
    def position_limits(self) -> tuple[Array, Array]:
        return self.model.lowerPositionLimit[7:].copy(), self.model.upperPositionLimit[7:].copy()

    @property
    def search_limits(self) -> tuple[Array, Array]:
        """The position limits, with an endless joint's cut to what a solver can search."""
        lower, upper = self.position_limits
        endless = upper - lower > 2 * math.tau
        return np.where(endless, -math.tau, lower), np.where(endless, math.tau, upper)

    @property
    def leg_joints(self) -> list[int]:
        return self.legs[0].joints + self.legs[1].joints

    @property
    def servo_names(self) -> list[str]:
        """The joints that take only position targets."""
        return list(compress(self.joint_names, self.servos.joints))

    @cached_property
    def walks_on_servos(self) -> bool:
        """Whether any joint of the legs takes only position targets."""
        return bool(self.servos.joints[self.leg_joints].any())

    @property
    def walks_on_soft_servos(self) -> bool:
        return bool(self.servos.soft[self.leg_joints].any())

    @property
    def walks_on_stiff_servos(self) -> bool:
        return self.walks_on_servos and not self.walks_on_soft_servos

    @cached_property
    def leg_sides(self) -> NDArray[np.int64]:
        """For each joint, the side of the leg that it is in, or else −1."""
        sides = np.full(self.model.nv - 6, -1, np.int64)
        for side, leg in enumerate(self.legs):
            sides[leg.joints] = side
        return sides

    @cached_property
    def gear_matrix(self) -> Array:
        """Its product with a change of the joint positions is zero, if that keeps the couplings."""
        matrix = np.zeros((len(self.gears), self.model.nv - 6))
        for row, gear in zip(matrix, self.gears, strict=True):
            row[[gear.follower, gear.leader]] = 1.0, -gear.ratio
        return matrix

    @cached_property
    def onto_servos(self) -> Array:
        """Torques times this leave a geared joint's share to the servo that it follows."""
        matrix = np.eye(self.model.nv - 6)
        for gear, row in zip(self.gears, self.gear_matrix, strict=True):
            matrix[gear.follower] -= self.servos.joints[gear.leader] * row
        return matrix

    @property
    def R_root_base(self) -> Array:
        return link_frame(self.model, self.urdf.root_link).placement.rotation.T

    @property
    def locked_joints(self) -> list[str]:
        """The joints that could move, but are held at zero. Mimic joints go without saying."""
        joints = self.urdf.joints.items()
        free = [name for name, joint in joints if joint.moves and not joint.mimic]
        return [name for name in free if name not in self.joint_names]

    @property
    def pelvis(self) -> int:
        """The Pinocchio joint from whose body the legs hang."""
        return self.model.parents[self.legs[0].joints[0] + 2]

    @cached_property
    def trunk(self) -> int:
        """The Pinocchio joint of the heaviest body that is in no limb."""
        limbs = {joint + 2 for limb in (self.leg_joints, *self.arms) for joint in limb}
        bodies = sorted(set(range(BASE, self.model.njoints)) - limbs)
        return max(bodies, key=lambda body: self.model.inertias[body].mass)

    @cached_property
    def rolls_ankles(self) -> bool:
        return all(leg.ankle_roll is not None for leg in self.legs)

    @cached_property
    def sole_corner(self) -> complex:
        """The front left corner of the rectangle that both soles cover, from its centre [m]."""
        return complex(*np.minimum(self.soles[0].size, self.soles[1].size)) / 2

    @cached_property
    def bearing(self) -> CopRegion:
        """The part of a sole in which the ankle can bear the robot's whole weight."""
        (heel, toe), (right, left) = self._bearing(axis=0), self._bearing(axis=1)
        return CopRegion(
            (heel + toe) / 2 + 0j, complex((toe - heel) / 2, max(min(left, -right), 0.0))
        )

    def ankle_in_sole(self, side: int, joint: int) -> Array:
        """Return where a joint of the ankle lies in the sole's frame, with every joint at zero."""
        zero = Posture(self.model)
        return zero.frame(self.sole_frames[side]).actInv(zero.origin(joint))

    def resting(self, position: float) -> Array:
        """Return for each joint the nearest position that is well inside its limits."""
        lower, upper = self.search_limits
        margin = _LIMIT_MARGIN * np.minimum(upper - lower, np.pi)
        return np.clip(position, lower + margin, upper - margin)

    def _bearing(self, axis: int) -> tuple[float, float]:
        half = (self.sole_corner.real, self.sole_corner.imag)[axis]
        low, high = -math.inf, math.inf
        for side, leg in enumerate(self.legs):
            if (joint := (leg.ankle, leg.ankle_roll)[axis]) is not None:
                under = self.ankle_in_sole(side, joint)[axis]
                lever = self.torque_limits[joint] / self.weight
                low, high = max(low, under - lever), min(high, under + lever)
        low, high = np.clip([low, max(low, high)], -half, half).tolist()
        return low, high
