"""Sensors as drivers really report them: repaired where that is unambiguous, and else named."""

import math

import numpy as np

from surefoot.control.safety.angles import AngleUnwrapper
from surefoot.control.safety.clock import counted
from surefoot.control.safety.efforts import EffortSource
from surefoot.control.safety.imu import AccelerometerCheck, GyroscopeCheck
from surefoot.control.safety.servo_targets import ServoTargets
from surefoot.core.buffers import Readings
from surefoot.core.compiled import Flags, Struct, entry
from surefoot.core.signals import Array, Fault, JointCommand, Mode
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_PROBATION = 0.5  # [s] of balancing, in which a fault may still be the efforts' or gravity's
_ENOUGH = 25  # samples under load, for the efforts alone to end a rise


class SensorMonitor(Struct):
    """Each method that returns text gives what is wrong with a sensor, or else nothing."""

    _positions: Array  # the last ones, or NaN
    _mute: Flags  # servos that have never reported a velocity

    def __init__(self, robot: Robot, config: Config) -> None:
        self._period = config.control.period
        self._angles = AngleUnwrapper(robot, config.safety.joint_margin)
        self._efforts = EffortSource(robot, config.plant.delay)
        self._joints = len(robot.stance)
        self._mute = robot.servos.joints.copy()
        self.servos = ServoTargets(robot) if robot.servos.joints.any() else None
        self.restart()

    def restart(self) -> None:
        self._angles.restart()
        self._efforts.restart()
        self._accelerometer, self._gyroscope = AccelerometerCheck(), GyroscopeCheck()
        self._balanced_for, self._positions = 0.0, np.full(self._joints, math.nan)

    def repair(self, readings: Readings, dt: float, mode: Mode) -> None:
        """Unwrap a new sample's angles, and fill in its velocities and efforts.

        It came `dt` after the last. No reading is taken to have lasted through a long gap.
        """
        self._angles.unwrap(readings, dt)
        self._fill_velocities(readings, dt)
        force = self._gyroscope.update(readings, dt)
        dt, balancing = counted(dt, self._period), mode.balancing
        self._balanced_for = self._balanced_for + dt if balancing else 0.0
        if not (balancing and self._accelerometer.done):
            self._accelerometer.update(force, dt)
        driving = balancing or mode is Mode.RISING  # else another's command may still act
        on_probation = self._balanced_for < _PROBATION
        if self.servos:
            self._efforts.heed_servos(mode)
        self._efforts.repair(readings, dt * driving, driving and on_probation)
        if not driving:
            self._efforts.forget_evidence()
        elif not on_probation:
            self._efforts.judge()

    @entry
    def _fill_velocities(self, readings: Readings, dt: float) -> None:
        """Difference the positions of a robot that reports no velocities. The estimator filters."""
        reported = False
        for joint, velocity in enumerate(readings.velocities):
            reported |= velocity != 0
            self._mute[joint] &= velocity == 0
        for joint, position in enumerate(readings.positions):
            if (self._mute[joint] or not reported) and not math.isnan(self._positions[joint]):
                readings.velocities[joint] = (position - self._positions[joint]) / dt
            self._positions[joint] = position

    def for_motors(self, command: JointCommand, time: float, late: float = 0.0) -> JointCommand:
        """Return the command of the sample at `time`, in the terms that the joints take.

        Its set-points are moved on by as much as it is `late` [s].
        """
        self._efforts.note(command, time)
        command = command.after(late)
        return self._angles.for_motors(self.servos.convert(command) if self.servos else command)

    @property
    def knows_up(self) -> bool:
        """Whether the accelerometer bears out the orientation."""
        return self._accelerometer.done and not self._accelerometer.complaint(at_rest=True)

    @property
    def has_checked_up(self) -> bool:
        """Whether samples have come for long enough to show an IMU that is upside down."""
        return self._accelerometer.done

    def before_arming(self) -> str:
        return self._accelerometer.complaint(at_rest=True) or self._gyroscope.complaint()

    def before_handover(self) -> str:
        """The rise stirs the robot, and lowering it loads its legs. Each shows more."""
        return (
            self._accelerometer.complaint(at_rest=False)
            or self._gyroscope.complaint()
            or (self._efforts.complaint() if self._efforts.evidence >= _ENOUGH else "")
        )

    def while_getting_up(self) -> str:
        """A robot that has only lain still has shown nothing of its gyroscope."""
        return self._gyroscope.complaint()

    def while_balancing(self) -> str:
        """A robot that starts on its feet has had no check yet. Nothing else is worth a fall."""
        due = self._balanced_for < _PROBATION and self._accelerometer.done
        return self._accelerometer.complaint(at_rest=False) if due else ""

    def cause_of(self, fault: Fault) -> str:
        """A robot that seems to fall, or to hang, may only have been misled by a sensor."""
        if self._balanced_for >= _PROBATION:
            return self._gyroscope.complaint()
        gravity = self._accelerometer.complaint(at_rest=False)
        if gravity and fault is Fault.HOISTED:
            gravity = f"the robot falls freely, or else {gravity}"
        return self._gyroscope.complaint() or gravity or self._efforts.complaint()
