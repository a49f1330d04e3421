"""The joints' efforts, from which the ground's forces are estimated."""

import logging
from collections import deque
from dataclasses import replace

import numpy as np

from surefoot.core.compiled import compiled
from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot.robot.model.robot import Robot

_log = logging.getLogger(__name__)

# [weight × leg length] of a torque that is compared. Friction or an offset swamps a lesser one.
_LOADED = 0.05
_RATIOS = 0.4, 2.5  # of efforts to commands, between which they are believed
_SETTLING, _OFFSET_FILTER = 0.02, 2.0  # [s] before the first commands act, and of an offset's mean
_LEAST_OFFSET = 0.01  # [torque limits] that is heeded; twice as much counts whole


class EffortSource:
    """The commanded torque stands in for each joint whose effort has never been other than zero.

    It stands in for all of them in a sample that has no efforts, or only zeros, and once
    they are disbelieved.
    """

    def __init__(self, robot: Robot, delay: int) -> None:
        self._limits, self._legs = robot.torque_limits, np.array(robot.leg_joints)
        self._gears, self._loaded = robot.gears, _LOADED * robot.weight * robot.leg_length
        self._under_way: deque[JointCommand] = deque(maxlen=delay + 1)
        self._measured = np.zeros(len(self._limits), bool)
        self.restart()
        rest = np.zeros((3, len(self._limits)))  # so that no kernel is loaded within a tick
        _take_offsets(rest[0], rest[1], rest[2], self._limits, 0.0)

    def restart(self) -> None:
        self._under_way.clear()
        self._noted_at = -np.inf
        self._offsets, self._age = np.zeros(len(self._limits)), 0.0
        self.forget_evidence()

    def forget_evidence(self) -> None:
        self._products = self._squares = 0.0
        self._believed = True
        self.evidence = 0  # samples in which a leg was loaded

    def note(self, command: JointCommand, time: float) -> None:
        """Take the command that the motors are given. Of those at one time, the last counts."""
        if self._under_way and time == self._noted_at:
            self._under_way.pop()
        self._noted_at = time
        self._under_way.append(command)

    def fill(self, sensors: Sensors) -> Sensors:
        if not self._believed:
            return replace(sensors, joint_torques=self._commanded(sensors))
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

    def less_offsets(self, sensors: Sensors, dt: float) -> Sensors:
        """Take off by how much each effort exceeds its command in the mean, if that is much."""
        self._age += dt
        if self._age < _SETTLING or len(self._under_way) != self._under_way.maxlen:
            return sensors
        gain = dt / min(self._age, _OFFSET_FILTER)
        efforts, command = sensors.joint_torques.copy(), self._commanded(sensors)
        if _take_offsets(efforts, self._offsets, command, self._limits, gain):
            return replace(sensors, joint_torques=efforts)
        return sensors

    def compare(self, sensors: Sensors) -> None:
        """Add a sample to the least-squares ratio of the legs' efforts to their commands."""
        commanded = self._commanded(sensors)[self._legs]
        commanded *= abs(commanded) > self._loaded
        self._products += commanded.dot(sensors.joint_torques[self._legs])
        self._squares += commanded.dot(commanded)
        self.evidence += bool(commanded.any())

    def judge(self) -> None:
        """Do without efforts that are far from the commands, until the evidence is forgotten."""
        if self._believed and (complaint := self.complaint()):
            self._believed, self._offsets[:] = False, 0.0
            _log.warning("%s. The commanded torques stand in for them", complaint)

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
        return (command.torque + spring + damper).clip(-self._limits, self._limits)


@compiled
def _take_offsets(
    efforts: Array, offsets: Array, commanded: Array, limits: Array, gain: float
) -> bool:
    """Update the offsets, and return whether any is taken off."""
    taken = False
    for joint, limit in enumerate(limits):
        offsets[joint] += gain * (efforts[joint] - commanded[joint] - offsets[joint])
        share = min(abs(offsets[joint]) / (_LEAST_OFFSET * limit) - 1, 1.0)
        if share > 0:
            efforts[joint] -= share * offsets[joint]
            taken = True
    return taken
