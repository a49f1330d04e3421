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
from surefoot.core.compiled import add_scaled, compiled
from surefoot.core.signals import Array, Side
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

# With the torques in units of weight × leg length.
_WEIGHTS = np.array([1.0, 1.0, 0.01, 400.0, 100.0, 100.0])  # prefer loading the patch's centre
_STEADINESS = np.array([5.0, 5.0, 5.0, 300.0, 300.0, 300.0])  # of the change in a tick
_LEAST_LOAD = 0.02  # [weight] for the costs of a foot that bears none
_PRESSED = 0.05  # [weight] keeps a foot in contact down, also with motors that are a tenth off
_ROLL_ROWS = slice(2, 7, 4)  # of a cone
_CONE_SIZE = 0.9  # share of the sole within which the centre of pressure stays


class FootContact(RigidContact):
    """Its last row bounds the normal force by the foot's load. In the air it acts on nothing."""

    def __init__(self, robot: Robot, config: Config, side: Side) -> None:
        length, width = _CONE_SIZE * np.array(robot.soles[side].size)
        size = length, width if robot.rolls_ankles else 0.02 * width
        cones = [patch_cone(size, config.whole_body.friction, share) for share in (0.0, 1.0)]
        self._side, self._cones = side, np.array([np.r_[cone, np.eye(1, 6, 2)] for cone in cones])
        self._tipping, self._half_width = TippingGuard(config.control.period), size[1] / 2
        levers = np.repeat([1.0, robot.leg_length**2], 3)
        self._costs, self._costs_in_air = _WEIGHTS / levers, _WEIGHTS / levers / _LEAST_LOAD**2
        costs = np.c_[self._costs, _STEADINESS / levers]
        self._stance = StanceTask(robot, config, side)
        super().__init__(self._stance, costs, len(self._cones[0]))

    def reset(self) -> None:
        self._tipping.reset()

    def update(self, state: RobotState) -> None:
        target, side = state.target, self._side
        if not target.contact[side]:
            self.costs[:, 0] = self._costs_in_air
            return
        self.motion.update(state)
        share, load = 1 - abs(target.pitches[side].edge), _LEAST_LOAD + target.loads[side]
        _act(self.jacobian, self.motion.rows, state.payload.weight, share)
        _shape(self.rows, self.first, self._cones, share, self.costs, self._costs, load)
        torque = state.last.item(self.first + 3) / self._half_width
        self.rows[_ROLL_ROWS, self.first + 2] *= self._tipping.usable(self._stance.roll, torque)
        self.upper.fill(0.0)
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


@compiled
def _act(jacobian: Array, motion: Array, weight: float, share: float) -> None:
    for variable in range(6):
        add_scaled(jacobian[variable], weight * (share if variable == 4 else 1.0), motion[variable])


@compiled
def _shape(
    rows: Array, first: int, ends: Array, share: float, costs: Array, usual: Array, load: float
) -> None:
    """Blend the cones of an edge and of a whole sole. A wrench costs more the less it may bear."""
    for j in range(6):
        costs[j, 0] = usual[j] / load**2
        for i in range(len(rows)):
            rows[i, first + j] = (1 - share) * ends[0, i, j] + share * ends[1, i, j]
