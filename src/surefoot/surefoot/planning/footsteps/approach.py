"""Walking up to the hands' targets."""

import cmath

from surefoot.core.poses import Pose, heading
from surefoot.core.signals import Array

# [leg lengths]
_STAND_OFF = 0.55  # from a target that the robot has walked up to
_TOO_FAR = 0.8  # level, from where it does so
_MOVED = 0.1


class Approach:
    """Any command for the legs, a stop too, declines the call of a target until that has moved."""

    def __init__(self, leg_length: float) -> None:
        self._leg_length = leg_length
        self._target: complex | None = None
        self._declined = False

    def track(self, target: Array) -> None:
        """Take its x and y, or nothing."""
        point, before = complex(*target) if len(target) else None, self._target
        if point is None or before is None or abs(point - before) > _MOVED * self._leg_length:
            self._target, self._declined = point, False

    def decline(self, declined: bool = True) -> None:
        self._declined = declined

    def stance(self, here: Pose) -> tuple[float, float, float] | None:
        """Return one that faces the target, if that is too far to reach from here."""
        if self._target is None or self._declined:
            return None
        distance, yaw = cmath.polar(self._target - here.xy)
        place = self._target - _STAND_OFF * self._leg_length * heading(yaw)
        return (place.real, place.imag, yaw) if distance > _TOO_FAR * self._leg_length else None
