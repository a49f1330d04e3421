"""Letting a whole model fall, and measuring the blows."""

import mujoco
import numpy as np

from surefoot.control.behaviours.reflexes import limp_damping
from surefoot.core.blending import smooth
from surefoot.core.compiled import Indices, Matrix, Struct, entry
from surefoot.core.signals import Array
from surefoot.planning.recovery.bracing import EASING_TIME, RELAXING_TIME, Bracing
from surefoot.planning.recovery.file import Brace
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.skin import limb_bodies
from surefoot.robot.model.vectors import norm, vector
from surefoot.robot.sections.safety import SafetyConfig
from surefoot.sim.config import SimConfig
from surefoot.sim.mujoco.layout import body_name
from surefoot.tools.recovery.felling import Start
from surefoot.tools.recovery.models import STEP, whole_model

_SUBSTEPS = 2
_PERIOD = _SUBSTEPS * STEP
_HOLD = 1.0  # [1/ω] at the end of the easing, and once it is limp


class Faller(Struct):
    """One robot of those that the preset `field` may draw, by its seed.

    `peaks` are the greatest forces [weights]: on the head, the trunk, a hand and a limb.
    `shares` tell for how long the poses of each side have counted [s].
    """

    peaks: Array
    shares: Array
    _bracing: Bracing
    _forces: Matrix
    _parts: Indices  # of each body
    _weight: float
    _leads: Array  # [s] by which a set-point has to be ahead, to make up for its damper
    _act: Array
    _ctrl: Array
    _axes: Array
    _qvel: Array

    def __init__(self, robot: Robot, seed: int) -> None:
        self.model = model = whole_model(robot, SimConfig(preset="field"), seed)
        self.data = data = mujoco.MjData(model)
        limbs = limb_bodies(robot)
        hands = {body for hand in robot.hands for body in robot.model.subtrees[hand.joints[-1] + 2]}
        self._parts = np.zeros(model.nbody, np.int64)
        for body in range(BASE, robot.model.njoints):
            part = 2 if body in hands else 3 if body in limbs else 1
            self._parts[model.body(body_name(body)).id] = part
        self.peaks, self.shares = np.zeros((2, 4))
        self._forces, self._weight = data.cfrc_ext, robot.weight
        self._bracing, self._omega = Bracing(robot), robot.omega
        self._act, self._ctrl, self._axes, self._qvel = data.act, data.ctrl, data.xmat[1], data.qvel
        self._stiffness = model.actuator_gainprm[:, 0].copy()
        self._damping, self._droop = -model.actuator_biasprm[:, 2], robot.servos.droop
        self._limp = np.minimum(limp_damping(robot, SafetyConfig()), self._damping)

    @property
    def state(self) -> Start:
        return Start(0j, self.data.qpos.copy(), self.data.qvel.copy())

    @property
    def errors(self) -> Array:
        """How far each joint is from its set-point."""
        return abs(self.data.qpos[7:] - self._bracing.position)

    def place(self, start: Start, brace: Brace, rest: Array) -> None:
        data, stiffness = self.data, brace.strength * self._stiffness
        self._tune(stiffness, self._damping)
        data.qpos, data.qvel, data.qacc_warmstart = start.positions, start.velocities, 0.0
        mujoco.mj_kinematics(self.model, data)
        self._bracing.load(brace, rest)
        self._bracing.position[:], self._bracing.heading = start.positions[7:], start.heading
        self._leads, self._time = (self._damping + self._droop) / stiffness, 0.0
        self.peaks[:] = self.shares[:] = 0.0

    def land(self, span: float) -> None:
        """Brace for a span of so many 1/ω."""
        for _ in self._times(span):
            self._step(0.0)

    def ease(self) -> None:
        self._time += EASING_TIME / self._omega  # long past the toppling
        for time in self._times(EASING_TIME + _HOLD):
            self._step(smooth(time / EASING_TIME))

    def relax(self) -> None:
        stiffness = self.model.actuator_gainprm[:, 0].copy()
        for time in self._times(RELAXING_TIME + _HOLD):
            share = max(1 - time / RELAXING_TIME, 0.0) ** 4
            self._tune(share * stiffness, self._limp + share * (self._damping - self._limp))
            self._step(1.0)

    def _times(self, span: float) -> list[float]:
        return np.arange(0, span, self._omega * _PERIOD).tolist()

    def _tune(self, stiffness: Array, damping: Array) -> None:
        gains, biases = self.model.actuator_gainprm, self.model.actuator_biasprm
        gains[:, 0], biases[:, 1], biases[:, 2] = stiffness, -stiffness, -damping

    def _step(self, eased: float) -> None:
        self._drive(self._time, eased)
        mujoco.mj_step(self.model, self.data, _SUBSTEPS)
        mujoco.mj_rnePostConstraint(self.model, self.data)
        self._read()
        self._time += _PERIOD

    @entry
    def _drive(self, time: float, eased: float) -> None:
        bracing = self._bracing
        bracing.advance(time, _PERIOD, vector(self._axes, 6), vector(self._qvel, 3), eased)
        for j, velocity in enumerate(bracing.velocity):
            self._act[j] = bracing.position[j] + (self._leads[j] - _PERIOD) * velocity
            self._ctrl[j] = velocity
        for side, share in enumerate(bracing.shares):
            self.shares[side] += _PERIOD * share

    @entry
    def _read(self) -> None:
        for body in range(1, len(self._parts)):
            force = norm(vector(self._forces[body], 3)) / self._weight
            self.peaks[self._parts[body]] = max(self.peaks[self._parts[body]], force)
