"""The joints' efforts, from which the ground's forces are estimated."""

from collections import deque
from dataclasses import replace

import numpy as np

from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.robot.model.robot import Robot

# [weight × leg length] of a torque that is compared. Friction or an offset swamps a lesser one.
_LOADED = 0.05
_RATIOS = 0.4, 2.5  # of efforts to commands, between which they are believed


class EffortSource:
    """The commanded torque stands in for each joint whose effort has never been other than zero.

    It stands in for all of them in a sample that has no efforts, or only zeros.
    """

    def __init__(self, robot: Robot, delay: int) -> None:
        self._limits, self._legs = robot.torque_limits, np.array(robot.leg_joints)
        self._gears, self._loaded = robot.gears, _LOADED * robot.weight * robot.leg_length
        self._under_way: deque[JointCommand] = deque(maxlen=delay + 1)
        self._measured = np.zeros(len(self._limits), bool)
        self.restart()

    def restart(self) -> None:
        self._under_way.clear()
        self._noted_at = -np.inf
        self.forget_evidence()

    def forget_evidence(self) -> None:
        self._products = self._squares = 0.0
        self.evidence = 0  # samples in which a leg was loaded

    def note(self, command: JointCommand, time: float) -> None:
        """Take the command that the motors are given. Of those at one time, the last counts."""
        if self._under_way and time == self._noted_at:
            self._under_way.pop()
        self._noted_at = time
        self._under_way.append(command)

    def fill(self, sensors: Sensors) -> Sensors:
        efforts = sensors.joint_torques
        if (count := np.count_nonzero(efforts)) == len(self._limits):
            self._measured.fill(True)
            return sensors
        torques = self._commanded(sensors)
        if count:
            self._measured |= efforts != 0
            for gear in self._gears:  # a follower with no motor has its share in its leader's
                self._measured[gear.follower] |= self._measured[gear.leader]
            np.copyto(torques, efforts, where=self._measured)
        return replace(sensors, joint_torques=torques)

    def compare(self, sensors: Sensors) -> None:
        """Add a sample to the least-squares ratio of the legs' efforts to their commands."""
        commanded = self._commanded(sensors)[self._legs]
        commanded *= abs(commanded) > self._loaded
        self._products += commanded.dot(sensors.joint_torques[self._legs])
        self._squares += commanded.dot(commanded)
        self.evidence += bool(commanded.any())

    def complaint(self) -> str:
        least, most = _RATIOS
        if not self._squares or least < (ratio := self._products / self._squares) < most:
            return ""
        return (
            f"the legs' efforts read {ratio:.2g} times the commanded torques; "
            "they should be in N·m with the joint's sign, or else be left out"
        )

    def _commanded(self, sensors: Sensors) -> Array:
        if len(self._under_way) != self._under_way.maxlen:
            return np.zeros(len(self._limits))
        command = self._under_way[0]
        spring = command.stiffness * (command.position - sensors.joint_positions)
        damper = command.damping * (command.velocity - sensors.joint_velocities)
        return np.clip(command.torque + spring + damper, -self._limits, self._limits)
