"""What the bridges to real robots share."""

import math
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.duration import Duration

from surefoot.safety.supervisor import Supervisor
from surefoot.signals import Fault, JointCommand, Mode, Sensors
from surefoot_ros.bridges.gate import Gate
from surefoot_ros.nodes.base import SignalNode
from surefoot_ros.nodes.managed import Health

_EARLIEST = 0.75  # [periods] after a sample, before which a quicker robot's next one is skipped
_LAST_WORDS = 5
_LOCKSTEP_SILENCE = 10.0  # [s] since a simulator pauses on a busy machine


class HardwareBridge(SignalNode):
    """Starts passive, and sends the robot nothing until it is armed or emergency-stopped.

    The robot's samples drive it, so its watchdog counts in the robot's time.
    """

    reads = ("control", "safety")
    commands: Any  # the publisher to the robot

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._silence = self.config.safety.silence_timeout
        if self.parameters.simulated and "safety.silence_timeout" not in self.parameters.settings:
            self._silence = _LOCKSTEP_SILENCE

    def write(self, command: JointCommand) -> None:
        """Give the motors a command."""
        raise NotImplementedError

    def let_go(self) -> None:
        """Give the motors what is safest for them to keep, when nothing may follow."""
        raise NotImplementedError

    def check_robot(self) -> None:
        """Raise an `InputError` if this is not a robot to arm."""
        if self.count_publishers(self.commands.topic_name) > 1:
            self.warn(f"{self.commands.topic_name} has another publisher, which has to be silent")

    def connect(self) -> None:
        self.supervisor = Supervisor(self.robot, self.config, standing=False)
        self.gate = Gate(self, self.supervisor, self._deliver, self.check_robot)
        self._time, self._heard_at = math.inf, -math.inf
        self._imu_reading, self._imu_changed_at = b"", 0.0
        self.every(min(self._silence / 4, 0.1), self._watch_silence)

    def disconnect(self) -> None:
        if self._in_charge:
            self.supervisor.trip(Fault.SHUTDOWN, "the bridge was shut down")
            self.let_go()
            self.gate.announce()
            for _ in range(_LAST_WORDS):  # the robot may listen best-effort
                time.sleep(0.01)
                self.let_go()
            self.commands.wait_for_all_acked(Duration(seconds=0.2))

    def health(self) -> Health:
        level, message, values = super().health()
        if self._silent and level == DiagnosticStatus.OK:
            level, message = DiagnosticStatus.WARN, "no samples from the robot"
        return self.gate.health((level, message, values))

    def take(self, sensors: Sensors) -> None:
        """Handle one of the robot's samples."""
        if sensors.time == self._time:
            if self.parameters.simulated:
                self.gate.repeat()
        elif not 0 < sensors.time - self._time < _EARLIEST * self.config.control.period:
            self._time, self._heard_at = sensors.time, time.perf_counter()
            self.gate.forward(sensors, self._heard_at)
            self._watch_imu(sensors)
            if self.supervisor.status.fault:
                self.write(self.supervisor.damping())
            self.gate.announce()

    @property
    def _in_charge(self) -> bool:
        return self.supervisor.status.mode is not Mode.PASSIVE

    @property
    def _silent(self) -> bool:
        return time.perf_counter() > self._heard_at + self._silence

    def _deliver(self, command: JointCommand) -> None:
        if self._in_charge:
            self.write(command)

    def _watch_imu(self, sensors: Sensors) -> None:
        """A driver that has lost its robot may go on stamping the last values that it read."""
        reading = sensors.imu_angular_velocity.tobytes() + sensors.imu_linear_acceleration.tobytes()
        if reading != self._imu_reading:
            self._imu_reading, self._imu_changed_at = reading, sensors.time
        elif sensors.time > self._imu_changed_at + self.config.safety.sensor_timeout:
            self.supervisor.trip(Fault.STALE_SENSORS, "the IMU's readings are frozen")

    def _watch_silence(self) -> None:
        if self._silent:
            self.supervisor.trip(Fault.STALE_SENSORS, f"no new sample for {self._silence:g} s")
            if self._in_charge:
                self.let_go()
            self.gate.announce()
