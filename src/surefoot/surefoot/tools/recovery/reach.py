"""Arms that are straight enough to prop the body up, whatever their joints are."""

import numpy as np

from surefoot.core.signals import Array
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.symmetry import sided_arms
from surefoot.tools.recovery.sketch import Freedom

_DRAWS = 4000
_ASIDE, _TWISTED = 0.5, 0.02  # costs: of a hand that is off to the side, and [arm lengths/rad]


class Reach:
    """A wrist is too weak to bear the body on the fingertips, and would snap over.

    So it stays `folded`, one way or the other by the seed. `rows` are the arm's other joints.
    """

    def __init__(self, freedom: Freedom, seed: int) -> None:
        self.freedom, robot = freedom, freedom.robot
        self.folded = (freedom.lower, freedom.upper)[seed // 2 % 2][freedom.wrists]
        arm = (sided_arms(robot) or [[]])[0]
        self.rows = [
            k for k, j in enumerate(freedom.joints) if j in arm and k not in freedom.wrists
        ]
        self._angles = np.zeros((_DRAWS, len(freedom.joints)))
        drawn = np.random.default_rng(seed).uniform(
            freedom.lower, freedom.upper, self._angles.shape
        )
        self._angles[:, self.rows] = drawn[:, self.rows]
        posture, self._hands = Posture(robot.model), np.ones((_DRAWS, 3))
        for hand, pose in zip(
            self._hands, freedom.poses(self._angles) if arm else (), strict=False
        ):
            posture.move(list(range(len(pose))), pose)
            hand[:] = posture.centre(arm[-1]) - posture.origin(arm[1 % len(arm)])
        self._hands /= np.linalg.norm(self._hands, axis=1).max()

    def toward(self, angle: float, angles: Array) -> Array:
        """Return the angles with the arms straight, and swung forward by so much from hanging."""
        along = self._hands @ (np.sin(angle), 0.0, -np.cos(angle))
        across = np.linalg.norm(self._hands, axis=1) ** 2 - along**2
        twist = abs(self._angles - angles)[:, self.rows].sum(axis=1)
        best = self._angles[np.argmax(along - _ASIDE * np.sqrt(abs(across)) - _TWISTED * twist)]
        angles = angles.copy()
        angles[self.rows], angles[self.freedom.wrists] = best[self.rows], self.folded
        return angles
