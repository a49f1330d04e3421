"""The standing posture: knees as bent as the motors and the joints' ranges allow."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin
from scipy.optimize import least_squares

from surefoot.description.robot_file import StanceEntry
from surefoot.errors import InputError, some
from surefoot.model.arms import hang_arms, resting
from surefoot.model.body import Body
from surefoot.model.multibody import link_frame
from surefoot.signals import Array, Side

_BENDS = 0.85, 0.75, 0.65, 0.55, 0.45  # [rad] of a knee, the best first
_KNEE_LOAD = 0.55  # share of a knee's torque that standing on one leg may take
_STRIDE_ROOM = 0.25  # [rad] that hip and ankle need each way, to pitch in a stride
_CROUCHED = 0.3  # [rad] a knee that is so bent at zero shows which way it bends
# Shares of the leg's length.
_FOOT_GAP = 0.12  # least room between the soles when standing
_NEAR = 0.03  # least room between the legs, ever
_LEG_GAP = 0.08  # by which the stance is wider than that
_THIGH = 0.25  # below the hips, where the legs begin to move apart with the feet
# A leg of five joints cannot both stand flat and choose its sole's y and yaw, so these yield.
_SOLE_WEIGHTS = np.array([1.0, 0.003, 1.0, 1.0, 1.0, 0.003])
_SOFT, _TOLERANCE = 0.003, 1e-3


@dataclass(frozen=True, eq=False)
class Stance:
    """The robot upright on level soles at y = ±`width`/2, with its CoM above its treads' centre."""

    configuration: Array
    com_height: float
    width: float
    narrowest: float  # the width at which the legs come close to touching
    knee_bend: float  # negative if the knees point backward
    extension: float  # hip-to-ankle distance, as a share of the straight leg's


def find_stance(body: Body, given: StanceEntry, where: str) -> Stance:
    q, data = body.neutral(), body.model.createData()
    fixed = _pose_upper_body(body, given, q, where)
    pin.framesForwardKinematics(body.model, data, q)
    left, right = (data.oMf[sole].translation[1] for sole in body.sole_frames)
    hips = [data.oMi[leg.hip + 2].translation[1] for leg in body.legs]
    least = 2 * body.sole_corner.imag + _FOOT_GAP * body.leg_length
    width = given.width or max(min(left - right, hips[0] - hips[1] + least), least)
    forward = given.knees == "forward" if given.knees else _knees_point_forward(body)

    rated = []
    for bend in [given.knee_bend] if given.knee_bend else _BENDS:
        if stance := _fit(body, data, q, width, bend if forward else -bend):
            rated.append((_strain(body, data, stance.configuration), stance))
            if rated[-1][0] <= 1:
                break
    if not rated:
        raise InputError(f"{where}: stance: {_obstacle(body, q)}")
    stance = min(rated, key=lambda pair: pair[0])[1]
    q, bend = stance.configuration.copy(), stance.knee_bend
    width = given.width or max(width, stance.narrowest + _LEG_GAP * body.leg_length)
    stance = _fit(body, data, q, width, bend) or stance
    hang_arms(body, q := stance.configuration.copy(), fixed)
    return _fit(body, data, q, stance.width, bend) or stance


def _pose_upper_body(body: Body, given: StanceEntry, q: Array, where: str) -> list[int]:
    """Rest each joint near zero, unless its position is given. Return those that are given."""
    q[7:], fixed, (lower, upper) = resting(body, q[7:]), [], body.position_limits
    for name, position in given.joints.items():
        joint = body.model.getJointId(name) - 2
        if not body.model.existJointName(name) or joint in body.leg_joints:
            raise InputError(f'{where}: stance.joints: "{name}" is locked, or in a leg')
        if not lower[joint] <= position <= upper[joint]:
            limits = f"from {lower[joint]:.3g} to {upper[joint]:.3g}, in radians"
            raise InputError(f"{where}: stance.joints.{name}: should be {limits}")
        q[7 + joint] = position
        fixed.append(joint)
    return fixed


def _knees_point_forward(body: Body) -> bool:
    """They do, unless the limits forbid it or the pose at zero says otherwise."""
    leg, (lower, upper) = body.legs[0], body.position_limits
    knee, straight, flexing = leg.knees[0], leg.straight[0], leg.flexing[0]
    backward, forward = sorted((np.array([lower[knee], upper[knee]]) - straight) / flexing)
    if min(forward, -backward) < 1.5 * _BENDS[0]:
        return bool(forward > -backward)
    return bool(-straight / flexing > -_CROUCHED)


def _fit(body: Body, data: pin.Data, q: Array, width: float, bend: float) -> Stance | None:
    """Solve for the base's position and the legs. `q` gives the rest, and keeps the attempt."""
    model, (lower, upper) = body.model, body.position_limits
    knees = [7 + knee for leg in body.legs for knee in leg.knees]
    q[knees] = bent = np.hstack([leg.straight + bend * leg.flexing for leg in body.legs])
    free = [0, 1, 2] + [7 + joint for joint in body.leg_joints]
    targets = [pin.SE3(np.eye(3), np.array([0, side.sign * width / 2, 0])) for side in Side]

    def misfit(values: Array) -> Array:
        q[free] = values
        com = pin.centerOfMass(model, data, q)[:2] - (body.tread.offset.real, 0.0)
        pin.updateFramePlacements(model, data)
        errors = [targets[side].actInv(data.oMf[body.sole_frames[side]]) for side in Side]
        soles = [np.r_[error.translation, pin.log3(error.rotation)] for error in errors]
        gears = [q[7 + g.follower] - g.ratio * q[7 + g.leader] - g.offset for g in body.gears]
        soft = _SOFT * np.r_[q[knees] - bent, 1e-3 * values[3:]]
        return np.concatenate([com, *(_SOLE_WEIGHTS * soles), gears, soft])

    bounds = np.r_[np.full(7, -np.inf), lower][free], np.r_[np.full(7, np.inf), upper][free]
    start = np.clip(q[free], bounds[0] + 1e-3, bounds[1] - 1e-3)
    fit = least_squares(misfit, start, bounds=bounds, gtol=1e-14, max_nfev=100)
    if abs(misfit(fit.x)).max() > _TOLERANCE:
        return None
    left, right = (data.oMf[sole].translation[1] for sole in body.sole_frames)
    origins = np.array([data.oMi[joint + 2].translation for joint in body.legs[0].joints])
    extension = np.linalg.norm(origins - origins[-1], axis=1).max() / body.leg_length
    width, height = float(left - right), float(data.com[0][2])
    return Stance(q.copy(), height, width, _narrowest(body, data, width), bend, float(extension))


def _narrowest(body: Body, data: pin.Data, width: float) -> float:
    """Return the width at which the left leg's collision shapes come near the middle."""
    points = [np.array([[0.0, width / 2 - body.sole_corner.imag, 0.0]])]
    for shape in body.leg_shapes:
        frame = link_frame(body.model, shape.link)
        if frame.parentJoint - 2 in body.legs[0].joints:
            T = data.oMi[frame.parentJoint] * frame.placement
            points.append(shape.extremes(T.rotation, -np.eye(3)[1]) + T.translation)
    _, y, z = np.vstack(points).T
    lever = 1 - z / data.oMi[body.legs[0].hip + 2].translation[2]  # its share of the sole's move
    room = (y - _NEAR * body.leg_length / 2)[lever > _THIGH] / lever[lever > _THIGH]
    return float(width - 2 * room.min())


def _strain(body: Body, data: pin.Data, q: Array) -> float:
    """Return how hard a stance is on the knees' torque or on a joint's range. Up to 1 is fine."""
    model, (lower, upper) = body.model, body.position_limits
    room, strains = np.minimum(q[7:] - lower, upper - q[7:]), []
    for leg, sole in zip(body.legs, body.sole_frames, strict=True):
        J = pin.computeFrameJacobian(model, data, q, sole, pin.LOCAL_WORLD_ALIGNED)
        ground = body.weight * (J[2] - body.tread.offset.real * J[4])
        load = abs(pin.computeGeneralizedGravity(model, data, q) - ground)[6:] / body.torque_limits
        strains.append(load[leg.knees].max() / _KNEE_LOAD)
        strains.append(2 - room[[leg.hip, leg.ankle]].min() / _STRIDE_ROOM)
    return float(max(strains))


def _obstacle(body: Body, q: Array) -> str:
    """Say why the attempt `q` is no stance."""
    lower, upper = body.position_limits
    room = np.minimum(q[7:] - lower, upper - q[7:])
    stopped = [body.model.names[joint + 2] for joint in body.leg_joints if room[joint] < 0.01]
    problem = "the legs cannot put both soles flat under the body with bent knees"
    if stopped:
        return f"{problem}, for the limits of {some(stopped)}; correct them under limits"
    return f"{problem}; check the feet and the stance in a robot file"
