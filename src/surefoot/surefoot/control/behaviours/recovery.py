"""What a robot means to do about the floor: its motions, and its tries at getting up."""

from contextlib import suppress

from surefoot.control.behaviours.floor import Falling, GettingUp, LyingDown
from surefoot.core.errors import InputError
from surefoot.planning.recovery.file import MotionFile, motions_of
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


class Recovery:
    """`wanted` holds from the word to get up until the robot stands, or has given up."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config.recovery
        self.falling = Falling(robot, config)
        self.getting_up = GettingUp(robot, config)
        self.lying_down = LyingDown(robot, config)
        self._file: MotionFile | None = None
        self._tries = 0
        self.wanted = False
        if self._config.automatic or self._config.motions:
            self._motions()
        with suppress(InputError):  # a robot can walk and fall without them
            self._motions()

    def want(self) -> None:
        """Start the tries anew, or raise an `InputError` if the robot has no motion for that."""
        file = self._motions()
        if not (file.from_back or file.from_front):
            raise InputError(f"the search found no way up for {self._robot.name}")
        if not self.wanted:
            self.wanted, self._tries = True, 0
        self.falling.stays_firm = True

    def drop(self) -> None:
        self.wanted = self.falling.stays_firm = False

    @property
    def is_exhausted(self) -> bool:
        return self._tries >= self._config.tries

    def next_try(self) -> GettingUp:
        self.getting_up.prepare(self._motions(), self._tries)
        self._tries += 1
        self.falling.stays_firm = not self.is_exhausted
        return self.getting_up

    def way_down(self) -> LyingDown:
        if not (motion := self._motions().lie_down):
            raise InputError(f"the search found no gentle way down for {self._robot.name}")
        self.lying_down.prepare(motion)
        return self.lying_down

    @property
    def excuse(self) -> str:
        """Why it lies still, once the tries are used up."""
        tries = f"{self._tries} {'try' if self._tries == 1 else 'tries'}"
        cause = self.getting_up.failure or "it fell again"
        return f"could not get up in {tries}: {cause}; see that it has room, on a floor that grips"

    def _motions(self) -> MotionFile:
        """A file that was missing is looked for again, since it may have been made meanwhile."""
        if not self._file:
            self._file = motions_of(self._robot, self._config.motions)
            self.falling.motions |= self._file.falls
        return self._file
