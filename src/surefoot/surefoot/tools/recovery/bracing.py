"""The search for how a robot braces, from the very states in which its controller gives up."""

import math
from typing import NamedTuple, cast

import mujoco
import numpy as np

from surefoot.control.safety.attitude import AttitudeReader
from surefoot.core.compiled import Indices, Matrix, Struct, entry
from surefoot.core.signals import Array
from surefoot.planning.recovery.defaults import bracing
from surefoot.planning.recovery.file import Motion, Way
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.skin import limb_bodies
from surefoot.robot.model.symmetry import Symmetry
from surefoot.sim.config import SimConfig
from surefoot.sim.mujoco.layout import body_name
from surefoot.sim.mujoco.plant import MujocoPlant
from surefoot.tools.recovery.felling import fell
from surefoot.tools.recovery.models import HEAD, STEP, whole_model
from surefoot.tools.recovery.refine import Refiner
from surefoot.tools.recovery.set_points import SetPoints
from surefoot.tools.recovery.sketch import Freedom, Sketch
from surefoot.tools.runs.drive import Drive

_SUBSTEPS, _MODELS = 2, 4
_LATENESS = 0.008  # [s] from giving up until the motors brace
_HOLD = 1.0  # [1/ω] after the last keyframe
_STEP = 3.0  # of the search, at first
# Costs. The first three are for each weight of the greatest force.
_TRUNK, _HANDS, _LIMBS = 1.0, 0.3, 0.05
_TOUCH, _ON_A_SIDE, _HASTE = 3.0, 1.0, 0.1


class Start(NamedTuple):
    """A state of the whole model, and the side toward which the robot falls."""

    way: Way
    positions: Array
    velocities: Array


def record_falls(robot: Robot, count: int, seed: int) -> list[Start]:
    """Half of them come while it walks."""
    drive = Drive(robot, {"sim.preset": "field", "recovery.brace": False}, seed)
    plant, reader = cast(MujocoPlant, drive.sim.unwrapped), AttitudeReader(robot)
    rng, starts = np.random.default_rng([seed, 8]), []
    for index in range(count):
        drive.sim.reset()
        drive.controller.reset()
        drive.controller.walk(index % 2 * robot.walking_speed, 0.0, 0.0)
        fell(drive, rng, math.tau * (index + rng.random()) / count)
        way = reader.read(plant.sense()).falling(robot.omega)
        plant.step(_LATENESS)
        qpos, qvel, layout = plant.data.qpos, plant.data.qvel, plant.layout
        positions = np.r_[0.0, 0.0, qpos[2:7], qpos[layout.positions]]
        starts.append(Start(way, positions, np.r_[qvel[:6], qvel[layout.velocities]]))
    return starts


def mirrored(start: Start, mirror: Symmetry, stance: Array) -> Start:
    joints, speeds = mirror.reflect(start.positions[7:] - stance), start.velocities[6:]
    positions = np.r_[start.positions[:7] * (1, -1, 1, 1, -1, 1, -1), stance + joints]
    velocities = np.r_[start.velocities[:6] * (1, -1, 1, -1, 1, -1), mirror.reflect(speeds)]
    return Start(
        {"left": "right", "right": "left"}.get(start.way, start.way), positions, velocities
    )


class _Blows(Struct):
    """`peaks` are the greatest forces [weights]: on the head, the trunk, a hand and a limb."""

    peaks: Array
    _forces: Matrix
    _parts: Indices  # of each body
    _weight: float

    def __init__(self, robot: Robot, data: mujoco.MjData) -> None:
        model, limbs = data.model, limb_bodies(robot)
        hands = {body for hand in robot.hands for body in robot.model.subtrees[hand.joints[-1] + 2]}
        self._parts = np.zeros(model.nbody, np.int64)
        for body in range(BASE, robot.model.njoints):
            part = 2 if body in hands else 3 if body in limbs else 1
            self._parts[model.body(body_name(body)).id] = part
        self._parts[model.body(HEAD).id] = 0
        self.peaks, self._forces, self._weight = np.zeros(4), data.cfrc_ext, robot.weight

    @entry
    def read(self) -> None:
        for body in range(1, len(self._parts)):
            x, y, z = self._forces[body, 3], self._forces[body, 4], self._forces[body, 5]
            force = math.sqrt(x * x + y * y + z * z) / self._weight
            self.peaks[self._parts[body]] = max(self.peaks[self._parts[body]], force)


class Falls:
    """Whole models under the preset `field`, which fall from each of the `starts` in turn."""

    def __init__(
        self, robot: Robot, mirror: Symmetry | None, starts: list[Start], seed: int
    ) -> None:
        self._robot, self._starts, self._seed = robot, starts, seed
        self._freedom = Freedom(robot, mirror, splay=not mirror, neck=True)
        config, joints = SimConfig(preset="field"), list(range(len(robot.stance)))
        self._models = [whole_model(robot, config, _MODELS * seed + k) for k in range(_MODELS)]
        self._datas = [mujoco.MjData(model) for model in self._models]
        self._set_points = [SetPoints(robot, joints, 0 * robot.stance, it) for it in self._datas]
        self._blows = [_Blows(robot, data) for data in self._datas]

    def search(self, way: Way, generations: int, trials: int) -> Motion:
        usual, freedom = bracing(self._robot, way), self._freedom
        sketch = freedom.sketch_of(usual.poses, usual.durations, usual.strength)
        refiner = Refiner(freedom, sketch, self._cost, len(self._starts), self._seed, _STEP)
        first = refiner.cost
        for _ in range(generations):
            refiner.advance(trials)
        best = refiner.best
        print(
            way,
            len(self._starts),
            round(first, 2),
            round(refiner.cost, 2),
            best.durations.round(2),
            round(best.strength, 2),
            flush=True,
        )
        return Motion.through(freedom.poses(best.angles), best.durations, best.strength)

    def _cost(self, sketch: Sketch, case: int) -> float:
        start, k, omega = self._starts[case], case % _MODELS, self._robot.omega
        model, data = self._models[k], self._datas[k]
        set_points, blows = self._set_points[k], self._blows[k]
        time = self._freedom.load(sketch, set_points.keyframes)
        set_points.keyframes.poses[0] = start.positions[7:]
        set_points.weaken(sketch.strength)
        data.qpos, data.qvel, data.qacc_warmstart = start.positions, start.velocities, 0.0
        blows.peaks.fill(0.0)
        for now in np.arange(0, time + _HOLD / omega, _SUBSTEPS * STEP).tolist():
            set_points.drive(now, _SUBSTEPS * STEP, 0.0, 0.0)
            mujoco.mj_step(model, data, _SUBSTEPS)
            mujoco.mj_rnePostConstraint(model, data)
            blows.read()
        head, trunk, hands, limbs = blows.peaks.tolist()
        forces = _TRUNK * (trunk + head) + _HANDS * hands + _LIMBS * limbs
        unready = 1 - abs(data.xmat[1, 6])  # unless it lies on its back or its front
        return forces + _TOUCH * math.tanh(10 * head) + _ON_A_SIDE * unready + _HASTE * omega * time
