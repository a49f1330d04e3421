"""The motor law, computed explicitly and written to a maker's motors."""

import mujoco
import numpy as np

from surefoot.core.signals import Array, JointCommand
from surefoot.robot.model.robot import Robot
from surefoot.sim.mujoco.mjcf.matching import Matching, motorised_joints

# Of the spring and the damper that hold a locked joint, in I/h² and I/h. Here I is the least
# inertia that the joint can meet, and h the time for which a torque is held.
_HOLDING_STIFFNESS, _HOLDING_DAMPING = 0.1, 0.4


class Drives:
    """They start limp, but for those of locked joints. `unmotorised` names joints with no actuator.

    Such a joint gets its torque directly. The robot's torque limit applies wherever the model has
    none of its own.
    """

    def __init__(
        self,
        robot: Robot,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        matching: Matching,
        hold: float,
    ) -> None:
        joints, self._count = np.r_[matching.joints, matching.held], len(matching.joints)
        self._qpos, self._qvel, self._controls = data.qpos, data.qvel, data.ctrl
        self._applied, self._actuated = data.qfrc_applied, data.qfrc_actuator
        self._positions = model.jnt_qposadr[joints].astype(np.intp)
        self._dofs = model.jnt_dofadr[joints].astype(np.intp)
        inertias = 1 / model.dof_invweight0[self._dofs]
        self._stiffness = _HOLDING_STIFFNESS * inertias / hold**2
        self._damping = _HOLDING_DAMPING * inertias / hold
        self._at_rest = np.zeros(len(joints))  # the torque at no angle and no speed
        self.relax()
        # A model gives a servo's back-EMF as its joint's damping, which must not count twice.
        own = model.dof_damping[self._dofs[: self._count]] - robot.viscous_friction
        self._included = np.clip(own, 0.0, robot.servos.damping)

        driven = motorised_joints(model)
        self._motorised = np.flatnonzero(np.isin(joints, driven))
        self._bare = np.flatnonzero(~np.isin(joints, driven))
        self.unmotorised = [robot.joint_names[i] for i in self._bare if i < self._count]
        motors = np.array([driven.index(joint) for joint in joints[self._motorised]], int)
        # Newer versions of MuJoCo let an actuator have several inputs and outputs.
        self._inputs = getattr(model, "actuator_ctrladr", np.arange(model.nu))[motors]
        outputs = getattr(model, "actuator_outadr", np.arange(model.nu))[motors]
        self._ratios = model.actuator_gear[outputs, 0] * model.actuator_gainprm[motors, 0]
        limited = model.actuator_ctrllimited[self._inputs] | model.actuator_forcelimited[motors]
        limited |= model.jnt_actfrclimited[joints[self._motorised]]
        self._limits = np.r_[robot.torque_limits, np.full(len(matching.held), np.inf)]
        self._limits[self._motorised[limited.astype(bool)]] = np.inf

    def relax(self) -> None:
        for values in (self._at_rest, self._stiffness, self._damping):
            values[: self._count] = 0.0

    def take(self, command: JointCommand) -> None:
        n, stiffness, damping = self._count, command.stiffness, command.damping - self._included
        self._stiffness[:n], self._damping[:n] = stiffness, damping
        springs = stiffness * command.position + damping * command.velocity
        self._at_rest[:n] = command.torque + springs

    def drive(self) -> None:
        """Set the torques for the present state. They hold until the next call."""
        q, v = self._qpos[self._positions], self._qvel[self._dofs]
        torques = self._at_rest - self._stiffness * q - self._damping * v
        torques = np.minimum(np.maximum(torques, -self._limits), self._limits)
        self._controls[self._inputs] = torques[self._motorised] / self._ratios
        self._applied[self._dofs[self._bare]] = torques[self._bare]

    def positions(self) -> Array:
        return self._qpos[self._positions[: self._count]]

    def velocities(self) -> Array:
        return self._qvel[self._dofs[: self._count]]

    def torques(self) -> Array:
        """Return those that acted in the last physics step."""
        return (self._actuated + self._applied)[self._dofs[: self._count]]
