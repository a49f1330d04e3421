"""The searches for the motions that end with the robot lying."""

import numpy as np

from surefoot.core.signals import Array
from surefoot.planning.recovery.defaults import usual_brace
from surefoot.planning.recovery.file import WAYS, Motion, MotionFile
from surefoot.robot.model.anatomy import spread_arms
from surefoot.tools.recovery.floor import BOLD, FINE, Floor
from surefoot.tools.recovery.rig import Rig

_FLAT = 1.1  # [rad] of pitch, from which a robot lies
_GENTLE = 3.0  # [weights] on the trunk
_SLOWER = 1.5  # the way down, than the way up
_TIME, _SINKING = 1.5, 5.0  # [1/ω] of a keyframe at first: of the arms, and of the whole body
_SPREADS = 0.0, 0.7, 1.4  # [rad] of the arms on their way, at first
_TRAPPED = 0.4  # [rad] of a joint's error
_UPRIGHT, _LAG = 9.0, 4.0  # costs for each radian
_SURE = 0.75  # share of the rigs


class _Lying(Floor):
    def _succeeded(self, rig: Rig) -> bool:
        return abs(rig.pitch) > _FLAT and rig.gauges.jolt < _GENTLE

    def _judge(self, rig: Rig, wear: float) -> float:
        lags = abs(rig.set_points.keyframes.position[rig.kept] - rig.data.qpos[3:])
        unready = _UPRIGHT * max(_FLAT - abs(rig.pitch), 0) + _LAG * max(lags.max() - _TRAPPED, 0)
        return float(unready + rig.gauges.jolt + wear)


class LyingDown(_Lying):
    """It starts upright in the stance."""

    def search(self, file: MotionFile, generations: int) -> Motion | None:
        """Refine the gentlest of each way up in reverse, and of sitting or kneeling down."""
        robot, freedom, sketches = self._robot, self._freedom, []
        brace = usual_brace(robot)
        for side, landing, easing in zip(WAYS[:2], brace.landing, brace.easing, strict=False):
            for up in file.starting_from(side):
                poses = np.vstack([up.poses[::-1], file.pose_on(side)])
                sketches.append(freedom.sketch_of(poses, _SLOWER * up.durations[::-1]))
            poses = np.array([robot.crouch.joints, landing, landing, easing, file.pose_on(side)])
            sketches.append(freedom.sketch_of(poses, np.full(4, _SINKING / robot.omega)))
        sketches = [each._replace(feedback=np.full(len(each.durations), 0.1)) for each in sketches]
        rivals = [self.refine(each, generations // 3) for each in self.ranked(sketches)[:3]]
        best = self.refine(min(rivals, key=lambda it: it.cost).sketch, generations // 2, FINE)
        return self.motion(best.sketch) if best.success >= _SURE else None


class Propping(_Lying):
    """It starts on its front in the pose of the stance, and has to get onto its forearms."""

    def search(self, rest: Array, generations: int) -> Motion | None:
        robot, rivals = self._robot, []
        for angle in _SPREADS:
            ways = [spread_arms(robot, pose, angle) for pose in (robot.crouch.joints, rest)]
            poses, durations = (
                np.array([robot.crouch.joints, *ways, rest]),
                np.full(3, _TIME / robot.omega),
            )
            rivals.append(
                self.refine(self._freedom.sketch_of(poses, durations), generations // 2, BOLD)
            )
        best = self.refine(min(rivals, key=lambda it: it.cost).sketch, generations // 2)
        poses = self._freedom.poses(best.sketch.angles)
        return Motion.through(poses, best.sketch.durations) if best.success >= _SURE else None
