"""Encoders and motors that are not what they are taken for."""

from dataclasses import replace

import numpy as np

from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.sim.plant import Plant
from surefoot.sim.wrapper import Wrapper


class EncoderZeros(Wrapper):
    """Each encoder reads too much by its offset [rad]. The motor's spring goes by that reading."""

    def __init__(self, plant: Plant, offsets: Array) -> None:
        super().__init__(plant)
        self._offsets = offsets

    def distort(self, sensors: Sensors) -> Sensors:
        return replace(sensors, joint_positions=sensors.joint_positions + self._offsets)

    def command(self, command: JointCommand) -> None:
        self.plant.command(replace(command, position=command.position - self._offsets))


class EncoderCounts(Wrapper):
    """Positions come in whole counts of `resolution`, and velocities are their differences."""

    def __init__(self, plant: Plant, resolution: Array) -> None:
        super().__init__(plant)
        self._resolution = resolution
        self._last: Sensors | None = None

    def reset(self) -> None:
        self.plant.reset()
        self._last = None

    def distort(self, sensors: Sensors) -> Sensors:
        if (last := self._last) and last.time == sensors.time:
            return last
        q = np.rint(sensors.joint_positions / self._resolution) * self._resolution
        v = (q - last.joint_positions) / (sensors.time - last.time) if last else np.zeros(len(q))
        self._last = replace(sensors, joint_positions=q, joint_velocities=v)
        return self._last


class NoVelocities(Wrapper):
    def distort(self, sensors: Sensors) -> Sensors:
        return replace(sensors, joint_velocities=np.zeros(0))


class MotorGains(Wrapper):
    """Each motor gives `gains` times the torque that it is told, and reports what it was told."""

    def __init__(self, plant: Plant, gains: Array) -> None:
        super().__init__(plant)
        self._gains = gains

    def distort(self, sensors: Sensors) -> Sensors:
        if not len(sensors.joint_torques):
            return sensors
        return replace(sensors, joint_torques=sensors.joint_torques / self._gains)

    def command(self, command: JointCommand) -> None:
        gains = self._gains
        stiffness, damping = gains * command.stiffness, gains * command.damping
        torque = gains * command.torque
        self.plant.command(replace(command, torque=torque, stiffness=stiffness, damping=damping))


class TorqueOffsets(Wrapper):
    """Each torque reads too high by its offset [N·m]."""

    def __init__(self, plant: Plant, offsets: Array) -> None:
        super().__init__(plant)
        self._offsets = offsets

    def distort(self, sensors: Sensors) -> Sensors:
        if not len(sensors.joint_torques):
            return sensors
        return replace(sensors, joint_torques=sensors.joint_torques + self._offsets)
