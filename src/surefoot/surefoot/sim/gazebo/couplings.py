"""Springs in the place of gears between joints, which Gazebo's DART cannot constrain."""

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.sim.rigid.engine import World

# On the least inertia that a coupling can meet, in units of the physics step.
_STIFFNESS, _DAMPING = 0.5, 0.5


class Couplings:
    """Each is about as stiff as a spring can be that is computed once a physics step."""

    def __init__(self, world: World) -> None:
        model = world.model
        self._G = np.zeros((len(world.gears), model.nv - 6))
        for row, gear in zip(self._G, world.gears, strict=True):
            row[[gear.follower, gear.leader]] = 1.0, -gear.ratio
        self._offsets = np.array([gear.offset for gear in world.gears])
        self._model, self._data = model, model.createData()
        self._step = world.step

    def torques(self, q: Array, v: Array) -> Array:
        """Return −Gᵀ·(G·M⁻¹·Gᵀ)⁻¹·(k·e + d·ė), for the errors e = G·q − offset."""
        G, step = self._G, self._step
        mobility = G @ pin.computeMinverse(self._model, self._data, q)[6:, 6:] @ G.T
        wanted = _STIFFNESS * (G @ q[7:] - self._offsets) / step**2 + _DAMPING * G @ v[6:] / step
        return -np.linalg.solve(mobility, wanted) @ G
