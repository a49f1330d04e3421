"""The file of a robot's motions on the floor, which lies beside its own."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from surefoot.core.errors import InputError, some
from surefoot.core.files import MAX_JSON_BYTES, parse_json, read_bytes
from surefoot.core.parameters import Schema, validate
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.description.robot_file import built_in_robots
from surefoot.robot.model.robot import Robot

SUFFIX = ".getup.json"
WAYS = "front", "back", "left", "right"
MAX_KEYFRAMES, MAX_MOTIONS = 50, 10
_WEAKER = 0.95  # share of the torque limits that a motion was made for
_OTHER_STANCE = 0.3  # [rad]

Angles = tuple[Annotated[float, Field(ge=-13, le=13)], ...]
Share = Annotated[float, Field(ge=0, le=1)]


class Keyframe(Schema):
    """`pitch` bounds the base's, and `lag` each joint's error, as the search saw them here."""

    duration: Annotated[float, Field(ge=0.02, le=30)]
    positions: Angles
    feedback: Share = 0
    pitch: tuple[float, float] = (-4, 4)
    lag: Angles = ()


class Motion(Schema):
    """`gains` are as in `Keyframes`."""

    keyframes: Annotated[tuple[Keyframe, ...], Field(min_length=1, max_length=MAX_KEYFRAMES)]
    gains: tuple[Angles, Angles] | None = None

    @classmethod
    def through(cls, poses: Array, durations: Array) -> "Motion":
        rows = zip(durations.round(3).tolist(), poses.round(4).tolist(), strict=True)
        frames = tuple(Keyframe(duration=time, positions=pose) for time, pose in rows)
        return cls(keyframes=frames)

    @property
    def poses(self) -> Array:
        return np.array([keyframe.positions for keyframe in self.keyframes])

    @property
    def durations(self) -> Array:
        return np.array([keyframe.duration for keyframe in self.keyframes])


Motions = Annotated[tuple[Motion, ...], Field(max_length=MAX_MOTIONS)]
Poses = tuple[Angles, Angles, Angles, Angles]


class Brace(Schema):
    """The poses are for each of `WAYS`, and `strength` is a share of the springs' stiffness.

    The rest is as in `Bracing`.
    """

    toppling: Poses
    landing: Poses
    easing: Poses
    foresight: Annotated[float, Field(ge=0, le=1)]
    hunch: Annotated[float, Field(ge=0, le=100)]
    strength: Annotated[float, Field(ge=0.05, le=1)]


class MotionFile(Schema):
    """A try at getting up takes the next of its motions. Those from a side only roll it over.

    They start in the pose in which a fall ends: `stance` on the back, and otherwise `rest`.
    `to_rest` leads from the one to the other, for a robot that lies on its front.
    """

    version: Literal[1] = 1
    robot: str
    mass: Annotated[float, Field(gt=0)]
    hip_height: Annotated[float, Field(gt=0)]
    joints: tuple[str, ...]
    servos: tuple[str, ...] = ()
    stance: Angles
    torque_limits: tuple[float, ...]
    rest: Angles
    to_rest: Motion | None = None
    from_back: Motions = ()
    from_front: Motions = ()
    from_left: Motions = ()
    from_right: Motions = ()
    lie_down: Motion | None = None
    brace: Brace | None = None

    @classmethod
    def blank(cls, robot: Robot, rest: Array) -> "MotionFile":
        return cls(
            robot=robot.name,
            mass=round(robot.weight / GRAVITY, 3),
            hip_height=round(robot.hip_height, 4),
            joints=robot.joint_names,
            servos=tuple(robot.servo_names),
            stance=robot.crouch.joints.round(4).tolist(),
            torque_limits=robot.torque_limits.round(3).tolist(),
            rest=rest.round(4).tolist(),
        )

    def pose_on(self, side: str) -> Array:
        """Return that in which the motions from a side start."""
        return np.array(self.rest if side in ("front", "left", "right") else self.stance)

    def starting_from(self, side: str) -> tuple[Motion, ...]:
        return getattr(self, f"from_{side}", ())

    @property
    def motions(self) -> list[Motion]:
        others = filter(None, (self.to_rest, self.lie_down))
        return [*self.from_back, *self.from_front, *self.from_left, *self.from_right, *others]

    @property
    def _poses(self) -> list[Angles]:
        brace = self.brace
        return [self.rest, *((*brace.toppling, *brace.landing, *brace.easing) if brace else ())]

    @model_validator(mode="after")
    def _fits_together(self) -> "MotionFile":
        rows = [self.stance, self.torque_limits, *self._poses]
        for motion in self.motions:
            rows += [*(motion.gains or ()), *(frame.positions for frame in motion.keyframes)]
            rows += [frame.lag for frame in motion.keyframes if frame.lag]
        if any(len(row) != len(self.joints) for row in rows):
            raise ValueError(f"each list of joints' values should have {len(self.joints)} of them")
        return self

    def misfit(self, robot: Robot) -> str:
        """Return how a robot differs from the one that these motions were made for, if it does."""
        if self.joints != robot.joint_names:
            return "has other joints"
        if not robot.resembles(self.mass, self.hip_height):
            return "differs in size or mass"
        if list(self.servos) != robot.servo_names:
            return "has other motors"
        poses = np.vstack(
            [robot.crouch.joints, *self._poses, *(motion.poses for motion in self.motions)]
        )
        lower, upper = robot.position_limits
        flaws = {
            "is weaker in": robot.torque_limits < _WEAKER * np.array(self.torque_limits),
            "has less range in": ((poses < lower - 1e-3) | (poses > upper + 1e-3)).any(axis=0),
            "has another stance in": abs(robot.crouch.joints - self.stance) > _OTHER_STANCE,
        }
        for words, joints in flaws.items():
            if joints.any():
                return f"{words} {some([self.joints[j] for j in np.flatnonzero(joints)])}"
        return ""


def path_beside(robot: Robot) -> Path:
    return robot.path.with_name(robot.name + SUFFIX)


def read_motions(path: Path) -> MotionFile:
    return validate(MotionFile, parse_json(read_bytes(path, MAX_JSON_BYTES), str(path)), str(path))


def motions_of(robot: Robot, given: str = "") -> MotionFile:
    """Return those of the `given` file, the one beside the robot's, or a built-in one that fits.

    If there are none for this robot, raise an `InputError` that says how to make them.
    """
    remedy = f"run: surefoot get-up {robot.source}"
    if given or path_beside(robot).exists():
        try:
            file = read_motions(path := Path(given or path_beside(robot)))
        except InputError as error:
            raise InputError(f"{error}; to make it anew, {remedy}") from None
        if misfit := file.misfit(robot):
            made_for = f"was made for {file.robot:.60}, and this {robot.name} {misfit}"
            raise InputError(f"{path}: {made_for}; {remedy}")
        return file
    for path in (each.with_suffix(SUFFIX) for each in built_in_robots().values()):
        if path.exists() and not (file := read_motions(path)).misfit(robot):
            return file
    raise InputError(f"{robot.name} has no motions for the floor yet; {remedy}")
