"""The gait state machine, which plays a walking pattern against the real footfalls."""

import math
from dataclasses import replace

import numpy as np

from surefoot.core.buffers import Estimate
from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.errors import InputError
from surefoot.core.poses import Feet, Pose, Room, heading, slid, with_foot, wrap
from surefoot.core.settle_detector import SETTLED, SettleDetector
from surefoot.core.signals import (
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
    Triple,
)
from surefoot.planning.patterns.clock import GaitClock
from surefoot.planning.patterns.ground_estimator import GroundEstimator
from surefoot.planning.patterns.heave import HeaveEffect
from surefoot.planning.patterns.height import ComHeight, HeightGoal
from surefoot.planning.patterns.pendulum import ReferencePendulum, Span
from surefoot.planning.patterns.rolling import Rolling
from surefoot.planning.patterns.schedule import MIDWAY
from surefoot.planning.patterns.swing import SwingPath
from surefoot.planning.running.runner import Runner
from surefoot.robot.config import Config
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections import BalanceConfig

_SEEKING = 0.4  # [weight] with which a foot waits to be borne
_LEVELLING = 0.15  # [s] before it lands, a foot no longer gives way to its ankle
_PAST_THE_TOE = 0.2  # share of a double support, after which the rear heel may rise
_REFIT = 0.003  # [leg lengths] that a landing has to move, for the roll to be fitted again
_LEVEL = 0.02  # [leg lengths] between the feet's heights, within which a robot stands tall
_LEASH = 0.135  # [leg lengths × ω] by which a run's plan may differ from its real speed
_PATTERN_LIFE = 0.3  # [s] within which a pattern has to come, to set a standing robot off


class Gait(Struct):
    """stand → start → (single support → double support)… → stop → stand

    Python begins each phase, and kernels play it. Each `update` leaves its `reference`, and while
    that is swinging, the `swing`.
    """

    reference: Reference
    swing: Swing
    _driven: bool
    _fitted: complex  # the landing's offset that the roll was fitted to
    _clock: GaitClock
    _pendulum: ReferencePendulum
    _path: SwingPath
    _rolling: Rolling
    _height: ComHeight
    _heave: HeaveEffect
    _settle_detector: SettleDetector
    _time: float
    _reported_at: float
    _feet: Feet  # where each foot is, or will land
    _planned: Pose  # the landing of the step in the air, before balance moves it
    _adjustment: StepAdjustment
    # As balance has asked.
    _offset: complex
    _hurried: float

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config, self._path = robot, config.gait, SwingPath(robot, config.gait)
        self._runner = Runner(robot, config) if config.gait.running else None
        self._heave = HeaveEffect(robot, config.gait)
        self.start(Estimate())

    def start(self, state: Estimate) -> None:
        """Stand where the robot is."""
        robot, feet, com, time = self._robot, state.feet, state.com, state.time
        self._clock, self._ground = GaitClock(robot), GroundEstimator(robot)
        self._pendulum = ReferencePendulum(robot.omega, com, robot.cop_region.between(feet, MIDWAY))
        shape, level = GaitShape.at(robot, self._config, 0.0), min(foot.z for foot in feet)
        height = min(max(state.com_height - level, robot.com_height), robot.standing.com_height)
        self._rolling = Rolling(shape)
        self._height = ComHeight(shape, level + height)
        self._heave.clear()
        self._planted = self._skid = 0.0
        self._settle_detector = SettleDetector(SETTLED * robot.leg_length, com, time)
        self._started = self._time = time
        self.runner: Runner | None = None  # while it has the legs
        self._feet, self._reported_at, self._step_count = feet, -math.inf, 0
        self._adjustment, self._offset, self._hurried = StepAdjustment(False, 0j, 0.0), 0j, 0.0
        step = Footstep(Side.RIGHT, feet[Side.RIGHT], np.zeros(3))
        self._play((GaitPhase(Phase.STAND, 0.0, 0.0, step, feet, (MIDWAY, MIDWAY)),))

    def retune(self, gains: BalanceConfig) -> None:
        if self._runner:
            self._runner.retune(gains)

    @property
    def standing(self) -> bool:
        return self._phases[0].kind is Phase.STAND

    def follow(self, pattern: Pattern) -> None:
        """Switch to a new pattern, unless the phase that it carries on from has ended."""
        origin, phase, now = pattern.origin, self._phases[0], self._time
        if (origin.phase, origin.step_count) != (phase.kind, self._step_count):
            return
        if not self._runner and any(each.step.running for each in pattern.phases):
            raise InputError("pattern: has running steps, but gait.running is off")
        since = now - _PATTERN_LIFE if origin.phase is Phase.STAND else -math.inf
        if not (pattern.phases and max(self._started, since) <= origin.time <= now):
            return  # it is from before a fault or a reset, or its command may be long withdrawn
        if origin.phase is Phase.SINGLE_SUPPORT:
            self._clock.now += pattern.phases[0].end - phase.end
            side = origin.step.side
            self._offset = self._feet[side].xy - origin.feet[side].xy
            self._planned = pattern.phases[0].step.pose
        else:
            self._clock.now = now - origin.time if origin.stumbling else 0.0
        self._play(pattern.phases)
        self._pendulum.follow(pattern)
        if self.runner:
            self.runner.strides.follow(pattern.phases)
        elif not self._robot.walks_on_servos:
            self._heave.foresee(pattern, self._height, self._clock.now)

    @compiled
    def adjust(self, adjustment: StepAdjustment) -> None:
        """Move and hurry the step in the air, from the next `update` on."""
        self._adjustment = adjustment

    @compiled
    def stumble(self) -> None:
        """Call for a step at once, and make haste through a double support in the next `update`."""
        clock = self._clock
        if not (clock.phase.kind == Phase.DOUBLE_SUPPORT and clock.deliberate()):
            clock.stumbling = True
            if not clock.stumbled:
                self._reported_at = -math.inf

    @entry
    def hold_back(self, held: bool) -> tuple[float, bool]:
        """Let no walk start while it is `held`. Return the CoM's mean rise from the stance [m], and
        whether the last step was to get somewhere, and not only to stop or to catch the robot.
        """
        self._clock.held = held
        return self._height.rise(), self._driven

    @compiled
    def stoop(self) -> Triple:
        return self._height.stoop

    @entry
    def flatten(self, state: Estimate) -> None:
        """Turn a state into that of the pendulum of constant height, which the pattern is for."""
        state.com -= self._heave.com
        state.dcm -= self._heave.dcm

    def update(self, estimate: Estimate, state: State) -> None:
        """Only the joints are taken from the `state`."""
        if self.runner:
            self._run(self.runner, estimate)
            return
        adjusted, ended = self._advance(estimate)
        if adjusted and abs(self._offset - self._fitted) > _REFIT * self._robot.leg_length:
            self._fit_rolling(self._rolling.shape)
        if ended:
            self._begin(estimate.feet)
            if self._runner and self._phases[0].step.running:
                self._take_off(self._runner, estimate)
                return
        self._refer(estimate, self._ground.strains(state) if self._wary else (0.0, 0.0))

    @entry
    def status_due(self) -> bool:
        """Whether the planner should get the `status` of this tick."""
        return self._time >= self._reported_at + STATUS_PERIOD

    def status(self) -> GaitStatus:
        phase, feet = self._phases[0], self._feet
        time, now, com, dcm, zmp, error, stumbling, settled = self._status()
        step, pose = phase.step, feet[phase.step.side]
        if self.runner:
            step = self._as_run(step, self.runner.speed / heading(pose.yaw))
        move = (pose.xy - step.pose.xy) / heading(pose.yaw)
        room = Room(step.room.low - move, step.room.high - move)
        return GaitStatus(
            time=time,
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
            unevenness=self._ground.unevenness,
            skid=self.runner.skid if self.runner else self._skid,
        )

    def _as_run(self, step: Footstep, speed: complex) -> Footstep:
        """Plans ramp on from the step's velocity, so that must not leave the real one behind."""
        velocity, leash = step.velocity.copy(), _LEASH * self._robot.leg_length * self._robot.omega
        velocity[0] = min(max(velocity[0], speed.real - leash), speed.real + leash)
        return replace(step, velocity=velocity)

    def _take_off(self, runner: Runner, estimate: Estimate) -> None:
        side, yaws = self._phases[0].step.side, (self._feet[0].yaw, self._feet[1].yaw)
        self.runner, runner.dt = runner, self._clock.dt
        self._heave.clear()
        runner.strides.begin(self._phases, False)
        runner.take_over(estimate, side, self._rolling.pitches[side], yaws)
        self._refer_to(runner, estimate)

    def _run(self, runner: Runner, estimate: Estimate) -> None:
        self._tick(estimate)
        if runner.advance(estimate):
            self._play(self._phases[1:])
            phase, self._reported_at = self._phases[0], -math.inf
            if phase.kind is Phase.FLIGHT:
                runner.leap()
            elif phase.kind is Phase.SINGLE_SUPPORT:
                self._step_count += 1
                self._ground.learn(self._feet[runner.side], estimate.feet, Side(runner.side), True)
                runner.strides.begin(self._phases, True)
                runner.touch_down(estimate)
            else:
                self._walk_on(phase, estimate, runner.dt)
                return
        self._refer_to(runner, estimate)

    def _walk_on(self, phase: GaitPhase, estimate: Estimate, dt: float) -> None:
        """Take the legs back from the runner, as a double support begins."""
        self.runner, self._clock.now, self._clock.dt, self._skid = None, phase.start, dt, 0.0
        shape, side = GaitShape.of(self._robot, self._config, phase.step), phase.step.side
        self._rolling, self._height = Rolling(shape), ComHeight(shape, estimate.com_height)
        self._height.poise = 0.0
        self._height.aim(self._rolling.fit(shape.subdued(0.0), estimate.feet, side))
        self._rolling.land(side, phase.end - phase.start)
        self._refer(estimate, (0.0, 0.0))

    def _play(self, phases: tuple[GaitPhase, ...]) -> None:
        self._phases, phase, coming = phases, phases[0], phases[min(1, len(phases) - 1)]
        self._clock.set_phases(Span.of(phase), Span.of(coming))
        self._wary = bool(phase.step.care or coming.step.care or phase.step.stretch > 1)

    def _begin(self, feet: Feet) -> None:
        self._play(self._phases[1:] or self._phases)
        phase, self._reported_at = self._phases[0], -math.inf
        side = phase.step.side
        if phase.kind is Phase.SINGLE_SUPPORT:
            shape = GaitShape.of(self._robot, self._config, phase.step)
            self._height.mark_time(phase.step)
            shape = shape._replace(poise=self._height.poise)
            self._path.start(phase.step, feet, self._rolling.pitches[side], shape)
            self._offset, self._hurried = 0j, self._path.usual - (phase.end - phase.start)
            self._step_count += 1
            self._planted = feet[side.other].yaw
            self._driven = bool(phase.step.velocity.any())
            self._aim(phase, feet)
            self._height.stoop_for(phase.step, feet)
            self._fit_rolling(shape)
        elif phase.kind is Phase.DOUBLE_SUPPORT:
            rolling, self._skid = self._rolling, abs(wrap(feet[side.other].yaw - self._planted))
            rolling.land(side, phase.end - self._clock.now)
            if (pitch := rolling.heel_strike) > 0:
                self._height.aim(self._height.goal.landed(rolling.shape, pitch))
        else:
            self._rolling.rest()
            self._height.straighten()
            if abs(feet[0].z - feet[1].z) < _LEVEL * self._robot.leg_length:
                self._height.aim(HeightGoal.standing(GaitShape.at(self._robot, self._config, 0.0)))

    def _aim(self, phase: GaitPhase, feet: Feet) -> None:
        """Off the map, a step shares the standing foot's displacement from the pattern."""
        step, stance = phase.step, phase.step.side.other
        if step.mapped:
            numb = self._robot.walks_on_servos
            self._planned = self._ground.levelled(step.pose, feet[stance]) if numb else step.pose
        else:
            self._ground.learn(phase.feet[stance], feet, stance)
            displaced = step.pose.shifted(feet[stance].xy - phase.feet[stance].xy)
            self._planned = self._ground.expect(feet, step.side, displaced)

    def _fit_rolling(self, shape: GaitShape) -> None:
        step, self._fitted = self._phases[0].step, self._offset
        footholds = with_foot(self._feet, step.side, self._planned.shifted(self._fitted))
        self._height.aim(self._rolling.fit(shape, footholds, step.side))

    @entry
    def _status(self) -> tuple[float, float, complex, complex, complex, complex, bool, bool]:
        clock, pendulum = self._clock, self._pendulum
        points = pendulum.com, pendulum.dcm, pendulum.zmp, clock.dcm_error
        return self._time, clock.now, *points, clock.stumbling, self._settle_detector.settled

    @entry
    def _tick(self, state: Estimate) -> float:
        """Return the time since the last."""
        if self.status_due() and state.time > self._time:
            self._reported_at = self._time
        dt, self._time = max(state.time - self._time, 1e-9), state.time
        if self._settle_detector.update(state.com, state.time):
            self._reported_at = -math.inf  # so that no one takes it to be at rest
        return dt

    def _refer_to(self, runner: Runner, state: Estimate) -> None:
        self._note(state, *runner.plan(state))

    @entry
    def _note(self, state: Estimate, feet: Feet, left: float, zmp: complex, error: complex) -> None:
        """Keep the status true while the runner has the legs."""
        clock, pendulum, self._feet = self._clock, self._pendulum, feet
        clock.now, clock.dcm_error, clock.stumbling = clock.phase.end - left, error, False
        pendulum.com, pendulum.dcm, pendulum.zmp = state.com, state.dcm - error, zmp

    @entry
    def _advance(self, state: Estimate) -> tuple[bool, bool]:
        """Return whether the step in the air has been adjusted, and whether the phase ends."""
        dt, clock, adjustment = self._tick(state), self._clock, self._adjustment
        if adjustment.needed:
            cut = clock.phase.end - clock.now - adjustment.remaining
            clock.now, self._hurried = clock.now + cut, self._hurried + cut
            self._offset = adjustment.landing - self._planned.xy
            self._adjustment = StepAdjustment(False, 0j, 0.0)
        ground = self._feet[clock.phase.side].z
        return adjustment.needed, clock.advance(state, dt, self._path.usual - self._hurried, ground)

    @entry
    def _refer(self, state: Estimate, strains: tuple[float, float]) -> None:
        clock, pendulum, rolling, height = self._clock, self._pendulum, self._rolling, self._height
        phase, transfer, (left, right) = clock.phase, clock.transfer(), state.feet
        self._feet = (
            Pose(left.xy, left.z, phase.feet[0].yaw, left.slope),
            Pose(right.xy, right.z, phase.feet[1].yaw, right.slope),
        )
        if clock.swinging():
            self._swing()
        ground_height = pendulum.advance(phase.feet, self._feet, transfer, clock.now, clock.dt)
        clock.dcm_error = state.dcm - pendulum.dcm
        height.heed(clock.dcm_error * (phase.kind != Phase.STAND), clock.dt)
        self._heave.advance(clock.now, clock.dt)
        loads = self._loads()
        self._relieve_ankle(strains)
        since_peak = clock.now - (transfer.start + transfer.end + height.goal.period) / 2
        rolling.advance(clock.dt)
        com_height = height.advance(since_peak, min(self._feet[0].z, self._feet[1].z), clock.dt)
        self.reference = Reference(
            com=pendulum.com,
            dcm=pendulum.dcm,
            zmp=pendulum.zmp,
            standing=not clock.swinging() and phase.kind != Phase.DOUBLE_SUPPORT,
            idle=phase.kind == Phase.STAND,
            careful=clock.deliberate(),
            ground_height=ground_height,
            com_height=com_height,
            footholds=self._feet,
            pitches=rolling.pitches,
            loads=loads,
            swinging=clock.swinging(),
        )

    @compiled
    def _swing(self) -> None:
        clock, rolling, planned = self._clock, self._rolling, self._planned
        phase, landing, dt = clock.phase, slid(planned, self._offset), clock.dt
        side, remaining = phase.side, phase.end - clock.now
        self._feet = with_foot(self._feet, side, landing)
        on_toe = rolling.swing(side, remaining + dt, self._path.usual) or phase.care == 1
        if remaining < rolling.push.lead:
            rolling.push_off(1 - side, clock.coming.end - clock.now)
        pitch, strike = rolling.pitches[side], rolling.heel_strike * (phase.care < 1)
        self.swing = Swing(
            side=side,
            motion=self._path.advance(landing, pitch, strike, on_toe, remaining + dt, dt),
            planned=planned,
            dcm_at_touchdown=planned.xy + phase.capture,
            leverage=self._pendulum.progress(clock.coming, clock.coming.start)[1],
            remaining=remaining,
            moved=self._offset != 0,
            hurried=self._hurried,
            room=phase.room,
            clearing=phase.clearing,
            leisure=self._path.leisure,
        )

    @compiled
    def _loads(self) -> tuple[float, float]:
        """A foot takes on weight after it lands, and gives it up as it pushes off."""
        clock, rolling = self._clock, self._rolling
        phase, own, other = clock.phase, 0.0 if clock.swinging() else 1.0, 1.0
        if clock.coming.kind == Phase.SINGLE_SUPPORT:
            load = rolling.giving_up(phase.end - phase.start, phase.end - clock.now)
            own, other = (load, other) if clock.coming.side == phase.side else (own, load)
            if phase.kind == Phase.DOUBLE_SUPPORT and clock.now > phase.start - rolling.push.lead:
                rolling.push_off(1 - phase.side, phase.end - clock.now)
        if phase.kind == Phase.DOUBLE_SUPPORT:
            overdue = math.inf if clock.stumbled else clock.now - phase.start
            own = max(
                min(rolling.taking_on(overdue), _SEEKING if clock.waiting else 1.0), 1 - other
            )
        return (other, own) if phase.side else (own, other)

    @compiled
    def _relieve_ankle(self, strains: tuple[float, float]) -> None:
        """On uneven ground a foot gives way to its ankle: in and before its swing, or on tiptoe."""
        clock, rolling = self._clock, self._rolling
        phase, coming = clock.phase, clock.coming
        if clock.swinging():
            if rolling.on_tiptoe:
                rolling.relieve(1 - phase.side, strains[1 - phase.side])
            if phase.care and phase.end - clock.now > _LEVELLING:
                rolling.relieve(phase.side, strains[phase.side])
        due = clock.now > phase.start + _PAST_THE_TOE * (phase.end - phase.start)
        if coming.kind == Phase.SINGLE_SUPPORT and coming.care and due:
            rolling.relieve(coming.side, strains[coming.side])
