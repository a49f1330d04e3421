"""How a robot lies, leans or falls, from one sample and with no estimate of its state."""

import cmath
import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Array, Sensors
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.robot import Robot

_LYING = 0.9  # [rad] of tilt
_ON_A_SIDE = 0.7  # the sine of the roll
_ASTRAY, _REELING = 0.15, 0.2  # [leg lengths], [rad]
_TALL = 0.7  # share of the CoM's standing height


class Attitude(NamedTuple):
    """`up` and `spin` are in the base's frame. `lean` [m] is the CoM's place from the ankles.

    That and its `rate` are ahead + i·left, by the base's heading. `height` is a share of the usual.
    """

    up: Array
    spin: Array
    lean: complex
    rate: complex
    height: float

    @property
    def pitch(self) -> float:
        return math.atan2(-self.up[0], self.up[2])

    @property
    def roll(self) -> float:
        return math.asin(min(max(self.up[1], -1.0), 1.0))

    @property
    def is_upright(self) -> bool:
        return bool(self.up[2] > math.cos(_LYING) and self.height > _TALL)

    @property
    def lying(self) -> str:
        """The side that is down, unless the trunk is about upright."""
        x, y, z = self.up.tolist()
        if z > math.cos(_LYING):
            return ""
        if abs(y) > _ON_A_SIDE:
            return "right" if y > 0 else "left"
        return "back" if x > 0 else "front"

    def is_reeling(self, robot: Robot, stepping: bool) -> bool:
        """Whether it is tilted, or is stepping with its CoM far from its feet."""
        capture = self.lean + self.rate / robot.omega
        astray = max(abs(self.lean), abs(capture) / 2) > _ASTRAY * robot.leg_length
        return bool((stepping and astray) or self.up[2] < math.cos(_REELING))

    def heading(self, omega: float) -> complex:
        """Return the direction in which the capture point lies."""
        return cmath.rect(1.0, cmath.phase(self.lean + self.rate / omega))


class AttitudeReader:
    def __init__(self, robot: Robot) -> None:
        self._model, self._data = robot.model, robot.model.createData()
        self._imu = link_frame(robot.model, robot.imu_link)
        self._ankles = [BASE + 1 + leg.ankle for leg in robot.legs]
        self._q, self._v = pin.neutral(robot.model), np.zeros(robot.model.nv)
        self._height = robot.com_height - robot.ankle_in_sole(0, robot.legs[0].ankle)[2]

    def read(self, sensors: Sensors) -> Attitude:
        data, mount = self._data, self._imu.parentJoint
        self._q[7:], self._v[6:] = sensors.joint_positions, sensors.joint_velocities
        pin.centerOfMass(self._model, data, self._q, self._v)
        R_base_mount, R_mount_imu = data.oMi[mount].rotation, self._imu.placement.rotation
        R_world_imu = pin.Quaternion(sensors.imu_orientation).normalized().matrix()
        up = R_base_mount @ R_mount_imu @ R_world_imu[2]
        spin = R_base_mount @ (R_mount_imu @ sensors.imu_angular_velocity - data.v[mount].angular)
        lean, rate = data.com[0].copy(), data.vcom[0].copy()
        for ankle in self._ankles:
            lean -= data.oMi[ankle].translation / 2
            rate -= data.oMi[ankle].rotation @ data.v[ankle].linear / 2
        rate += pin.skew(spin) @ lean
        ahead = np.array([up[2], 0.0, -up[0]]) / max(math.hypot(up[0], up[2]), 1e-9)
        level = ahead + 1j * (pin.skew(up) @ ahead)
        return Attitude(
            up, spin, complex(level @ lean), complex(level @ rate), up @ lean / self._height
        )
