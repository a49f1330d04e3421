"""What a varying height does to the level motion of the CoM.

At the height h over the ZMP z, the CoM follows c̈ = ρω²·(c − z) with ρ = (g + ḧ)/(ω²·h). That is the
pendulum of constant height with its ZMP moved by d = (ρ − 1)·(z − c). The pendulum is linear, so
the true DCM is the pattern's plus D, where Ḋ = ω(D − d) is integrated backward in time. This gives
the reference of a time-varying pendulum for any pattern generator.
"""

import math

import numpy as np

from surefoot.core.compiled import Matrix, Struct, compiled, entry
from surefoot.core.signals import GRAVITY, GaitPhase, Pattern, Phase, Points
from surefoot.planning.patterns.height import ComHeight, HeightGoal, heaved, height_of
from surefoot.planning.patterns.pendulum import sample
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.planning import GaitConfig

_PHASES, _SAMPLES = 6, 240  # that are looked ahead at the most; later ones hardly count
_PASSES = 2  # d depends on the CoM's own response to it
_LIFTS = -GRAVITY / 4, GRAVITY / 2


class HeaveEffect(Struct):
    """`dcm` is D, and `com` the CoM's response to it. Balance takes both off the state."""

    dcm: complex
    com: complex
    _omega: float
    _period: float
    _phases: Matrix  # rows as `_row` gives them
    _coms: Points
    _zmps: Points
    _pushes: Points  # d
    _offsets: Points  # D

    def __init__(self, robot: Robot, gait: GaitConfig) -> None:
        self._robot, self._gait, self._omega, self._period = robot, gait, robot.omega, 1.0
        self._phases = np.zeros((_PHASES, 12))
        self._coms, self._zmps, self._pushes, self._offsets = np.zeros((4, _SAMPLES), complex)

    def clear(self) -> None:
        self._offsets.fill(0.0)
        self.dcm = self.com = 0j

    def foresee(self, pattern: Pattern, height: ComHeight, now: float) -> None:
        """Play the `height` on through the next few phases of a pattern that has just begun."""
        phases, goal, rows = pattern.phases, height.goal, []
        for index, phase in enumerate(phases[:_PHASES]):
            if phase.step.running:
                break
            side, swings = phase.step.side, phase.kind is Phase.SINGLE_SUPPORT
            if swings or (index and phase.kind is Phase.DOUBLE_SUPPORT and phase.step.care):
                shape = GaitShape.of(self._robot, self._gait, phase.step)
            if swings and index:
                goal = HeightGoal.of(shape, phase.feet, side)
            elif index and phase.kind is Phase.DOUBLE_SUPPORT and phase.step.care:
                goal = goal.landed(shape, shape.descent(phase.feet, side)[1])
            rows.append(_row(phase, phases[index + swings], goal))
        count = min(len(pattern.zmp), _SAMPLES)
        self._phases[: len(rows)], self._period = rows, pattern.period
        self._coms[:count], self._zmps[:count] = pattern.com[:count], pattern.zmp[:count]
        self._integrate(height, now, len(rows), count)

    @compiled
    def advance(self, now: float, dt: float) -> None:
        self.dcm = sample(self._offsets, now / self._period)
        self.com += -math.expm1(-self._omega * dt) * (self.dcm - self.com)

    @entry
    def _integrate(self, height: ComHeight, now: float, phases: int, count: int) -> None:
        dt, offsets, pushes = self._period, self._offsets, self._pushes
        first, decay = int(max(now, 0.0) / dt), math.exp(-self._omega * dt)
        last = min(count, int(self._phases[phases - 1, 1] / dt))
        offsets.fill(0.0)
        for _ in range(_PASSES):
            heave, com, phase = height.heave, self.com, 0
            for i in range(first, last):
                while i * dt > self._phases[phase, 1]:
                    phase += 1
                start, end, peak, level, ground, rise = self._phases[phase, :6]
                mean, bob, period, settling, lower, less = self._phases[phase, 6:]
                goal = HeightGoal(mean, bob, period, settling, (lower, less))
                heave = heaved(heave, goal, height.poise, level, dt)
                z, _, lift = height_of(heave, goal, i * dt - peak)
                over = z - ground - rise * (i * dt - start) / (end - start)
                ratio = (GRAVITY + min(max(lift, _LIFTS[0]), _LIFTS[1])) / (self._omega**2 * over)
                pushes[i] = (ratio - 1) * (self._zmps[i] - self._coms[i] - com)
                com += (1 - decay) * (offsets[i] - com)
            for i in range(last - 2, first - 1, -1):
                offsets[i] = decay * offsets[i + 1] + (1 - decay) * (pushes[i] + pushes[i + 1]) / 2


def _row(phase: GaitPhase, transfer: GaitPhase, goal: HeightGoal) -> tuple[float, ...]:
    """Return a phase's start and end, the time of the bob's peak, the lower foothold's height, the
    ground's height under the ZMP and its rise, and the goal.
    """
    left, right = phase.feet[0].z, phase.feet[1].z
    before, after = (left + share * (right - left) for share in phase.support)
    peak = (transfer.start + transfer.end + goal.period) / 2
    return (
        phase.start,
        phase.end,
        peak,
        min(left, right),
        before,
        after - before,
        *goal[:4],
        *goal.crouch,
    )
