"""Playing keyframes on a half model, and measuring what they do to it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import mujoco
import numpy as np

from surefoot.core.compiled import Indices, Matrix, Struct, compiled, dot, entry
from surefoot.core.signals import GRAVITY, Array, Side
from surefoot.planning.recovery.keyframes import RATE_FILTER, stance_lead
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.symmetry import Symmetry, joint_axes, sided_arms
from surefoot.sim.config import SimConfig
from surefoot.sim.errors import draw_errors
from surefoot.sim.mujoco.layout import body_name
from surefoot.tools.recovery.models import HEAD, STEP, half_model, kept_joints, set_down
from surefoot.tools.recovery.set_points import SetPoints

_SUBSTEPS = 4
PERIOD = _SUBSTEPS * STEP  # [s] of the feedback, which is thus as late as a real robot's
_RATE_FILTER = RATE_FILTER - PERIOD / 2  # since a difference over a period is a filter too
_SETTLING = 5.0  # [1/ω]
_EASY_SPEED, _EASY_FORCE = 0.7, 1.6  # shares of a speed limit, and of the weight
_EASY_ON_HEAD, _HEAD_COST = 0.1, 5.0  # share of the weight; factor on any more
_MEMORY, _HELD = 4.0, 1.2  # [1/ω] of `poise`, and of `progress`, which a lunge should not make
_FOOTING = 0.5  # share of the sole that the capture point may use
_SOLE_TILT = 0.3  # [leg lengths/rad] as far from balance
_SOLE_HEIGHT = 1.5  # likewise, for each leg length that a sole is above the floor
_PROPPED = 0.15  # [leg lengths] of a hand above the floor
_HIGH = 0.55  # share of the height, above which a gap counts in `wobble`
_NEAR = 0.2  # [leg lengths] from balance, at which height counts for half
_MISJUDGED = 0.015  # [leg lengths] of the CoM's place, by the errors of a model and an IMU


class Snapshot(NamedTuple):
    positions: Array
    velocities: Array
    lead: float


class Gauges(Struct):
    """Reads the model once in each `PERIOD`.

    Lengths are in leg lengths. `gap` is how far the robot is from balancing on flat soles, and
    `height` is a share of its CoM's in the stance. `progress` is the most that it has had of both,
    and `poise` their mean of late.
    `effort`, `haste` and `blows` are integrals over time: of the torques, of any speed near a
    limit, and of any force beyond the weight or on the head. `jolt` is the most on the trunk,
    and `top_speed` the most of a joint's limit.
    """

    lead: float
    lead_rate: float
    sole_tilt: float
    gap: float
    height: float
    progress: float
    poise: float
    most_pitch: float
    wobble: float
    effort: float
    haste: float
    blows: float
    jolt: float
    top_speed: float
    _held: float
    _ratings: Matrix  # rows of torque limits and of speed limits
    _qpos: Array
    _qvel: Array
    _torques: Array
    _forces: Matrix
    _com: Array
    _ankle: Array
    _sole: Array
    _sole_axes: Array
    _pitches: Array  # of the sole, for a radian of each joint
    _stance_pitch: float
    _head: int
    _trunk: Indices
    _stance_lead: float
    _slope: float
    _toe: float
    _length: float
    _com_height: float
    _omega: float
    _weight: float

    def __init__(
        self, robot: Robot, kept: list[int], model: mujoco.MjModel, data: mujoco.MjData
    ) -> None:
        speeds = robot.model.velocityLimit[6:][kept]
        self._ratings = np.array([model.actuator_forcerange[:, 1], speeds])
        self._qpos, self._qvel = data.qpos, data.qvel
        self._torques, self._forces = data.actuator_force, data.cfrc_ext
        self._com, sole = data.subtree_com[1], model.site(Side.LEFT.name).id
        self._ankle = data.xpos[model.body(body_name(robot.legs[0].ankle + 2)).id]
        self._sole, self._sole_axes = data.site_xpos[sole], data.site_xmat[sole]
        self._pitches = (joint_axes(robot)[:, 1] * (robot.leg_sides == 0))[kept]
        self._stance_pitch = self._pitches @ robot.crouch.joints[kept]
        parts = spine(robot)
        self._head = model.body(HEAD).id
        trunk = {robot.pelvis, robot.trunk, parts.chest}
        self._trunk = np.array([self._head, *(model.body(body_name(b)).id for b in trunk)])
        self._toe, self._length = robot.sole_corner.real / robot.leg_length, robot.leg_length
        self._com_height, self._omega = robot.com_height, robot.omega
        self._slope = model.opt.gravity[0] / GRAVITY
        self._weight = robot.weight / 2
        self._stance_lead = stance_lead(robot)

    def restart(self, lead: float) -> None:
        self.lead, self.lead_rate = lead, 0.0
        self.progress = self._held = self.poise = self.most_pitch = self.wobble = 0.0
        self.effort = self.haste = self.blows = self.jolt = self.top_speed = 0.0

    @entry
    def read(self) -> None:
        plumb = self._com[0] + self._slope * self._com[2]
        lead = (plumb - self._ankle[0] - self._stance_lead) / self._length
        rate = (lead - self.lead) / (PERIOD * self._omega)
        self.lead_rate += PERIOD / (PERIOD + _RATE_FILTER) * (rate - self.lead_rate)
        self.lead = lead
        # A sole that has gone right round, over the back, faces the floor to no purpose.
        about = self._qpos[2] + dot(self._pitches, self._qpos[3:]) - self._stance_pitch
        tilt = math.atan2(self._sole_axes[2], self._sole_axes[8])
        self.sole_tilt = tilt + math.tau * round((about - tilt) / math.tau)
        aslant = max(math.acos(min(self._sole_axes[8], 1.0)), abs(self.sole_tilt))
        capture = (plumb - self._sole[0]) / self._length + self.lead_rate / 2
        off = max(abs(capture) - _FOOTING * self._toe, 0.0)
        self.gap = off + _SOLE_TILT * aslant + _SOLE_HEIGHT * max(self._sole[2], 0.0) / self._length
        self.height = self._com[2] / self._com_height
        score = min(self.height, 1.0) / (1 + self.gap / _NEAR)
        self._held += PERIOD * self._omega / _HELD * (score - self._held)
        self.progress = max(self.progress, self._held)
        self.poise += PERIOD * self._omega / _MEMORY * (score - self.poise)
        self.wobble += PERIOD * self._omega * (self.height > _HIGH) * min(self.gap, _NEAR)
        self.most_pitch = max(self.most_pitch, abs(self._qpos[2]))
        for i in range(len(self._torques)):
            self.effort += PERIOD * (self._torques[i] / self._ratings[0, i]) ** 4
            speed = abs(self._qvel[3 + i]) / self._ratings[1, i]
            self.top_speed = max(self.top_speed, speed)
            self.haste += PERIOD * max(speed - _EASY_SPEED, 0.0)
        total = 0.0
        for body in range(1, len(self._forces)):
            total += self._force(body)
        on_head = max(self._force(self._head) - _EASY_ON_HEAD, 0.0)
        self.blows += PERIOD * (max(total - _EASY_FORCE, 0.0) + _HEAD_COST * on_head)
        for body in self._trunk:
            self.jolt = max(self.jolt, self._force(body))

    @compiled
    def _force(self, body: int) -> float:
        wrench = self._forces[body]
        return math.hypot(wrench[3], wrench[5]) / self._weight


class Rig:
    """One robot of those that the conditions may draw, by its seed."""

    def __init__(self, robot: Robot, mirror: Symmetry, config: SimConfig, seed: int) -> None:
        self.robot, self.kept = robot, kept_joints(mirror)
        self.model = half_model(robot, mirror, config, seed)
        self.data = mujoco.MjData(self.model)
        self.gauges = Gauges(robot, self.kept, self.model, self.data)
        errors = draw_errors(robot, config, seed)
        self.set_points = SetPoints(robot, self.kept, errors.encoder_offsets, self.data)
        last = (sided_arms(robot) or [robot.legs[0].joints])[0][-1]
        self._hand = self.data.xipos[self.model.body(body_name(last + 2)).id]
        self._stall, self._intervals = round(config.stall / PERIOD), config.span("stall_interval")
        self.draw(seed)

    def draw(self, seed: int) -> None:
        """Draw what differs from one run to the next: the stalls, and the misjudged CoM."""
        rng = np.random.default_rng([seed, 7])
        self._lead_error, self._stalls_from = rng.uniform(-_MISJUDGED, _MISJUDGED), rng.random()
        self._stall_interval = round(rng.uniform(*self._intervals) / PERIOD)

    @property
    def pitch(self) -> float:
        return float(self.data.qpos[2])

    @property
    def prop(self) -> float:
        """How far the hand is ahead of the CoM [leg lengths], or infinity if it is in the air."""
        x, _, z = self._hand.tolist()
        length = self.robot.leg_length
        return (x - self.data.subtree_com[1, 0]) / length if z < _PROPPED * length else math.inf

    def snapshot(self) -> Snapshot:
        return Snapshot(self.data.qpos.copy(), self.data.qvel.copy(), self.gauges.lead)

    def settle(self, pose: Array, pitch: float) -> Snapshot:
        """Return the robot at rest in a pose, once it is set down so pitched."""
        robot, data = self.robot, self.data
        positions = set_down(self.model, data, np.r_[0.0, 0.0, pitch, pose[self.kept]], 1)
        still = np.array([pose] * 2), np.array([_SETTLING / robot.omega]), np.zeros(2)
        self.set_points.keyframes.load(*still, np.zeros((2, len(robot.stance))))
        self.play(Snapshot(positions, 0 * data.qvel, 0.0), 2 * _SETTLING / robot.omega)
        return self.snapshot()

    def play(
        self, start: Snapshot, duration: float, watch: Callable[[], None] | None = None
    ) -> None:
        """Play the keyframes that are loaded, and hold the last for what time is left."""
        model, data, gauges = self.model, self.data, self.gauges
        data.qpos, data.qvel, data.qacc_warmstart = start.positions, start.velocities, 0.0
        gauges.restart(start.lead)
        drive = self.set_points.drive
        stall = int(self._stalls_from * self._stall_interval) if self._stall else -1
        for tick in range(round(duration / PERIOD)):
            if tick == stall:
                stall += self._stall_interval
                data.ctrl = 0.0
                mujoco.mj_step(model, data, (self._stall - 1) * _SUBSTEPS)
                gauges.read()
            if watch:
                watch()
            drive(tick * PERIOD, PERIOD, gauges.lead + self._lead_error, gauges.lead_rate)
            mujoco.mj_step(model, data, _SUBSTEPS)
            mujoco.mj_rnePostConstraint(model, data)
            gauges.read()
