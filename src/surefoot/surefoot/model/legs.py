"""The parts of a leg: hip, knee and ankle, whatever their order and their names."""

import math
from dataclasses import dataclass

import numpy as np

from surefoot.description.shapes import Shape
from surefoot.errors import InputError, some
from surefoot.model.limbs import Limb
from surefoot.model.skeleton import Skeleton, square_to, unit
from surefoot.signals import Array

LEAST_JOINTS = 5
_PITCHING = 0.6  # least cosine between the sideways direction and the axis of a pitch joint
_TWISTING = 0.95  # and between the shin and the axis of an ankle's yaw joint
_OVERLAP = 0.02  # [leg lengths] past the middle, which no part of a real leg is at zero
_ONE_PLACE = 0.005  # [m]
_SHORTEST_BONE = 0.2  # share of the limb's length, for thigh and shin


@dataclass(frozen=True, eq=False)
class Leg:
    """Joints are indices into the skeleton. `joints` runs from the pelvis to the foot."""

    joints: list[int]
    hip: int
    knees: list[int]  # two in a rolling knee
    ankle: int  # the joint that pitches the foot
    ankle_roll: int | None

    @property
    def foot(self) -> int:
        return self.joints[-1]

    def hinge(self, skeleton: Skeleton, leftward: Array) -> Array:
        """Return the knee's axis, pointing to the left."""
        axis = skeleton.axes[self.knees[0]]
        return np.sign(axis @ leftward) * axis

    def bend(self, skeleton: Skeleton, leftward: Array) -> float:
        """Return the angle by which the knee is bent forward, with every joint at zero."""
        sideways = self.hinge(skeleton, leftward)
        hip, top, bottom, ankle = skeleton.origins[
            [self.hip, self.knees[0], self.knees[-1], self.ankle]
        ]
        thigh, shin = square_to(top - hip, sideways), square_to(ankle - bottom, sideways)
        return math.atan2(np.cross(thigh, shin) @ sideways, thigh @ shin)

    def parts(self, skeleton: Skeleton, R_root_base: Array) -> list[str]:
        """Name each joint as a person would: "hip roll", "knee", "ankle pitch"."""
        names = []
        for joint in self.joints:
            motion = ("roll", "pitch", "yaw")[abs(skeleton.axes[joint] @ R_root_base).argmax()]
            motion = "pitch" if joint in (self.hip, self.ankle) else motion
            place = "hip" if joint < self.knees[0] else "ankle"
            names.append("knee" if joint in self.knees else f"{place} {motion}")
        return names


def sideways_of(skeleton: Skeleton, limbs: tuple[Limb, Limb]) -> Array:
    """Return, roughly, the direction from the second limb to the first."""
    first, second = (skeleton.centre(limb.joints) for limb in limbs)
    if np.linalg.norm(first - second) < _ONE_PLACE:
        hips = " and ".join(skeleton.names[limb.joints[0]] for limb in limbs)
        raise InputError(f"{skeleton.urdf.source}: both legs are in one place; check {hips}")
    return unit(first - second)


def dissect(skeleton: Skeleton, limb: Limb, sideways: Array) -> Leg:
    """Raise an `InputError` unless the limb has a hip, a knee and an ankle."""
    joints, origins = list(limb.joints), skeleton.origins
    shortest = _SHORTEST_BONE * limb.length

    def apart(one: int, other: int) -> float:
        return float(np.linalg.norm(square_to(origins[one] - origins[other], sideways)))

    turning = [joint for joint in joints if skeleton.joint(joint).kind != "prismatic"]
    pitching = [joint for joint in turning if abs(skeleton.axes[joint] @ sideways) > _PITCHING]
    # A further pitch joint within the foot is a toe. It gets locked, and is then part of the foot.
    while len(pitching) > 3 and apart(*pitching[-2:]) < 1.25 * shortest:
        joints = joints[: joints.index(pitching.pop())]
    knees = [
        joint
        for joint in pitching[1:-1]
        if min(apart(joint, pitching[0]), apart(joint, pitching[-1])) > shortest
    ]
    if len(joints) < LEAST_JOINTS or not knees:
        found = f"{len(joints)} joints, {len(pitching)} of them pitching"
        if len(pitching) == 2 and len(joints) < LEAST_JOINTS:
            found += ", and so a point foot"
        elif not pitching:
            found += " (a joint with no <axis> turns about x)"
        raise InputError(
            f'{skeleton.urdf.source}: the leg that ends in "{skeleton.link(joints[-1])}" has '
            f"{found}; Surefoot needs a hip, a knee and an ankle that pitch, a flat foot, and "
            f"{LEAST_JOINTS} or more joints a leg"
        )
    hips = [joint for joint in pitching if joint < knees[0]]
    hip = max(hips, key=lambda joint: round(abs(float(skeleton.axes[joint] @ sideways)), 2))
    shin = unit(square_to(origins[pitching[-1]] - origins[knees[-1]], sideways))
    rolling = [
        joint
        for joint in turning
        if knees[-1] < joint <= joints[-1]
        and joint not in pitching
        and abs(skeleton.axes[joint] @ shin) < _TWISTING
    ]
    # Beyond the ankle, a second rolling joint or a sliding one is a rod or a sprung sole.
    spare = [
        joint
        for joint in joints
        if joint > pitching[-1] and (joint in rolling[1:] or joint not in turning)
    ]
    joints = joints[: joints.index(spare[0])] if spare else joints
    return Leg(joints, hip, knees, pitching[-1], next((j for j in rolling if j in joints), None))


def leg_shapes(
    skeleton: Skeleton, legs: tuple[Leg, Leg], leftward: Array, leg_length: float, notes: list[str]
) -> list[list[Shape]]:
    """Return each leg's collision shapes above its foot, less any that lie across the other leg."""
    middle = np.mean([skeleton.centre(leg.joints) @ leftward for leg in legs])
    kept, misplaced = [list[Shape](), list[Shape]()], []
    for leg, own, sign in zip(legs, kept, (1, -1), strict=True):
        for link in skeleton.links(leg.joints[:-1]):
            T = skeleton.T_root_links[link]
            for shape in (s for s in skeleton.urdf.links[link].collisions if s.exists):
                points = shape.extremes(T.rotation, -sign * leftward) + T.translation
                if (sign * (points @ leftward - middle)).min() > -_OVERLAP * leg_length:
                    own.append(shape)
                elif link not in misplaced:
                    misplaced.append(link)
    if misplaced:
        notes.append(f"the collision shapes of {some(misplaced)} cut the other leg; left them out")
    return kept
