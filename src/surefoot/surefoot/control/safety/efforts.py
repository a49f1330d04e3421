"""The joints' efforts, from which the ground's forces are estimated."""

import logging
from collections import deque
from operator import attrgetter

import numpy as np

from surefoot.core.buffers import Readings
from surefoot.core.compiled import Flags, Indices, Matrix, Struct, compiled, entry
from surefoot.core.signals import Array, JointCommand, Mode
from surefoot.robot.model.robot import Robot

_log = logging.getLogger(__name__)

# [weight × leg length] of a torque that is compared. Friction or an offset swamps a lesser one.
_LOADED = 0.025
_RATIOS = 0.4, 2.5  # of efforts to commands, between which they are believed
_SETTLING, _OFFSET_FILTER = 0.02, 2.0  # [s] before the first commands act, and of an offset's mean
_LEAST_OFFSET = 0.01  # [torque limits] that is heeded; twice as much counts whole
_arrays = attrgetter(*JointCommand.ARRAYS)


class EffortSource(Struct):
    """The commanded torque stands in for each joint whose effort has never been other than zero.

    It stands in for all of them in a sample that has no efforts, or only zeros, and once
    they are disbelieved.

    A servo's spring shows its load only if it is soft, and the robot does not walk. Otherwise an
    error in its timing would swamp that, so the feed-forward torque alone stands in.
    """

    evidence: int  # samples in which a leg was loaded
    _limits: Array
    _sides: Indices
    _leaders: Indices  # a follower with no motor has its share in its leader's
    _loaded: float
    _balancing: bool
    _sprung: Flags  # whose springs count
    _command: Matrix  # the one that acts, if it is known
    _commanded: Array
    _measured: Flags
    _offsets: Array
    _age: float
    _believed: bool
    _products: float
    _squares: float

    def __init__(self, robot: Robot, delay: int) -> None:
        joints = len(robot.stance)
        self._limits, self._sides, self._leaders = (
            robot.torque_limits,
            robot.leg_sides,
            np.arange(joints),
        )
        for gear in robot.gears:
            self._leaders[gear.follower] = gear.leader
        self._servos, self._sprung = robot.servos, ~robot.servos.joints
        self._loaded = _LOADED * robot.weight * robot.leg_length
        self._under_way: deque[JointCommand] = deque(maxlen=delay + 1)
        self._command, self._commanded = np.zeros((5, joints)), np.zeros(joints)
        self._flat, self._measured = self._command.ravel(), np.zeros(joints, bool)
        self.restart()

    def restart(self) -> None:
        self._under_way.clear()
        self._noted_at = -np.inf
        self._offsets, self._age = np.zeros(len(self._limits)), 0.0
        self.forget_evidence()

    def forget_evidence(self) -> None:
        self._products = self._squares = 0.0
        self._believed, self._judged, self.evidence = True, False, 0

    def heed_servos(self, mode: Mode) -> None:
        self._sprung[self._servos.soft] = mode is not Mode.WALKING
        self._balancing = mode.balancing

    def note(self, command: JointCommand, time: float) -> None:
        """Take the command that the motors are given. Of those at one time, the last counts."""
        if self._under_way and time == self._noted_at:
            self._under_way.pop()
        self._noted_at = time
        self._under_way.append(command)

    def repair(self, readings: Readings, dt: float, comparing: bool) -> None:
        """Fill in the efforts, and take off their offsets, which are learnt for a time `dt`.

        While `comparing`, add to the least-squares ratio of the legs' efforts to their commands.
        """
        if known := len(self._under_way) == self._under_way.maxlen:
            np.concatenate(_arrays(self._under_way[0]), out=self._flat)
        self._judged &= not comparing
        self._repair(readings, dt, comparing, known)

    def judge(self) -> None:
        """Do without efforts that are far from the commands, until the evidence is forgotten."""
        if not self._judged and self._believed and (complaint := self.complaint()):
            self._believed, self._offsets[:] = False, 0.0
            _log.warning("%s. The commanded torques stand in for them", complaint)
        self._judged = True

    def complaint(self) -> str:
        least, most = _RATIOS
        if not self._squares or least < (ratio := self._products / self._squares) < most:
            return ""
        return (
            f"the legs' efforts read {ratio:.2g} times the commanded torques; "
            "check that they are in N·m with the joint's sign, and that plant.delay is right"
        )

    @entry
    def _repair(self, readings: Readings, dt: float, comparing: bool, known: bool) -> None:
        efforts, command, reported, loaded = readings.torques, self._command, False, False
        for joint, limit in enumerate(self._limits):
            spring = command[3, joint] * (command[1, joint] - readings.positions[joint])
            damper = command[4, joint] * (command[2, joint] - readings.velocities[joint])
            torque = (
                command[0, joint] + spring + damper if self._sprung[joint] else command[0, joint]
            )
            torque = min(max(torque, -limit), limit)
            self._commanded[joint] = torque if known else 0.0
            if self._believed and efforts[joint]:
                self._measured[joint] = reported = True
        self._age += dt
        for joint, commanded in enumerate(self._commanded):
            if not (reported and (self._measured[joint] or self._measured[self._leaders[joint]])):
                efforts[joint] = commanded
            if not (self._sprung[joint] or self._balancing):  # the plan may not be what acts
                continue
            if comparing and self._sides[joint] >= 0 and abs(commanded) > self._loaded:
                self._products += commanded * efforts[joint]
                self._squares += commanded**2
                loaded = True
            if known and self._sprung[joint] and self._age >= _SETTLING:
                efforts[joint] -= self._offset(joint, efforts[joint] - commanded, dt)
        self.evidence += loaded

    @compiled
    def _offset(self, joint: int, excess: float, dt: float) -> float:
        """Return by how much an effort exceeds its command in the mean, if that is much."""
        self._offsets[joint] += (
            dt / min(self._age, _OFFSET_FILTER) * (excess - self._offsets[joint])
        )
        share = abs(self._offsets[joint]) / (_LEAST_OFFSET * self._limits[joint]) - 1
        return min(max(share, 0.0), 1.0) * self._offsets[joint]
