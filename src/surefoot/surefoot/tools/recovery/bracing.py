"""The search for how a robot braces, from the very states in which its controller gives up."""

import math
from typing import NamedTuple, cast

import mujoco
import numpy as np
from cmaes import CMA

from surefoot.control.safety.attitude import AttitudeReader
from surefoot.core.blending import smooth
from surefoot.core.compiled import Indices, Matrix, Struct, entry
from surefoot.core.parameters import bounds
from surefoot.core.signals import Array
from surefoot.planning.recovery.bracing import EASING_TIME, LANDING_TIME, Bracing
from surefoot.planning.recovery.defaults import usual_brace
from surefoot.planning.recovery.file import Brace
from surefoot.robot.model.anatomy import floor_limits
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.skin import limb_bodies
from surefoot.robot.model.spine import spine
from surefoot.robot.model.symmetry import Symmetry
from surefoot.robot.model.vectors import norm, vector
from surefoot.sim.config import SimConfig
from surefoot.sim.mujoco.layout import body_name
from surefoot.sim.mujoco.plant import MujocoPlant
from surefoot.tools.recovery.felling import fell
from surefoot.tools.recovery.models import STEP, whole_model
from surefoot.tools.recovery.sketch import Freedom
from surefoot.tools.runs.drive import Drive

_SUBSTEPS, _MODELS = 2, 4
_PERIOD = _SUBSTEPS * STEP
_LATENESS = 0.008  # [s] from giving up until the motors brace
_HOLD = 1.0  # [1/ω] once it lies flat
_POPULATION, _TRIALS, _STEP = 20, 6, 0.35  # of the search; the last in radians, at first
# Costs. The first two are for each weight of the greatest force, beside 1 on the head and trunk.
_HANDS, _LIMBS, _TOUCH, _UNREADY, _ODDNESS = 0.4, 0.05, 3.0, 0.8, 0.01
_TRAPPED = 0.3  # [rad] that a limb lags behind


class Start(NamedTuple):
    """A state of the whole model, and the direction in which the robot falls."""

    heading: complex
    positions: Array
    velocities: Array


def record_falls(robot: Robot, count: int, seed: int) -> list[Start]:
    """Half of them come while it walks."""
    drive = Drive(robot, {"sim.preset": "field"}, seed)
    plant, reader = cast(MujocoPlant, drive.sim.unwrapped), AttitudeReader(robot)
    rng, starts = np.random.default_rng([seed, 8]), []
    for index in range(count):
        drive.sim.reset()
        drive.controller.reset()
        drive.controller.walk(index % 2 * robot.walking_speed, 0.0, 0.0)
        fell(drive, rng, math.tau * (index + rng.random()) / count)
        heading = reader.read(plant.sense()).heading(robot.omega)
        plant.step(_LATENESS)
        qpos, qvel, layout = plant.data.qpos, plant.data.qvel, plant.layout
        positions = np.r_[0.0, 0.0, qpos[2:7], qpos[layout.positions]]
        starts.append(Start(heading, positions, np.r_[qvel[:6], qvel[layout.velocities]]))
    return starts


class _Faller(Struct):
    """`peaks` are the greatest forces [weights]: on the head, the trunk, a hand and a limb."""

    peaks: Array
    bracing: Bracing
    _forces: Matrix
    _parts: Indices  # of each body
    _weight: float
    _leads: Array  # [s] by which a set-point has to be ahead, to make up for its damper
    _act: Array
    _ctrl: Array
    _axes: Array
    _qvel: Array

    def __init__(self, robot: Robot, model: mujoco.MjModel) -> None:
        self._model, self.data = model, mujoco.MjData(model)
        data, limbs = self.data, limb_bodies(robot)
        hands = {body for hand in robot.hands for body in robot.model.subtrees[hand.joints[-1] + 2]}
        self._parts = np.zeros(model.nbody, np.int64)
        for body in range(BASE, robot.model.njoints):
            part = 2 if body in hands else 3 if body in limbs else 1
            self._parts[model.body(body_name(body)).id] = part
        self.peaks, self._forces, self._weight = np.zeros(4), data.cfrc_ext, robot.weight
        self.bracing, self._omega = Bracing(robot), robot.omega
        self._act, self._ctrl, self._axes, self._qvel = data.act, data.ctrl, data.xmat[1], data.qvel
        self._stiffness = model.actuator_gainprm[:, 0].copy()
        self._damping = robot.servos.droop - model.actuator_biasprm[:, 2]

    def play(self, brace: Brace, start: Start, easing: bool) -> None:
        """Play the landing or, from a state after that, the easing."""
        model, data, stiffness = self._model, self.data, brace.strength * self._stiffness
        model.actuator_gainprm[:, 0], model.actuator_biasprm[:, 1] = stiffness, -stiffness
        data.qpos, data.qvel, data.qacc_warmstart = start.positions, start.velocities, 0.0
        mujoco.mj_kinematics(model, data)
        self.bracing.load(brace)
        self.bracing.position[:], self.bracing.heading = start.positions[7:], start.heading
        self.peaks, self._leads = np.zeros(4), self._damping / stiffness
        span = (EASING_TIME + _HOLD if easing else LANDING_TIME) / self._omega
        for time in np.arange(0, span, _PERIOD).tolist():
            self._drive(time, easing * smooth(self._omega * time / EASING_TIME))
            mujoco.mj_step(model, data, _SUBSTEPS)
            mujoco.mj_rnePostConstraint(model, data)
            self._read()

    @entry
    def _drive(self, time: float, eased: float) -> None:
        bracing = self.bracing
        bracing.advance(time, _PERIOD, vector(self._axes, 6), vector(self._qvel, 3), eased)
        for j, velocity in enumerate(bracing.velocity):
            self._act[j] = bracing.position[j] + (self._leads[j] - _PERIOD) * velocity
            self._ctrl[j] = velocity

    @entry
    def _read(self) -> None:
        for body in range(1, len(self._parts)):
            force = norm(vector(self._forces[body], 3)) / self._weight
            self.peaks[self._parts[body]] = max(self.peaks[self._parts[body]], force)


class Falls:
    """Whole models under the preset `field`, which fall from the `starts`."""

    def __init__(self, robot: Robot, mirror: Symmetry, starts: list[Start], seed: int) -> None:
        self._robot, self._mirror, self._starts, self._seed = robot, mirror, starts, seed
        self._freedoms = [
            Freedom(robot, it, splay=True, neck=True) for it in (mirror, mirror, None)
        ]
        models = (whole_model(robot, SimConfig(preset="field"), seed + k) for k in range(_MODELS))
        self._fallers = [_Faller(robot, model) for model in models]

    def search(self, generations: int) -> Brace:
        """Find the landing with CMA-ES, and then the easing from where that has left the robot."""
        brace = self._minimise(usual_brace(self._robot), self._starts, False, 3 * generations)
        landed = []
        for case, start in enumerate(self._starts):
            data = self._play(brace, start, case, False).data
            landed.append(Start(0j, data.qpos.copy(), data.qvel.copy()))
        easing = (np.array(brace.landing) + self._robot.stance) / 2
        neck = spine(self._robot).neck
        easing[:, neck] = np.array(brace.landing)[:, neck]
        brace = brace.model_copy(update={"easing": _rows(easing)})
        return self._minimise(brace, landed, True, generations)

    def _minimise(self, first: Brace, starts: list[Start], easing: bool, generations: int) -> Brace:
        size = sum(len(freedom.joints) for freedom in self._freedoms) + 3 * (not easing)
        optimiser = CMA(np.zeros(size), _STEP, seed=self._seed, population_size=_POPULATION)
        rng = np.random.default_rng(self._seed)

        for _ in range(generations):
            cases, judged = rng.integers(len(starts), size=_TRIALS).tolist(), []
            for member in (optimiser.ask() for _ in range(_POPULATION)):
                brace = self._varied(first, member, easing)
                costs = [_cost(self._play(brace, starts[k], k, easing), easing) for k in cases]
                judged.append((member, np.mean(costs) + _ODDNESS * member @ member))
            optimiser.tell(judged)
        return self._varied(first, optimiser.mean, easing)

    def _varied(self, first: Brace, member: Array, easing: bool) -> Brace:
        stance, key = self._robot.stance, "easing" if easing else "landing"
        *turns, others = np.split(member, np.cumsum([len(it.joints) for it in self._freedoms]))
        poses = np.array(getattr(first, key))
        poses[:3] += [each @ it.motions for each, it in zip(turns, self._freedoms, strict=True)]
        poses[3] = stance + self._mirror.reflect(poses[2] - stance)
        changes: dict[str, object] = {key: _rows(poses.clip(*floor_limits(self._robot)))}
        for name, exponent in zip(("foresight", "hunch", "strength"), others, strict=False):
            least, most = bounds(Brace.model_fields[name])
            changes[name] = round(
                min(max(getattr(first, name) * math.exp(exponent), least), most), 3
            )
        return first.model_copy(update=changes)

    def _play(self, brace: Brace, start: Start, case: int, easing: bool) -> _Faller:
        (faller := self._fallers[case % _MODELS]).play(brace, start, easing)
        return faller


def _cost(faller: _Faller, easing: bool) -> float:
    head, trunk, hands, limbs = faller.peaks.tolist()
    forces = head + trunk + _HANDS * hands + _LIMBS * limbs
    unready = easing * (1 - abs(faller.data.xmat[1, 6]))  # unless it lies on its back or its front
    unready += easing * max(abs(faller.data.qpos[7:] - faller.data.act).max() - _TRAPPED, 0.0)
    return float(forces + _TOUCH * math.tanh(10 * head) + _UNREADY * unready)


def _rows(poses: Array) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, poses.round(4).tolist()))
