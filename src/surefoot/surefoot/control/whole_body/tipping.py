"""Keeping the centre of pressure off an edge over which a sole has begun to tip."""

from surefoot.core.compiled import Struct, compiled

_PRESSED = 0.3  # share of the greatest rolling torque, from which a tilt is put down to it
_GIVE, _TIPPED = 0.03, 0.18  # [rad] of roll: that any ground allows, and that would leave no sole
_MOST = 0.6  # share of the width
_RECOVERY = 1.5  # [s]


class TippingGuard(Struct):
    """A sole tips before its edge is reached if it is narrower than its model, if the ground is
    soft, or if the ankle is stronger than it is told. Nothing but less torque brings it down again.
    So the sole's usable width shrinks as it rolls the way that it is pressed, and slowly recovers.
    """

    _kept: float
    _lost: float

    def __init__(self, period: float) -> None:
        self._kept = 1 - period / _RECOVERY

    def reset(self) -> None:
        self._lost = 0.0

    @compiled
    def usable(self, roll: float, torque: float) -> float:
        """Return a share of the width, given the ground's torque as a share of the greatest."""
        self._lost *= self._kept
        if roll * torque < 0 and abs(torque) > _PRESSED:
            self._lost = max(self._lost, min((abs(roll) - _GIVE) / (_TIPPED - _GIVE), _MOST))
        return 1 - self._lost
