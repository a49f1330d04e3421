"""Closing the loop on speed, from where and when the feet really land."""

from collections import deque

from surefoot.core.poses import heading
from surefoot.core.signals import GaitStatus, Phase
from surefoot.robot.model.robot import Robot

_GAIN = 0.25  # share of a stride's error that is made up in each step
_OUTLIER = 0.15  # share of the speed; what is more comes of a push
_STEADY = 0.15  # share of a slow pace, by which the steps' velocity may change while it learns
_STRAIGHT = 0.15  # [rad] by which a stride may turn
_MOST = 0.15  # share by which steps are lengthened or turned
_SHORTER = 0.35  # and by which they are shortened, which asks nothing of the legs
_SLOW = 0.5  # share of an easy pace, below which less is learnt


class Odometer:
    """Steps land short or late, and balance moves them. `gain` is the factor that makes up for it.

    It is complex, so it also turns a walk that drifts aside. It integrates the error in the mean
    velocity of each stride, for as long as the steps' own velocity stays the same. What was
    learnt at one velocity is forgotten on the way to another.
    """

    def __init__(self, robot: Robot) -> None:
        self.gain, self._slow = 1 + 0j, _SLOW * robot.walking_speed
        self._lift_offs: deque[GaitStatus] = deque(maxlen=4)

    def track(self, status: GaitStatus) -> None:
        lift_offs = self._lift_offs
        if status.phase is Phase.STAND or status.stumbling or status.learned:
            lift_offs.clear()
            if status.phase is Phase.STAND:
                self.gain = 1 + 0j
        elif status.phase is Phase.SINGLE_SUPPORT and not (
            lift_offs and lift_offs[-1].step_count == status.step_count
        ):
            lift_offs.append(status)
            change = abs(lift_offs[0].step.velocity - status.step.velocity)[:2].sum()
            if change > _STEADY * self._slow:
                self.gain -= min(change / self._slow, 1.0) * (self.gain - 1)
            elif len(lift_offs) == lift_offs.maxlen:
                self._learn(*list(lift_offs)[1:])

    def _learn(self, first: GaitStatus, middle: GaitStatus, last: GaitStatus) -> None:
        """A stride lies between two lift-offs from the same standing foot."""
        if first.step.side is not last.step.side or last.time <= first.time:
            return
        stance, ordered = last.step.side.other, complex(*middle.step.velocity[:2])
        if abs(middle.step.velocity[2]) * (last.time - first.time) > _STRAIGHT:
            return  # in a turn, the outer foot goes further than the body
        before, after = first.feet[stance], last.feet[stance]
        axis = heading(middle.feet[stance.other].yaw)
        found = (after.xy - before.xy) / axis / (last.time - first.time)
        error = (ordered - found) * ordered.conjugate() / max(abs(ordered), self._slow) ** 2
        excess = self.gain - 1 + _GAIN * error * _OUTLIER / max(abs(error), _OUTLIER)
        along = min(max(excess.real, -_SHORTER), _MOST)
        self.gain = complex(1 + along, min(max(excess.imag, -_MOST), _MOST))
