"""The poses in which a robot balances on flat soles, which every way up has to end in."""

import numpy as np

from surefoot.core.signals import Array
from surefoot.robot.model.posture import Posture
from surefoot.tools.recovery.sketch import Freedom

_DRAWS = 20_000
_CENTRED = 0.4  # share of the sole that the CoM lies above
_TURNS, _NUDGE = 4, 0.01  # of Newton's method, and its difference [rad]


class Crouches:
    """`deep` has a row of angles for each of the lowest among them, as drawn at random."""

    def __init__(self, freedom: Freedom, rng: np.random.Generator) -> None:
        self._freedom, self._posture = freedom, Posture(freedom.robot.model)
        lower, upper = freedom.lower, freedom.upper
        drawn = lower + (upper - lower) * rng.uniform(-0.25, 1.25, (_DRAWS, len(lower))).clip(0, 1)
        places = np.array([self._com(angles) for angles in drawn])
        centred = abs(places[:, 0]) < _CENTRED * freedom.robot.sole_corner.real
        rows = np.flatnonzero(centred & (places[:, 2] > 0))
        self.deep = drawn[rows[np.argsort(places[rows, 2])[: len(rows) // 3 + 1]]]

    def balanced(self, angles: Array) -> Array:
        """Return the pose with its ankles and hips turned to bring the CoM above the soles."""
        freedom, nudges = self._freedom, _NUDGE * np.eye(len(angles))[:2]
        for _ in range(_TURNS):
            lead = self._com(angles)[0]
            slopes = np.array([self._com(angles + nudge)[0] - lead for nudge in nudges]) / _NUDGE
            room = np.where(
                lead * slopes > 0, (angles - freedom.lower)[:2], (freedom.upper - angles)[:2]
            )
            slopes *= room > 0
            turns = -lead * slopes / (slopes @ slopes + 1e-9)
            angles = (angles + turns.clip(-0.5, 0.5) @ nudges / _NUDGE).clip(
                freedom.lower, freedom.upper
            )
        return angles

    def _com(self, angles: Array) -> Array:
        """Return it in the frame of a sole."""
        posture = self._posture
        posture.move(list(range(len(posture.joints))), self._freedom.poses(angles))
        return posture.frame(self._freedom.robot.sole_frames[0]).actInv(posture.com)
