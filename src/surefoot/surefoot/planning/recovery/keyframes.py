"""Playing keyframes, with the feedback that keeps a robot over its feet."""

import numpy as np

from surefoot.core.compiled import Matrix, Struct, compiled, entry
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot

HOLD_TIME = 2.5  # [1/ω] after the last keyframe, in which the sway has to die down
RATE_FILTER = 0.025  # [s] which keeps the trunk's vibration out of the feedback
_MOST_CORRECTION = 0.4  # [rad]


def stance_lead(robot: Robot) -> float:
    """Return how far the CoM is ahead of the ankles in the stance [m]."""
    return float(-robot.ankle_in_sole(0, robot.legs[0].ankle)[0])


class Keyframes(Struct):
    """The joints move from each row of `poses` to the next in its duration, from rest to rest.

    Each set-point is corrected by feedback · (gains[0]·e + gains[1]·ė/ω). Here e is how far the CoM
    is ahead of its place in the stance, in leg lengths, and `feedback` has a share for each pose.
    """

    poses: Matrix
    durations: Array
    feedback: Array
    gains: Matrix
    position: Array
    velocity: Array
    _limits: Matrix

    def __init__(self, limits: Array) -> None:
        self._limits = limits
        self.position, self.velocity = np.zeros(limits.shape)

    def load(self, poses: Array, durations: Array, feedback: Array, gains: Array) -> None:
        self.poses, self.durations, self.feedback, self.gains = poses, durations, feedback, gains

    @entry
    def sample(self, time: float, lead: float, lead_rate: float) -> int:
        """Set `position` and `velocity`, and return how many poses have been reached."""
        return self.place(time, lead, lead_rate)

    @compiled
    def place(self, time: float, lead: float, lead_rate: float) -> int:
        last, k = len(self.durations) - 1, 0
        while k < last and time >= self.durations[k]:
            time -= self.durations[k]
            k += 1
        x = min(time / self.durations[k], 1.0)
        share, rate = x * x * (3 - 2 * x), 6 * x * (1 - x) / self.durations[k]
        feedback = self.feedback[k] + share * (self.feedback[k + 1] - self.feedback[k])
        for j in range(len(self.position)):
            way = self.poses[k + 1, j] - self.poses[k, j]
            correction = self.gains[0, j] * lead + self.gains[1, j] * lead_rate
            correction = feedback * min(max(correction, -_MOST_CORRECTION), _MOST_CORRECTION)
            planned = self.poses[k, j] + share * way  # which may start beyond the limits
            least, most = min(self._limits[0, j], planned), max(self._limits[1, j], planned)
            self.position[j] = min(max(planned + correction, least), most)
            self.velocity[j] = rate * way
        return k + (x >= 1)
