"""The gait state machine, which plays a pattern against the real footfalls."""

import math
from dataclasses import replace

import numpy as np

from surefoot.config import Config
from surefoot.model.robot import Robot
from surefoot.patterns.schedule import MIDWAY, support_point
from surefoot.patterns.swing import SwingPath
from surefoot.poses import midpoint
from surefoot.signals import (
    Array,
    Footstep,
    GaitStatus,
    Pattern,
    Phase,
    Reference,
    Side,
    Span,
    State,
    StepAdjustment,
    Swing,
)

STATUS_PERIOD = 0.04  # [s] and at once when the phase changes
_EARLIEST_TOUCHDOWN = 0.3  # share of the swing left, before which a contact is only a scuff
_STILL_SPEED = 0.01  # [leg lengths / s] a slower CoM is no longer swaying
_STILL_TIME = 0.3  # [s]


class Gait:
    """stand → start → (single support → double support)… → stop → stand

    Single support ends on contact, and every other phase on the clock. An early touchdown leaves
    the clock alone, so the double support grows. A late one lets it run through half of the
    double support and then holds it, while the foot keeps descending.

    Feet never land quite as planned, and balance moves steps on purpose. The pendulum is linear,
    so each foot's displacement is simply added to the pattern's ZMP, and its effect to the DCM.
    """

    def __init__(self, robot: Robot, config: Config, state: State) -> None:
        self._config, self._omega = config.gait, robot.omega
        self._still_speed = _STILL_SPEED * robot.leg_length
        self._time = self._moved_at = state.time
        self._reported_at = -math.inf
        self._step_count = 0
        self._feet = state.feet.copy()  # where each foot is, or will land
        self._com = self._dcm = self._zmp = state.com[:2]
        self._swing: SwingPath | None = None
        self._adjustment: StepAdjustment | None = None
        self._carried = np.zeros(3)  # the standing foot's displacement, which its successor shares
        self._offset, self._hurried = np.zeros(2), 0.0  # as balance has asked

        middle = midpoint(state.feet)[:2]
        step = Footstep(Side.RIGHT, state.feet[Side.RIGHT], np.zeros(3))
        standing = Span(Phase.STAND, 0.0, 0.0, step, state.feet, np.array([MIDWAY, MIDWAY]))
        self._spans: tuple[Span, ...] = (standing,)
        self._samples, self._period = np.tile(middle, (2, 2)), 1.0  # rows of DCM and ZMP
        self._index, self._clock = 0, 0.0

    @property
    def _span(self) -> Span:
        return self._spans[self._index]

    def follow(self, pattern: Pattern) -> None:
        """Switch to a new pattern, unless the phase that it carries on from has ended."""
        origin = pattern.origin
        if (origin.phase, origin.step_count) != (self._span.phase, self._step_count):
            return
        if origin.phase is Phase.SINGLE_SUPPORT:
            self._clock += pattern.spans[0].end - self._span.end
            self._carried = np.zeros(3)
            self._offset = (self._feet - origin.feet)[origin.step.side, :2]
        else:
            self._clock = 0.0
        self._spans, self._index = pattern.spans, 0
        self._samples, self._period = np.hstack([pattern.dcm, pattern.zmp]), pattern.period

    def adjust(self, adjustment: StepAdjustment) -> None:
        """Move and hurry the step in the air, from the next `update` on."""
        self._adjustment = adjustment

    def update(self, state: State) -> Reference:
        dt, self._time = state.time - self._time, state.time
        if math.hypot(*state.com_velocity[:2]) > self._still_speed:
            self._moved_at = state.time
        self._advance(state, dt)

        span = self._span
        displacement = (state.feet - span.feet)[:, :3]
        motion, contact = np.zeros((3, 2, 4)), np.ones(2, dtype=bool)
        self._feet = span.feet.copy()
        swing = None
        if self._swing is not None:
            side = span.step.side
            swing = self._describe_swing()
            displacement[side] = self._carried
            displacement[side, :2] += self._offset
        self._feet[:, :3] += displacement
        motion[0] = self._feet
        if self._swing is not None:
            self._swing.advance(self._feet[side], span.end - self._clock + dt, max(dt, 1e-6))
            motion[:, side], contact[side] = self._swing.motion, False

        ground_height = self._update_pendulum(displacement[:, :2], dt)
        return Reference(
            com=self._com,
            dcm=self._dcm,
            zmp=self._zmp,
            ground_height=ground_height,
            footholds=self._feet,
            feet=motion[0],
            foot_velocities=motion[1],
            foot_accelerations=motion[2],
            contact=contact,
            swing=swing,
        )

    def report(self) -> GaitStatus | None:
        """Return the status for the planner, when one is due."""
        if self._time < self._reported_at + STATUS_PERIOD:
            return None
        self._reported_at, span = self._time, self._span
        return GaitStatus(
            time=self._time,
            phase=span.phase,
            remaining=span.end - self._clock,
            step_count=self._step_count,
            step=replace(span.step, pose=self._feet[span.step.side]),
            feet=self._feet,
            com=self._com,
            dcm=self._dcm,
            zmp=self._zmp,
            settled=span.phase is Phase.STAND and self._time > self._moved_at + _STILL_TIME,
        )

    def _advance(self, state: State, dt: float) -> None:
        if adjustment := self._adjustment:
            cut = self._span.end - self._clock - adjustment.remaining
            self._clock, self._hurried = self._clock + cut, self._hurried + cut
            self._offset, self._adjustment = adjustment.landing - self._planned_landing()[:2], None
        self._clock += dt
        span = self._span
        if span.phase is Phase.STAND:
            self._clock = min(self._clock, span.end)
            return
        if span.phase is Phase.SINGLE_SUPPORT:
            transfer = self._spans[self._index + 1]
            self._clock = min(self._clock, (transfer.start + transfer.end) / 2)
            swing_time = (1 - self._config.double_support) * self._config.step_time - self._hurried
            descending = span.end - self._clock < _EARLIEST_TOUCHDOWN * swing_time
            if not (descending and state.contact[span.step.side]):
                return
        elif self._clock < span.end:
            return

        self._index, self._reported_at, self._swing = self._index + 1, -math.inf, None
        span = self._span
        if span.phase is Phase.SINGLE_SUPPORT:
            self._swing = SwingPath(state.feet[span.step.side], span.end - span.start, self._config)
            self._offset, self._hurried = np.zeros(2), 0.0
            self._carried = (state.feet - span.feet)[span.step.side.other, :3]
            self._step_count += 1

    def _planned_landing(self) -> Array:
        landing = self._span.step.pose.copy()
        landing[:3] += self._carried
        return landing

    def _describe_swing(self) -> Swing:
        span, transfer = self._spans[self._index : self._index + 2]
        return Swing(
            side=span.step.side,
            planned=self._planned_landing(),
            dcm_at_touchdown=self._sample(span.end)[:2] + self._carried[:2],
            leverage=self._progress(transfer, transfer.start)[1],
            remaining=span.end - self._clock,
            moved=bool(self._offset.any()),
            hurried=self._hurried,
        )

    def _update_pendulum(self, displacement: Array, dt: float) -> float:
        """Set the reference ZMP, DCM and CoM, and return the height of the ground under them."""
        transfer = self._spans[self._index + (self._swing is not None)]
        before, after = transfer.support.tolist()
        zmp_support, dcm_support = (
            before + progress * (after - before)
            for progress in self._progress(transfer, self._clock)
        )
        sample = self._sample(self._clock)
        self._dcm = sample[:2] + support_point(displacement, dcm_support)
        self._zmp = sample[2:] + support_point(displacement, zmp_support)
        # Integrated here rather than read from the pattern, to stay smooth when a step is hurried.
        self._com = self._com + math.expm1(self._omega * dt) * (self._dcm - self._com)
        return float(support_point(self._feet[:, 2], zmp_support))

    def _progress(self, transfer: Span, clock: float) -> tuple[float, float]:
        """Return how far the ZMP and the DCM have followed a unit ramp of the ZMP in `transfer`."""
        length = self._omega * (transfer.end - transfer.start)
        now = self._omega * (clock - transfer.start)
        if now >= length:
            return 1.0, 1.0
        ramp = max(now, 0.0) / length
        return ramp, ramp + (math.exp(min(now, 0.0)) - math.exp(now - length)) / length

    def _sample(self, clock: float) -> Array:
        position = min(max(clock / self._period, 0.0), len(self._samples) - 1.0)
        index = min(int(position), len(self._samples) - 2)
        before = self._samples[index]
        return before + (position - index) * (self._samples[index + 1] - before)
