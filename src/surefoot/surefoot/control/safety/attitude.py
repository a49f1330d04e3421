"""How a robot lies, leans or falls, from one sample and with no estimate of its state."""

import cmath
import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.signals import GRAVITY, Array, Sensors
from surefoot.robot.model.multibody import BASE, link_frame
from surefoot.robot.model.robot import Robot

_LYING = 0.9  # [rad] of tilt
_ON_A_SIDE = 0.7  # the sine of the roll
_REELING, _STRUCK = 0.2, 0.5  # [rad] of tilt, and [g]
_TALL = 0.7  # share of the CoM's standing height


class Attitude(NamedTuple):
    """`up` and `spin` are in the base's frame. `lean` [m] is the CoM's place from the ankles.

    That and its `rate` are ahead + i·left, by the base's heading. `height`, and the `spread` of
    the ankles from side to side, are shares of those in the stance.
    `jolt` is the IMU's horizontal acceleration [g].
    """

    up: Array
    spin: Array
    lean: complex
    rate: complex
    height: float
    spread: float
    jolt: float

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

    @property
    def is_reeling(self) -> bool:
        """Whether it is tilted or being struck, by its IMU alone."""
        return bool(self.up[2] < math.cos(_REELING) or self.jolt > _STRUCK)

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
        pin.forwardKinematics(robot.model, self._data, robot.standing.configuration)
        self._width = self._between_ankles

    @property
    def _between_ankles(self) -> float:
        left, right = (self._data.oMi[ankle].translation[1] for ankle in self._ankles)
        return float(left - right)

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
        jolt = math.hypot(*R_world_imu[:2] @ sensors.imu_linear_acceleration) / GRAVITY
        height, spread = up @ lean / self._height, self._between_ankles / self._width
        return Attitude(
            up, spin, complex(level @ lean), complex(level @ rate), height, spread, jolt
        )
