"""A robot as seen from the side, with only the joints that pitch its hips, knees and ankles."""

import cmath
import math

import numpy as np
import pinocchio as pin

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.robot.config import Config
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.tools.optimal.walker import HUMAN, Footwork, Ground, Range, Segment, Walker

# What the controller needs left over, to balance with. All are shares.
_TORQUE_USE, _SPEED_USE = 0.8, 0.8
_LEAST_BEND = 0.5  # of the knee's bend in the stance
_STEP_TIMES = 0.85, 1.15  # of its own, since the sway from side to side is not in the plane
_LIFT = 0.5  # of its own
_SUPPORTS = 0.75, 1.25  # of the weight
_ANGLE_MARGIN, _LEAN, _ROLL = 0.05, 0.02, 0.45  # [rad]
_SINK = 0.005  # [hip heights] of a point that bears the whole weight
_LEAST_PITCH = 0.7  # of a joint's axis, along y


def reduce(robot: Robot, config: Config) -> Walker:
    """All other joints are held as in the stance. Both legs are taken to be as the left one."""
    leg, posture = robot.legs[0], Posture(robot.model, robot.crouch.configuration)
    if len(leg.knees) > 1:
        raise InputError(f"{robot.path}: its legs have {len(leg.knees)} knees; the plane has one")
    joints = [leg.hip, leg.knees[0], leg.ankle]
    hip, knee, ankle = [_in_plane(posture.origin(joint)) for joint in joints]
    # How far each segment is turned in the stance, from where the walker's angles are zero.
    turns = np.array([cmath.phase(1j * (knee - hip)), cmath.phase(1j * (ankle - knee)), 0.0])
    pitches = _pitches(robot, posture, joints)

    trunk, thigh, shank, foot = _segments(robot, posture, joints, turns)
    sole = _in_plane(posture.frame(robot.sole_frames[0]).translation) - ankle
    height = abs(knee - hip) + abs(ankle - knee) - sole.imag
    pace = math.sqrt(height / HUMAN.height)
    roll = _ROLL * config.gait.heel_to_toe
    return Walker(
        name=robot.name,
        trunk=trunk,
        leg=(thigh, shank, foot),
        knee=-1j * abs(knee - hip),
        ankle=-1j * abs(ankle - knee),
        heel=sole - robot.sole_corner.real,
        toe=sole + robot.sole_corner.real,
        ground=Ground(
            stiffness=robot.weight / (_SINK * height) ** 2,
            damping=HUMAN.ground.damping / pace,
            friction=config.whole_body.friction,
            slip=2 * HUMAN.ground.slip * pace,
        ),
        armatures=tuple(robot.armature[joints].tolist()),
        hip_heights=(0.6 * height, 1.5 * height),
        leans=(-_LEAN, _LEAN),
        angles=_ranges(robot, joints, np.diff(turns, prepend=0.0), pitches),
        rates=tuple((_SPEED_USE * robot.model.velocityLimit[6:][joints]).tolist()),
        torques=tuple((_TORQUE_USE * robot.torque_limits[joints]).tolist()),
        step_times=_shares(_STEP_TIMES, config.gait.step_time),
        footwork=Footwork(
            config.gait.double_support, _LIFT * config.gait.swing_height, roll, _SUPPORTS
        ),
    )


def _segments(robot: Robot, posture: Posture, joints: list[int], turns: Array) -> list[Segment]:
    """Return the trunk, and what each of the hip, the knee and the ankle moves."""
    moved = {joint + 2 for each in robot.legs for joint in each.joints if joint >= each.hip}
    trunk = [body for body in range(BASE, robot.model.njoints) if body not in moved]
    segments = [_segment(posture, trunk, _in_plane(posture.origin(joints[0])), 0.0)]
    for first, end, turn in zip(joints, [*joints[1:], math.inf], turns, strict=True):
        bodies = [joint + 2 for joint in robot.legs[0].joints if first <= joint < end]
        segments.append(_segment(posture, bodies, _in_plane(posture.origin(first)), turn))
    return segments


def _ranges(
    robot: Robot, joints: list[int], standing: Array, pitches: Array
) -> tuple[Range, Range, Range]:
    """Return those of the walker's angles, which are `standing` in the stance."""
    ends = np.array(robot.search_limits)[:, joints] - robot.crouch.joints[joints]
    low, high = np.sort(standing + pitches * ends, axis=0)
    low, high = low + _ANGLE_MARGIN, high - _ANGLE_MARGIN
    (low if standing[1] > 0 else high)[1] = _LEAST_BEND * standing[1]
    hip, knee, ankle = zip(low.tolist(), high.tolist(), strict=True)
    return hip, knee, ankle


def _shares(shares: Range, whole: float) -> Range:
    return shares[0] * whole, shares[1] * whole


def _in_plane(point: Array) -> complex:
    return complex(point[0], point[2])


def _pitches(robot: Robot, posture: Posture, joints: list[int]) -> Array:
    """Return 1 for each joint that turns counter-clockwise in the plane, and else −1."""
    J = pin.computeJointJacobians(robot.model, posture.data, posture.q)
    pitches = -J[4, 6:][joints]
    for joint in np.array(joints)[abs(pitches) < _LEAST_PITCH]:
        name = robot.joint_names[joint]
        raise InputError(f"{robot.path}: {name} does not turn in the sagittal plane")
    return np.sign(pitches)


def _segment(posture: Posture, bodies: list[int], origin: complex, turn: float) -> Segment:
    inertia = sum((posture.inertia(body - 2) for body in bodies), pin.Inertia.Zero())
    centre = (_in_plane(inertia.lever) - origin) * cmath.rect(1.0, -turn)
    return Segment(inertia.mass, inertia.inertia.item(1, 1), centre)
