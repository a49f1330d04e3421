"""A motion in the few numbers that a search varies."""

from typing import NamedTuple

import numpy as np

from surefoot.core.signals import Array
from surefoot.planning.recovery.defaults import least_times
from surefoot.planning.recovery.keyframes import Keyframes
from surefoot.robot.model.anatomy import TO_THE_ELBOW, floor_limits
from surefoot.robot.model.gains import floor_gains
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.symmetry import Symmetry, joint_axes, sided_arms

_PITCHES = 0.8  # least cosine between a wrist's axis and the leftward one
_QUICKEST = 0.6  # [1/ω] of a keyframe
_TURNING, _DAMPING = 0.5, 0.6  # the share of a lean that the ankles turn back; the sway's ratio


class Sketch(NamedTuple):
    """Each keyframe has a row of `angles` from the stance, a duration and a share of feedback.

    `gains` has a column for each angle, and `start` are the angles before the first keyframe.
    """

    start: Array
    angles: Array
    durations: Array
    feedback: Array
    gains: Array

    @property
    def end(self) -> Array:
        return self.angles[-1] if len(self.angles) else self.start

    def then(self, angles: Array, duration: float, feedback: float = 0.0) -> "Sketch":
        return self._replace(
            angles=np.vstack([self.angles, angles]),
            durations=np.append(self.durations, duration),
            feedback=np.append(self.feedback, feedback),
        )


class Freedom:
    """What a search may move. Each row of `motions` turns a joint, with any twin and followers.

    With no `mirror`, each side moves by itself. The legs keep to their planes unless they `splay`.
    `wrists` are the rows that fold a hand.
    """

    def __init__(
        self, robot: Robot, mirror: Symmetry | None, splay: bool = False, neck: bool = False
    ) -> None:
        parts, sides = spine(robot), 1 if mirror else 2
        joints = []
        for leg in robot.legs[:sides]:
            joints += [leg.ankle, leg.hip, *leg.knees]
            joints += [j for j in leg.joints if splay and j < leg.knees[0] and j != leg.hip]
        axes, arms = joint_axes(robot), sided_arms(robot)[:sides]
        joints += [j for arm in arms for j in arm[:TO_THE_ELBOW]]
        wrists = [[j for j in arm[TO_THE_ELBOW:] if abs(axes[j, 1]) > _PITCHES][:1] for arm in arms]
        joints += [j for wrist in wrists for j in wrist]
        joints += [j for j in parts.waist + parts.neck * neck if not mirror or j in mirror.pitching]
        self.joints = joints = [j for j in joints if j not in [g.follower for g in robot.gears]]
        self.wrists = [joints.index(j) for wrist in wrists for j in wrist if j in joints]
        spread = mirror.spread if mirror else np.eye(len(robot.stance)).__getitem__
        self.robot, self.motions = robot, np.array([spread(joint) for joint in joints])
        for gear in robot.gears:
            self.motions[:, gear.follower] = gear.ratio * self.motions[:, gear.leader]
        room = (floor_limits(robot) - robot.crouch.joints)[:, None] / np.where(
            self.motions, self.motions, np.nan
        )
        self.lower, self.upper = np.nanmax(room.min(axis=0), 1), np.nanmin(room.max(axis=0), 1)
        # Damping between the pelvis and its neighbours would ring, since its IMU is out of step.
        self.damped = np.isin(joints, [robot.legs[0].ankle, *(j for arm in arms for j in arm)])
        # An ankle's spring gives way by `soft` times the lean, which the feedback has to outweigh.
        soft = robot.weight * robot.com_height / (2 * floor_gains(robot).stiffness[joints[0]])
        stiffening = _TURNING + soft
        damping = 2 * _DAMPING * soft * np.sqrt((1 + stiffening) / soft - 1)
        self._gains = np.zeros((2, len(joints)))
        self._gains[:, 0] = np.sign(axes[joints[0], 1]) * np.array([stiffening, damping])

    def least_time(self, way: Array) -> Array:
        """Return the time that the joints need for each row of angles."""
        return np.maximum(least_times(self.robot, way @ self.motions), _QUICKEST / self.robot.omega)

    def timed(self, sketch: Sketch) -> Sketch:
        """Return it with its durations made longer, where the joints need that."""
        ways = np.diff(sketch.angles, axis=0, prepend=[sketch.start])
        return sketch._replace(durations=np.maximum(sketch.durations, self.least_time(ways)))

    def angles(self, poses: Array) -> Array:
        return (poses - self.robot.crouch.joints)[..., self.joints].clip(self.lower, self.upper)

    def poses(self, angles: Array) -> Array:
        return self.robot.crouch.joints + angles @ self.motions

    def gains(self, sketch: Sketch) -> Array:
        return sketch.gains @ self.motions

    def sketch_of(self, poses: Array, durations: Array) -> Sketch:
        """Return one with no feedback, which starts in the first of the poses."""
        angles = self.angles(poses)
        return self.timed(Sketch(angles[0], angles[1:], durations, 0 * durations, self._gains))

    def load(self, sketch: Sketch, keyframes: Keyframes, first: int = 0) -> float:
        """Load all that follows its `first` keyframes, and return how long that takes."""
        angles = np.vstack([sketch.start, sketch.angles])[first:]
        feedback, durations = np.r_[0.0, sketch.feedback][first:], sketch.durations[first:]
        keyframes.load(self.poses(angles), durations, feedback, self.gains(sketch))
        return float(durations.sum())
