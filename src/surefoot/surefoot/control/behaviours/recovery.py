"""The part of the state machine that leads to the floor, and up from it."""

from contextlib import suppress
from typing import NamedTuple

from surefoot.control.behaviours.base import Behaviour
from surefoot.control.behaviours.floor import Falling, GettingUp, LyingDown
from surefoot.control.behaviours.reflex_switch import ReflexSwitch
from surefoot.core.errors import InputError
from surefoot.core.signals import Fault, Mode, SafetyStatus
from surefoot.planning.recovery.file import MotionFile, motions_of
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


class Transition(NamedTuple):
    behaviour: Behaviour
    mode: Mode
    fault: Fault = Fault.NONE
    reason: str = ""


class Recovery:
    """`wanted` holds from the word to get up until the robot stands, or has given up.

    A try that fails is a fall, from which the next one starts.
    """

    def __init__(self, robot: Robot, config: Config, reflexes: ReflexSwitch) -> None:
        self._robot, self._config, self._reflexes = robot, config.recovery, reflexes
        self._falling = Falling(robot, config)
        self._getting_up = GettingUp(robot, config)
        self._lying_down = LyingDown(robot, config)
        self._file: MotionFile | None = None
        self._tries = 0
        self.wanted = False
        self.braces = self._config.brace
        self.look_for_motions()
        if self._config.automatic or self._config.motions:  # else it can walk and fall without
            self._motions("recovery")

    def look_for_motions(self) -> None:
        """They may have been made since the start. Reading takes a while, so not in a stand."""
        try:
            self._file = self._file or motions_of(self._robot, self._config.motions)
            self._falling.prepare(self._file)
        except InputError as error:
            self._lack = str(error)

    def want(self) -> None:
        """Mean to get up, or raise an `InputError` if the robot has no motion for that."""
        file = self._motions("cannot get up")
        if not (file.from_back or file.from_front):
            raise InputError(f"cannot get up: the search found no way for {self._robot.name}")
        self.wanted, self._tries = True, 0
        self._falling.stays_firm = True

    def drop(self) -> None:
        self.wanted = self._falling.stays_firm = False

    def fall(self, reason: str, mode: Mode, trusts_imu: bool) -> Transition | None:
        """Return how a robot in this mode falls, or None if it is to go limp.

        One that is to get up first lies limp until its IMU has been checked.
        """
        if self._config.automatic and mode is not Mode.LYING_DOWN and not self.wanted:
            with suppress(InputError):
                self.want()
        if self.wanted or (self.braces and trusts_imu):
            behaviour = self._falling if trusts_imu else self._reflexes.damping
            return Transition(behaviour, Mode.FALLING, Fault.FALL, reason)
        return None

    def next_try(self) -> Transition:
        self._getting_up.prepare(self._motions("cannot get up"), self._tries)
        self._tries += 1
        self._falling.stays_firm = self._tries < self._config.tries
        return Transition(self._getting_up, Mode.GETTING_UP)

    def lie_down(self) -> Transition:
        if not (motion := self._motions("cannot lie down").lie_down):
            raise InputError(f"cannot lie down: the search found no way for {self._robot.name}")
        self._lying_down.prepare(motion)
        return Transition(self._lying_down, Mode.LYING_DOWN)

    def after(self, status: SafetyStatus) -> Transition:
        """Return what follows the behaviour of a mode on the floor, now that it is done."""
        if status.mode is Mode.FALLING:
            return self._after_a_fall(status.reason)
        if status.mode is Mode.GETTING_UP and not self._getting_up.failure:
            return Transition(self._reflexes.rising, Mode.RISING)
        if status.mode is Mode.GETTING_UP:
            reason = f"a try at getting up failed: {self._getting_up.failure}"
        elif self._lying_down.failure:
            reason = f"the robot fell as it lay down: {self._lying_down.failure}"
        else:
            return Transition(self._reflexes.passive, Mode.PASSIVE)
        return Transition(self._falling, Mode.FALLING, Fault.FALL, reason)

    def _after_a_fall(self, reason: str) -> Transition:
        if self.wanted and self._tries < self._config.tries:
            return self.next_try()
        if self.wanted:
            tries = f"{self._tries} {'try' if self._tries == 1 else 'tries'}"
            cause = self._getting_up.failure or "it fell again"
            reason = f"could not get up in {tries}: {cause}; does it have room, and grip?"
        self.drop()
        return Transition(self._reflexes.damping, Mode.DAMPING, Fault.FALL, reason)

    def _motions(self, purpose: str) -> MotionFile:
        if not self._file:
            raise InputError(f"{purpose}: {self._lack}")
        return self._file
