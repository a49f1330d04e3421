"""A new start for an arm that has got stuck on its way."""

import math

import numpy as np

from surefoot.control.manipulation.hand import HandReference
from surefoot.control.manipulation.joints import JointReference
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot

_AT_LIMIT, _TWISTED = 0.05, 1.0  # [rad] from a limit, and from the stance
_PATIENCE = 0.6  # [s]
_ELSEWHERE = 0.15  # [leg lengths] that a goal has to move, for another try


class Untangler:
    """A hand's task only ever goes downhill. An arm that has passed over its shoulder's singularity
    may so end against its limits, far from a goal that it could reach another way round. It then
    goes back to its stance and starts again, but only once for each goal.
    """

    def __init__(self, robot: Robot, side: int) -> None:
        self._joints = robot.hands[side].joints
        self._stance, self._elsewhere = robot.stance[self._joints], _ELSEWHERE * robot.leg_length
        self._lower, self._upper = (each[self._joints] for each in robot.position_limits)
        self._shoulder = self._joints.index(robot.hands[side].elbow)  # how many joints it has
        self._since, self._tried = math.inf, np.full(3, math.inf)

    def update(
        self, hand: HandReference, joints: JointReference, positions: Array, time: float
    ) -> None:
        """Call it now and then, while the hand holds nothing."""
        if hand.paused:
            hand.paused = joints.waypoints[3, self._joints].max() > 0
        elif not (hand.taut and not hand.blocked and self._is_twisted(positions[self._joints])):
            self._since = math.inf
        elif time < self._since + _PATIENCE:
            self._since = min(self._since, time)
        elif math.dist(hand.target(), self._tried) > self._elsewhere:
            self._since, self._tried, hand.paused = math.inf, np.array(hand.target()), True
            joints.send_home(self._joints)

    def _is_twisted(self, arm: Array) -> bool:
        stopped = np.minimum(arm - self._lower, self._upper - arm) < _AT_LIMIT
        return bool((stopped & (abs(arm - self._stance) > _TWISTED))[: self._shoulder].any())
