"""The standing postures: a tall stance, and a crouch as deep as the motors and ranges allow."""

import math
from dataclasses import astuple, dataclass

import numpy as np
import pinocchio as pin
import scipy

from surefoot.core.errors import InputError, some
from surefoot.core.memo import remembered
from surefoot.core.signals import Array, Side
from surefoot.robot.description.robot_file import StanceEntry
from surefoot.robot.model.arms import hang_arm
from surefoot.robot.model.body import Body
from surefoot.robot.model.posture import Posture

_BENDS = 0.85, 0.75, 0.65, 0.55, 0.45  # [rad] of a knee, the best first
TALL = 0.36  # [rad] of a knee in the stance; a straighter one could no longer move the hip
_KNEE_LOAD = 0.55  # share of a knee's torque that standing on one leg may take
_STRIDE_ROOM = 0.25  # [rad] that hip, knee and ankle need each way, to take a stride
_CROUCHED = 0.3  # [rad] a knee that is so bent at zero shows which way it bends
# Shares of the leg's length.
_FOOT_GAP = 0.12  # least room between the soles when standing
_NEAR = 0.03  # least room between the legs, ever
_LEG_GAP = 0.08  # by which the stance is wider than that
_THIGH = 0.25  # below the hips, where the legs begin to move apart with the feet
_MOST_OFF = 0.03  # from a given width; and in radians, from a bend
# A leg of five joints cannot both stand flat and choose its sole's y and yaw, so these yield.
_SOFT, _TOLERANCE = 0.003, 1e-3
_SOLE_WEIGHTS = np.array([1.0, _SOFT, 1.0, 1.0, 1.0, _SOFT])


@dataclass(frozen=True, eq=False)
class Stance:
    """The robot upright on level soles at y = ±`width`/2, with its CoM midway between the CoPs."""

    configuration: Array
    com_height: float
    width: float
    narrowest: float  # the width at which the legs come close to touching
    knee_bend: float  # negative if the knees point backward
    extension: float  # hip-to-ankle distance, as a share of the straight leg's

    @property
    def joints(self) -> Array:
        return self.configuration[7:]


def find_stances(body: Body, given: StanceEntry, where: str) -> list[Stance]:
    """Return the stance and the crouch. They are one if the bend is given, and on servos, since a
    straight leg cannot make up for one that sags.
    """
    inputs = *body.stamp, given.model_dump_json(), str(body.walks_on_servos)
    found = remembered(inputs, lambda: [astuple(each) for each in _find(body, given, where)])
    return [Stance(np.array(configuration), *sizes) for configuration, *sizes in found]


def _find(body: Body, given: StanceEntry, where: str) -> tuple[Stance, Stance]:
    posture, posed = _upper_body(body, given, where)
    width = given.width or _natural_width(body, posture)
    bend = _choose_bend(body, posture, given, width, where)
    _stand(body, posture, width, bend)
    narrowest = _narrowest(body, posture)
    width = given.width or max(width, narrowest + _LEG_GAP * body.leg_length)
    for arm in body.arms:
        if not {*arm} & {*posed}:
            hang_arm(body, posture, arm)
    if not _stand(body, posture, width, bend):
        raise InputError(f"{where}: stance: {_obstacle(body, posture)}")
    width = _width(body, posture)
    if given.width and (
        width < narrowest or abs(width - given.width) > _MOST_OFF * body.leg_length
    ):
        allowed = f"at least {narrowest:.3f}" if width < narrowest else f"{width:.3f}"
        raise InputError(f"{where}: stance.width: the nearest that the legs allow is {allowed}")
    crouch, tall = _measured(body, posture, narrowest, bend), math.copysign(TALL, bend)
    if given.knee_bend or body.walks_on_servos or not _stand(body, posture, width, tall):
        return crouch, crouch
    return _measured(body, posture, narrowest, tall), crouch


def _measured(body: Body, posture: Posture, narrowest: float, bend: float) -> Stance:
    origins = np.array([posture.origin(joint) for joint in body.legs[0].joints])
    extension = float(np.linalg.norm(origins - origins[-1], axis=1).max() / body.leg_length)
    height, width = float(posture.com[2]), _width(body, posture)
    return Stance(posture.q.copy(), height, width, narrowest, bend, extension)


def _upper_body(body: Body, given: StanceEntry, where: str) -> tuple[Posture, list[int]]:
    """Rest each joint near zero, unless its position is given. Also return those that are."""
    positions, posed, (lower, upper) = body.resting(0.0), [], body.position_limits
    for name, position in given.joints.items():
        joint = body.joint_names.index(name) if name in body.joint_names else None
        if joint is None or joint in body.leg_joints:
            raise InputError(f'{where}: stance.joints: "{name}" is locked, or in a leg')
        if not lower[joint] <= position <= upper[joint]:
            limits = f"from {lower[joint]:.3g} to {upper[joint]:.3g}, in radians"
            raise InputError(f"{where}: stance.joints.{name}: should be {limits}")
        positions[joint] = position
        posed.append(joint)
    (posture := Posture(body.model)).move(list(range(len(positions))), positions)
    return posture, posed


def _width(body: Body, posture: Posture) -> float:
    left, right = (posture.frame(sole).translation[1] for sole in body.sole_frames)
    return float(left - right)


def _natural_width(body: Body, posture: Posture) -> float:
    """Return the width at zero, unless the legs are splayed there or the soles too close."""
    least = 2 * body.sole_corner.imag + _FOOT_GAP * body.leg_length
    left, right = (posture.origin(leg.hip)[1] for leg in body.legs)
    return max(min(_width(body, Posture(body.model)), left - right + least), least)


def _choose_bend(
    body: Body, posture: Posture, given: StanceEntry, width: float, where: str
) -> float:
    forward = given.knees == "forward" if given.knees else _knees_point_forward(body)
    rated = []
    for size in [given.knee_bend] if given.knee_bend else _BENDS:
        bend = size if forward else -size
        if _stand(body, posture, width, bend):
            rated.append((_strain(body, posture), bend))
            if rated[-1][0] <= 1:
                break
    if not rated:
        raise InputError(f"{where}: stance: {_obstacle(body, posture)}")
    return min(rated)[1]


def _knees_point_forward(body: Body) -> bool:
    """They do, unless the limits forbid it or the pose at zero says otherwise."""
    leg, (lower, upper) = body.legs[0], body.position_limits
    knee, straight, flexing = leg.knees[0], leg.straight[0], leg.flexing[0]
    backward, forward = sorted((np.array([lower[knee], upper[knee]]) - straight) / flexing)
    if min(forward, -backward) < 1.5 * _BENDS[0]:
        return bool(forward > -backward)
    return bool(-straight / flexing > -_CROUCHED)


def _stand(body: Body, posture: Posture, width: float, bend: float) -> bool:
    """Move the base and the legs toward such a stance, and return whether they get there."""
    legs, knees = body.leg_joints, [knee for leg in body.legs for knee in leg.knees]
    posture.move(knees, bent := np.hstack([leg.straight + bend * leg.flexing for leg in body.legs]))
    offsets = np.array([gear.offset for gear in body.gears])

    def misfit(values: Array) -> Array:
        posture.move(legs, values[3:], base=values[:3])
        errors = [posture.com[:2] - (body.bearing.offset.real, 0.0)]
        for side, sole in zip(Side, map(posture.frame, body.sole_frames), strict=True):
            off = sole.translation - (0.0, side.sign * width / 2, 0.0)
            errors.append(_SOLE_WEIGHTS * np.r_[off, pin.log3(sole.rotation)])
        errors.append(body.gear_matrix @ posture.joints - offsets)
        return np.concatenate(
            [*errors, _SOFT * (posture.joints[knees] - bent), _SOFT**2 * values[3:] / 3]
        )

    lower, upper = body.search_limits
    low, high = np.r_[[-np.inf] * 3, lower[legs]], np.r_[[np.inf] * 3, upper[legs]]
    start = np.clip(np.r_[posture.q[:3], posture.joints[legs]], low + 1e-3, high - 1e-3)
    fit = scipy.optimize.least_squares(misfit, start, bounds=(low, high), gtol=1e-14, max_nfev=100)
    flat = abs(misfit(fit.x)).max() < _TOLERANCE
    bends = [(posture.joints[leg.knees] - leg.straight) / leg.flexing for leg in body.legs]
    return bool(flat and abs(np.mean(bends[0]) + np.mean(bends[1]) - 2 * bend) < 2 * _MOST_OFF)


def _narrowest(body: Body, posture: Posture) -> float:
    """Return the width at which the left leg's collision shapes come near the middle."""
    width, leg = _width(body, posture), body.legs[0]
    points = [np.array([[0.0, width / 2 - body.sole_corner.imag, 0.0]])]
    for shape in leg.shapes:
        T = posture.link(shape.link)
        points.append(shape.extremes(T.rotation, np.array([0.0, -1.0, 0.0])) + T.translation)
    _, y, z = np.vstack(points).T
    lever = 1 - z / posture.origin(leg.hip)[2]  # each point's share of a move of the sole
    room = (y - _NEAR * body.leg_length / 2)[lever > _THIGH] / lever[lever > _THIGH]
    return float(width - 2 * room.min())


def _strain(body: Body, posture: Posture) -> float:
    """Return how hard a stance is on the knees' torque or on a joint's range. Up to 1 is fine."""
    model, data, q, strains = body.model, posture.data, posture.q, []
    for leg, sole in zip(body.legs, body.sole_frames, strict=True):
        J = pin.computeFrameJacobian(model, data, q, sole, pin.LOCAL_WORLD_ALIGNED)
        ground = body.weight * (J[2] - body.bearing.offset.real * J[4])
        load = abs(pin.computeGeneralizedGravity(model, data, q) - ground)[6:] / body.torque_limits
        room = _room(body, posture)
        least = min(*room[[leg.hip, leg.ankle]], room[leg.knees].sum())
        strains += [load[leg.knees].max() / _KNEE_LOAD, 2 - least / _STRIDE_ROOM]
    return float(max(strains))


def _room(body: Body, posture: Posture) -> Array:
    lower, upper = body.position_limits
    return np.minimum(posture.joints - lower, upper - posture.joints)


def _obstacle(body: Body, posture: Posture) -> str:
    """Say why an attempt is no stance."""
    room = _room(body, posture)
    stopped = [body.joint_names[joint] for joint in body.leg_joints if room[joint] < 0.01]
    problem = "the legs cannot put both soles flat under the body with bent knees"
    if stopped:
        return f"{problem}, for the limits of {some(stopped)}; correct them in a robot file"
    return f"{problem}; check the feet and the stance in a robot file"
