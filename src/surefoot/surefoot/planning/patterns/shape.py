"""The shape of a swing, from a gait library or a demonstration."""

import functools
import math

import numpy as np

from surefoot.core.compiled import Matrix, Struct, compiled
from surefoot.core.signals import Array, Footstep, Triple
from surefoot.planning.patterns.quintic import PlanarMotion, quintic
from surefoot.planning.primitives.spring import least_jerk
from surefoot.robot.description.gait_file import SWING_SAMPLES
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.vectors import vector
from surefoot.robot.sections.planning import GaitConfig

_PHASES = np.linspace(0, 1, SWING_SAMPLES)
_PIECES = 4  # of the spline, which rounds off all that is finer
_LOOKAHEAD = 0.1  # share of a swing, at the least, to the waypoint that is steered for


class SwingShape(Struct):
    """How far a foot departs from the level path of least jerk, along its way and upward.

    That is a function of the swing's phase, and zero at both ends up to its acceleration. The phase
    runs out when the step does, and the way is that to the present landing. So balance may move
    and hurry the step. A step that needs care keeps to the plain path.
    """

    share: float
    _phase: float
    _ahead: PlanarMotion
    _above: Triple
    _along: Matrix
    _up: Matrix

    def __init__(self, gait: GaitConfig) -> None:
        self._gait, (self._along, self._up) = gait, np.zeros((2, SWING_SAMPLES, 3))
        if gait.swing is not None or gait.gaits:
            self._smoothing = _smoothing()

    def start(self, step: Footstep, gait_shape: GaitShape) -> None:
        gait, self.share = self._gait, 0.0
        if gait.swing is not None:
            self.share, samples = 1 - step.care, np.multiply(gait.swing, (1, gait.swing_height))
        elif gait.gaits:
            self.share, samples = gait_shape.optimum.share, gait.gaits.swing(step.velocity.item(0))
        if self.share:
            self._phase, self._ahead, self._above = 0.0, (0j, 0j, 0j), (0.0, 0.0, 0.0)
            self._along[:] = self.share * self._smoothing @ (samples[:, 0] - least_jerk(_PHASES))
            self._up[:] = self.share * self._smoothing @ samples[:, 1]

    @compiled
    def advance(
        self, way: complex, height: float, remaining: float, dt: float
    ) -> tuple[PlanarMotion, Triple]:
        """Move on by `dt`, and return both departures. `height` is a factor on the second."""
        rate, last = (1 - self._phase) / max(remaining, dt), SWING_SAMPLES - 1
        waypoint = min(math.ceil((self._phase + _LOOKAHEAD) * last), last)
        time = remaining if waypoint == last else (waypoint / last - self._phase) / rate
        (a, da, dda), (u, du, ddu) = vector(self._along[waypoint], 0), vector(self._up[waypoint], 0)
        ahead = way * a, way * da * rate, way * dda * rate**2
        above = height * u, height * du * rate, height * ddu * rate**2
        self._ahead = quintic(self._ahead, ahead, time, dt)
        self._above = quintic(self._above, above, time, dt)
        self._phase += rate * dt
        return self._ahead, self._above


@functools.cache
def _smoothing() -> Array:
    """Return the map from samples to a quintic spline's value, slope and curvature at each."""
    from scipy.interpolate import BSpline

    knots = np.pad(np.linspace(0, 1, _PIECES + 1), 5, mode="edge")
    resting = BSpline(knots, np.eye(_PIECES + 5)[:, 3:-3], 5)  # the basis, less what moves the ends
    values = np.stack([resting(_PHASES, order) for order in range(3)], axis=1)
    return values @ np.linalg.pinv(values[:, 0])
