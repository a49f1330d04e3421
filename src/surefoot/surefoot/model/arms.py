"""A posture for the arms: hanging, and just far enough out to clear the legs."""

import math

import numpy as np
import pinocchio as pin
from scipy.optimize import least_squares

from surefoot.description.shapes import CORNERS
from surefoot.model.body import Body
from surefoot.signals import Array

_SPREADS = np.arange(0.1, 1.6, 0.05)  # [rad] of the upper arm from the vertical
_RELUCTANCE = np.array([0.05, 0.05, 0.3, 0.3])  # to turn; later joints mostly twist the arm
_LIMIT_MARGIN = 0.1  # how far a joint rests from its limits, as a share of its range
# Shares of the leg's length.
_CLEARANCE = 0.05
_THICKEST = 0.2
_UPPER_ARM = 0.3  # share of the way out along an arm beyond which the elbow lies


def resting(body: Body, positions: Array) -> Array:
    """Return the nearest joint positions that are well inside the limits."""
    lower, upper = body.position_limits
    margin = _LIMIT_MARGIN * np.minimum(upper - lower, np.pi)
    return np.clip(positions, lower + margin, upper - margin)


def hang_arms(body: Body, q: Array, fixed: list[int]) -> None:
    """Turn the shoulders in `q`, an upright configuration. An arm with a `fixed` joint stays."""
    model, data = body.model, body.model.createData()
    pin.forwardKinematics(model, data, q)
    legs = _outline(body, data, [joint + 2 for joint in body.leg_joints])
    middle = np.mean([data.oMi[leg.hip + 2].translation[1] for leg in body.legs])
    clearance = _CLEARANCE * body.leg_length
    for arm in ([joint + 2 for joint in arm] for arm in body.arms if not {*arm} & {*fixed}):
        side = math.copysign(1.0, data.oMi[arm[-1]].translation[1] - middle)
        shoulder, elbow = _upper_arm(body, data, arm)
        free = [joint + 5 for joint in shoulder]
        for spread in _SPREADS:
            direction = np.array([0.0, side * math.sin(spread), -math.cos(spread)])
            _point(body, data, q, free, (shoulder[min(1, len(shoulder) - 1)], elbow), direction)
            points = _outline(body, data, arm[len(shoulder) :] or arm[-1:])
            beside = points[points[:, 2] < legs[:, 2].max() + clearance]
            level = legs[legs[:, 2] > points[:, 2].min() - 4 * clearance]
            if not len(beside) or min(side * beside[:, 1]) > max(side * level[:, 1]) + clearance:
                break


def _upper_arm(body: Body, data: pin.Data, arm: list[int]) -> tuple[list[int], tuple[int, Array]]:
    """Return the shoulder's joints, and a body with a point of it that marks the elbow."""
    origins = np.array([data.oMi[joint].translation for joint in arm])
    tip = body.model.inertias[arm[-1]].lever
    reach = np.linalg.norm(data.oMi[arm[-1]].act(2 * tip) - origins[0])
    far = np.linalg.norm(origins[2:] - origins[1:2], axis=1) > _UPPER_ARM * reach
    count = min(2 + int(np.append(far, True).argmax()), len(arm), 4)
    return arm[:count], (arm[count], np.zeros(3)) if count < len(arm) else (arm[-1], tip)


def _point(
    body: Body,
    data: pin.Data,
    q: Array,
    free: list[int],
    bone: tuple[int, tuple[int, Array]],
    direction: Array,
) -> None:
    """Turn the `free` joints as little as it takes to point a bone in a direction."""
    start, (end, point) = bone
    wide = np.full(len(body.torque_limits), np.inf)
    low, rest, high = (
        resting(body, bound)[np.array(free) - 7] for bound in (-wide, 0 * q[7:], wide)
    )

    def misfit(values: Array) -> Array:
        q[free] = values
        pin.forwardKinematics(body.model, data, q)
        along = data.oMi[end].act(point) - data.oMi[start].translation
        return np.r_[
            along / max(np.linalg.norm(along), 1e-9) - direction,
            _RELUCTANCE[: len(free)] * (values - rest),
        ]

    misfit(least_squares(misfit, np.clip(q[free], low, high), bounds=(low, high), ftol=1e-4).x)


def _outline(body: Body, data: pin.Data, joints: list[int]) -> Array:
    """Return the corners of boxes with these bodies' inertias, which need no mesh."""
    corners = []
    for joint in joints:
        inertia = body.model.inertias[joint]
        moments, axes = np.linalg.eigh(inertia.inertia)
        edges = np.sqrt(12 * np.maximum(moments.sum() / 2 - moments, 0.0) / inertia.mass)
        edges = np.minimum(edges, np.array([2, 1, 1]) * _THICKEST * body.leg_length)
        T = data.oMi[joint]
        corners.append(((CORNERS * edges) @ axes.T + inertia.lever) @ T.rotation.T + T.translation)
    return np.vstack(corners)
