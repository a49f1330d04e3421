"""Turning any command into the one thing that a servo takes."""

import numpy as np

from surefoot.core.signals import Array, JointCommand
from surefoot.robot.model.drives import Friction
from surefoot.robot.model.robot import Robot

_PAST_STOPS = 0.1  # [rad] that a target may lie


class ServoTargets:
    """The target leads the set-point by the error at which the servo gives what is asked:

        u = set-point + (torque + damping·velocity + friction) / stiffness.

    A spring that is weaker than the servo's own moves the target only its share of the way from
    the joint's position. So with no spring the target follows the joint, which then gives way
    slowly: that is a servo's damping. It stays where it is, once no more positions come.
    A servo also gives the torque of the joints that are geared to it, since those have no motor.
    """

    def __init__(self, robot: Robot) -> None:
        self._servos, self._friction = robot.servos, Friction(robot)
        self._compliance = robot.servos.compliance
        self._onto_servos = robot.onto_servos
        self._positions, self.has_seen = robot.stance.copy(), False
        self._least, self._most = robot.stops + _PAST_STOPS * np.array([[-1], [1]])

    def see(self, positions: Array) -> None:
        """A reading far past a stop is a glitch, which no servo should be sent after."""
        sound = (self._least < positions) & (positions < self._most) | (not self.has_seen)
        self._positions, self.has_seen = np.where(sound, positions, self._positions), True

    def convert(self, command: JointCommand) -> JointCommand:
        """A servo's other fields describe the servo, so a torque motor would do as it does."""
        servos, q, others = self._servos, self._positions, ~self._servos.joints
        share = np.minimum(command.stiffness * self._compliance, 1.0)
        load = (command.torque + self._friction.at(command.velocity)) @ self._onto_servos
        lead = self._compliance * (load + servos.damping * command.velocity)
        target = q + share * (command.position - q) + lead
        within = np.clip(target, np.minimum(self._least, q), np.maximum(self._most, q))
        return JointCommand(
            time=command.time,
            torque=others * command.torque,
            position=np.where(others, command.position, within),
            velocity=others * command.velocity,
            stiffness=others * command.stiffness + servos.stiffness,
            damping=others * command.damping + servos.damping,
            fallback=command.fallback,
            fault=command.fault,
        )
