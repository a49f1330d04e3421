"""Hardware emulation of Unitree's G1."""

import numpy as np

from surefoot.core.errors import InputError
from surefoot.core.signals import JointCommand, Sensors
from surefoot_ros.bridges import unitree_wire as wire
from surefoot_ros.bridges.unitree import MOTOR_FIELDS, Wiring
from surefoot_ros.bridges.unitree_variants import variant_of
from surefoot_ros.qos import BEST_EFFORT, RELIABLE
from surefoot_ros.sim.emulation import EmulationNode


class UnitreeRobot(EmulationNode):
    """It ignores a command whose CRC or modes are wrong, and a disabled motor is limp."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._wiring = Wiring(self.parameters)
        self.command_topics = [self._wiring.command_topic]
        self._machine = self._wiring.machine or variant_of(self.robot)
        self._state = np.zeros((), wire.LOW_STATE)
        self._state["mode_machine"] = self._machine

    def connect(self) -> None:
        super().connect()
        wiring, kinds = self._wiring, self._wiring.messages
        self._states = self.create_publisher(kinds.LowState, wiring.state_topic, BEST_EFFORT)
        callback = self.guarded(wiring.command_topic, self._on_command)
        self.create_subscription(kinds.LowCmd, wiring.command_topic, callback, RELIABLE, raw=True)

    def report(self, sensors: Sensors) -> None:
        motors, imu, ours = (
            self._state["motor_state"],
            self._state["imu_state"],
            self._wiring.motors,
        )
        self._state["tick"] = round(1000 * sensors.time)
        motors["q"][ours], motors["dq"][ours] = sensors.joint_positions, sensors.joint_velocities
        motors["tau_est"][ours] = sensors.joint_torques
        imu["quaternion"] = sensors.imu_orientation[[3, 0, 1, 2]]
        imu["gyroscope"] = sensors.imu_angular_velocity
        imu["accelerometer"] = sensors.imu_linear_acceleration
        self._states.publish(wire.serialize(self._state))

    def _on_command(self, data: bytes) -> None:
        command = wire.deserialize(wire.LOW_CMD, data)
        if command["crc"] != wire.crc(command):
            raise InputError("crc: does not match")
        if (command["mode_pr"], command["mode_machine"]) != (0, self._machine):
            raise InputError(f"mode_pr and mode_machine: should be 0 and {self._machine}")
        motors = command["motor_cmd"][self._wiring.motors]
        enabled = (motors["mode"] == 1).astype(float)
        fields = {name: enabled * motors[field] for field, name in MOTOR_FIELDS.items()}
        self.on_command(JointCommand(time=0.0, **fields))
