"""A foot's contact: the ground's wrench on it, and the cone in which that must lie.

The wrench acts at the centre of the contact patch, along the axes of the stance task. A patch is
as wide as the sole, and a share of its length: with none it is the edge of the toe or the heel.
The cone is the contact wrench cone of Caron, Pham and Nakamura (2015). Here its variables are
(f, τx, τy / share, τz) in units of the weight, so an edge needs no equality.
"""

import itertools

import numpy as np

from surefoot.control.whole_body.feet import StanceTask
from surefoot.control.whole_body.qp import INFINITY
from surefoot.control.whole_body.state import RobotState
from surefoot.control.whole_body.terms import RigidContact
from surefoot.control.whole_body.tipping import TippingGuard
from surefoot.core.compiled import Tensor, add_scaled, entry
from surefoot.core.poses import edge_of
from surefoot.core.signals import MOTOR_PERIOD, Array, Side
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import WholeBodyConfig

# With the torques in units of weight × leg length.
_WEIGHTS = np.array([1.0, 1.0, 0.01, 400.0, 100.0, 100.0])  # prefer loading the patch's centre
_STEADINESS = np.array([5.0, 5.0, 5.0, 300.0, 300.0, 300.0])  # of the change in a tick of 2 ms
_LEAST_LOAD = 0.02  # [weight] for the costs of a foot that bears none
_PRESSED = 0.05  # [weight] keeps a foot in contact down, also with motors that are a tenth off
_ROWS, _ROLL_ROWS = 17, (2, 6)  # of a cone
_GRIP = 0.2  # friction that is relied on beyond what standing on a slope takes
_CONE_SIZE = 0.9  # share of the sole within which the centre of pressure stays


class FootContact(RigidContact):
    """Its last row bounds the normal force by the foot's load. In the air it acts on nothing."""

    motion: StanceTask
    _side: Side
    _cones: Tensor  # of an edge and of a whole sole, and what a unit of friction adds to each
    _friction: float
    _costs: Array
    _tipping: TippingGuard
    _half_width: float

    def __init__(self, robot: Robot, config: Config, side: Side) -> None:
        length, width = _CONE_SIZE * np.array(robot.soles[side].size)
        self._side, self._size = side, (length, width if robot.rolls_ankles else 0.02 * width)
        self._tipping, self._half_width = TippingGuard(config.control.period), self._size[1] / 2
        self._cones = np.zeros((4, _ROWS, 6))
        self._cones[:2, -1, 2] = 1.0
        levers = np.repeat([1.0, robot.leg_length**2], 3)
        self._costs = _WEIGHTS / levers
        costs = np.c_[
            self._costs, _STEADINESS / levers * min(MOTOR_PERIOD / config.control.period, 1)
        ]
        super().__init__(StanceTask(robot, config, side), costs, _ROWS)
        self.tune(config.whole_body)

    def tune(self, gains: WholeBodyConfig) -> None:
        self.motion.tune(gains)
        self._friction, frictions = gains.friction, (gains.friction, gains.friction + 1)
        self._cones[:, :-1] = [
            patch_cone(self._size, mu, s) for mu in frictions for s in (0.0, 1.0)
        ]
        self._cones[2:, :-1] -= self._cones[:2, :-1]

    def reset(self) -> None:
        self._tipping.reset()

    @entry
    def update(self, state: RobotState) -> None:
        """A wrench costs more the less it may bear."""
        target, side, first = state.target, self._side, self.first
        load = _LEAST_LOAD + target.contact[side] * target.loads[side]
        for j, usual in enumerate(self._costs):
            self.costs[j, 0] = usual / load**2
        if not target.contact[side]:
            return
        self.motion.update(state)
        share, cones = 1 - abs(edge_of(target.pitches[side].angle)), self._cones
        more = max(abs(target.feet[side].slope) + _GRIP - self._friction, 0.0)
        for j in range(6):
            unit = state.weight * (share if j == 4 else 1.0)
            add_scaled(self.jacobian[j], unit, self.motion.rows[j])
        for i in range(len(self.rows)):
            self.upper[i] = 0.0
            for j in range(6):
                edge = cones[0, i, j] + more * cones[2, i, j]
                sole = cones[1, i, j] + more * cones[3, i, j]
                self.rows[i, first + j] = (1 - share) * edge + share * sole
        usable = self._tipping.usable(self.motion.roll, state.last[first + 3] / self._half_width)
        for i in _ROLL_ROWS:
            self.rows[i, first + 2] *= usable
        self.lower[-1], self.upper[-1] = _PRESSED, max(load, _PRESSED) if load < 1 else INFINITY


def patch_cone(size: tuple[float, float], friction: float, share: float) -> Array:
    """Return the 16 rows A ≤ 0 against slipping, tipping and spinning. They are linear in `share`.

    This is exactly the set of wrenches from four corner forces, each within a friction pyramid.
    """
    X, Y, mu, rows = size[0] / 2, size[1] / 2, friction, []
    for s in (1, -1):
        rows += [[s, 0, -mu, 0, 0, 0], [0, s, -mu, 0, 0, 0]]
        rows += [[0, 0, -Y, s, 0, 0], [0, 0, -X, 0, s, 0]]
    for s, a, b in itertools.product((1, -1), repeat=3):
        x = share * X
        rows.append([a * Y, b * x, -mu * (x + Y), s * a * mu, s * b * mu * share, s])
    return np.array(rows, dtype=float)
