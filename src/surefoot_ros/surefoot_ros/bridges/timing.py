"""Which of a robot's samples count, and what time they have."""

import math

from surefoot.control.safety.clock import Arrival, SampleClock
from surefoot.core.signals import MOTOR_PERIOD
from surefoot.robot.model.robot import Robot

_EARLIEST = 0.75  # [periods] after a sample, before which a quicker robot's next one is skipped
_SLEW = 2e-4  # the most by which the robot's clock is hurried or slowed toward ours


def motor_period(robot: Robot, period: float) -> float:
    """Return the time between the samples that a bridge answers, given the controller's.

    Servos close their own loops, and need no more.
    """
    return period if robot.servos.joints.all() else min(period, MOTOR_PERIOD)


def is_for_stages(robot: Robot, elapsed: float, period: float) -> bool:
    """Whether a sample goes on to them, so long after the last that did."""
    motors = motor_period(robot, period)
    return period <= motors or not 0 < elapsed < period - (1 - _EARLIEST) * motors


class Succession:
    """Leaves out a sample that is late, by the supervisor's rule, before it can disturb anything.

    Unless `all_new` ones count, it also thins them to the `period`.
    """

    def __init__(self, period: float, all_new: bool = False) -> None:
        self._clock, self._least = SampleClock(period), 0.0 if all_new else _EARLIEST * period
        self.time = -math.inf  # of the last that counted

    def admit(self, time: float) -> bool:
        """Say whether a sample counts. A repeat of the last does, and so does a true reset."""
        if time != self.time:
            if 0 < time - self.time < self._least or self._clock.take(time) is Arrival.OLD:
                return False
            self.time = time
        return True


class RobotClock:
    """Turns a robot's own seconds into ROS time, free of the network's jitter.

    That time never goes back. `went_back` tells whether the robot's did, at the last sample.
    """

    def __init__(self, period: float) -> None:
        self._succession, self._period = Succession(period), period
        self._stamp, self.went_back = -math.inf, False

    def stamp(self, time: float, now: float) -> float | None:
        """Return the time of a sample that arrives `now`, or None if it does not count."""
        elapsed = time - self._succession.time
        if not self._succession.admit(time):
            return None
        self.went_back = elapsed < 0
        if 0 <= elapsed < math.inf:
            behind = now - self._stamp - elapsed
            self._stamp += elapsed + min(max(behind, -_SLEW * elapsed), _SLEW * elapsed)
        else:
            self._stamp = max(now, self._stamp + self._period)
        return round(self._stamp, 6)  # so that it survives the way through a message
