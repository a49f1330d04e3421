"""The links' angles and torques, from those of motors that have friction and flexible joints."""

import math

import numpy as np

from surefoot.core.buffers import Readings
from surefoot.core.compiled import Indices, Struct, compiled
from surefoot.core.signals import Array, Contact
from surefoot.robot.model.drives import Friction, compliances, friction
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.loop import PlantConfig

_RELAXATION = 0.006  # [s] in which a deflection follows its torque
_HANDOVER = 0.02  # [s] after a foot lands or lifts


class LinkObserver(Struct):
    """A link gets what its motor's torque leaves after friction and the rotor's own inertia.

    It lags its motor by that torque / stiffness. Only a leg that bears weight is corrected for
    this: a swing is steered at about the leg's own resonance, where feedback from the link's side
    would make it ring. So velocities stay as they are; only the contact estimator uses `rates`.

    The friction is that of `plant`. A URDF's may not be there, so `DriveObserver` has to find it.
    """

    positions: Array
    torques: Array
    rates: Array  # of the deflections
    _compliances: Array
    _friction: Friction
    _armature: Array
    _sides: Indices
    _deflections: Array
    _velocities: Array  # as they last were, or NaN
    _bearing: Array

    def __init__(self, robot: Robot, plant: PlantConfig) -> None:
        self._compliances = compliances(robot, plant.joint_compliance, plant.hip_sag)
        self._compliances *= ~robot.servos.joints  # a leg would take that for a load, and yield
        self._friction = Friction(robot, plant.joint_friction, plant.joint_damping, described=False)
        self._armature, self._sides, joints = robot.armature, robot.leg_sides, len(robot.stance)
        self.positions, self.torques, self.rates, self._deflections = np.zeros((4, joints))
        self._velocities, self._bearing = np.full(joints, math.nan), np.ones(2)

    @compiled
    def update(self, readings: Readings, velocities: Array, contact: Contact, dt: float) -> None:
        """Take the motors' filtered velocities, beside their other readings."""
        for side in range(2):
            self._bearing[side] -= math.expm1(-dt / _HANDOVER) * (
                contact[side] - self._bearing[side]
            )
        rate = -math.expm1(-dt / _RELAXATION) / dt
        for joint, velocity in enumerate(velocities):
            self.positions[joint], self.torques[joint] = (
                readings.positions[joint],
                readings.torques[joint],
            )
            dry, viscous = self._friction.dry[joint], self._friction.viscous[joint]
            if dry or viscous:
                self.torques[joint] -= friction(dry, viscous, velocity)
            if self._compliances[joint]:
                change, self._velocities[joint] = velocity - self._velocities[joint], velocity
                spin = 0.0 if math.isnan(change) else self._armature[joint] * change / dt
                wanted = self._compliances[joint] * (self.torques[joint] - spin)
                self.rates[joint] = rate * (wanted - self._deflections[joint])
                self._deflections[joint] += dt * self.rates[joint]
                self.positions[joint] -= (
                    self._bearing[self._sides[joint]] * self._deflections[joint]
                )
