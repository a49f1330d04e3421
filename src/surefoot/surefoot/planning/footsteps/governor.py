"""Holding a fast walk or a run to the speed that the robot has in hand."""

import logging

from surefoot.core.signals import Array, GaitStatus, Phase
from surefoot.robot.model.robot import Robot

_log = logging.getLogger(__name__)

# The DCM's greatest error in a step [leg lengths]: one that is well in hand, and one that is not.
_CALM, _STRAINED = 0.045, 0.06
_CUT = 2.0  # share of the speed that is given up, for each leg length beyond that
_TRUSTED = 0.72  # share of the top speed that needs no proof
_RAISE = 0.06  # share of the top speed that a calm step at the ceiling earns
_EASY = 1.5  # [easy paces] that need no proof either
_LINGERING = 12  # steps at a ceiling below the top speed, after which the user is told
# The same for a run, where it is the error at take-off, and is averaged over the last few steps.
_RUN_CALM, _RUN_STRAINED, _PUSHED = 0.065, 0.085, 0.13
_RUN_TRUSTED = 0.6  # share of the top speed, below which the ceiling only creeps down
_HEED = 0.3  # share of the latest step in that mean
_RUN_CUT, _RUN_RAISE = 0.04, 0.015  # shares of the speed and of the top speed, in each step
_SKIDS, _RUN_SKIDS = 0.15, 0.075  # [rad] of a foot's turn in a stance
_SKID_CUT, _MOST_SKID_CUT = 1.0, 0.25  # shares of the speed: for each radian of that, and at most
_CREEP = 0.003  # share of the top speed by which a lasting ceiling rises in a step
_SHY = 0.07  # and by which it stays below the speed of a strained step
_BOLD = 0.84  # the least that such a step leaves of it
_BOLD_RAISE = 0.035  # what a calm step earns above that
_UNSURE = 0.03  # [rad] of skid, which shows that there is no grip for more


class Governor:
    """The top speed suits the model. Weak motors, delay, small feet or soft ground leave less.

    Near its real limit a robot's errors grow, and then it falls within two steps. So the last of
    the top speed has to be earned by calm steps, and a strained step takes some of that back. A
    speed at which it was strained, or its feet skidded, is tried again only after many steps.
    """

    def __init__(self, robot: Robot, top_speed: float) -> None:
        self.top_speed = top_speed
        self._leg_length, self._easy = robot.leg_length, _EASY * robot.walking_speed
        self._share, self._lasting, self._error = _TRUSTED, 1.0, 0.0
        self._step_count = self._held_steps = 0
        self._holds_back = False

    @property
    def ceiling(self) -> float:
        """The most speed forward [m/s]."""
        return max(min(self._share, self._lasting) * self.top_speed, self._easy)

    def track(self, status: GaitStatus) -> None:
        if status.learned:  # a policy has no DCM to track, and no such limit
            self._share = self._lasting = 1.0
        if status.phase is Phase.STAND or status.learned:
            return
        share = status.step.velocity.item(0) / self.top_speed
        if status.step_count != self._step_count:
            self._step_count = status.step_count
            self._end_step(share, status.skid)
        self._error = max(self._error, abs(status.dcm_error) / self._leg_length)
        if self._error > _STRAINED and share > _TRUSTED:
            eased = share * (1 - _CUT * (self._error - _STRAINED))
            self._share = max(min(self._share, eased), _TRUSTED)
            self._lasting = min(self._lasting, max(share - _SHY, _BOLD))

    def ease(self, velocity: Array) -> Array:
        """Return a velocity along the same curve, which is not above the ceiling."""
        ceiling = self.ceiling
        if velocity[0] <= ceiling:
            return velocity
        self._holds_back = True
        return velocity * (ceiling / velocity[0])

    def _end_step(self, share: float, skid: float) -> None:
        if share * self.top_speed > self._easy or skid < _SKIDS:
            self._lasting = _gripping(self._lasting, share, skid, _SKIDS)
        if self._error < _CALM:
            earned = _RAISE if share < _BOLD - _BOLD_RAISE else _BOLD_RAISE
            self._share = max(self._share, min(share + earned, 1.0))
        if share < _BOLD + 2 * _BOLD_RAISE and (skid > _UNSURE or self._error > _CALM):
            self._lasting = min(self._lasting, max(share, _BOLD + _BOLD_RAISE))
        self._held_steps = self._held_steps + 1 if self._holds_back else 0
        self._error, self._holds_back = 0.0, False
        if self._held_steps == _LINGERING:
            _log.warning("the steps are strained, so the speed is held to %.2f m/s", self.ceiling)


class RunGovernor:
    """A run near its real limit leaves each stance with a greater error in its speed.

    So the ceiling comes down for as long as that error stays high, and rises again once it is low.
    A push spoils only a step or two, and hardly counts. Feet that skid get worse from step to
    step, so they have a ceiling of their own, which comes down at once and only creeps back.
    """

    def __init__(self, robot: Robot, top_speed: float) -> None:
        self.top_speed, self._leg_length = top_speed, robot.leg_length
        self.reset()

    def reset(self) -> None:
        self._share, self._strain, self._step_count, self._last = 1.0, 0.0, -1, 0.0
        self._grip = 1.0

    @property
    def ceiling(self) -> float:
        return min(self._share, self._grip) * self.top_speed

    def track(self, status: GaitStatus) -> None:
        if status.phase is not Phase.FLIGHT or status.step_count == self._step_count:
            return
        self._step_count, share = status.step_count, status.step.velocity.item(0) / self.top_speed
        error = min(abs(status.dcm_error) / self._leg_length, _PUSHED)
        self._strain += _HEED * (error - self._strain)
        brakes, self._last = share < min(self._last, self._share) - _RUN_CUT / 2, share
        self._grip = _gripping(self._grip, share, status.skid, _RUN_SKIDS)
        if self._strain < _RUN_CALM:
            self._share = min(self._share + _RUN_RAISE, 1.0)
        elif self._strain > _RUN_STRAINED and not brakes:
            self._share = (1 - _RUN_CUT) * min(self._share, max(share, _RUN_TRUSTED))
        elif not brakes:
            self._share = min(self._share, max(share, _RUN_TRUSTED))

    def ease(self, velocity: Array) -> Array:
        return velocity * min(self.ceiling / velocity[0], 1.0)


def _gripping(ceiling: float, share: float, skid: float, most: float) -> float:
    """Return a lasting ceiling after a step at this share of the top speed."""
    if skid > most:
        return min(ceiling, (1 - min(_SKID_CUT * skid, _MOST_SKID_CUT)) * share)
    return min(ceiling + _CREEP, 1.0)
