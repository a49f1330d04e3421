"""The search for how a robot rolls off its side, onto its back or its front."""

import math

import mujoco
import numpy as np

from surefoot.core.signals import Array
from surefoot.planning.recovery.file import Motion
from surefoot.robot.model.anatomy import Flexion, flexed, floor_limits
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.symmetry import Symmetry
from surefoot.sim.config import SimConfig
from surefoot.tools.recovery.models import HEAD, STEP, set_down, whole_model
from surefoot.tools.recovery.refine import Refiner
from surefoot.tools.recovery.set_points import SetPoints
from surefoot.tools.recovery.sketch import Freedom, Sketch

_SUBSTEPS = 4
_LEANS = -0.3, -0.1, 0.1, 0.3  # [rad] from square on its side, as each model is set down
_TIME, _SETTLING = 2.0, 6.0  # [1/ω] of each keyframe at first, and of the setting down
_STEP = 3.0  # of the search, at first
_AHEAD, _BEHIND = Flexion(hip=1.0, knee=-0.7, shoulder=1.5), Flexion(-1.2, -0.7, shoulder=-1.0)
_MISSED, _BLOW, _HEAD, _HASTE, _OVERSPEED = 4.0, 0.2, 1.0, 0.15, 3.0  # costs


class Rolls:
    """Whole models under the preset `field`, each at rest on its left side, if it stays there."""

    def __init__(self, robot: Robot, mirror: Symmetry, rest: Array, seed: int) -> None:
        self._robot, self._mirror, self._rest, self._seed = robot, mirror, rest, seed
        self._freedom = Freedom(robot, None, splay=True)
        config, joints = SimConfig(preset="field"), list(range(len(robot.stance)))
        self._models = [whole_model(robot, config, seed + k, True) for k in range(len(_LEANS))]
        self._datas = [mujoco.MjData(model) for model in self._models]
        self._set_points = [
            SetPoints(robot, joints, 0 * robot.crouch.joints, it) for it in self._datas
        ]
        self._starts = [self._set_down(case, lean) for case, lean in enumerate(_LEANS)]

    def search(self, side: str, generations: int) -> tuple[Motion, Motion]:
        """Return the motions onto that side, from the left and from the right.

        At first the upper leg and arm swing the way that it is to roll, and the lower ones against.
        """
        robot, freedom, toward = self._robot, self._freedom, 1 if side == "back" else -1
        lower, upper = (_AHEAD, _BEHIND)[::toward]
        end = robot.crouch.joints if side == "back" else self._rest
        poses = np.array([self._rest, flexed(robot, lower, upper), end])
        sketch = freedom.sketch_of(poses, np.full(2, _TIME / robot.omega))

        def cost(sketch: Sketch, case: int) -> float:
            case %= len(_LEANS)
            wear = self._play(sketch, case, self._starts[case])
            missed = 1 - toward * self._datas[case].xmat[1, 6]
            return _MISSED * missed + wear + _HASTE * robot.omega * sketch.durations.sum()

        refiner = Refiner(freedom, sketch, cost, len(_LEANS), self._seed, _STEP)
        refiner.run(generations, trials=2)
        left, durations = freedom.poses(refiner.best.angles), refiner.best.durations
        right = robot.crouch.joints + [
            self._mirror.reflect(pose - robot.crouch.joints) for pose in left
        ]
        right = right.clip(*floor_limits(robot))
        return Motion.through(left, durations), Motion.through(right, durations)

    def _set_down(self, case: int, lean: float) -> Array:
        """Return the last state in which it was still on its side."""
        robot, turn = self._robot, np.zeros(4)
        mujoco.mju_euler2Quat(turn, np.array([-math.pi / 2, 0.0, lean]), "xyz")
        model, data = self._models[case], self._datas[case]
        data.qpos, data.act = set_down(model, data, np.r_[0, 0, 0, turn, self._rest], 2), self._rest
        for _ in range(round(_SETTLING / robot.omega / STEP)):
            mujoco.mj_step(model, data)
            if abs(data.xmat[1, 6]) > 0.6:
                break
        return data.qpos.copy()

    def _play(self, sketch: Sketch, case: int, start: Array) -> float:
        """Return what its blows and its speeds cost."""
        model, data, set_points = self._models[case], self._datas[case], self._set_points[case]
        time, period = self._freedom.load(sketch, set_points.keyframes), _SUBSTEPS * STEP
        data.qpos, data.qvel, data.qacc_warmstart = start, 0.0, 0.0
        forces, speeds = [], []
        for now in np.arange(0, time + 1 / self._robot.omega, period).tolist():
            set_points.drive(now, period, 0.0, 0.0)
            mujoco.mj_step(model, data, _SUBSTEPS)
            mujoco.mj_rnePostConstraint(model, data)
            forces.append(data.cfrc_ext[:, 5].copy())
            speeds.append(data.qvel[6:].copy())
        peaks = np.max(forces, axis=0) / self._robot.weight
        fastest = (np.abs(speeds) / self._robot.model.velocityLimit[6:]).max()
        blows = _BLOW * peaks.max() + _HEAD * peaks[model.body(HEAD).id]
        return float(blows + _OVERSPEED * max(fastest - 0.8, 0.0))
