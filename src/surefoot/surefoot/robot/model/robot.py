"""A humanoid, ready to be controlled."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from surefoot.core.errors import InputError
from surefoot.core.parameters import rooted
from surefoot.core.poses import CopRegion
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.description.robot_file import (
    RobotFile,
    built_in_robots,
    declaring_file,
    is_robot_file,
    locate,
    read_description,
)
from surefoot.robot.model.body import Body
from surefoot.robot.model.hands import Hand, find_hands
from surefoot.robot.model.inference import infer
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.stance import Stance, find_stances

_log = logging.getLogger(__name__)

_EDGE_ROLL = 0.075  # [rad] by which a foot that cannot roll is tipped onto an edge
_SWAY_ROLL = 0.6 * _EDGE_ROLL  # what the sway may take back of that; the rest is for balance
_SIDE_ROOM = 0.05  # [leg lengths] for such a foot to land further inward, as balance may ask
_SCATTER = 0.1  # [leg lengths] with a CoP region of no width
_LIKE_HEIGHT, _LIKE_MASS = 0.02, 0.05  # shares
# In leg lengths, by the leg's length over the CoM's height. A robot that is mostly legs is a poor
# pendulum: these are what three dozen real humanoids hold in simulation.
_LONGEST_STRIDES = (1.02, 1.12, 1.4), (0.84, 0.42, 0.33)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Robot(Body):
    """A humanoid. Make one with `Robot.load`. `joint_names` are the controlled joints, in the order
    of every joint vector; the others are held at zero. `stance` has their standing positions [rad],
    and `armature` their reflected rotor inertias [kg·m²]. `soles` are the left and the right, each
    with its `link`, its `size` (length, width), and its 4 × 4 `pose` in the link: at the sole's
    centre, x forward and z up. `hands` are the left and the right, or none, each with its `link`
    and its `pose`: at the hand's centre, x along the fingers and z along the thumb. The IMU
    measures in the frame of `imu_link`. For xacro and MJCF, `urdf_path` is a temporary file.

    The other attributes serve Surefoot's own stages and may change.
    """

    _PUBLIC = (
        "load",
        "urdf_path",
        "imu_link",
        "joint_names",
        "stance",
        "armature",
        "soles",
        "hands",
        "torque_limits",
    )

    imu_link: str
    stance: Array
    armature: Array
    hands: tuple[Hand, ...]

    path: Path
    given: RobotFile
    notes: tuple[str, ...]  # what was repaired or assumed
    standing: Stance
    crouch: Stance  # ready for a long step. Gaits, gains and motions on the floor count from it

    def __post_init__(self) -> None:
        for array in (
            self.stance,
            self.crouch.configuration,
            self.armature,
            self.soles[0].pose,
            self.soles[1].pose,
        ):
            array.flags.writeable = False

    @classmethod
    def load(cls, source: str | Path) -> "Robot":
        """Load "reference", "talos", "g1", a robot YAML file, a URDF, a xacro file or an MJCF.

        Each repair to the description is logged as a warning.
        """
        robot = load_quietly(source)
        for note in robot.notes:
            _log.warning("%s: %s", robot.urdf.source.name, note)
        return robot

    @property
    def stamp(self) -> list[bytes | str]:
        return [*super().stamp, self.given.model_dump_json(), self.stance.tobytes()]

    @property
    def urdf_path(self) -> Path:
        return self.urdf.path

    @property
    def name(self) -> str:
        return self.path.stem.removesuffix(".urdf")

    @property
    def source(self) -> str:
        """What loads this robot again, from any folder."""
        built_in = built_in_robots().get(self.name) == self.path
        return self.name if built_in else str(self.path.absolute())

    @property
    def settings(self) -> Mapping[str, Any]:
        """The parameters that its robot file sets."""
        return rooted(self.given.settings, self.path.parent)

    @cached_property
    def hand_sides(self) -> NDArray[np.int64]:
        """For each joint, the side of the hand that it moves, or else −1."""
        sides = np.full(len(self.stance), -1, np.int64)
        for side, hand in enumerate(self.hands):
            sides[hand.joints] = side
        return sides

    @property
    def com_height(self) -> float:
        """That of the crouch, which is the pendulum's and sets the scale of the defaults [m]."""
        return self.crouch.com_height

    @property
    def stance_width(self) -> float:
        return self.crouch.width

    @cached_property
    def gait_width(self) -> float:
        """The distance between the soles' centres while it walks straight ahead [m].

        A foot that cannot roll must not rock from edge to edge. So it steps inside the stance and
        keeps to its outer edge, or outside and to its inner edge: whichever sways less, and fits.
        """
        if self.rolls_ankles:
            return self.stance_width
        shift = 2 * _EDGE_ROLL * self.hip_height
        room = self.stance_width - self.standing.narrowest - _SIDE_ROOM * self.leg_length
        if 2 * self.sole_corner.imag < shift < 2 * room:
            return self.stance_width - min(shift, room)
        return self.stance_width + shift

    @cached_property
    def cop_region(self) -> CopRegion:
        """The admissible CoP region: the part of a sole in which balance can put the ZMP."""
        if self.rolls_ankles:
            return self.bearing
        edge = math.copysign(self.sole_corner.imag, self.stance_width - self.gait_width)
        return CopRegion(self.bearing.offset + 1j * edge, self.bearing.corner.real + 0j)

    @property
    def longest_step_time(self) -> float:
        """The slowest steps on which its feet keep to their edges [s].

        With CoPs w apart, the pendulum sways by w/2·(1 − 1/cosh(ωT/2)) to either side. A foot
        that cannot roll tips with its leg, by that sway over the hip's height.
        """
        half_width = self.gait_width / 2 + self.cop_region.offset.imag
        share = _SWAY_ROLL * self.hip_height / half_width
        if self.rolls_ankles or share >= 1:
            return math.inf
        return 2 * math.acosh(1 / (1 - share)) / self.omega

    @property
    def step_scatter(self) -> float:
        """How far balance moves a step in any walk, because the CoP region is narrow [m]."""
        return max(_SCATTER * self.leg_length - 4 * self.cop_region.corner.imag, 0.0)

    @property
    def stance_base_position(self) -> Array:
        return self.standing.configuration[:3].copy()

    @cached_property
    def hip_height(self) -> float:
        """The height of the hips on straight legs [m]."""
        return self.leg_length + float(self.ankle_in_sole(0, self.legs[0].joints[-1])[2])

    @cached_property
    def com_per_hip(self) -> float:
        """The share of the hips' rise that the CoM follows, as the legs stretch."""
        posture = Posture(self.model, self.crouch.configuration)
        links = [posture.inertia(joint) for joint in self.leg_joints]
        hips = posture.origin(self.legs[0].hip)[2]
        lagging = sum(link.mass * max(1 - link.lever[2] / hips, 0.0) for link in links)
        return float(1 - lagging * GRAVITY / self.weight)

    @cached_property
    def push_off_strength(self) -> float:
        """The share of the weight that one ankle can hold on the edge of its toe, up to 1."""
        ankle = self.legs[0].ankle
        lever = self.sole_corner.real - self.ankle_in_sole(0, ankle)[0]
        return min(float(self.torque_limits[ankle] / (self.weight * lever)), 1.0)

    @cached_property
    def longest_stride(self) -> float:
        """The longest usual step that leaves balance a longer one to take [m]."""
        share = np.interp(self.leg_length / self.com_height, *_LONGEST_STRIDES)
        return float(share * self.leg_length)

    @property
    def walking_speed(self) -> float:
        """An easy pace for a robot of this size, at a Froude number of 0.15² [m/s]."""
        return 0.15 * math.sqrt(GRAVITY * self.hip_height)

    @property
    def omega(self) -> float:
        """The natural frequency √(g/h) of the robot as a linear inverted pendulum [1/s]."""
        return math.sqrt(GRAVITY / self.com_height)

    @cached_property
    def free_inertias(self) -> Array:
        """The inertia that each joint meets when all others are free: the least it can meet."""
        q = self.crouch.configuration
        return 1 / np.diag(pin.computeMinverse(self.model, self.model.createData(), q))[6:]

    @cached_property
    def locked_inertias(self) -> Array:
        """The inertia that each joint meets when all others and the base are held."""
        q = self.crouch.configuration
        return np.diag(pin.crba(self.model, self.model.createData(), q))[6:].copy()

    def resembles(self, mass: float, hip_height: float) -> bool:
        """Whether gaits and policies that were made for such a robot suit this one."""
        as_tall = math.isclose(hip_height, self.hip_height, rel_tol=_LIKE_HEIGHT)
        return as_tall and math.isclose(mass, self.weight / GRAVITY, rel_tol=_LIKE_MASS)

    def __repr__(self) -> str:
        return f"<Robot {self.name}: {self.weight / GRAVITY:.1f} kg, {len(self.stance)} joints>"


def expect_robot(robot: object) -> Robot:
    if not isinstance(robot, Robot):
        raise InputError(f"robot: should be what Robot.load returns, not {robot!r:.60}")
    return robot


def load_quietly(source: str | Path, declared_servos: bool = False) -> Robot:
    """As `Robot.load`, for a caller that tells of the repairs itself.

    With `declared_servos`, a bare description has the servos that it declares.
    """
    given, urdf = read_description(path := locate(source))
    if declared_servos and not is_robot_file(path):
        given = declaring_file(urdf)
    notes = list(urdf.notes)
    body, imu_link = infer(urdf, given, str(path), notes)
    standing, crouch = find_stances(body, given.stance, str(path))
    return Robot(
        **{field.name: getattr(body, field.name) for field in fields(body)},
        imu_link=imu_link,
        stance=standing.configuration[7:].copy(),
        armature=body.model.armature[6:].copy(),
        hands=find_hands(body, standing.configuration, given.hands, str(path)),
        path=path,
        given=given,
        notes=tuple(dict.fromkeys(notes)),
        standing=standing,
        crouch=crouch,
    )
