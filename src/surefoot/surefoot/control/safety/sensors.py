"""Sensors as drivers really report them: repaired where that is unambiguous, and else named."""

from dataclasses import replace

import numpy as np

from surefoot.control.safety.angles import AngleUnwrapper
from surefoot.control.safety.clock import LONGEST_TICK
from surefoot.control.safety.efforts import EffortSource
from surefoot.control.safety.imu import AccelerometerCheck, GyroscopeCheck
from surefoot.core.signals import Array, Fault, JointCommand, Mode, Sensors
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_PROBATION = 0.5  # [s] of balancing, in which a fault may still be the efforts' or gravity's
_ENOUGH = 25  # samples under load, for the efforts alone to end a rise


class SensorMonitor:
    """Each method that returns text gives what is wrong with a sensor, or else nothing."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._angles = AngleUnwrapper(robot, config.safety.joint_margin)
        self._efforts = EffortSource(robot, config.plant.delay)
        self.restart()

    def restart(self) -> None:
        self._angles.restart()
        self._efforts.restart()
        self._accelerometer, self._gyroscope = AccelerometerCheck(), GyroscopeCheck()
        self._balanced_for = 0.0
        self._positions: Array | None = None

    def repair(self, sensors: Sensors, dt: float, mode: Mode) -> Sensors:
        """Return a new sample with its angles unwrapped, and its velocities and efforts filled in.

        It came `dt` after the last. No reading is taken to have lasted through a long gap.
        """
        sensors = self._efforts.fill(self._with_velocities(self._angles.unwrap(sensors, dt), dt))
        self._gyroscope.update(sensors, dt)
        dt = min(dt, LONGEST_TICK)
        self._balanced_for = self._balanced_for + dt if mode.balancing else 0.0
        if not (mode.balancing and self._accelerometer.done):
            self._accelerometer.update(sensors, dt)
        driving = mode is Mode.RISING or mode.balancing  # else another's command may still act
        if not driving:
            self._efforts.forget_evidence()
        elif self._balanced_for < _PROBATION:
            self._efforts.compare(sensors)
        else:
            self._efforts.judge()
        return self._efforts.less_offsets(sensors, dt * driving)

    def _with_velocities(self, sensors: Sensors, dt: float) -> Sensors:
        """Difference the positions of a robot that reports no velocities. The estimator filters."""
        before, self._positions = self._positions, sensors.joint_positions.copy()
        if before is None or np.count_nonzero(sensors.joint_velocities):
            return sensors
        return replace(sensors, joint_velocities=(self._positions - before) / dt)

    def for_motors(self, command: JointCommand, time: float) -> JointCommand:
        """Return the command of the sample at `time`, in the terms in which the joints report."""
        self._efforts.note(command, time)
        return self._angles.for_motors(command)

    @property
    def knows_up(self) -> bool:
        """Whether the accelerometer bears out the orientation."""
        return self._accelerometer.done and not self._accelerometer.complaint(at_rest=True)

    def before_arming(self) -> str:
        return self._accelerometer.complaint(at_rest=True) or self._gyroscope.complaint()

    def before_handover(self) -> str:
        """The rise stirs the robot, and lowering it loads its legs. Each shows more."""
        return (
            self._accelerometer.complaint(at_rest=False)
            or self._gyroscope.complaint()
            or (self._efforts.complaint() if self._efforts.evidence >= _ENOUGH else "")
        )

    def while_balancing(self) -> str:
        """A robot that starts on its feet has had no check yet. Nothing else is worth a fall."""
        due = self._accelerometer.done and self._balanced_for < _PROBATION
        return self._accelerometer.complaint(at_rest=False) if due else ""

    def cause_of(self, fault: Fault) -> str:
        """A robot that seems to fall, or to hang, may only have been misled by a sensor."""
        if self._balanced_for >= _PROBATION:
            return self._gyroscope.complaint()
        gravity = self._accelerometer.complaint(at_rest=False)
        if gravity and fault is Fault.HOISTED:
            gravity = f"the robot falls freely, or else {gravity}"
        return self._gyroscope.complaint() or gravity or self._efforts.complaint()
