"""The standing posture, found from the robot's geometry alone."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin
from scipy.optimize import least_squares

from surefoot.errors import InputError
from surefoot.signals import Array, Side

LEG_EXTENSION = 0.91  # hip-to-ankle distance when standing, as a share of the straight leg's
_FOOT_GAP = 0.12  # least room between the soles when standing, as a share of the leg's length
_LIMIT_MARGIN = 0.1  # how far a joint rests from its limits, as a share of its range


@dataclass(frozen=True)
class Stance:
    """The robot upright on level soles at y = ±`width`/2, with its CoM above the origin."""

    joint_positions: Array
    base_position: Array
    com_height: float
    width: float
    leg_length: float
    knees: list[int]  # indices into joint vectors


def leg_joints(model: pin.Model, sole_frames: tuple[int, int]) -> tuple[list[int], list[int]]:
    """Return each leg's Pinocchio joints from hip to ankle: those that move one sole only."""
    left, right = (list(model.supports[model.frames[sole].parentJoint]) for sole in sole_frames)
    return [j for j in left if j not in right], [j for j in right if j not in left]


def find_stance(
    model: pin.Model, sole_frames: tuple[int, int], sole_width: float, source: str
) -> Stance:
    data = model.createData()
    legs = leg_joints(model, sole_frames)
    q = pin.neutral(model)
    pin.computeJointJacobians(model, data, q)
    pin.updateFramePlacements(model, data)
    left, right = (data.oMf[sole].translation.copy() for sole in sole_frames)
    if left[1] <= right[1] or left[2] >= 0:
        raise InputError(
            f"{source}: with all joints at zero, the soles must lie below the root link "
            "with the left one at greater y (x forward, z up)"
        )
    leg_length = max(
        float(np.linalg.norm(data.oMi[legs[0][-1]].translation - data.oMi[joint].translation))
        for joint in legs[0]
    )
    width = max(left[1] - right[1], sole_width + _FOOT_GAP * leg_length)
    base_height = -left[2] - (1 - LEG_EXTENSION) * leg_length

    lower, upper = model.lowerPositionLimit[7:], model.upperPositionLimit[7:]
    margin = _LIMIT_MARGIN * np.minimum(upper - lower, np.pi)
    q[2] = base_height
    bent = _bent_knees(model, data, legs, sole_frames)
    q[7:] = np.clip(bent, lower + margin, upper - margin)
    free = [0, 1] + [model.joints[joint].idx_q for leg in legs for joint in leg]
    targets = [pin.SE3(np.eye(3), np.array([0, side.sign * width / 2, 0])) for side in Side]

    def misfit(values: Array) -> Array:
        q[free] = values
        com = pin.centerOfMass(model, data, q)
        pin.updateFramePlacements(model, data)
        soles = [pin.log6(targets[s].actInv(data.oMf[sole_frames[s]])).vector for s in Side]
        return np.concatenate([com[:2], *soles])

    bounds = np.r_[np.full(7, -np.inf), lower][free], np.r_[np.full(7, np.inf), upper][free]
    fit = least_squares(misfit, q[free], bounds=bounds, gtol=1e-12)
    if np.abs(misfit(fit.x)).max() > 1e-4:
        raise InputError(
            f"{source}: the legs cannot put both soles flat under the body with bent knees; "
            "check the legs' joint limits, and that each sole has x forward and z up"
        )
    height, knees = float(data.com[0][2]), np.flatnonzero(bent).tolist()
    return Stance(q[7:].copy(), q[:3].copy(), height, float(width), leg_length, knees)


def _bent_knees(
    model: pin.Model, data: pin.Data, legs: tuple[list[int], ...], sole_frames: tuple[int, int]
) -> Array:
    """Return joint positions with each knee bent so that it swings its foot backward."""
    positions = np.zeros(model.nv)
    for leg, sole in zip(legs, sole_frames, strict=True):
        J = pin.getFrameJacobian(model, data, sole, pin.LOCAL_WORLD_ALIGNED)
        columns = [model.joints[joint].idx_v for joint in leg]
        # Hip, knee and ankle are the three joints most nearly about y, and the knee lies between.
        knee = sorted(sorted(columns, key=lambda column: -abs(J[4, column]))[:3])[1]
        positions[knee] = -np.sign(J[0, knee]) * 2 * np.arccos(LEG_EXTENSION)
    return positions[6:]
