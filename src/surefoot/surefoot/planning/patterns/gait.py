"""The gait state machine, which plays a walking pattern against the real footfalls."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from surefoot.core.poses import Feet, Pose, Room, dot, heading, with_foot
from surefoot.core.settle_detector import SETTLED, SettleDetector
from surefoot.core.signals import (
    GAP,
    HASTE,
    STATUS_PERIOD,
    Footstep,
    GaitPhase,
    GaitStatus,
    Pattern,
    Phase,
    Reference,
    Side,
    State,
    StepAdjustment,
    Swing,
)
from surefoot.planning.patterns.ground_estimator import GroundEstimator
from surefoot.planning.patterns.rolling import Rolling
from surefoot.planning.patterns.schedule import MIDWAY
from surefoot.planning.patterns.swing import SwingPath
from surefoot.robot.config import Config
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.reach import Reach
from surefoot.robot.model.robot import Robot

_EARLIEST_TOUCHDOWN = 0.3  # share of the swing left, before which a contact is only a scuff
_DUE = 0.05  # and after which a light touch will do: a heel gives way, and takes little force
_DOWN = 0.003  # [leg lengths] above the expected ground, from where a foot that is due seeks it
_STEADY = 0.015  # [s] for which an early contact must last, since gears that rattle look like one
_SEEKING, _PATIENCE = 0.4, 0.15  # [weight] and [s], with which a foot waits to be borne
_LEVELLING = 0.15  # [s] before it lands, a foot no longer gives way to its ankle
_PAST_THE_TOE = 0.2  # share of a double support, after which the rear heel may rise
_LAG, _SLOWEST = 0.025, 0.15  # [leg lengths] of the DCM that slows the clock, and to what share
_TOUCH = 0.03  # [weight]
_PATTERN_LIFE = 0.3  # [s] within which a pattern has to come, to set a standing robot off


class Gait:
    """stand → start → (single support → double support)… → stop → stand

    Single support ends on contact, or when the foot is due and down where the ground should be.
    Every other phase ends on the clock. An early touchdown leaves the clock alone, so the double
    support grows. A late one lets it run through half of the double support and then holds it,
    while the foot keeps descending, until the ground bears it.

    Feet never land quite as planned, and balance moves steps on purpose. The pendulum is linear,
    so each foot's displacement is simply added to the pattern's ZMP, and its effect to the DCM.
    """

    def __init__(self, robot: Robot, config: Config, state: State) -> None:
        self._robot, self._config, self._omega = robot, config.gait, robot.omega
        self._reach = Reach(robot, config.gait.extra_clearance)
        self._ground = GroundEstimator(robot)
        self._rolling = Rolling(GaitShape.at(robot, config.gait, 0.0), _level(state.feet))
        self._touch, self._dcm_error = _TOUCH * robot.weight, 0j
        self._settle_detector = SettleDetector(SETTLED * robot.leg_length, state.com, state.time)
        self._started = self._time = state.time
        self._reported_at = -math.inf
        self._step_count = 0
        self._touched = 0.0  # [s] for which the foot that lands has had contact
        self._waiting = 0.0  # [s] left for it to find the ground, or 0 once it has
        self._feet = state.feet  # where each foot is, or will land
        self._com = self._dcm = self._zmp = state.com
        self._path: SwingPath | None = None
        self._adjustment: StepAdjustment | None = None
        self._stumbling = self._stumbled = False  # in this tick and the last
        self._planned = Pose()  # the landing of the step in the air, before balance moves it
        self._offset, self._hurried = 0j, 0.0  # as balance has asked

        step = Footstep(Side.RIGHT, state.feet[Side.RIGHT], np.zeros(3))
        self._phase = GaitPhase(Phase.STAND, 0.0, 0.0, step, state.feet, (MIDWAY, MIDWAY))
        self._coming: deque[GaitPhase] = deque()
        self._dcms = self._zmps = [robot.cop_region.between(state.feet, MIDWAY)] * 2
        self._clock, self._period = 0.0, 1.0

    @property
    def standing(self) -> bool:
        return self._phase.kind is Phase.STAND

    def follow(self, pattern: Pattern) -> None:
        """Switch to a new pattern, unless the phase that it carries on from has ended."""
        origin = pattern.origin
        if (origin.phase, origin.step_count) != (self._phase.kind, self._step_count):
            return
        since = self._time - _PATTERN_LIFE if origin.phase is Phase.STAND else -math.inf
        if not (pattern.phases and max(self._started, since) <= origin.time <= self._time):
            return  # it is from before a fault or a reset, or its command may be long withdrawn
        if origin.phase is Phase.SINGLE_SUPPORT:
            self._clock += pattern.phases[0].end - self._phase.end
            side = origin.step.side
            self._offset = self._feet[side].xy - origin.feet[side].xy
        else:
            self._clock = self._time - origin.time if origin.stumbling else 0.0
        self._phase, self._coming = pattern.phases[0], deque(pattern.phases[1:])
        self._dcms, self._zmps = pattern.dcm.tolist(), pattern.zmp.tolist()
        self._period = pattern.period
        if self._path:
            self._planned = self._phase.step.pose

    def adjust(self, adjustment: StepAdjustment) -> None:
        """Move and hurry the step in the air, from the next `update` on."""
        self._adjustment = adjustment

    def stumble(self) -> None:
        """Call for a step at once, and make haste through a double support in the next `update`."""
        if self._phase.kind is Phase.DOUBLE_SUPPORT and self._deliberate:
            return
        self._stumbling = True
        if not self._stumbled:
            self._reported_at = -math.inf

    def update(self, state: State) -> Reference:
        if self.status_due and state.time > self._time:
            self._reported_at = self._time
        dt, self._time = max(state.time - self._time, 1e-9), state.time
        if self._settle_detector.update(state.com, state.time):
            self._reported_at = -math.inf  # so that no one takes it to be at rest
        if dt > GAP and not self._path:  # no foot has lifted meanwhile, so its swing is yet to come
            dt = min(dt, max(self._phase.end - self._clock, 1e-9))
        self._advance(state, dt)

        planned, (left, right) = self._phase.feet, state.feet
        self._feet = (
            Pose(left.xy, left.z, planned[0].yaw, left.slope),
            Pose(right.xy, right.z, planned[1].yaw, right.slope),
        )
        swing = self._update_swing(self._path, dt) if self._path else None
        ground_height = self._update_pendulum(dt)
        self._dcm_error = state.dcm - self._dcm
        transfer = self._coming[0] if self._path else self._phase
        since_peak = self._clock - (transfer.start + transfer.end + self._rolling.period) / 2
        loads = self._update_loads()
        self._relieve_ankle(state)
        pitches, com_height = self._rolling.advance(since_peak, _level(self._feet), dt)
        return Reference(
            com=self._com,
            dcm=self._dcm,
            zmp=self._zmp,
            standing=not self._path and self._phase.kind is not Phase.DOUBLE_SUPPORT,
            idle=self._phase.kind is Phase.STAND,
            careful=self._deliberate,
            ground_height=ground_height,
            com_height=com_height,
            footholds=self._feet,
            pitches=pitches,
            loads=loads,
            swing=swing,
        )

    @property
    def status_due(self) -> bool:
        """Whether the planner should get the `status` of this tick."""
        return self._time >= self._reported_at + STATUS_PERIOD

    def status(self) -> GaitStatus:
        phase = self._phase
        return GaitStatus(
            time=self._time,
            phase=phase.kind,
            remaining=phase.end - self._clock,
            step_count=self._step_count,
            step=self._step_as_moved(),
            feet=self._feet,
            com=self._com,
            dcm=self._dcm,
            zmp=self._zmp,
            dcm_error=self._dcm_error,
            stumbling=self._stumbling,
            settled=phase.kind is Phase.STAND and self._settle_detector.settled,
            unevenness=self._ground.unevenness,
        )

    def _step_as_moved(self) -> Footstep:
        step = self._phase.step
        pose, (low, high) = self._feet[step.side], step.room
        move = (pose.xy - step.pose.xy) / heading(pose.yaw)
        return replace(step, pose=pose, room=Room(low - move, high - move))

    def _advance(self, state: State, dt: float) -> None:
        if adjustment := self._adjustment:
            cut = self._phase.end - self._clock - adjustment.remaining
            self._clock, self._hurried = self._clock + cut, self._hurried + cut
            self._offset, self._adjustment = adjustment.landing - self._planned.xy, None
            self._fit_rolling(self._rolling.shape)
        phase, self._stumbled, self._stumbling = self._phase, self._stumbling, False
        hasty = self._stumbled and phase.kind is Phase.DOUBLE_SUPPORT
        self._clock += dt * (HASTE if hasty else self._pace())
        contact = state.contact[phase.step.side]
        self._touched = contact * (self._touched + dt)
        self._waiting = 0.0 if contact else max(self._waiting - dt, 0.0)
        if self._path or self._waiting:
            transfer = self._coming[0] if self._path else phase
            self._clock = min(self._clock, (transfer.start + transfer.end) / 2)
        if self._path:
            if self._has_landed(self._path, state):
                self._begin(self._coming.popleft(), state)
                self._waiting = 0.0 if contact or self._catching else _PATIENCE
        elif not self._coming:
            self._clock = min(self._clock, phase.end)
        elif self._clock >= phase.end:
            self._begin(self._coming.popleft(), state)

    def _has_landed(self, path: SwingPath, state: State) -> bool:
        side = self._phase.step.side
        to_go = (self._phase.end - self._clock) / (path.usual - self._hurried)
        if to_go >= _DUE:
            return to_go < _EARLIEST_TOUCHDOWN and self._touched > (
                0.0 if self._catching else _STEADY
            )
        height = state.feet[side].z - self._feet[side].z
        return state.foot_forces[side] > self._touch or height < _DOWN * self._robot.leg_length

    def _pace(self) -> float:
        """Between slow steps on the map, the clock waits for a DCM that lags."""
        phase = self._phase
        if phase.kind is not Phase.DOUBLE_SUPPORT or not self._deliberate:
            return 1.0
        way = phase.feet[phase.step.side].xy - phase.feet[phase.step.side.other].xy
        lag = -dot(self._dcm_error, way) / abs(way) / (_LAG * self._robot.leg_length)
        return min(max(2 - lag, _SLOWEST), 1.0)

    @property
    def _catching(self) -> bool:
        """Whether the DCM is further off than the ankles can hold, so that time is short."""
        return abs(self._dcm_error) > self._robot.sole_corner.real

    @property
    def _deliberate(self) -> bool:
        """Whether the step that lands or the next one clears an edge, so that haste cannot help."""
        steps = self._phase.step, self._coming[0].step if self._coming else self._phase.step
        return any(step.mapped and any(step.edges) for step in steps)

    def _begin(self, phase: GaitPhase, state: State) -> None:
        self._phase, self._reported_at, self._path = phase, -math.inf, None
        side = phase.step.side
        if phase.kind is Phase.SINGLE_SUPPORT:
            shape = GaitShape.of(self._robot, self._config, phase.step)
            pitch = self._rolling.pitches[side]
            self._path = SwingPath(phase.step, state.feet, pitch, shape, self._reach, self._config)
            self._offset, self._hurried = 0j, self._path.usual - (phase.end - phase.start)
            self._step_count += 1
            self._aim(state.feet)
            self._fit_rolling(shape)
        elif phase.kind is Phase.DOUBLE_SUPPORT:
            self._rolling.land(side, phase.end - self._clock)
        else:
            self._rolling.rest()

    def _aim(self, feet: Feet) -> None:
        """Off the map, a step shares the standing foot's displacement from the pattern."""
        step, stance = self._phase.step, self._phase.step.side.other
        self._planned = step.pose
        if not step.mapped:
            self._ground.learn(self._phase.feet[stance], feet[stance])
            displaced = step.pose.shifted(feet[stance].xy - self._phase.feet[stance].xy)
            self._planned = self._ground.expect(feet, step.side, displaced)

    def _relieve_ankle(self, state: State) -> None:
        """On uneven ground a foot gives way to its ankle: in and before its swing, or on tiptoe."""
        phase = self._phase
        if self._path and self._rolling.on_tiptoe:
            stance = phase.step.side.other
            self._rolling.relieve(stance, self._ground.strain(state, stance))
        if self._path and phase.step.care and phase.end - self._clock > _LEVELLING:
            self._rolling.relieve(phase.step.side, self._ground.strain(state, phase.step.side))
        elif phase.kind in (Phase.START, Phase.DOUBLE_SUPPORT):
            coming, due = self._coming[0], phase.start + _PAST_THE_TOE * (phase.end - phase.start)
            if coming.kind is Phase.SINGLE_SUPPORT and coming.step.care and self._clock > due:
                self._rolling.relieve(
                    coming.step.side, self._ground.strain(state, coming.step.side)
                )

    def _fit_rolling(self, shape: GaitShape) -> None:
        step = self._phase.step
        footholds = with_foot(self._feet, step.side, self._planned.shifted(self._offset))
        self._rolling.fit(shape, footholds, step.side, step.velocity.item(0))

    def _update_swing(self, path: SwingPath, dt: float) -> Swing:
        phase, transfer, planned = self._phase, self._coming[0], self._planned
        landing = planned.slid(self._offset) if self._offset else planned
        side, remaining = phase.step.side, phase.end - self._clock
        self._feet = with_foot(self._feet, side, landing)
        self._rolling.swing(side, remaining + dt)
        pitch = self._rolling.pitches[side] if phase.step.care == 1 else self._rolling.heel_strike
        return Swing(
            side=side,
            motion=path.advance(landing, pitch, remaining + dt, dt),
            planned=planned,
            dcm_at_touchdown=planned.xy + phase.capture,
            leverage=self._progress(transfer, transfer.start)[1],
            remaining=remaining,
            moved=bool(self._offset),
            hurried=self._hurried,
            room=phase.step.room,
            clearing=phase.step.mapped and any(phase.step.edges),
        )

    def _update_loads(self) -> tuple[float, float]:
        """A foot takes on weight after it lands, and gives it up as it pushes off."""
        phase, side, loads = self._phase, self._phase.step.side, [1.0, 1.0]
        if self._path:
            loads[side] = 0.0
        elif self._coming and (next_up := self._coming[0]).kind is Phase.SINGLE_SUPPORT:
            loads[next_up.step.side] = self._rolling.giving_up(phase, self._clock)
            if phase.kind is Phase.DOUBLE_SUPPORT and self._clock > phase.start:
                self._rolling.push_off(side.other, phase.end - self._clock)
        if phase.kind is Phase.DOUBLE_SUPPORT:
            overdue = math.inf if self._stumbled else self._clock - phase.start
            load = min(self._rolling.taking_on(overdue), _SEEKING if self._waiting else 1.0)
            loads[side] = max(load, 1 - loads[side.other])
        return loads[0], loads[1]

    def _update_pendulum(self, dt: float) -> float:
        """Set the reference ZMP, DCM and CoM, and return the height of the ground under them."""
        transfer = self._coming[0] if self._path else self._phase
        before, after = transfer.support
        zmp_progress, dcm_progress = self._progress(transfer, self._clock)
        zmp_support = before + zmp_progress * (after - before)
        dcm_support = before + dcm_progress * (after - before)

        (left, right), planned = self._feet, self._phase.feet
        left_moved, right_moved = left.xy - planned[0].xy, right.xy - planned[1].xy
        apart = right_moved - left_moved
        self._dcm = self._sample(self._dcms, self._clock) + left_moved + dcm_support * apart
        self._zmp = self._sample(self._zmps, self._clock) + left_moved + zmp_support * apart
        # Integrated here rather than read from the pattern, to stay smooth when a step is hurried.
        self._com += -math.expm1(-self._omega * dt) * (self._dcm - self._com)
        return left.z + zmp_support * (right.z - left.z)

    def _progress(self, transfer: GaitPhase, clock: float) -> tuple[float, float]:
        """Return how far the ZMP and the DCM have followed a unit ramp of the ZMP in `transfer`."""
        length = self._omega * (transfer.end - transfer.start)
        now = self._omega * (clock - transfer.start)
        if now >= length:
            return 1.0, 1.0
        ramp = max(now, 0.0) / length
        return ramp, ramp + (math.exp(min(now, 0.0)) - math.exp(now - length)) / length

    def _sample(self, samples: list[complex], clock: float) -> complex:
        position = max(clock / self._period, 0.0)
        index = int(position)
        if index + 1 >= len(samples):
            return samples[-1]
        return samples[index] + (position - index) * (samples[index + 1] - samples[index])


def _level(feet: Feet) -> float:
    return min(feet[0].z, feet[1].z)
