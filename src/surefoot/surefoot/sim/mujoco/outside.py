"""Pushes and the gantry's rope, as forces on MuJoCo's bodies."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from surefoot.core.poses import heading
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import SimConfig
from surefoot.sim.gantry import BodyState, Gantry, harnessed_joint
from surefoot.sim.plant import PUSH_TIME


class OutsideForces:
    """Make it while the robot is in its stance, above `origin`.

    `bodies` gives MuJoCo's body for each joint of `robot.model`.
    """

    def __init__(
        self,
        robot: Robot,
        config: SimConfig,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        bodies: NDArray[np.int_],
        origin: ArrayLike = (0, 0, 0),
    ) -> None:
        self._model, self._data, self._origin = model, data, np.asarray(origin)
        self._pelvis = bodies[robot.pelvis]
        self._harnessed = bodies[harnessed_joint(robot, config)]
        self._root = model.body_rootid[self._pelvis]
        self._mass = model.body_subtreemass[self._root]
        self._pushes: list[tuple[int, Array]] = []  # the physics steps left, and the force
        self.gantry = Gantry(robot, config, self._mass, self._harnessed_state())

    def push(self, forward: float, leftward: float, yaw: float) -> None:
        """Change the velocity of a robot that faces `yaw` by so many m/s."""
        change, step = heading(yaw) * complex(forward, leftward), self._model.opt.timestep
        steps = max(round(PUSH_TIME / step), 1)
        force = self._mass / (steps * step) * np.array([change.real, change.imag])
        self._pushes.append((steps, force))

    def hoist(self, at_once: bool) -> None:
        if lift := self.gantry.hoist(self._harnessed_state(), at_once):
            model = self._model
            self._data.qpos[model.jnt_qposadr[model.body_jntadr[self._root]] + 2] += lift
            mujoco.mj_forward(model, self._data)

    def apply(self) -> None:
        """Set the forces for one physics step."""
        if self._pushes or self.gantry.attached:
            self._pushes = [(left - 1, force) for left, force in self._pushes if left]
            wrenches, step = self._data.xfrc_applied, self._model.opt.timestep
            wrenches[self._pelvis] = 0.0
            wrenches[self._harnessed] = self.gantry.wrench(self._harnessed_state(), step)
            wrenches[self._pelvis, :2] += sum(force for _, force in self._pushes)

    def _harnessed_state(self) -> BodyState:
        """Return the state of its inertial frame, at which MuJoCo applies `xfrc_applied`."""
        data, body, twist = self._data, self._harnessed, np.empty(6)
        mujoco.mj_objectVelocity(self._model, data, mujoco.mjtObj.mjOBJ_BODY, body, twist, 0)
        rotation = data.ximat[body].reshape(3, 3).copy()
        return BodyState(data.xipos[body] - self._origin, rotation, twist[3:], twist[:3])
