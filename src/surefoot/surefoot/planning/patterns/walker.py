"""The walker, which plays the phases of a walk against the real footfalls."""

import math

from surefoot.core.buffers import Estimate
from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.poses import Feet, Pitch, Pose, slid, with_foot, wrap
from surefoot.core.settle_detector import SETTLED, SettleDetector
from surefoot.core.signals import (
    STATUS_PERIOD,
    GaitPhase,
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
from surefoot.planning.patterns.pendulum import FlatPhase, ReferencePendulum
from surefoot.planning.patterns.rolling import Rolling
from surefoot.planning.patterns.schedule import MIDWAY
from surefoot.planning.patterns.swing import SwingPath
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.planning import GaitConfig

_STALL = 0.025  # [s] between two ticks
_SEEKING = 0.4  # [weight] with which a foot waits to be borne
_LEVELLING = 0.15  # [s] before it lands, a foot no longer gives way to its ankle
_PAST_THE_TOE = 0.2  # share of a double support, after which the rear heel may rise
_REFIT = 0.003  # [leg lengths] that a landing has to move, for the roll to be fitted again
_LEVEL = 0.02  # [leg lengths] between the feet's heights, within which a robot stands tall


class Walker(Struct):
    """Python begins each phase, and kernels play it.

    Each `refer` leaves its `reference`, and while that is swinging, the `swing`. Balance follows
    them, and answers with `adjust` and `stumble`.
    """

    reference: Reference
    swing: Swing
    time: float
    stalled_at: float
    feet: Feet  # where each foot is, or will land
    _driven: bool
    _fitted: complex  # the landing's offset that the roll was fitted to
    _clock: GaitClock
    _pendulum: ReferencePendulum
    _path: SwingPath
    _rolling: Rolling
    _height: ComHeight
    _heave: HeaveEffect
    _settle_detector: SettleDetector
    _reported_at: float
    _planned: Pose  # the landing of the step in the air, before balance moves it
    _adjustment: StepAdjustment
    # As balance has asked.
    _offset: complex
    _hurried: float

    def __init__(self, robot: Robot, config: GaitConfig) -> None:
        self._robot, self._config = robot, config
        self._path, self._heave = SwingPath(robot, config), HeaveEffect(robot, config)

    def start(self, state: Estimate) -> None:
        """Stand where the robot is."""
        robot, feet, com, time = self._robot, state.feet, state.com, state.time
        self._clock, self.ground = GaitClock(robot), GroundEstimator(robot)
        self._pendulum = ReferencePendulum(robot.omega, com, robot.cop_region.between(feet, MIDWAY))
        shape, level = GaitShape.at(robot, self._config, 0.0), min(foot.z for foot in feet)
        height = min(max(state.com_height - level, robot.com_height), robot.standing.com_height)
        self._rolling = Rolling(shape)
        self._height = ComHeight(shape, level + height)
        self._heave.clear()
        self._planted = self.skid = 0.0
        self._settle_detector = SettleDetector(SETTLED * robot.leg_length, com, time)
        self.time, self.feet = time, feet
        self._reported_at = self.stalled_at = -math.inf
        self._adjustment, self._offset, self._hurried = StepAdjustment(False, 0j, 0.0), 0j, 0.0

    @property
    def dt(self) -> float:
        return self._clock.dt

    def pitch(self, side: Side) -> Pitch:
        return self._rolling.pitches[side]

    def play(self, phase: GaitPhase, coming: GaitPhase) -> None:
        self._phase = phase
        self._clock.set_phases(FlatPhase.of(phase), FlatPhase.of(coming))
        self._wary = bool(phase.step.care or coming.step.care or phase.step.stretch > 1)

    def follow(self, pattern: Pattern) -> None:
        """Carry the clock and the step in the air over to a pattern, before that is played."""
        origin, first = pattern.origin, pattern.phases[0]
        if origin.phase is Phase.SINGLE_SUPPORT:
            self._clock.now += first.end - self._phase.end
            side = origin.step.side
            self._offset = self.feet[side].xy - origin.feet[side].xy
            self._planned = first.step.pose
        else:
            self._clock.now = self.time - origin.time if origin.stumbling else 0.0
        self._pendulum.follow(pattern)

    def foresee(self, pattern: Pattern) -> None:
        if not self._robot.walks_on_servos:
            self._heave.foresee(pattern, self._height, self._clock.now)

    def advance(self, state: Estimate) -> bool:
        """Return whether the phase ends."""
        adjusted, ended = self._advance(state)
        if adjusted and abs(self._offset - self._fitted) > _REFIT * self._robot.leg_length:
            self._fit_rolling(self._rolling.shape)
        return ended

    def begin(self, feet: Feet) -> None:
        """Begin the phase that is now played."""
        phase = self._phase
        side = phase.step.side
        if phase.kind is Phase.SINGLE_SUPPORT:
            shape = GaitShape.of(self._robot, self._config, phase.step)
            self._height.mark_time(phase.step)
            shape = shape._replace(poise=self._height.poise)
            self._path.start(phase.step, feet, self._rolling.pitches[side], shape)
            self._offset, self._hurried = 0j, self._path.usual - (phase.end - phase.start)
            self._planted = feet[side.other].yaw
            self._driven = bool(phase.step.velocity.any())
            self._aim(phase, feet)
            self._height.stoop_for(phase.step, feet)
            self._fit_rolling(shape)
        elif phase.kind is Phase.DOUBLE_SUPPORT:
            rolling, self.skid = self._rolling, abs(wrap(feet[side.other].yaw - self._planted))
            rolling.land(side, phase.end - self._clock.now)
            if (pitch := rolling.heel_strike) > 0:
                self._height.aim(self._height.goal.landed(rolling.shape, pitch))
        else:
            self._rolling.rest()
            self._height.straighten()
            if abs(feet[0].z - feet[1].z) < _LEVEL * self._robot.leg_length:
                self._height.aim(HeightGoal.standing(GaitShape.at(self._robot, self._config, 0.0)))

    def refer(self, estimate: Estimate, state: State) -> None:
        """Only the joints are taken from the `state`."""
        self._refer(estimate, self.ground.strains(state) if self._wary else (0.0, 0.0))

    def hand_over(self) -> None:
        """Leave the legs to a run."""
        self._heave.clear()

    @entry
    def shadow(
        self, state: Estimate, feet: Feet, left: float, zmp: complex, error: complex
    ) -> None:
        """Keep up with a run, so that the status stays true and the walk can go on from it."""
        clock, pendulum, self.feet = self._clock, self._pendulum, feet
        clock.now, clock.dcm_error, clock.stumbling = clock.phase.end - left, error, False
        pendulum.com, pendulum.dcm, pendulum.zmp = state.com, state.dcm - error, zmp

    def take_over(self, state: Estimate, dt: float) -> None:
        """Take the legs back from a run, as a double support begins."""
        phase = self._phase
        self._clock.now, self._clock.dt, self.skid = phase.start, dt, 0.0
        shape, side = GaitShape.of(self._robot, self._config, phase.step), phase.step.side
        self._rolling, self._height = Rolling(shape), ComHeight(shape, state.com_height)
        self._height.poise = 0.0
        self._height.aim(self._rolling.fit(shape.subdued(0.0), state.feet, side))
        self._rolling.land(side, phase.end - phase.start)
        self._refer(state, (0.0, 0.0))

    @compiled
    def adjust(self, adjustment: StepAdjustment) -> None:
        """Move and hurry the step in the air, from the next `advance` on."""
        self._adjustment = adjustment

    @compiled
    def stumble(self) -> None:
        """Call for a step at once, and hasten a double support in the next `advance`."""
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

    @entry
    def status_due(self) -> bool:
        """Whether the planner should get the `status` of this tick."""
        return self.time >= self._reported_at + STATUS_PERIOD

    def report_at_once(self) -> None:
        self._reported_at = -math.inf

    @entry
    def progress(self) -> tuple[float, complex, complex, complex, complex, bool, bool]:
        """Return the pattern's time, CoM, DCM and ZMP, the DCM's error, and whether the robot
        stumbles or has settled.
        """
        clock, pendulum = self._clock, self._pendulum
        points = pendulum.com, pendulum.dcm, pendulum.zmp, clock.dcm_error
        return clock.now, *points, clock.stumbling, self._settle_detector.settled

    @entry
    def tick(self, state: Estimate) -> float:
        """Return the time since the last."""
        if self.status_due() and state.time > self.time:
            self._reported_at = self.time
        dt, self.time = max(state.time - self.time, 1e-9), state.time
        if dt > _STALL:
            self.stalled_at = state.time
        if self._settle_detector.update(state.com, state.time):
            self._reported_at = -math.inf  # so that no one takes it to be at rest
        return dt

    def _aim(self, phase: GaitPhase, feet: Feet) -> None:
        """Off the map, a step shares the standing foot's displacement from the pattern."""
        step, stance = phase.step, phase.step.side.other
        if step.mapped:
            numb = self._robot.walks_on_servos
            self._planned = self.ground.levelled(step.pose, feet[stance]) if numb else step.pose
        else:
            self.ground.learn(phase.feet[stance], feet, stance)
            displaced = step.pose.shifted(feet[stance].xy - phase.feet[stance].xy)
            self._planned = self.ground.expect(feet, step.side, displaced)

    def _fit_rolling(self, shape: GaitShape) -> None:
        step, self._fitted = self._phase.step, self._offset
        footholds = with_foot(self.feet, step.side, self._planned.shifted(self._fitted))
        self._height.aim(self._rolling.fit(shape, footholds, step.side))

    @entry
    def _advance(self, state: Estimate) -> tuple[bool, bool]:
        """Return whether the step in the air has been adjusted, and whether the phase ends."""
        dt, clock, adjustment = self.tick(state), self._clock, self._adjustment
        if adjustment.needed:
            cut = clock.phase.end - clock.now - adjustment.remaining
            clock.now, self._hurried = clock.now + cut, self._hurried + cut
            self._offset = adjustment.landing - self._planned.xy
            self._adjustment = StepAdjustment(False, 0j, 0.0)
        ground = self.feet[clock.phase.side].z
        return adjustment.needed, clock.advance(state, dt, self._path.usual - self._hurried, ground)

    @entry
    def _refer(self, state: Estimate, strains: tuple[float, float]) -> None:
        clock, pendulum, rolling, height = self._clock, self._pendulum, self._rolling, self._height
        phase, transfer, (left, right) = clock.phase, clock.transfer(), state.feet
        self.feet = (
            Pose(left.xy, left.z, phase.feet[0].yaw, left.slope),
            Pose(right.xy, right.z, phase.feet[1].yaw, right.slope),
        )
        if clock.swinging():
            self._swing()
        ground_height = pendulum.advance(phase.feet, self.feet, transfer, clock.now, clock.dt)
        clock.dcm_error = state.dcm - pendulum.dcm
        height.heed(clock.dcm_error * (phase.kind != Phase.STAND), clock.dt)
        self._heave.advance(clock.now, clock.dt)
        loads = self._loads()
        self._relieve_ankle(strains)
        since_peak = clock.now - (transfer.start + transfer.end + height.goal.period) / 2
        rolling.advance(clock.dt)
        com_height = height.advance(since_peak, min(self.feet[0].z, self.feet[1].z), clock.dt)
        self.reference = Reference(
            com=pendulum.com,
            dcm=pendulum.dcm,
            zmp=pendulum.zmp,
            standing=not clock.swinging() and phase.kind != Phase.DOUBLE_SUPPORT,
            idle=phase.kind == Phase.STAND,
            careful=clock.deliberate(),
            ground_height=ground_height,
            com_height=com_height,
            footholds=self.feet,
            pitches=rolling.pitches,
            loads=loads,
            swinging=clock.swinging(),
        )

    @compiled
    def _swing(self) -> None:
        clock, rolling, planned = self._clock, self._rolling, self._planned
        phase, landing, dt = clock.phase, slid(planned, self._offset), clock.dt
        side, remaining = phase.side, phase.end - clock.now
        self.feet = with_foot(self.feet, side, landing)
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
            steep=phase.steep,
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
