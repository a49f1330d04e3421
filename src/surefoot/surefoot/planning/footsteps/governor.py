"""Holding a fast walk to the speed that the robot has in hand."""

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
_SKIDS = 0.15  # [rad] of a foot's turn in a stance
_SKID_CUT, _MOST_SKID_CUT = 1.0, 0.25  # shares of the speed: for each radian of that, and at most
_CREEP = 0.003  # share of the top speed by which a lasting ceiling rises in a step
_SHY = 0.07  # and by which it stays below the speed of a strained step
_BOLD = 0.84  # the least that such a step leaves of it
_BOLD_RAISE = 0.035  # what a calm step earns above that
_STALLING = 0.86  # share of the top speed that leaves the hips enough to make up for a stall
_UNSURE = 0.03  # [rad] of skid, which shows that there is no grip for more


class Governor:
    """The top speed suits the model. Weak motors, delay, small feet or soft ground leave less.

    Near its real limit a robot's errors grow, and then it falls within two steps. So the last of
    the top speed has to be earned by calm steps, and a strained step takes some of that back. A
    speed at which it was strained, or its feet skidded, is tried again only after many steps.
    Calm steps prove nothing on a computer that stalls, so there the very last is never reached.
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
        if status.stalling:
            self._lasting = min(self._lasting, _STALLING)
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
            self._lasting = gripping(self._lasting, share, skid, _SKIDS)
        if self._error < _CALM:
            earned = _RAISE if share < _BOLD - _BOLD_RAISE else _BOLD_RAISE
            self._share = max(self._share, min(share + earned, 1.0))
        if share < _BOLD + 2 * _BOLD_RAISE and (skid > _UNSURE or self._error > _CALM):
            self._lasting = min(self._lasting, max(share, _BOLD + _BOLD_RAISE))
        self._held_steps = self._held_steps + 1 if self._holds_back else 0
        self._error, self._holds_back = 0.0, False
        if self._held_steps == _LINGERING:
            _log.warning("the steps are strained, so the speed is held to %.2f m/s", self.ceiling)


def gripping(ceiling: float, share: float, skid: float, most: float) -> float:
    """Return a lasting ceiling after a step at this share of the top speed."""
    if skid > most:
        return min(ceiling, (1 - min(_SKID_CUT * skid, _MOST_SKID_CUT)) * share)
    return crept(ceiling)


def crept(ceiling: float) -> float:
    return min(ceiling + _CREEP, 1.0)
