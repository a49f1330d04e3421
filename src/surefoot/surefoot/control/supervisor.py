"""The last word on what the motors get."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from surefoot.control.behaviours.recovery import Recovery, Transition
from surefoot.control.behaviours.reflex_switch import ReflexSwitch
from surefoot.control.safety.attitude import Attitude, AttitudeReader
from surefoot.control.safety.check import SignalCheck, ValuesError
from surefoot.control.safety.clock import Arrival, SampleClock
from surefoot.control.safety.readiness import PRESSED, Readiness, not_upright
from surefoot.control.safety.sensors import SensorMonitor
from surefoot.control.safety.stops import StopCheck
from surefoot.control.safety.watchdog import Watchdog
from surefoot.core.errors import InputError
from surefoot.core.signals import (
    Array,
    Fault,
    GaitStatus,
    JointCommand,
    Mode,
    Phase,
    SafetyStatus,
    Sensors,
)
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_HORIZON = 0.02  # [s] for which the set-points of a late controller go on at their velocities
_LONGEST_RISE = 3.0  # [s] after getting up, for the feet to bear the robot
_RESET_TIME = 1.0  # [s] a clock that goes back to before this belongs to a simulator
_MISLED = Fault.FALL, Fault.HOISTED, Fault.JOINT_LIMIT, Fault.SOLVER  # a sensor may be to blame
# After these, stiff springs would do harm, or could not be trusted.
_LIMP = Fault.EMERGENCY_STOP, Fault.FALL, Fault.JOINT_LIMIT, Fault.MOTOR
_REASONS = {  # for the faults that a command may carry
    Fault.FALL: "the robot fell",
    Fault.HOISTED: "the feet no longer bear the robot",
    Fault.POLICY: "the policy's action is missing or not finite",
}


class Sample(NamedTuple):
    sensors: Sensors
    after_reset: bool  # of the robot's clock, so that every stage has to start anew


class Supervisor:
    """Decides the mode: passive → rising → balancing → holding or damping → rising → …

    Each sample goes through `admit`, and each command through `filter`. A fault leads to holding
    or, if nothing better is left, to damping, until `arm`. Only a hoist ends by itself. The
    supervisor needs nothing from the stages to get there, so it can outlive them. A fall passes
    through falling on its way to damping, and getting up leads from the floor to rising.

    A `standing` supervisor skips the rise, for a simulated robot that starts in its stance.
    `on_change` gets each new status.
    """

    def __init__(
        self,
        robot: Robot,
        config: Config,
        *,
        standing: bool,
        on_change: Callable[[SafetyStatus], None] = lambda _: None,
    ) -> None:
        self._robot, self._config, self._period = robot, config.safety, config.control.period
        self._check, self._starts_standing = SignalCheck(robot), standing
        self._stops = StopCheck(robot, config.safety.joint_margin)
        self.status = SafetyStatus(0.0, Mode.STANDING if standing else Mode.PASSIVE)
        self._clock, self._monitor = SampleClock(self._period), SensorMonitor(robot, config)
        self._sensors: Sensors | None = None  # the latest sample, unless it is stale or bad
        self._command: JointCommand | None = None
        self._switch = ReflexSwitch(robot, config, standing)
        self._recovery = Recovery(robot, config, self._switch)
        self._attitudes = AttitudeReader(robot)
        self._watchdog = Watchdog(self._period, config.safety.command_timeout)
        self._on_change = on_change
        self._failures = 0
        self._readiness = Readiness(
            robot, self._period, self._clock, self._watchdog, self._monitor, self._stops
        )

    def arm(self) -> None:
        """Start to rise, or raise an `InputError` that says why not. Once armed, do nothing."""
        if self._armed:
            return
        if hindrance := self._readiness.to_arm(self.status, self._sensors, self._command):
            raise InputError(f"cannot arm: {hindrance}")
        self._recovery.drop()
        if self._sensors and not self._hoisted:
            self._switch.rise(self._sensors, braced=self.status.mode is Mode.FALLING)
        self._failures = 0
        self._enter(Mode.RISING)

    def get_up(self) -> None:
        """Start to get up, or raise an `InputError` that says why not.

        A robot that falls finishes that first. One that is upright is armed.
        """
        if self.status.fault is Fault.EMERGENCY_STOP:
            raise InputError("cannot get up: the emergency stop is on; call release_stop first")
        mode, attitude = self.status.mode, self.attitude
        if mode is Mode.LYING_DOWN:
            raise InputError("cannot get up: it is lying down")
        is_limp = mode in (Mode.PASSIVE, Mode.DAMPING)
        if mode is Mode.HOLDING or (is_limp and attitude and attitude.is_upright):
            self.arm()
        elif is_limp:
            if hindrance := self._unfitness:
                raise InputError(f"cannot get up: {hindrance}")
            self._recovery.look_for_motions()
            self._recovery.want()
            self._take(self._recovery.next_try())
        elif mode is Mode.FALLING or not self._sensors:  # before any sample, it may yet be lying
            self._recovery.want()

    def lie_down(self) -> None:
        """Start to lie down from a stand, or raise an `InputError` that says why not."""
        mode, fault = self.status.mode, self.status.fault
        if mode is Mode.STANDING and self._sensors:
            self._take(self._recovery.lie_down())
        elif self.lying and mode is Mode.DAMPING and fault is Fault.FALL:
            self._take(Transition(self._switch.passive, Mode.PASSIVE))
        elif not (mode is Mode.LYING_DOWN or (self.lying and mode is Mode.PASSIVE)):
            raise InputError(f"cannot lie down: it is {mode.words}, and has to stand")

    def release_stop(self) -> None:
        """End the emergency stop of a robot on the floor. Its motors go on damping."""
        if self.status.fault is not Fault.EMERGENCY_STOP:
            return
        if not (attitude := self.attitude) or attitude.is_upright:
            raise InputError("cannot release the stop: the robot is not on the floor; arm it")
        self._enter(Mode.DAMPING, Fault.FALL, "the robot lies on the floor")

    @property
    def attitude(self) -> Attitude | None:
        return self._attitudes.read(self._sensors) if self._sensors else None

    @property
    def lying(self) -> str:
        """The side that is down, or else nothing."""
        attitude = None if self.status.mode.balancing else self.attitude
        return attitude.lying if attitude else ""

    def trip(self, fault: Fault, reason: str, limp: bool = False) -> None:
        """Latch a fault. Only a graver one replaces another, or ends the passive mode.

        With `limp`, it leads to damping whatever its kind.
        """
        limp, stopped = limp or fault in _LIMP, fault is Fault.EMERGENCY_STOP
        is_unproven = self._armed and not self._recovery.wanted  # a try begins with a check
        if fault in (Fault.STALE_SENSORS, Fault.BAD_SENSORS):
            self._sensors = None
        elif fault in _MISLED and is_unproven and (cause := self._monitor.cause_of(fault)):
            reason = f"{reason}, and {cause}" if fault is Fault.JOINT_LIMIT else cause
            fault = Fault.BAD_SENSORS
        if self.status.mode is Mode.FALLING:
            if fault not in (*_MISLED, Fault.WATCHDOG):  # it braces with no word from the stages
                self._give_up(fault, reason if stopped else f"the robot fell, and {reason}", True)
        elif self._armed or stopped or (self._hoisted and fault is not Fault.HOISTED):
            self._give_up(fault, reason, limp)
        elif limp and self.status.mode is Mode.HOLDING:
            self._give_up(fault, f"{self.status.reason}, and then {reason}", limp)

    def halt(self, reason: str) -> None:
        """Have the robot come to a stand, and neither take commands nor be armed. "" ends that."""
        if reason != self._readiness.halted_for:
            self._readiness.halted_for = reason
            if self.status.mode.balancing:
                self._enter(self.status.mode)

    def reset(self) -> None:
        """Stand, whatever came before, and take the next sample as the first."""
        self._clock.restart()
        self._sensors = None
        self._forget()
        self._stand()

    def adopt(self, status: SafetyStatus) -> None:
        """Take the mode that a log tells, in a replay. It makes no rise or hold of its own."""
        if status.mode.balancing == self.status.mode.balancing:
            return
        if status.mode.balancing:
            self._stand()
        else:
            self._switch.cut_to(self._switch.damping if status.fault else self._switch.passive)
            self._enter(Mode.DAMPING if status.fault else Mode.PASSIVE, status.fault, status.reason)

    def follow(self, gait: GaitStatus) -> None:
        mode = Mode.STANDING if gait.phase is Phase.STAND else Mode.WALKING
        if self.status.mode.balancing and mode is not self.status.mode:
            self._enter(mode)

    def admit(self, sensors: Sensors) -> Sample | None:
        """Return a sample in float arrays and repaired, or None if it is bad or nothing new.

        Arrays of the wrong size are no fault of the robot's, and raise an `InputError`.
        """
        try:
            readings = self._check.read(sensors)
        except ValuesError as error:
            self.trip(Fault.BAD_SENSORS, str(error))
            return None
        if (arrival := self._advance(sensors.time, readings.positions)) is Arrival.OLD:
            return None
        dt = min(self._clock.gap, self._config.sensor_timeout) or self._period
        self._monitor.repair(readings, dt, self.status.mode)
        self._sensors = sensors = readings.sample(sensors.time)
        self._watchdog.asked(sensors.time)
        if (servos := self._monitor.servos) and not (servos.has_seen and self._freezes(sensors)):
            servos.see(sensors.joint_positions)
        if complaint := self._complaint():
            self._give_up(Fault.BAD_SENSORS, complaint)
        if self._watchdog.is_overdue(self.time):
            self.trip(Fault.WATCHDOG, f"no command for {self._config.command_timeout:g} s")
        if self._stops.any_passed(readings):
            self._on_passed_stop(readings.positions)
        if self.status.mode is Mode.HOLDING and self._has_toppled(sensors):
            self.trip(Fault.FALL, _REASONS[Fault.FALL])
        if self._on_the_way_up and (joint := self._switch.rising.lagging(sensors)) is not None:
            self.trip(Fault.MOTOR, f"{self._robot.joint_names[joint]} does not follow")
        if self.status.mode.on_the_floor or self._recovery.wanted:
            self._recover()
        return Sample(sensors, arrival is Arrival.RESET)

    def filter(self, command: JointCommand) -> JointCommand:
        """Return what the motors are to do, given the answer to an admitted sample."""
        first, self._command = self._command is None, command
        self._watchdog.answered(command.time, self.time, command.time == self._clock.time)
        if self._watchdog.stays_late(self.time):
            self.trip(Fault.WATCHDOG, self._watchdog.lateness)
        if self._hoisted and not command.fault:
            self._enter(Mode.RISING)
        if not self.status.ready and (self.status.mode is Mode.PASSIVE or self._in_stance):
            self.status = replace(self.status, ready=True)
            self._on_change(self.status)
        if not self.status.mode.on_the_floor:  # of which the stages know nothing
            self._heed(command, first)
        return self._drive(command.time)

    def _heed(self, command: JointCommand, first: bool) -> None:
        if command.fault is Fault.FALL and self.status.fault is not Fault.BAD_SENSORS:
            self.trip(Fault.FALL, not_upright(self._robot) if first else _REASONS[Fault.FALL])
        elif command.fault and self._armed and not self._awaits_weight(command):
            self.trip(command.fault, _REASONS.get(command.fault, "the controller gave up"))
        self._failures = self._failures + 1 if command.fallback else 0
        if (self._failures - 0.5) * self._period > self._config.fallback_time:
            self.trip(Fault.SOLVER, f"the whole-body QP keeps failing: {command.fallback}")
        if self.status.mode is Mode.RISING:
            if self._switch.end_rise():
                self._recovery.drop()
                self._enter(Mode.STANDING)
        elif self.status.mode.balancing and self._sensors:
            if first:  # it may have been told to get up, before any sample showed that it stands
                self._recovery.drop()
            self._switch.note(command, self._sensors, self.status.mode is Mode.WALKING)

    def reflex(self) -> JointCommand:
        """Return what the motors are to do about the latest sample, with no answer to it.

        A robot that balances keeps to the last answer, whose set-points move on for a while.
        Others go on to rise, to hold or to damp.
        """
        if self._command is None and self._switch.active is self._switch.balancing:
            return self.will()
        if not (self._command and self.status.mode.balancing):
            return self._drive(self.time)
        return self._drive(self.time, min(self.time - self._command.time, _HORIZON))

    def will(self) -> JointCommand:
        """Return the command that is best for the motors to keep, if no other were to follow.

        That is a hold for a robot that stands. One that walks would fall, and stay stiff on the
        ground, and one that hangs needs none. Angles are not wrapped, even if the readings are.
        """
        will = replace(self._switch.will(self.time), fault=self.status.fault or Fault.SHUTDOWN)
        return self._monitor.servos.convert(will) if self._monitor.servos else will

    @property
    def can_command(self) -> bool:
        """No target is safe for a servo until its position is known."""
        return not self._monitor.servos or self._monitor.servos.has_seen

    @property
    def _armed(self) -> bool:
        return self.status.mode is not Mode.PASSIVE and not self.status.fault

    @property
    def _hoisted(self) -> bool:
        return self.status.mode is Mode.HOLDING and self.status.fault is Fault.HOISTED

    @property
    def _on_the_way_up(self) -> bool:
        return self.status.mode is Mode.RISING and not self._switch.may_balance

    @property
    def time(self) -> float:
        return self._clock.time or 0.0

    @property
    def _in_stance(self) -> bool:
        return self.status.mode is Mode.RISING and self._switch.may_balance

    @property
    def _unfitness(self) -> str:
        return self._readiness.to_get_up(self._sensors, self._command)

    def _complaint(self) -> str:
        """Return what is wrong with a sensor, where that has to end the present mode."""
        if self._recovery.wanted and self.status.mode in (Mode.GETTING_UP, Mode.RISING):
            return self._monitor.while_getting_up()
        if self._in_stance:
            return self._monitor.before_handover()
        return self._monitor.while_balancing() if self.status.mode.balancing else ""

    def _enter(self, mode: Mode, fault: Fault = Fault.NONE, reason: str = "") -> None:
        reason = self._readiness.halted_for if mode.balancing else reason
        self.status = SafetyStatus(self.time, mode, fault, reason)
        self._on_change(self.status)

    def _stand(self) -> None:
        self._recovery.drop()
        self._switch.cut_to(self._switch.balancing)
        self._enter(Mode.STANDING)

    def _give_up(self, fault: Fault, reason: str, limp: bool = False) -> None:
        """A robot that walks is only held if a fall would be seen."""
        switch, sensors = self._switch, None if fault is Fault.SHUTDOWN else self._sensors
        is_sound = sensors and self.status.fault not in (Fault.BAD_SENSORS, Fault.STALE_SENSORS)
        how = reason, self.status.mode, self._monitor.has_checked_up
        if fault is Fault.FALL and is_sound and (falling := self._recovery.fall(*how)):
            self._take(falling)
            return
        self._recovery.drop()
        if limp or not (held := switch.held(sensors)):
            switch.cut_to(switch.damping)
            self._enter(Mode.DAMPING, fault, reason)
            return
        if fault is Fault.HOISTED and sensors:
            switch.rise(sensors)
        else:
            switch.hold(held)
        self._enter(Mode.HOLDING, fault, reason)

    def _on_passed_stop(self, positions: Array) -> None:
        """The floor can press a joint past its limit, and so can a stumble, which is a fall."""
        mode, complaint = self.status.mode, self._stops.complaint(positions)
        is_pressed = not self._stops.complaint(positions, slack=PRESSED)
        attitude = self.attitude if self._armed and self._recovery.braces else None
        misstep = mode is Mode.WALKING and self._stops.is_in_a_leg(positions)
        if is_pressed and mode.on_the_floor:
            return
        if is_pressed and attitude and (misstep or attitude.is_reeling):
            self.trip(Fault.FALL, f"the robot fell, as {complaint}")
        else:
            self.trip(Fault.JOINT_LIMIT, complaint)

    def _recover(self) -> None:
        """Go on from a behaviour on the floor that is done, if the robot is fit for that."""
        status, switch = self.status, self._switch
        if status.mode is Mode.RISING and self.time > status.time + _LONGEST_RISE:
            self.trip(Fault.HOISTED, "the robot got up, but does not stand on its feet alone")
        has_waited = switch.active is switch.damping and self._monitor.has_checked_up
        if status.mode.on_the_floor and (switch.done or has_waited):
            transition = self._recovery.after(status)
            if transition.mode is Mode.GETTING_UP and (hindrance := self._unfitness):
                self._recovery.drop()
                reason = f"cannot get up: {hindrance}"
                transition = Transition(switch.damping, Mode.DAMPING, Fault.FALL, reason)
            self._take(transition)

    def _take(self, transition: Transition) -> None:
        behaviour, mode, fault, reason = transition
        if mode is Mode.RISING:
            self._switch.rise_from_crouch()
        else:
            self._switch.cut_to(behaviour)
        self._failures = 0
        self._enter(mode, fault, reason)

    def _awaits_weight(self, command: JointCommand) -> bool:
        return self.status.mode is Mode.RISING and command.fault is Fault.HOISTED

    def _drive(self, time: float, late: float = 0.0) -> JointCommand:
        """A hold does without feedback once a sensor has been wrong."""
        fault = self.status.fault
        sensors = None if fault is Fault.BAD_SENSORS else self._sensors
        command = self._switch.run(self.time, sensors, self._command)
        if fault or command.time != time:
            command = replace(command, time=time, fault=fault)
        return self._monitor.for_motors(command, self.time, late)

    def _freezes(self, sensors: Sensors) -> bool:
        """An emergency stop leaves a servo where it is, unless a fall is about to hit its gears."""
        return self.status.fault is Fault.EMERGENCY_STOP and not self._has_toppled(sensors)

    def _has_toppled(self, sensors: Sensors) -> bool:
        tilted = math.hypot(*self._switch.statics.tilt(sensors)) > self._config.max_tilt
        return tilted and self._monitor.knows_up

    def _forget(self) -> None:
        self._watchdog.restart()
        self._failures = 0
        self._command = None
        self._monitor.restart()
        self._switch.forget()

    def _advance(self, time: float, positions: Array) -> Arrival:
        """Move on to a sample's time, and say whether it is a new one."""
        moved_on = time < self.time and self._has_moved_on(positions)
        if (arrival := self._clock.take(time, moved_on)) is Arrival.RESET:
            self._rewind(time)
        if self._clock.gap > self._config.sensor_timeout:
            self.trip(Fault.STALE_SENSORS, f"no new sample for {self._clock.gap:.3g} s")
        return arrival

    def _has_moved_on(self, positions: Array) -> bool:
        """Whether the joints are clearly nearer to the last sample than to the stance."""
        if self._sensors is None:
            return False
        last, stance = self._sensors.joint_positions, self._robot.stance
        return 2 * math.dist(positions, last) < math.dist(positions, stance)

    def _rewind(self, time: float) -> None:
        """Time went back, as when a simulator is reset."""
        # After a lone stamp from the future, time goes back although nothing was reset.
        jumped = self.status.fault is Fault.STALE_SENSORS or time > self._clock.before
        stale = jumped and not self._clock.is_start(time)
        fresh = self._starts_standing and not (stale or self.status.fault is Fault.EMERGENCY_STOP)
        if fresh or (self.status.mode.balancing and time < _RESET_TIME and not stale):
            self._stand()
        else:
            self.trip(Fault.STALE_SENSORS, "time went back")
        self._forget()
