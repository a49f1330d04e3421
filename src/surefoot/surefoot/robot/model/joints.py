"""Which joints to control, which of them move together, and where the IMU is."""

import re

import numpy as np

from surefoot.core.errors import InputError, some
from surefoot.robot.description.parts import Coupling
from surefoot.robot.description.robot_file import RobotFile
from surefoot.robot.model.legs import Leg
from surefoot.robot.model.skeleton import Skeleton

MAX_CONTROLLED = 100
_NEGLIGIBLE, _SLIGHT, _TRUNK = 0.003, 0.02, 0.15  # shares of the robot's mass that a joint moves
_STUCK = 0.01  # [rad] a joint with no more range than this
_ELBOW = 3  # joints along a limb; a fork any further out is a hand
_LONGEST_LIMB = 7  # joints; any after these are in a hand
_ACCESSORY = re.compile(
    r"finger|thumb|index|middle|ring|pink|little|grip|claw|jaw|eye|lidar|laser|hokuyo|camera|wheel",
    re.IGNORECASE,
)
_IMU = re.compile(r"imu(?!lat|m)|gyro", re.IGNORECASE)
_LONGEST_SPINE = 3  # joints between the pelvis and an IMU; further out is a head or a hand


def find_locked(
    skeleton: Skeleton, legs: tuple[Leg, Leg], given: RobotFile, where: str
) -> list[str]:
    """Return the joints to hold at zero: those that balance cannot use, or that have no motor."""
    needed = {joint for leg in legs for joint in leg.joints}
    beside = {body for leg in legs for body in skeleton.subtrees[leg.joints[0]]} - needed
    if given.locked_joints is None:
        locked = {body for body in skeleton.bodies[1:] if _is_useless(skeleton, body)} - needed
    else:
        locked = {skeleton.names.index(name) for name in given.locked_joints}
    if kept := sorted(locked & needed):
        raise InputError(f'{where}: locked_joints: the legs need "{skeleton.names[kept[0]]}"')
    followers = {body for body in skeleton.bodies[1:] if skeleton.joint(body).mimic} - needed
    locked |= beside | followers
    if (count := len(skeleton.bodies) - 1 - len(locked)) > MAX_CONTROLLED:
        raise InputError(
            f"{where}: locked_joints: {count} joints are left; at most {MAX_CONTROLLED}"
        )
    return [skeleton.names[body] for body in sorted(locked)]


def _is_useless(skeleton: Skeleton, body: int) -> bool:
    joint, carried = skeleton.joint(body), skeleton.carried(body)
    if carried < _NEGLIGIBLE or joint.kind == "prismatic":
        return True
    stuck = joint.kind == "revolute" and max(map(abs, joint.limits[:2])) < _STUCK
    if stuck and _has_ranges(skeleton):
        return True
    limb = [above for above in skeleton.chain(body) if skeleton.carried(above) < _TRUNK]
    in_hand = len(limb) > _LONGEST_LIMB or len(skeleton.children[skeleton.parents[body]]) > 1
    named = _ACCESSORY.search(skeleton.names[body])
    return carried < _SLIGHT and bool(named or (in_hand and len(limb) > _ELBOW))


def _has_ranges(skeleton: Skeleton) -> bool:
    """Whether most joints have a range, so that one of zero width says that a joint is stuck."""
    limits = [skeleton.joint(body).limits for body in skeleton.bodies[1:]]
    return 2 * sum(limit.lower < limit.upper for limit in limits) > len(limits)


def find_couplings(
    skeleton: Skeleton, legs: tuple[Leg, Leg], given: RobotFile, where: str, notes: list[str]
) -> dict[str, Coupling]:
    """Return the joints of the legs that follow another, by a mimic tag or as a rolling knee."""
    names, joints = skeleton.names, [joint for leg in legs for joint in leg.joints]
    in_legs = [names[joint] for joint in joints]
    if given.coupled_joints is not None:
        found = {name: Coupling(**dict(entry)) for name, entry in given.coupled_joints.items()}
    else:
        found = {names[joint]: mimic for joint in joints if (mimic := skeleton.joint(joint).mimic)}
        for leg in legs:
            tagged = any(names[knee] in found for knee in leg.knees)
            if not tagged and (ratio := _rolling_ratio(skeleton, leg)):
                leader, follower = (names[knee] for knee in leg.knees)
                found[follower] = Coupling(leader, ratio)
                notes.append(f"{follower} and {leader} look like one rolling knee; coupled them")
        # A motor beside the leg is locked, so the joint that it drives takes its place.
        if driven := [name for name, coupling in found.items() if coupling.follows not in in_legs]:
            found = {name: coupling for name, coupling in found.items() if name not in driven}
            notes.append(f"no joint of the legs leads {some(driven)}; took that to have a motor")
    for name, coupling in found.items():
        if name not in in_legs or coupling.follows not in set(in_legs) - found.keys():
            raise InputError(
                f'{where}: coupled_joints: "{name}" follows "{coupling.follows}"; both should be '
                "between the pelvis and a foot, and the second should follow no other"
            )
    return found


def _rolling_ratio(skeleton: Skeleton, leg: Leg) -> float:
    """Two knee joints roll on each other if they are close, parallel and alike. Else return 0."""
    if len(leg.knees) != 2:
        return 0.0
    hip, top, bottom, ankle = skeleton.origins[[leg.hip, *leg.knees, leg.ankle]]
    first, second = (skeleton.joint(knee).limits for knee in leg.knees)
    close = 4 * np.linalg.norm(top - bottom) < np.linalg.norm(hip - ankle)
    alike = abs(first.upper - first.lower - second.upper + second.lower) < 0.05
    cosine = skeleton.axes[leg.knees[0]] @ skeleton.axes[leg.knees[1]]
    return float(np.sign(cosine)) if close and alike and abs(cosine) > 0.999 else 0.0


def find_imu(skeleton: Skeleton, legs: tuple[Leg, Leg]) -> str:
    """Return the link declared or named as an IMU that is nearest to the pelvis, or the root."""
    declared = skeleton.urdf.imu_links
    spine = set(skeleton.chain(skeleton.parents[legs[0].joints[0]]))
    in_legs = {body for leg in legs for body in skeleton.subtrees[leg.joints[0]]}
    found = [
        (len(spine ^ set(skeleton.chain(body))), "imu" not in link.casefold(), link)
        for link, body in skeleton.body_of.items()
        if (link in declared if declared else _IMU.search(link))
        and body not in in_legs
        and skeleton.carried(body) > _TRUNK
    ]
    return min(found)[2] if found and min(found)[0] <= _LONGEST_SPINE else skeleton.urdf.root_link
