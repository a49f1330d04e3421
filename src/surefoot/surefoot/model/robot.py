"""A humanoid, ready to be controlled."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pinocchio as pin

from surefoot.errors import InputError, install_hint, unknown
from surefoot.files import resolve
from surefoot.model.robot_file import RobotFile, locate, read_robot_file
from surefoot.model.soles import Sole, add_sole_frame, find_sole
from surefoot.model.stance import find_stance, leg_joints
from surefoot.model.urdf import Urdf
from surefoot.signals import GRAVITY, Array

ARMATURE_PER_TORQUE = 3e-4  # [kg·m² / N·m] URDFs give no rotor inertia; it grows with torque
_LONGEST_LEVER = 1.0  # [m] an effort beyond the robot's weight at this lever is a placeholder
_COM_HEIGHTS = 0.1, 4.0  # [m] within which the scaled defaults keep their bounds


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Robot:
    """A humanoid. Make one with `Robot.load`.

    Public attributes:
        urdf_path: The URDF that it was built from.
        imu_link: The link in whose frame the IMU measures.
        joint_names: The controlled joints, in the order of every joint vector.
            The other joints are held at zero.
        stance: Joint positions when standing [rad].
        armature: Reflected rotor inertias [kg·m²].
        soles: The left and the right sole.

    The other attributes serve Surefoot's own stages and may change.
    """

    urdf_path: Path
    imu_link: str
    joint_names: tuple[str, ...]
    stance: Array
    armature: Array
    soles: tuple[Sole, Sole]

    name: str
    urdf: Urdf
    model: pin.Model
    sole_frames: tuple[int, int]
    legs: tuple[list[int], list[int]]  # indices into joint vectors, hip to ankle
    knees: list[int]
    stance_base_position: Array
    stance_width: float
    com_height: float
    leg_length: float

    def __post_init__(self) -> None:
        for array in (self.stance, self.armature, self.soles[0].pose, self.soles[1].pose):
            array.flags.writeable = False

    @classmethod
    def load(cls, source: str | Path) -> "Robot":
        """Load "reference", "talos", "g1", a robot YAML file or a URDF."""
        path = locate(source)
        description = read_robot_file(path)
        urdf = Urdf(_find_urdf(description, path))
        _check_names(description, urdf, path)
        model = urdf.build_model(description.locked_joints)
        _complete_inertias(model, urdf.path)

        shapes = urdf.shapes("collision")
        left, right = (
            find_sole(model, foot, shapes, f"{path}: feet.{side}")
            for side, foot in description.feet
        )
        frames = (
            add_sole_frame(model, left, "sole:left"),
            add_sole_frame(model, right, "sole:right"),
        )
        left_leg, right_leg = leg_joints(model, frames)
        if min(len(left_leg), len(right_leg)) < 6:
            raise InputError(
                f"{path}: feet: the legs have {len(left_leg)} and {len(right_leg)} joints "
                "of their own; each needs at least 6"
            )
        stance = find_stance(model, frames, max(left.size[1], right.size[1]), str(path))
        if not _COM_HEIGHTS[0] <= stance.com_height <= _COM_HEIGHTS[1]:
            raise InputError(
                f"{urdf.path}: the centre of mass stands {stance.com_height:.3g} m high, outside "
                f"{_COM_HEIGHTS[0]} to {_COM_HEIGHTS[1]} m; give lengths in metres"
            )
        return cls(
            urdf_path=urdf.path,
            imu_link=description.imu_link or urdf.root_link,
            joint_names=tuple(model.names[2:]),
            stance=stance.joint_positions,
            armature=model.armature[6:].copy(),
            soles=(left, right),
            name=path.stem,
            urdf=urdf,
            model=model,
            sole_frames=frames,
            legs=([joint - 2 for joint in left_leg], [joint - 2 for joint in right_leg]),
            knees=stance.knees,
            stance_base_position=stance.base_position,
            stance_width=stance.width,
            com_height=stance.com_height,
            leg_length=stance.leg_length,
        )

    @property
    def weight(self) -> float:
        """[N]"""
        return pin.computeTotalMass(self.model) * GRAVITY

    @property
    def omega(self) -> float:
        """The natural frequency √(g/h) of the robot as a linear inverted pendulum [1/s]."""
        return math.sqrt(GRAVITY / self.com_height)

    @property
    def torque_limits(self) -> Array:
        return self.model.effortLimit[6:].copy()

    @cached_property
    def free_inertias(self) -> Array:
        """The inertia that each joint meets when all others are free: the least it can meet."""
        q = pin.neutral(self.model)
        q[7:] = self.stance
        return 1 / np.diag(pin.computeMinverse(self.model, self.model.createData(), q))[6:]

    @property
    def sole_corner(self) -> complex:
        """The front left corner of the rectangle that both soles cover, from its centre [m]."""
        return complex(*np.minimum(self.soles[0].size, self.soles[1].size)) / 2

    def __repr__(self) -> str:
        return f"<Robot {self.name}: {self.weight / GRAVITY:.1f} kg, {len(self.stance)} joints>"


def _find_urdf(description: RobotFile, path: Path) -> Path:
    if found := resolve(description.urdf, path.resolve().parent):
        return found
    remedy = "give a path from this file's folder, or a package:// URI"
    if description.urdf.startswith("package://example-robot-data/"):
        remedy = install_hint("robots")
    raise InputError(f'{path}: urdf: no file "{description.urdf}"; {remedy}')


def _check_names(description: RobotFile, urdf: Urdf, path: Path) -> None:
    links = {f"feet.{side}": foot.link for side, foot in description.feet}
    links["imu_link"] = description.imu_link or urdf.root_link
    for key, link in links.items():
        if link in urdf.links:
            continue
        problem = unknown("link", link, urdf.links)
        if key != "imu_link" and "feet" not in description.model_fields_set:
            problem = f'no REP-120 frame "{link}"; name the feet\'s links in a robot YAML file'
        raise InputError(f"{path}: {key}: {problem}")
    for joint in description.locked_joints:
        if joint not in urdf.joints:
            raise InputError(f"{path}: locked_joints: {unknown('joint', joint, urdf.joints)}")


def _complete_inertias(model: pin.Model, path: Path) -> None:
    """Add rotor inertias, and give each body an inertia that a real body could have."""
    if pin.computeTotalMass(model) <= 0:
        raise InputError(f"{path}: the robot has no mass; give its links <inertial> elements")
    plausible = pin.computeTotalMass(model) * GRAVITY * _LONGEST_LEVER
    model.armature[6:] = ARMATURE_PER_TORQUE * np.minimum(model.effortLimit[6:], plausible)
    for joint in range(1, model.njoints):
        body = model.inertias[joint]
        moments, axes = np.linalg.eigh(body.inertia)
        # The second moments of mass along the principal axes cannot be negative.
        spread = np.maximum(moments.sum() / 2 - moments, 1e-8)
        inertia = axes @ np.diag(spread.sum() - spread) @ axes.T
        model.inertias[joint] = pin.Inertia(max(body.mass, 1e-6), body.lever, inertia)
