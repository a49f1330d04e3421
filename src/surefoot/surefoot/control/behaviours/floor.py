"""The behaviours on the way to the floor and back. They need no estimate of the state."""

import math
from abc import abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from surefoot.control.behaviours.base import Behaviour
from surefoot.control.behaviours.reflexes import Damping
from surefoot.control.safety.attitude import AttitudeReader
from surefoot.control.safety.clock import counted
from surefoot.control.tick import Tick
from surefoot.core.blending import blend, smooth
from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.planning.recovery.bracing import EASING_TIME, LANDING_TIME, Bracing
from surefoot.planning.recovery.defaults import stretching, usual_brace
from surefoot.planning.recovery.file import Keyframe, Motion, MotionFile
from surefoot.planning.recovery.keyframes import HOLD_TIME, RATE_FILTER, Keyframes
from surefoot.robot.config import Config
from surefoot.robot.model.anatomy import Flexion, flexed, floor_limits
from surefoot.robot.model.gains import floor_gains
from surefoot.robot.model.robot import Robot

Commands: TypeAlias = Iterator[JointCommand]  # one for each tick

# [1/ω]
_CALM_TIME, _LONGEST_WAIT, _RELAXING = 0.3, 12.0, 2.5
_CALM = 0.06  # [ω] of the IMU's turning
_DOWN = 0.4  # share of the CoM's standing height
_OFF_PITCH, _OFF_ROLL, _BLOCKED = 0.5, 0.6, 0.9  # [rad] beyond what the search saw
_WEAK = 0.1  # share of the strongest joint's torque; the floor bends such a joint as it likes
_POISED, _UPRIGHT = 0.5, 0.1  # share of the sole that the sway covers; [rad] of pitch
_NEAR, _LOW = 0.12, 0.15  # [leg lengths] of lead, and a share of the height, for being on the feet
_LEVER = 0.3  # [leg lengths] of a bent knee
_SIDE_TURNING, _SIDE_DAMPING, _MOST_BEND = 0.3, 0.4, 0.25  # the last in radians
_TEMPOS = 1.0, 0.88, 1.1, 0.75  # of a motion as it is tried again, lest it fail in the same way
_TANGLED = 0.7  # [rad] of a joint that is still so far from the stance
_MOST_ROLLS, _SIDES = 4, ("left", "right")


class FloorBehaviour(Behaviour):
    """Its `_commands` are a script, and it is done when they end."""

    def __init__(self, robot: Robot, config: Config) -> None:
        super().__init__(robot, config.control.period)
        self._limits = floor_limits(robot)
        self._reader, self._keyframes = AttitudeReader(robot), Keyframes(self._limits)
        self._gains, self._limp = floor_gains(robot), Damping(robot, config).update(Tick(0.0))
        self._telling = robot.torque_limits > _WEAK * robot.torque_limits.max()
        bent, straightened = Flexion(0.05, 0.1, 0.05), Flexion(-0.05, -0.1, -0.05)
        self._leaning = (flexed(robot, straightened, bent) - robot.stance) / bent.knee
        knee = self._gains.stiffness[robot.legs[0].knees[0]]
        give = _LEVER * robot.weight * robot.leg_length**2 / (robot.stance_width * knee)
        self._side_gain = _SIDE_TURNING + 2 * give
        self._stance_lead = -robot.ankle_in_sole(0, robot.legs[0].ankle)[0]

    @abstractmethod
    def _commands(self) -> Commands:
        """Each sees the latest `_sensors` and `_attitude`, which came `_dt` after those before."""

    def enter(self, tick: Tick) -> None:
        self._script, self._command = self._commands(), self._limp
        self._time, self._rate = -math.inf, 0j

    def update(self, tick: Tick) -> JointCommand:
        """A bridge whose stages are late asks twice about each sample."""
        if tick.sensors and tick.time != self._time and not self.done:
            self._dt, self._time = counted(tick.time - self._time, self.period), tick.time
            self._sensors: Sensors = tick.sensors
            self._attitude = self._reader.read(tick.sensors)
            gain = self._dt / (RATE_FILTER + self._dt)
            self._rate += gain * (self._attitude.rate - self._rate)
            command = next(self._script, None)
            self._command, self.done = command or self._command, command is None
        return replace(self._command, time=tick.time)

    def _play(
        self, motion: Motion, start: Array, tempo: float = 1.0
    ) -> Generator[JointCommand, None, str]:
        """Return how the robot has left the motion's course, if it has. That ends it at once."""
        robot, player, frames = self.robot, self._keyframes, motion.keyframes
        feedback = np.array([0.0, *(frame.feedback for frame in frames)])
        gains = np.array(motion.gains or np.zeros((2, len(start))))
        player.load(np.vstack([start, motion.poses]), motion.durations / tempo, feedback, gains)
        time, reached = 0.0, 0
        end = motion.durations.sum() + HOLD_TIME / robot.omega
        while reached < len(frames) or (feedback[-1] == 1 and time < end and not self._is_poised):
            time += self._dt
            lead = (self._attitude.lean.real - self._stance_lead) / robot.leg_length
            before = reached
            reached = player.sample(time, lead, self._rate.real / (robot.omega * robot.leg_length))
            keyframe = frames[min(before, len(frames) - 1)]
            if keyframe.lag and (flaw := self._flaw(keyframe, reached > before)):
                return flaw
            position = player.position + (self._upright(lead) if motion.gains else 0.0)
            yield self._springs(position, player.velocity)
        return ""

    def _upright(self, lead: float) -> Array:
        """Return a change of the legs' lengths that keeps the CoM between the feet, once on them.

        Bent legs are so springy that the robot would sag to one side, which no half model shows.
        """
        robot, attitude = self.robot, self._attitude
        share = smooth(2 - abs(lead) / _NEAR) * smooth(attitude.height / _LOW - 1)
        aside = attitude.lean.imag + _SIDE_DAMPING * self._rate.imag / robot.omega
        bend = np.clip(share * self._side_gain * aside / robot.leg_length, -_MOST_BEND, _MOST_BEND)
        keyframes = self._keyframes.position
        least, most = (
            np.minimum(self._limits[0] - keyframes, 0),
            np.maximum(self._limits[1] - keyframes, 0),
        )
        return np.clip(bend * self._leaning, least, most)

    def _springs(self, position: Array, velocity: Array, strength: float = 1.0) -> JointCommand:
        stiffness, damping = self._gains
        command = JointCommand.springs(self._time, position, strength * stiffness, damping)
        command.velocity += velocity
        return command

    @property
    def _is_calm(self) -> bool:
        return math.hypot(*self._sensors.imu_angular_velocity) < _CALM * self.robot.omega

    @property
    def _is_poised(self) -> bool:
        """Whether it is upright, and hardly sways."""
        lead, toe = self._attitude.lean.real - self._stance_lead, self.robot.sole_corner.real
        sway = abs(lead) + abs(self._rate.real) / self.robot.omega
        return sway < _POISED * toe and abs(self._attitude.pitch) < _UPRIGHT

    def _flaw(self, keyframe: Keyframe, at_its_end: bool) -> str:
        if abs(self._attitude.roll) > _OFF_ROLL:
            return "it tipped to one side"
        if not at_its_end:
            return ""
        low, high = keyframe.pitch
        excess = abs(self._sensors.joint_positions - self._keyframes.position) - keyframe.lag
        excess *= self._telling
        if excess.max() > _BLOCKED:
            return f"{self.robot.joint_names[excess.argmax()]} was blocked"
        if not low - _OFF_PITCH < self._attitude.pitch < high + _OFF_PITCH:
            return "its trunk did not come up as it should"
        return ""

    def _settle(self) -> Commands:
        """Keep to the last command until the robot has come to rest, or for long enough."""
        omega, calm, waited = self.robot.omega, 0.0, 0.0
        self._command = replace(self._command, velocity=0 * self._command.velocity)
        while calm < _CALM_TIME and waited < _LONGEST_WAIT:
            calm = calm + omega * self._dt if self._is_calm else 0.0
            waited += omega * self._dt
            yield self._command

    def _relax(self) -> Commands:
        last, share = self._command, 0.0
        while share < 1:
            share += self.robot.omega * self._dt / _RELAXING
            yield blend(last, self._limp, smooth(share))


class Falling(FloorBehaviour):
    """Braces for the side that will land, stretches out on the floor, and goes limp."""

    def __init__(self, robot: Robot, config: Config) -> None:
        super().__init__(robot, config)
        self.brace, self._bracing = usual_brace(robot), Bracing(robot)
        self.stays_firm = False  # since it is to get up

    def _commands(self) -> Commands:
        if self._attitude.height > _DOWN or not self._is_calm:
            yield from self._land()
        yield from self._settle()
        if not self.stays_firm:
            yield from self._relax()

    def _land(self) -> Commands:
        bracing, omega = self._bracing, self.robot.omega
        bracing.load(self.brace)
        bracing.position[:] = self._sensors.joint_positions
        bracing.heading = self._attitude.heading(omega)
        time = eased = 0.0
        while eased < 1:
            time += self._dt
            has_landed = omega * time > (LANDING_TIME if self._is_calm else _LONGEST_WAIT / 2)
            eased += (eased > 0 or has_landed) * omega * self._dt / EASING_TIME
            up, spin = (tuple(each.tolist()) for each in self._attitude[:2])
            bracing.update(time, self._dt or self.period, up, spin, smooth(eased))
            yield self._springs(bracing.position, bracing.velocity, self.brace.strength)


class GettingUp(FloorBehaviour):
    """One try, which ends in the stance or with a `failure`. Its number chooses the motion."""

    def prepare(self, file: MotionFile, number: int) -> None:
        self._file, self._number, self.failure = file, number, ""

    def _commands(self) -> Commands:
        yield from self._settle()
        yield from self._stretch_out(wide=self._number > 0 and self._is_tangled)
        for count in range(_MOST_ROLLS):
            if self._is_tangled and count % 2 == 0:
                yield from self._stretch_out(wide=True)
            elif self._is_tangled or self._attitude.lying in _SIDES:
                yield from self._roll(self._number + count)
        if self._attitude.is_upright:
            return
        lying = self._attitude.lying
        if lying in _SIDES:
            self.failure = f"it did not get off its {lying} side"
        elif motions := self._file.starting_from(lying):
            turn, which = divmod(self._number, len(motions))
            tempo = _TEMPOS[turn % len(_TEMPOS)]
            self.failure = yield from self._play(motions[which], self.robot.stance, tempo)
        else:
            self.failure = f"it knows no way up from its {lying or 'seat'}"

    @property
    def _is_tangled(self) -> bool:
        return bool(abs(self._sensors.joint_positions - self.robot.stance).max() > _TANGLED)

    def _stretch_out(self, wide: bool) -> Commands:
        start = self._sensors.joint_positions
        yield from self._play(stretching(self.robot, start, wide), start)
        yield from self._settle()

    def _roll(self, count: int) -> Commands:
        if motions := self._file.starting_from(_SIDES[int(self._attitude.roll > 0)]):
            yield from self._play(motions[count % len(motions)], self.robot.stance)
        yield from self._settle()


class LyingDown(FloorBehaviour):
    """From the stance to the floor, where it goes limp. It may end early, with a `failure`."""

    def prepare(self, motion: Motion) -> None:
        self._motion, self.failure = motion, ""

    def _commands(self) -> Commands:
        self.failure = yield from self._play(self._motion, self._sensors.joint_positions)
        if not self.failure:
            yield from self._settle()
            yield from self._relax()
