"""The gait state machine, which goes through a pattern's phases, walking or running."""

import math
from dataclasses import replace

import numpy as np

from surefoot.core.buffers import Estimate
from surefoot.core.errors import InputError
from surefoot.core.poses import Room, heading
from surefoot.core.signals import Footstep, GaitPhase, GaitStatus, Pattern, Phase, Side, State
from surefoot.planning.patterns.schedule import MIDWAY
from surefoot.planning.patterns.walker import Walker
from surefoot.planning.running.runner import Runner
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import BalanceConfig

_LEASH = 0.135  # [leg lengths × ω] by which a run's plan may differ from its real speed
_STALLS_RECUR = 5.0  # [s] after a stall, for which another is expected
_PATTERN_LIFE = 0.3  # [s] within which a pattern has to come, to set a standing robot off


class Gait:
    """stand → start → (single support → double support or flight)… → stop → stand

    The `walker` has the legs, except while there is a `runner`: from the lift-off of the first
    running step until the next double support.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._leash = _LEASH * robot.leg_length * robot.omega
        self.walker = Walker(robot, config.gait)
        self._runner = Runner(robot, config) if config.gait.running else None
        self.start(Estimate())

    def start(self, state: Estimate) -> None:
        """Stand where the robot is."""
        self.walker.start(state)
        self.runner: Runner | None = None
        self._started, self._step_count = state.time, 0
        step = Footstep(Side.RIGHT, state.feet[Side.RIGHT], np.zeros(3))
        self._play((GaitPhase(Phase.STAND, 0.0, 0.0, step, state.feet, (MIDWAY, MIDWAY)),))

    def retune(self, gains: BalanceConfig) -> None:
        if self._runner:
            self._runner.retune(gains)

    @property
    def standing(self) -> bool:
        return self._phases[0].kind is Phase.STAND

    def follow(self, pattern: Pattern) -> None:
        """Switch to a new pattern, unless the phase that it carries on from has ended."""
        origin, phase, now = pattern.origin, self._phases[0], self.walker.time
        if (origin.phase, origin.step_count) != (phase.kind, self._step_count):
            return
        if not self._runner and any(each.step.running for each in pattern.phases):
            raise InputError("pattern: has running steps, but gait.running is off")
        since = now - _PATTERN_LIFE if origin.phase is Phase.STAND else -math.inf
        if not (pattern.phases and max(self._started, since) <= origin.time <= now):
            return  # it is from before a fault or a reset, or its command may be long withdrawn
        self.walker.follow(pattern)
        self._play(pattern.phases)
        if self.runner:
            self.runner.strides.follow(pattern.phases)
        else:
            self.walker.foresee(pattern)

    def update(self, estimate: Estimate, state: State) -> None:
        if self.runner:
            self._run(self.runner, estimate)
            return
        if self.walker.advance(estimate):
            self._next_phase()
            self.walker.begin(estimate.feet)
            if self._runner and self._phases[0].step.running:
                self._take_off(self._runner, estimate)
                return
        self.walker.refer(estimate, state)

    def status(self) -> GaitStatus:
        walker, phase = self.walker, self._phases[0]
        now, com, dcm, zmp, error, stumbling, settled = walker.progress()
        step, feet = phase.step, walker.feet
        pose = feet[step.side]
        if self.runner:
            step = self._as_run(step, self.runner.speed / heading(pose.yaw))
        move = (pose.xy - step.pose.xy) / heading(pose.yaw)
        room = Room(step.room.low - move, step.room.high - move)
        return GaitStatus(
            time=walker.time,
            phase=phase.kind,
            remaining=phase.end - now,
            step_count=self._step_count,
            step=step.at(pose, room),
            feet=feet,
            com=com,
            dcm=dcm,
            zmp=zmp,
            dcm_error=error,
            stumbling=stumbling,
            settled=phase.kind is Phase.STAND and settled,
            unevenness=walker.ground.unevenness,
            skid=(self.runner or walker).skid,
            stalling=walker.time < walker.stalled_at + _STALLS_RECUR,
        )

    def _play(self, phases: tuple[GaitPhase, ...]) -> None:
        self._phases = phases
        self.walker.play(phases[0], phases[min(1, len(phases) - 1)])

    def _next_phase(self) -> GaitPhase:
        self._play(self._phases[1:] or self._phases)
        self._step_count += self._phases[0].kind is Phase.SINGLE_SUPPORT
        self.walker.report_at_once()
        return self._phases[0]

    def _take_off(self, runner: Runner, estimate: Estimate) -> None:
        walker, side = self.walker, self._phases[0].step.side
        self.runner, runner.dt = runner, walker.dt
        walker.hand_over()
        runner.strides.begin(self._phases, False)
        yaws = walker.feet[0].yaw, walker.feet[1].yaw
        runner.take_over(estimate, side, walker.pitch(side), yaws)
        walker.shadow(estimate, *runner.plan(estimate))

    def _run(self, runner: Runner, estimate: Estimate) -> None:
        walker = self.walker
        walker.tick(estimate)
        if runner.advance(estimate):
            kind, side = self._next_phase().kind, Side(runner.side)
            if kind is Phase.FLIGHT:
                runner.leap()
            elif kind is Phase.SINGLE_SUPPORT:
                walker.ground.learn(walker.feet[side], estimate.feet, side, running=True)
                runner.strides.begin(self._phases, True)
                runner.touch_down(estimate)
            else:
                self.runner = None
                walker.take_over(estimate, runner.dt)
                return
        walker.shadow(estimate, *runner.plan(estimate))

    def _as_run(self, step: Footstep, speed: complex) -> Footstep:
        """Plans ramp on from the step's velocity, so that must not leave the real one behind."""
        velocity = step.velocity.copy()
        velocity[0] = min(max(velocity[0], speed.real - self._leash), speed.real + self._leash)
        return replace(step, velocity=velocity)
