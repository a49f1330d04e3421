"""Holding a run to the speed that the robot has in hand."""

from surefoot.core.signals import Array, GaitStatus, Phase
from surefoot.planning.footsteps.governor import crept, gripping
from surefoot.robot.model.robot import Robot

# The capture point's error at take-off [leg lengths], averaged over the last few steps: one that is
# well in hand, one that is not, and the most that a single step counts for.
_CALM, _STRAINED, _PUSHED = 0.065, 0.085, 0.13
_HEED = 0.3  # share of the latest step in that mean
_TRUSTED = 0.6  # share of the top speed, below which the ceiling only creeps down
_CUT, _RAISE = 0.04, 0.015  # shares of the speed and of the top speed, in each step
_SKIDS = 0.075  # [rad] of a foot's turn in a stance


class RunGovernor:
    """A run near its real limit leaves each stance with a greater error in its speed.

    So the ceiling comes down for as long as that error stays high, and rises again once it is low.
    A push spoils only a step or two, and hardly counts. Feet that skid get worse from step to
    step, so they have a ceiling of their own, which comes down at once and only creeps back.
    """

    def __init__(self, robot: Robot, top_speed: float) -> None:
        self.top_speed, self._leg_length = top_speed, robot.leg_length
        self._lasting, self._step_count = 1.0, -1
        self.reset()

    def reset(self) -> None:
        """Forget the last run's strain. The ground may well be as slippery as it was."""
        self._share, self._strain, self._last = 1.0, 0.0, 0.0

    @property
    def ceiling(self) -> float:
        return min(self._share, self._lasting) * self.top_speed

    def track(self, status: GaitStatus) -> None:
        ended = status.phase in (Phase.FLIGHT, Phase.DOUBLE_SUPPORT)
        if not ended or status.step_count == self._step_count:
            return
        self._step_count, share = status.step_count, status.step.velocity.item(0) / self.top_speed
        if status.phase is Phase.DOUBLE_SUPPORT:  # a walk earns another try
            self._share, self._lasting = crept(self._share), crept(self._lasting)
            return
        error = min(abs(status.dcm_error) / self._leg_length, _PUSHED)
        self._strain += _HEED * (error - self._strain)
        brakes, self._last = share < min(self._last, self._share) - _CUT / 2, share
        self._lasting = gripping(self._lasting, share, status.skid, _SKIDS)
        if self._strain < _CALM:
            self._share = min(self._share + _RAISE, 1.0)
        elif self._strain > _STRAINED and not brakes:
            self._share = (1 - _CUT) * min(self._share, max(share, _TRUSTED))
        elif not brakes:
            self._share = min(self._share, max(share, _TRUSTED))

    def ease(self, velocity: Array) -> Array:
        return velocity * min(self.ceiling / velocity[0], 1.0)
