"""A posture for the arms: hanging, and just far enough out to clear the legs and the trunk."""

import itertools
import math

import numpy as np
import scipy

from surefoot.core.signals import Array
from surefoot.robot.description.shapes import CORNERS
from surefoot.robot.model.body import Body
from surefoot.robot.model.outline import outline
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.skeleton import unit
from surefoot.robot.model.solids import NEIGHBOURS, Solid, arm_bodies, joints_between, solids

_SPREADS = np.arange(0.1, 1.6, 0.05)  # [rad] of the upper arm from the vertical
_FURTHER = np.arange(0.05, 0.5, 0.05)  # [rad]
_STEPS = [step for step in itertools.product((-1.0, 0.0, 1.0), repeat=3) if step > (0, 0, 0)]
_AXES = np.array([unit(np.array(step)) for step in _STEPS])  # to a cube's faces, edges and corners
_RELUCTANCE = np.array([0.05, 0.05, 0.3, 0.3])  # of the shoulder's joints; later ones mostly twist
_NUDGES, _STALLED = (0.0, 0.5), 0.3  # [rad] off a singular shoulder, at which the cost stays high
_HELD_OUT, _EASED = 0.8, 0.35  # [rad] of an elbow's bend: more than the first becomes the second
_UPPER_ARM = 0.3  # share of the way out along an arm beyond which the elbow lies
# Shares of the leg's length.
_CLEARANCE = 0.05
_THICKEST = 0.2
_LEAST_GAP = 0.01


def hang_arm(body: Body, posture: Posture, arm: list[int]) -> None:
    """Turn an arm's shoulder and elbow in an upright posture."""
    legs, clearance = _outline(posture, body.leg_joints, body), _CLEARANCE * body.leg_length
    side = math.copysign(1.0, posture.origin(arm[-1])[1] - legs[:, 1].mean())
    shoulder = _shoulder(posture, arm)
    forearm = arm[len(shoulder) :] or arm[-1:]
    if len(arm) > len(shoulder):
        _lower_forearm(body, posture, shoulder[:2][-1], forearm)

    def hang(spread: float) -> None:
        direction = np.array([0, side * math.sin(spread), -math.cos(spread)])
        _point(body, posture, arm, shoulder, direction)

    for spread in _SPREADS:
        hang(spread)
        points = _outline(posture, forearm, body)
        beside = points[points[:, 2] < legs[:, 2].max() + clearance]
        level = legs[legs[:, 2] > points[:, 2].min() - 4 * clearance]
        if not len(beside) or min(side * beside[:, 1]) > max(side * level[:, 1]) + clearance:
            break
    # Shapes may stand out further than inertias tell. Those that no spread clears are misplaced.
    hanging = posture.joints[shoulder]
    for further in _FURTHER:
        if _is_clear(body, posture, forearm[0]):
            return
        hang(spread + further)
    posture.move(shoulder, hanging)


def _lower_forearm(body: Body, posture: Posture, shoulder: int, forearm: list[int]) -> None:
    """Many makers put an elbow's zero at a right angle, which would hold the forearm out."""
    elbow = forearm[:1]

    def bend(position: Array) -> float:
        posture.move(elbow, position)
        upper = posture.origin(elbow[0]) - posture.origin(shoulder)
        lower = posture.centre(forearm[-1]) - posture.origin(elbow[0])
        return math.acos(np.clip(unit(upper) @ unit(lower), -1, 1))

    low, high = (body.resting(position)[elbow] for position in (-np.inf, np.inf))
    start = posture.joints[elbow]
    if bend(start) > _HELD_OUT:
        tried = sorted(np.linspace(low, high, 200), key=lambda position: abs(position - start)[0])
        start = next((position for position in tried if bend(position) < _EASED), start)
    posture.move(elbow, start)


def _is_clear(body: Body, posture: Posture, elbow: int) -> bool:
    """Whether planes part the solids beyond a joint from those of the trunk and the legs."""
    beyond, arms = set(body.model.subtrees[elbow + 2]), set[int]().union(*arm_bodies(body))
    own = [(each.body, _extent(posture, each)) for each in solids(body) if each.body in beyond]
    for solid in (each for each in solids(body) if each.body not in arms):
        low, high = _extent(posture, solid)
        for part, (start, end) in own:
            near = max(*(start - high), *(low - end)) < _LEAST_GAP * body.leg_length
            if near and len(joints_between(body.model, part, solid.body)) > NEIGHBOURS:
                return False
    return True


def _extent(posture: Posture, solid: Solid) -> tuple[Array, Array]:
    """Return where a solid begins and ends along each of the `_AXES`."""
    (points, radius), T = outline(solid.shape), posture.link(solid.shape.link)
    along, offset = (_AXES @ T.rotation) @ points.T, _AXES @ T.translation
    return along.min(axis=1) + offset - radius, along.max(axis=1) + offset + radius


def _shoulder(posture: Posture, arm: list[int]) -> list[int]:
    """Return the first two joints, and up to two more that lie before the elbow."""
    origins = np.array([posture.origin(joint) for joint in arm])
    reach = np.linalg.norm(2 * posture.centre(arm[-1]) - origins[-1] - origins[0])
    far = np.linalg.norm(origins[2:] - origins[1:2], axis=1) > _UPPER_ARM * reach
    return arm[: min(2 + int(np.append(far, True).argmax()), len(_RELUCTANCE))]


def _point(
    body: Body, posture: Posture, arm: list[int], shoulder: list[int], direction: Array
) -> None:
    """Turn the shoulder as little as it takes to point the upper arm in a direction."""
    low, rest, high = (body.resting(position)[shoulder] for position in (-np.inf, 0.0, np.inf))
    elbow = arm[len(shoulder) :][:1]

    def misfit(positions: Array) -> Array:
        posture.move(shoulder, positions)
        end = posture.origin(elbow[0]) if elbow else posture.centre(arm[-1])
        along = end - posture.origin(shoulder[:2][-1])
        aim = unit(along) - direction
        return np.r_[aim, _RELUCTANCE[: len(shoulder)] * (positions - rest)]

    fits = []
    for nudge in _NUDGES:
        start = np.clip(posture.joints[shoulder] + nudge, low, high)
        fits.append(scipy.optimize.least_squares(misfit, start, bounds=(low, high), ftol=1e-4))
        if fits[-1].cost < _STALLED:
            break
    posture.move(shoulder, min(fits, key=lambda fit: fit.cost).x)


def _outline(posture: Posture, joints: list[int], body: Body) -> Array:
    """Return the corners of boxes with the inertias that these joints move, which need no mesh."""
    corners = []
    for joint in joints:
        inertia = posture.inertia(joint)
        moments, axes = np.linalg.eigh(inertia.inertia)
        edges = np.sqrt(12 * np.maximum(moments.sum() / 2 - moments, 0.0) / inertia.mass)
        edges = np.minimum(edges, np.array([2, 1, 1]) * _THICKEST * body.leg_length)
        corners.append((CORNERS * edges) @ axes.T + inertia.lever)
    return np.vstack(corners)
