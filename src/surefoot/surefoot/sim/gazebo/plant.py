"""A robot in Gazebo, with its default physics: DART's dynamics on ODE's collisions."""

from collections.abc import Mapping

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array
from surefoot.robot.model.multibody import BASE
from surefoot.sim.gazebo.contacts import Overlaps, foot_forces
from surefoot.sim.gazebo.couplings import Couplings
from surefoot.sim.gazebo.process import GazeboProcess, find_gazebo
from surefoot.sim.rigid.engine import Engine, World
from surefoot.sim.rigid.plant import RigidPlant


class Gazebo(Engine):
    """The robot does not collide with itself, as is Gazebo's default."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.process = GazeboProcess(world)
        self._data = world.model.createData()
        self._overlaps = Overlaps(world)
        self._couplings = Couplings(world)
        self._viscous = np.array(
            [body.joint.viscous_friction for body in world.bodies if body.joint]
        )
        self._started = False

    @staticmethod
    def require() -> None:
        find_gazebo()

    def place(self, configuration: Array) -> None:
        """A world that has run is replaced by a new one, so that every run starts alike."""
        if self._started:
            self.process.close()
            self.process = GazeboProcess(self.world)
        self._started = False
        self._q = configuration
        self._v = np.zeros(self.world.model.nv)

    def advance(self, torques: Array, wrenches: Mapping[int, Array]) -> tuple[Array, Array]:
        model = self.world.model
        if not self._started:
            self.process.send(self._q.tolist())
            self._started = True
        if self.world.gears:
            torques = torques + self._couplings.torques(self._q, self._v)
        wrenches = {body: self._about_origin(body, wrench) for body, wrench in wrenches.items()}
        request = torques.tolist()
        for body, wrench in wrenches.items():
            request += [body, *wrench.tolist()]
        self.process.send(request)
        state = np.array(self.process.receive())
        self._last_step = self._q, self._v, torques, wrenches
        self._q, self._v = state[: model.nq], state[model.nq :]
        return self._q, self._v

    def foot_forces(self) -> Array:
        if not self._started or not np.isfinite(self._v).all():
            return np.zeros(2)
        model, data = self.world.model, self._data
        q, v, torques, wrenches = self._last_step
        applied = np.r_[np.zeros(6), torques - self._viscous * self._v[6:]]
        pin.computeJointJacobians(model, data, q)
        for body, wrench in wrenches.items():
            applied += wrench @ pin.getJointJacobian(
                model, data, body + BASE, pin.LOCAL_WORLD_ALIGNED
            )
        return foot_forces(self.world, q, v, (self._v - v) / self.world.step, applied)

    def touches(self) -> set[tuple[int, int | None]]:
        return self._overlaps.at(self._q)

    def _about_origin(self, body: int, wrench: Array) -> Array:
        model = self.world.model
        pin.forwardKinematics(model, self._data, self._q)
        lever = self._data.oMi[body + BASE].rotation.dot(model.inertias[body + BASE].lever)
        return np.r_[wrench[:3], wrench[3:] + np.cross(lever, wrench[:3])]


class GazeboPlant(RigidPlant):
    engine_class = Gazebo
