"""Getting a policy to its goal, though it may stand still under the small commands near there."""

from surefoot.core.poses import Pose, relative

_MOVED = 0.02  # [leg lengths], and [rad]
_WAIT, _PATIENCE = 1.0, 7.0  # [s] without moving, until the commands grow and until it gives up
_GROWTH, _DECAY = 1.3, 0.93  # of the gain, at each plan
_MOST = 10.0


class DeadBand:
    """`gain` is the factor on the commands that it takes to keep the robot moving."""

    def __init__(self, leg_length: float) -> None:
        self._moved = _MOVED * leg_length
        self._anchor: Pose | None = None
        self._since = 0.0
        self.gain = 1.0

    def reset(self) -> None:
        self._anchor, self.gain = None, 1.0

    def is_stuck(self, time: float, pose: Pose) -> bool:
        """Take the pose at each plan, and return whether even the largest commands do nothing."""
        way = relative(self._anchor or pose, pose)
        if self._anchor is None or abs(way.xy) > self._moved or abs(way.yaw) > _MOVED:
            self._anchor, self._since = pose, time
            self.gain = max(_DECAY * self.gain, 1.0)
        elif time > self._since + _WAIT:
            self.gain = min(_GROWTH * self.gain, _MOST)
        return time > self._since + _PATIENCE
