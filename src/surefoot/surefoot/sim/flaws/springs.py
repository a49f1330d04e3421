"""Motors that take only a torque."""

import numpy as np

from surefoot.core.signals import JointCommand, Sensors
from surefoot.sim.plant import Plant
from surefoot.sim.wrapper import Wrapper

_LEAD = 2  # [ticks] as a bridge has it by default


class BridgeSprings(Wrapper):
    """A bridge works out each command's springs and dampers from the latest sample.

    So they have the sample's noise and the command's delay, and in a stall they stand still.
    """

    def __init__(self, plant: Plant) -> None:
        super().__init__(plant)
        self._sample: Sensors | None = None
        self._limits, self._rest = self.robot.torque_limits, np.zeros(len(self.robot.stance))
        self._velocities = self._rest

    def reset(self) -> None:
        self.plant.reset()
        self._sample, self._velocities = None, self._rest

    def distort(self, sensors: Sensors) -> Sensors:
        before, self._sample = self._sample, sensors
        if len(sensors.joint_velocities):
            self._velocities = sensors.joint_velocities
        elif before and before.time < sensors.time:
            change = sensors.joint_positions - before.joint_positions
            self._velocities = change / (sensors.time - before.time)
        return sensors

    def command(self, command: JointCommand) -> None:
        positions = self._sample.joint_positions if self._sample else self.robot.stance
        efforts = command.efforts(positions, self._velocities, _LEAD * self.period)
        bare = JointCommand.springs(command.time, self._rest, 0.0, 0.0)
        bare.torque = efforts.clip(-self._limits, self._limits)
        self.plant.command(bare)
