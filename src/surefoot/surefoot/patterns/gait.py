"""The gait state machine, which plays a pattern against the real footfalls."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from surefoot.config import Config
from surefoot.model.robot import Robot
from surefoot.patterns.schedule import MIDWAY
from surefoot.patterns.swing import SwingPath
from surefoot.poses import Pose, with_foot
from surefoot.signals import (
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
_PATTERN_LIFE = 0.3  # [s] within which a pattern has to come, to set a standing robot off
_RUSH = 3.0  # how much faster a rushed double support passes
# A CoM that stays this near one spot for this long is no longer swaying.
_STILL_RADIUS = 0.0025  # [leg lengths]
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
        self._still_radius, self._spot = _STILL_RADIUS * robot.leg_length, state.com
        self._started = self._time = self._moved_at = state.time
        self._reported_at = -math.inf
        self._step_count = 0
        self._feet = state.feet  # where each foot is, or will land
        self._com = self._dcm = self._zmp = state.com
        self._path: SwingPath | None = None
        self._adjustment: StepAdjustment | None = None
        self._rushed = False
        self._carried = 0j, 0.0  # the standing foot's displacement, which its successor shares
        self._offset, self._hurried = 0j, 0.0  # as balance has asked

        step = Footstep(Side.RIGHT, state.feet[Side.RIGHT], np.zeros(3))
        self._span = Span(Phase.STAND, 0.0, 0.0, step, state.feet, (MIDWAY, MIDWAY))
        self._coming: deque[Span] = deque()
        self._dcms = self._zmps = [robot.tread.between(state.feet, MIDWAY)] * 2
        self._clock, self._period = 0.0, 1.0

    def follow(self, pattern: Pattern) -> None:
        """Switch to a new pattern, unless the phase that it carries on from has ended."""
        origin = pattern.origin
        if (origin.phase, origin.step_count) != (self._span.phase, self._step_count):
            return
        since = self._time - _PATTERN_LIFE if origin.phase is Phase.STAND else -math.inf
        if not (pattern.spans and max(self._started, since) <= origin.time <= self._time):
            return  # it is from before a fault or a reset, or its order may be long withdrawn
        if origin.phase is Phase.SINGLE_SUPPORT:
            self._clock += pattern.spans[0].end - self._span.end
            side = origin.step.side
            self._carried, self._offset = (0j, 0.0), self._feet[side].xy - origin.feet[side].xy
        else:
            self._clock = 0.0
        self._span, self._coming = pattern.spans[0], deque(pattern.spans[1:])
        self._dcms, self._zmps = pattern.dcm.tolist(), pattern.zmp.tolist()
        self._period = pattern.period

    def adjust(self, adjustment: StepAdjustment) -> None:
        """Move and hurry the step in the air, from the next `update` on."""
        self._adjustment = adjustment

    def rush(self) -> None:
        """Make haste through the double support, in the next `update`."""
        self._rushed = self._span.phase is Phase.DOUBLE_SUPPORT

    def update(self, state: State) -> Reference:
        dt, self._time = state.time - self._time, state.time
        if abs(state.com - self._spot) > self._still_radius:
            self._spot, self._moved_at = state.com, state.time
        self._advance(state, dt)

        planned, (left, right) = self._span.feet, state.feet
        self._feet = Pose(left.xy, left.z, planned[0].yaw), Pose(right.xy, right.z, planned[1].yaw)
        swing = self._update_swing(self._path, dt) if self._path else None
        ground_height = self._update_pendulum(dt)
        return Reference(
            com=self._com,
            dcm=self._dcm,
            zmp=self._zmp,
            ground_height=ground_height,
            footholds=self._feet,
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
            self._offset, self._adjustment = adjustment.landing - self._planned_landing().xy, None
        self._clock += dt * (_RUSH if self._rushed else 1.0)
        self._rushed = False
        span = self._span
        if self._path:
            transfer = self._coming[0]
            self._clock = min(self._clock, (transfer.start + transfer.end) / 2)
            swing_time = (1 - self._config.double_support) * self._config.step_time - self._hurried
            descending = span.end - self._clock < _EARLIEST_TOUCHDOWN * swing_time
            if descending and state.contact[span.step.side]:
                self._begin(self._coming.popleft(), state)
        elif not self._coming:
            self._clock = min(self._clock, span.end)
        elif self._clock >= span.end:
            self._begin(self._coming.popleft(), state)

    def _begin(self, span: Span, state: State) -> None:
        self._span, self._reported_at, self._path = span, -math.inf, None
        if span.phase is Phase.SINGLE_SUPPORT:
            side = span.step.side
            self._path = SwingPath(state.feet[side], span.end - span.start, self._config)
            self._offset, self._hurried = 0j, 0.0
            actual, planned = state.feet[side.other], span.feet[side.other]
            self._carried = actual.xy - planned.xy, actual.z - planned.z
            self._step_count += 1

    def _planned_landing(self) -> Pose:
        return self._span.step.pose.shifted(*self._carried)

    def _update_swing(self, path: SwingPath, dt: float) -> Swing:
        span, transfer, planned = self._span, self._coming[0], self._planned_landing()
        landing, remaining = planned.shifted(self._offset), span.end - self._clock
        self._feet = with_foot(self._feet, span.step.side, landing)
        return Swing(
            side=span.step.side,
            motion=path.advance(landing, remaining + dt, max(dt, 1e-6)),
            planned=planned,
            dcm_at_touchdown=self._sample(self._dcms, span.end) + self._carried[0],
            leverage=self._progress(transfer, transfer.start)[1],
            remaining=remaining,
            moved=bool(self._offset),
            hurried=self._hurried,
        )

    def _update_pendulum(self, dt: float) -> float:
        """Set the reference ZMP, DCM and CoM, and return the height of the ground under them."""
        transfer = self._coming[0] if self._path else self._span
        before, after = transfer.support
        zmp_progress, dcm_progress = self._progress(transfer, self._clock)
        zmp_support = before + zmp_progress * (after - before)
        dcm_support = before + dcm_progress * (after - before)

        (left, right), planned = self._feet, self._span.feet
        left_moved, right_moved = left.xy - planned[0].xy, right.xy - planned[1].xy
        apart = right_moved - left_moved
        self._dcm = self._sample(self._dcms, self._clock) + left_moved + dcm_support * apart
        self._zmp = self._sample(self._zmps, self._clock) + left_moved + zmp_support * apart
        # Integrated here rather than read from the pattern, to stay smooth when a step is hurried.
        self._com += -math.expm1(-self._omega * dt) * (self._dcm - self._com)
        return left.z + zmp_support * (right.z - left.z)

    def _progress(self, transfer: Span, clock: float) -> tuple[float, float]:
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
