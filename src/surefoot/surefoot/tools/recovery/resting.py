"""The search for the pose in which a robot rests on the floor."""

import math

import mujoco
import numpy as np
from cmaes import CMA

from surefoot.core.signals import Array
from surefoot.planning.recovery.defaults import usual_brace, usual_rest
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.symmetry import Symmetry
from surefoot.tools.recovery.faller import Faller
from surefoot.tools.recovery.felling import Start
from surefoot.tools.recovery.models import set_down
from surefoot.tools.recovery.sketch import Freedom

_MODELS, _POPULATION, _STEP = 4, 16, 0.4  # the last in radians, at first
_SETTLING = 3.0  # [1/ω]
_ASKEW = 0.15  # [rad] by which the joints miss the pose, and of roll
_HEAD, _SAGGING, _HEIGHT, _ODDNESS = 3.0, 1.0, 3.0, 0.1  # costs, beside 1 for a weight on the trunk


class Rests:
    """On its front, a robot that goes limp should stay as it is, with its head off the floor.

    It also starts to get up from that pose, so its arms are never trapped under it.
    """

    def __init__(self, robot: Robot, mirror: Symmetry, seed: int) -> None:
        self._robot, self._freedom, self._seed = robot, Freedom(robot, mirror), seed
        self._fallers = [Faller(robot, seed + k) for k in range(_MODELS)]
        self._brace, self._rng = usual_brace(robot), np.random.default_rng(seed)
        self._necks = np.isin(range(len(robot.stance)), spine(robot).neck)

    def search(self, generations: int) -> Array:
        freedom = self._freedom
        usual = freedom.angles(usual_rest(self._robot))
        optimiser = CMA(usual, _STEP, seed=self._seed, population_size=_POPULATION)
        for generation in range(generations):
            judged, flaws = [], self._rng.uniform(-_ASKEW, _ASKEW, (2, len(self._necks) + 1))
            for member in (optimiser.ask() for _ in range(_POPULATION)):
                pose = freedom.poses(member.clip(freedom.lower, freedom.upper))
                costs = [self._cost(pose, 2 * generation + k, it) for k, it in enumerate(flaws)]
                oddness = np.square(member - usual).sum()
                judged.append((member, np.mean(costs) + _ODDNESS * oddness))
            optimiser.tell(judged)
        return freedom.poses(optimiser.mean.clip(freedom.lower, freedom.upper)).round(4)

    def _cost(self, pose: Array, case: int, flaws: Array) -> float:
        robot, faller, turn = self._robot, self._fallers[case % _MODELS], np.zeros(4)
        held = np.where(self._necks, self._brace.easing[0], pose + flaws[1:])
        brace = self._brace.model_copy(update=dict.fromkeys(("toppling", "landing"), [held] * 4))
        mujoco.mju_euler2Quat(turn, np.array([0.0, math.pi / 2, flaws[0]]), "xyz")
        positions = set_down(faller.model, faller.data, np.r_[0, 0, 0, turn, held], 2)
        faller.place(Start(0j, positions, 0 * faller.data.qvel), brace, held)
        faller.land(_SETTLING)
        faller.peaks[1:] = 0.0
        faller.relax()
        head, trunk, *_ = faller.peaks.tolist()
        height = faller.data.subtree_com[1, 2] / robot.com_height
        askew = 1 - abs(faller.data.xmat[1, 6])
        sagging = math.hypot(*faller.errors[~self._necks]) / 2 + 3 * askew
        return _HEAD * math.tanh(20 * head) + head + trunk + _SAGGING * sagging + _HEIGHT * height
