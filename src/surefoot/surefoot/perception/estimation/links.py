"""The links' angles and torques, from those of motors that have friction and flexible joints."""

import math

import numpy as np

from surefoot.core.signals import Array, Contact, Sensors
from surefoot.robot.model.drives import Friction, compliances
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections import PlantConfig

_RELAXATION = 0.006  # [s] in which a deflection follows its torque
_HANDOVER = 0.02  # [s] after a foot lands or lifts


class LinkObserver:
    """A link gets what its motor's torque leaves after friction and the rotor's own inertia.

    It lags its motor by that torque / stiffness. Only a leg that bears weight is corrected for
    this: a swing is steered at about the leg's own resonance, where feedback from the link's side
    would make it ring. So velocities stay as they are; only the contact estimator uses `rates`.

    The friction is that of `plant`. A URDF's may not be there, so `DriveObserver` has to find it.
    """

    def __init__(self, robot: Robot, plant: PlantConfig) -> None:
        self._compliances = compliances(robot, plant.joint_compliance, plant.hip_sag)
        self._friction = Friction(robot, plant.joint_friction, plant.joint_damping, described=False)
        self._ideal = not (self._compliances.any() or self._friction.present)
        self._armature, joints = robot.armature, np.arange(len(robot.stance))
        self._legs = np.transpose([np.isin(joints, leg.joints) for leg in robot.legs]).astype(float)
        self._deflections, self._bearing = np.zeros(len(joints)), np.ones(2)
        self._velocities: Array | None = None
        self.rates = np.zeros(6 + len(joints))  # of the deflections, as a generalised velocity

    def update(
        self, sensors: Sensors, velocities: Array, contact: Contact, dt: float
    ) -> tuple[Array, Array]:
        """Return the links' positions and torques, given the motors' filtered velocities."""
        if self._ideal:
            return sensors.joint_positions, sensors.joint_torques
        before, self._velocities = self._velocities, velocities
        torques = sensors.joint_torques - self._friction.at(velocities)
        spin = 0.0 if before is None else self._armature * (self._velocities - before) / dt
        wanted = self._compliances * (torques - spin)
        self.rates[6:] = -math.expm1(-dt / _RELAXATION) / dt * (wanted - self._deflections)
        self._deflections += dt * self.rates[6:]
        self._bearing += -math.expm1(-dt / _HANDOVER) * (contact - self._bearing)
        positions = sensors.joint_positions - self._legs.dot(self._bearing) * self._deflections
        return positions, torques
