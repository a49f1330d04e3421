"""The shape of a running step: its timing, the CoM's heights, and the way of a foot."""

import math
from typing import NamedTuple, Protocol

from surefoot.core.compiled import in_kernels_too
from surefoot.core.signals import GRAVITY
from surefoot.robot.model.robot import Robot

# In leg lengths.
_CONTACT = 0.89  # the most that the body travels over one foot
TUCK = 0.02  # by which the bent legs raise the CoM
_TALLER = 0.023  # at take-off than at touchdown, for each unit of pace
_LIFT = 0.08, 0.08  # of a foot: at least, and more for each unit of pace
_ROOM = 0.035  # that the narrower track leaves between the legs
_NARROWING = 0.18  # share of the walk's width
AHEAD = 0.42  # share of the body's travel over a foot, by which that lands ahead of the hip
_TOE_OFF, _TRAILING = 0.37, 0.4  # [rad] for each unit of pace
_STRONG = 0.8  # the push-off strength below which the heel rises less
# Shares of a stance: in which the load rises and falls, and in which the heel rises.
_LOADING, _UNLOADING, HEEL_UP = 0.19, 0.42, 0.3
# Shares of a swing: until the foot is highest, until it trails most, and until it is level.
APEX, TRAILED, LEVEL = 0.4, 0.3, 0.9
CRUISE = 1.72  # the speed at which a foot passes the other, over its mean
LATE = 0.027  # share of its way by which it lags then, behind a single cubic
SKIM = 0.2  # share of the body's speed that a foot still has as it lands


class Run(Protocol):
    @property
    def running_step_time(self) -> float: ...
    @property
    def flight(self) -> float: ...
    @property
    def running_knee_bend(self) -> float: ...


class RunShape(NamedTuple):
    """The heights are the CoM's over the ground. The pitches are a foot's as it leaves the ground,
    and as it trails behind. They grow with the pace, the root of the Froude number v²/(g × leg).
    """

    stance_time: float
    flight_time: float
    landing_height: float
    take_off_height: float
    width: float
    lift: float
    toe_off: float
    trailing: float

    @classmethod
    def at(cls, robot: Robot, gait: Run, speed: float) -> "RunShape":
        leg, speed, step_time = robot.leg_length, max(float(speed), 1e-3), gait.running_step_time
        pace = speed / math.sqrt(GRAVITY * leg)
        stance_time = min((1 - gait.flight) * step_time, _CONTACT * leg / speed)
        hips = math.sqrt(
            math.cos(gait.running_knee_bend / 2) ** 2 - (AHEAD * speed * stance_time / leg) ** 2
        )
        height = robot.com_height + leg * (hips + TUCK - robot.crouch.extension)
        room = robot.gait_width - robot.standing.narrowest - _ROOM * leg
        return cls(
            stance_time=stance_time,
            flight_time=step_time - stance_time,
            landing_height=height,
            take_off_height=height + _TALLER * pace * leg,
            width=robot.gait_width
            - robot.rolls_ankles * min(_NARROWING * robot.gait_width, max(room, 0.0)),
            lift=leg * (_LIFT[0] + _LIFT[1] * pace),
            toe_off=_TOE_OFF * pace * min(robot.push_off_strength / _STRONG, 1.0),
            trailing=_TRAILING * pace,
        )

    @property
    def step_time(self) -> float:
        return self.stance_time + self.flight_time

    @property
    def transfer_time(self) -> float:
        """The time between two single supports [s]."""
        return self.flight_time

    @property
    def take_off_climb(self) -> float:
        drop = self.take_off_height - self.landing_height
        return GRAVITY * self.flight_time / 2 - drop / self.flight_time


@in_kernels_too
def load_profile(phase: float, lands: bool, leaps: bool) -> float:
    """Return the ground's vertical force over its greatest, as a stance's `phase` goes to 1.

    It rises from nothing if the stance `lands` from a flight, and falls to nothing if it `leaps`.
    """
    up = min(max(phase / _LOADING, 0.0), 1.0) if lands else 1.0
    down = min(max((1 - phase) / _UNLOADING, 0.0), 1.0) if leaps else 1.0
    return up * (2 - up) * down * (2 - down)
