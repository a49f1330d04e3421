"""A sample and a state, where kernels can read and correct them."""

import math
from operator import attrgetter

import numpy as np

from surefoot.core.compiled import Struct, dot, entry
from surefoot.core.poses import Feet
from surefoot.core.signals import Array, Contact, Sensors, State, Triple


class Readings(Struct):
    """The arrays are views of `all`, but for the `wrenches`, which a robot may not have."""

    all: Array
    positions: Array
    velocities: Array
    torques: Array
    orientation: Array
    gyroscope: Array
    accelerometer: Array
    wrenches: Array
    has_wrenches: bool

    def __init__(self, joints: int) -> None:
        self.all, self.wrenches = np.zeros(3 * joints + 10), np.zeros(12)
        self.positions, self.velocities, self.torques = self.all[:-10].reshape(3, joints)
        self.orientation, self.gyroscope, self.accelerometer = np.split(self.all[-10:], [4, 7])
        self._had_wrenches, self._ends = False, (joints, 2 * joints, 3 * joints)

    def take(self, sensors: Sensors) -> "Readings":
        """The sample's arrays need their right shapes."""
        arrays = (
            sensors.joint_positions,
            sensors.joint_velocities,
            sensors.joint_torques,
            sensors.imu_orientation,
            sensors.imu_angular_velocity,
            sensors.imu_linear_acceleration,
        )
        np.concatenate(arrays, out=self.all)
        if (wrenches := sensors.foot_wrenches) is not None:
            self.wrenches[:] = wrenches.ravel()
        if self._had_wrenches == (wrenches is None):
            self.has_wrenches = self._had_wrenches = wrenches is not None
        return self

    def sample(self, time: float) -> Sensors:
        values, (first, second, third) = self.all.copy(), self._ends
        return Sensors(
            time=time,
            joint_positions=values[:first],
            joint_velocities=values[first:second],
            joint_torques=values[second:third],
            imu_orientation=values[-10:-6],
            imu_angular_velocity=values[-6:-3],
            imu_linear_acceleration=values[-3:],
            foot_wrenches=self.wrenches.reshape(2, 6).copy() if self._had_wrenches else None,
        )

    @entry
    def sizes(self) -> tuple[float, float]:
        """Return the sum of all magnitudes, and the length of the orientation's quaternion."""
        total = 0.0
        for value in self.all:
            total += abs(value)
        for value in self.wrenches:
            total += abs(value) if self.has_wrenches else 0.0
        return total, math.sqrt(dot(self.orientation, self.orientation))


class Estimate(Struct):
    """What balance needs of a `State`."""

    time: float
    com: complex
    com_velocity: complex
    com_height: float
    com_climb: float
    zmp: complex
    dcm: complex
    feet: Feet
    foot_forces: tuple[float, float]
    contact: Contact
    payload: Triple

    def take(self, state: State) -> "Estimate":
        self._take(*_estimated(state))
        return self

    @entry
    def _take(
        self,
        time: float,
        com: complex,
        com_velocity: complex,
        com_height: float,
        com_climb: float,
        zmp: complex,
        dcm: complex,
        feet: Feet,
        foot_forces: tuple[float, float],
        contact: Contact,
        payload: Triple,
    ) -> None:
        self.time, self.com, self.com_height, self.com_climb = time, com, com_height, com_climb
        self.zmp, self.dcm, self.feet, self.payload = zmp, dcm, feet, payload
        self.com_velocity, self.foot_forces, self.contact = com_velocity, foot_forces, contact


_estimated = attrgetter(*Estimate.__annotations__)
