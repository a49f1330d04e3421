"""The hands: a frame at the centre of each, and the arm that moves it."""

import itertools
import re
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, Side
from surefoot.robot.description.robot_file import HandEntry, HandsEntry
from surefoot.robot.model.body import Body
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.outline import outline
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.skeleton import square_to, unit
from surefoot.robot.model.solids import body_links

_HAND = re.compile(r"hand|palm|gripper", re.IGNORECASE)
_SNAP = 0.45  # [rad] within which a hand's axes are taken to be those of its link
_HAND_SIZE = 0.2  # [leg lengths] a longer link is a forearm, and its end is the hand
_TRIES = 9  # positions of a joint
# All rotations that take axes to axes.
_SQUARE = [
    R
    for order in itertools.permutations(np.eye(3))
    for signs in itertools.product((1, -1), repeat=3)
    if np.linalg.det(R := np.array(order) * signs) > 0
]


@dataclass(frozen=True, eq=False)
class Hand:
    """`pose` is 4 × 4 in `link`: at the hand's centre, with x along the fingers and z along the
    thumb. So with no rotation, both hands point forward and their palms face each other.
    """

    _PUBLIC = "link", "pose"

    link: str
    pose: Array
    joints: list[int]  # from the shoulder out
    elbow: int


def arm_of(body: Body, stance: Posture, side: Side) -> list[int]:
    """Return the joints of the arm on this side, or none."""
    arms = [arm for arm in body.arms if side.sign * stance.centre(arm[-1])[1] > 0]
    return max(arms, key=len, default=[])


def find_hands(body: Body, q: Array, given: HandsEntry | None, where: str) -> tuple[Hand, ...]:
    """Return the left and the right, or none. `q` is the stance."""
    stance, entries = Posture(body.model, q), (given.left, given.right) if given else (None, None)
    if not all(arms := [arm_of(body, stance, side) for side in Side]):
        if given:
            raise InputError(f"{where}: hands: found no pair of arms for them")
        return ()
    for side, arm, entry in zip(Side, arms, entries, strict=True):
        if entry and link_frame(body.model, entry.link).parentJoint - 2 not in arm:
            name = side.name.lower()
            raise InputError(f'{where}: hands.{name}: "{entry.link}" is not on the {name} arm')
    return tuple(_hand(body, stance, *each) for each in zip(arms, entries, strict=True))


def _hand(body: Body, stance: Posture, arm: list[int], entry: HandEntry | None) -> Hand:
    link = entry.link if entry else _link(body, arm[-1] + 2)
    arm = arm[: arm.index(link_frame(body.model, link).parentJoint - 2) + 1]
    T_world_link = stance.link(link)
    end = 2 * stance.centre(arm[-1]) - stance.origin(arm[-1])

    elbow = max(arm[1:] or arm, key=lambda joint: _folding(body, stance.q, arm, joint))
    fingers = unit(end - stance.origin(elbow))
    leftward = unit(square_to(np.array([1e-3, 1.0, 0.0]), fingers))
    R = T_world_link.rotation.T @ np.column_stack([fingers, leftward, np.cross(fingers, leftward)])
    square = max(_SQUARE, key=lambda each: np.trace(each.T @ R))
    R = square if np.linalg.norm(pin.log3(square.T @ R)) < _SNAP else R
    centre = np.array(entry.xyz) if entry and entry.xyz else _centre(body, stance, link, R)
    if entry and entry.rpy:
        R = pin.rpy.rpyToMatrix(*entry.rpy)
    pose = pin.SE3(R.copy(), centre).homogeneous.copy()
    pose.flags.writeable = False
    return Hand(link, pose, arm, elbow)


def _folding(body: Body, q: Array, arm: list[int], joint: int) -> float:
    """Return by how much a joint can change the distance from the shoulder to the hand."""
    posture, distances = Posture(body.model, q), []
    lower, upper = body.search_limits
    for position in np.linspace(lower[joint], upper[joint], _TRIES):
        posture.move([joint], position)
        distances.append(np.linalg.norm(posture.centre(arm[-1]) - posture.origin(arm[:2][-1])))
    return float(np.ptp(distances))


def _link(body: Body, last: int) -> str:
    """Return the first link of the arm's last body that is named like a hand, or else its first."""
    frames = body.model.frames
    links = [it.name for it in frames if it.parentJoint == last and it.type == pin.FrameType.BODY]
    return next(filter(_HAND.search, links), body_links(body.model)[last])


def _centre(body: Body, stance: Posture, link: str, R_link_hand: Array) -> Array:
    """Return that of the box around a link's shapes and those beyond it, or else its body's CoM."""
    T_world_link, points, names = stance.link(link), [], [link]
    for name in names:
        names += [body.urdf.joints[joint].child for joint in body.urdf.children[name]]
        own, T = body.urdf.links[name], T_world_link.actInv(stance.link(name))
        for shape in filter(lambda shape: shape.exists, own.collisions or own.visuals):
            corners, radius = outline(shape)
            placed = (corners @ T.rotation.T + T.translation) @ R_link_hand
            points += [placed.min(axis=0) - radius, placed.max(axis=0) + radius]
    if not points:
        return T_world_link.actInv(stance.centre(link_frame(body.model, link).parentJoint - 2))
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    low[0] = max(low[0], high[0] - _HAND_SIZE * body.leg_length)
    return R_link_hand @ (low + high) / 2
