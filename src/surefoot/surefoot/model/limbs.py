"""Finding the pair of limbs that are the legs."""

import itertools
import re
from dataclasses import dataclass

import numpy as np

from surefoot.errors import InputError
from surefoot.model.skeleton import Skeleton, unit
from surefoot.signals import Array

_ALIKE = 0.75  # least ratio of two limbs' lengths, and root of that of their masses, in a pair
_LEAST_MASS = 0.01  # share of the robot that a limb has
_LEG_WORDS = re.compile(r"leg|hip|thigh|knee|shin|ankle|foot|sole", re.IGNORECASE)
_ARM_WORDS = re.compile(r"arm|shoulder|elbow|wrist|hand", re.IGNORECASE)
_HINT = 1.5  # how much a name, or hanging along −z, counts for
_LOWEST_TRUNK = 0.15  # [limb lengths] below the hips, for the trunk's CoM


@dataclass(frozen=True, eq=False)
class Limb:
    """The joints from a fork in the tree out to a tip."""

    joints: list[int]
    start: Array
    tip: Array
    length: float  # along the joints

    @classmethod
    def to(cls, skeleton: Skeleton, tip: int, fork: int) -> "Limb":
        joints = skeleton.chain(tip, fork)
        points = np.vstack([skeleton.origins[joints], skeleton.coms[tip]])
        length = float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())
        return cls(joints, points[0], points[-1], length)


def limb_pairs(skeleton: Skeleton) -> list[tuple[Limb, Limb]]:
    """Return the limbs that leave one body, and are alike in length and mass."""
    pairs = []
    for fork in skeleton.bodies:
        heavy = [
            first for first in skeleton.children[fork] if skeleton.carried(first) > _LEAST_MASS
        ]
        limbs = [_longest(skeleton, first) for first in heavy] if len(heavy) > 1 else []
        limbs = [limb for limb in limbs if len(limb.joints) > 1]
        pairs += [pair for pair in itertools.combinations(limbs, 2) if _alike(skeleton, *pair)]
    return pairs


def find_legs(skeleton: Skeleton) -> tuple[Limb, Limb]:
    """Return the legs, in either order: of all pairs, the one that holds the trunk the highest."""
    pairs = [pair for pair in limb_pairs(skeleton) if len(pair[0].joints) > 2]
    where, needed = skeleton.urdf.source, "Surefoot needs two legs of five or more joints"
    if not pairs:
        count = len(skeleton.bodies) - 1
        raise InputError(f"{where}: found no pair of limbs among its {count} joints; {needed}")
    legs = max(pairs, key=lambda pair: _likeness_to_legs(skeleton, pair))
    ends = " and ".join(f'"{skeleton.link(leg.joints[-1])}"' for leg in legs)
    if len(standing := _standing_limbs(pairs, legs)) > 2:
        raise InputError(f"{where}: found {len(standing)} legs; {needed}, and no more")
    if not _likeness_to_legs(skeleton, legs):
        raise InputError(
            f"{where}: found no legs, only arms such as those ending in {ends}; {needed}. "
            "If it has them, name its feet in a robot file"
        )
    return legs


def find_arms(skeleton: Skeleton, legs: list[int]) -> list[Limb]:
    """Return the longest pair of limbs that has none of these joints in it or above it."""
    pairs = [
        pair
        for pair in limb_pairs(skeleton)
        if not any(set(skeleton.chain(limb.joints[-1])) & set(legs) for limb in pair)
    ]
    return list(max(pairs, key=lambda pair: pair[0].length, default=()))


def legs_to(skeleton: Skeleton, feet: tuple[str, str]) -> tuple[Limb, Limb] | None:
    """Return the limbs that end in two links, unless one link is on the way to the other."""
    left, right = (skeleton.body_of[link] for link in feet)
    fork = max({1, *skeleton.chain(left)} & {1, *skeleton.chain(right)})
    if fork in (left, right):
        return None
    return Limb.to(skeleton, left, fork), Limb.to(skeleton, right, fork)


def _longest(skeleton: Skeleton, first: int) -> Limb:
    """The tip is the body that lies farthest out, so rods and cables beside a limb do not count."""
    subtree, start = skeleton.subtrees[first], skeleton.origins[first]
    leaves = [body for body in subtree if not skeleton.children[body]]
    tip = max(leaves, key=lambda body: float(np.linalg.norm(skeleton.coms[body] - start)))
    return Limb.to(skeleton, tip, skeleton.parents[first])


def _alike(skeleton: Skeleton, one: Limb, other: Limb) -> bool:
    lengths = sorted([one.length, other.length])
    masses = sorted(skeleton.carried(limb.joints[0]) for limb in (one, other))
    return (
        abs(len(one.joints) - len(other.joints)) < 3
        and lengths[0] > _ALIKE * lengths[1]
        and masses[0] > _ALIKE**2 * masses[1]
    )


def _likeness_to_legs(skeleton: Skeleton, pair: tuple[Limb, Limb]) -> float:
    """Return the distance from the tips to the rest of the robot, weighted by hints, or zero."""
    own = {body for limb in pair for body in skeleton.subtrees[limb.joints[0]]}
    trunk = skeleton.centre([body for body in skeleton.bodies if body not in own])
    hips, tips = (pair[0].start + pair[1].start) / 2, (pair[0].tip + pair[1].tip) / 2
    up, words = unit(hips - tips), skeleton.words(pair[0].joints)
    named = len(_LEG_WORDS.findall(words)) - len(_ARM_WORDS.findall(words))
    if named < 0 or (not named and (hips - trunk) @ up > _LOWEST_TRUNK * pair[0].length):
        return 0.0
    return float(np.linalg.norm(trunk - tips)) * _HINT ** ((named > 0) + up[2])


def _standing_limbs(pairs: list[tuple[Limb, Limb]], legs: tuple[Limb, Limb]) -> list[Limb]:
    """Return the limbs that reach as far down as the legs, and are as long."""
    limbs = {limb.joints[0]: limb for pair in pairs for limb in pair}
    alike = [limb for limb in limbs.values() if abs(limb.length / legs[0].length - 1) < 0.05]
    down = unit(np.sum([limb.tip - limb.start for limb in (*legs, *alike)], axis=0))
    lowest = legs[0].tip @ down - (1 - _ALIKE) / 2 * legs[0].length
    return [
        limb
        for limb in limbs.values()
        if limb.tip @ down > lowest and limb.length > _ALIKE * legs[0].length
    ]
