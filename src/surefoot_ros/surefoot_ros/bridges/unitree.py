"""lowstate ⇄ lowcmd, for Unitree's G1"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from surefoot.errors import InputError
from surefoot.signals import Fault, JointCommand, Sensors
from surefoot_ros.bridges import unitree_wire as wire
from surefoot_ros.bridges.hardware import HardwareBridge
from surefoot_ros.nodes.parameters import Parameters
from surefoot_ros.qos import BEST_EFFORT, RELIABLE

_LEG = "hip_pitch", "hip_roll", "hip_yaw", "knee", "ankle_pitch", "ankle_roll"
_ARM = "shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow"
_WRIST = "wrist_roll", "wrist_pitch", "wrist_yaw"
MOTOR_JOINTS = (
    *(f"{side}_{joint}_joint" for side in ("left", "right") for joint in _LEG),
    *(f"waist_{axis}_joint" for axis in ("yaw", "roll", "pitch")),
    *(f"{side}_{joint}_joint" for side in ("left", "right") for joint in _ARM + _WRIST),
)
# The fields of a motor's command, and those of ours.
MOTOR_FIELDS = {
    "tau": "torque",
    "q": "position",
    "dq": "velocity",
    "kp": "stiffness",
    "kd": "damping",
}
_DAMPING = 8.0  # [N·m·s/rad] Unitree's own damping mode
_HOTTEST = 85, 120  # [°C] of a motor's casing and winding, as Unitree advises
_SIMULATED = 0  # the mode_machine of Unitree's simulator
_SLEW = 2e-4  # the most by which the robot's clock is hurried or slowed toward ours


@dataclass(frozen=True)
class Wiring:
    """`motors` has the motor of each of `Robot.joint_names`."""

    state_topic: str
    command_topic: str
    machine: int
    motors: list[int]
    messages: Any

    @classmethod
    def declare(cls, parameters: Parameters) -> "Wiring":
        robot = parameters.robot
        moving = {name for name, joint in robot.urdf.joints.items() if joint.moves}
        if strays := sorted(set(robot.joint_names) - set(MOTOR_JOINTS)):
            raise InputError(f'{robot.name}: the G1 has no motor "{strays[0]}"; use the robot g1')
        if locked := sorted(moving & set(MOTOR_JOINTS) - set(robot.joint_names)):
            raise InputError(f'{robot.name}: nothing would hold "{locked[0]}"; do not lock it')
        try:
            messages = import_module("unitree_hg.msg")
        except ModuleNotFoundError:
            raise InputError("unitree_hg is missing; build and source unitree_ros2") from None
        return cls(
            parameters.robot_topic("unitree_bridge", "state_topic"),
            parameters.robot_topic("unitree_bridge", "command_topic"),
            parameters.fixed("unitree_bridge", "mode_machine"),
            list(map(MOTOR_JOINTS.index, robot.joint_names)),
            messages,
        )


class UnitreeBridge(HardwareBridge):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._wiring = Wiring.declare(self.parameters)

    def connect(self) -> None:
        super().connect()
        wiring, kinds = self._wiring, self._wiring.messages
        self._command = np.zeros((), wire.LOW_CMD)  # mode_pr 0: the ankles by pitch and roll
        self._command["motor_cmd"]["mode"][wiring.motors] = 1
        self._tick, self._stamp = np.inf, 0.0
        self.commands = self.create_publisher(kinds.LowCmd, wiring.command_topic, RELIABLE)
        callback = self.guarded(wiring.state_topic, self._on_state)
        self.create_subscription(
            kinds.LowState, wiring.state_topic, callback, BEST_EFFORT, raw=True
        )

    def check_robot(self) -> None:
        super().check_robot()
        found, ours = int(self._command["mode_machine"]), self._wiring.machine
        if found not in (_SIMULATED, ours):
            raise InputError(
                f"cannot arm: the robot's mode_machine is {found}, but the model's is {ours}; "
                "load that variant's URDF, and set the parameter mode_machine"
            )

    def write(self, command: JointCommand) -> None:
        motors, ours = self._command["motor_cmd"], self._wiring.motors
        for field, name in MOTOR_FIELDS.items():
            motors[field][ours] = getattr(command, name)
        if command.fault:
            motors["kd"][ours] = _DAMPING
        self.commands.publish(wire.serialize(self._command))

    def let_go(self) -> None:
        self.write(self.supervisor.damping())

    def _on_state(self, data: bytes) -> None:
        state = wire.deserialize(wire.LOW_STATE, data)
        motors, imu = state["motor_state"][self._wiring.motors], state["imu_state"]
        self._command["mode_machine"] = state["mode_machine"]
        if (hot := (motors["temperature"] > _HOTTEST).any(axis=1)).any():
            self.supervisor.trip(Fault.MOTOR, f"{self.robot.joint_names[hot.argmax()]} is too hot")
        if (codes := motors["motorstate"]).any():  # Unitree does not say which of them are grave
            joint = self.robot.joint_names[codes.argmax()]
            self.warn(f"{joint} reports the error code {codes.max()}")
        sensors = Sensors(
            time=self._time_of(int(state["tick"])),
            joint_positions=motors["q"].astype(float),
            joint_velocities=motors["dq"].astype(float),
            joint_torques=motors["tau_est"].astype(float),
            imu_orientation=imu["quaternion"][[1, 2, 3, 0]].astype(float),
            imu_angular_velocity=imu["gyroscope"].astype(float),
            imu_linear_acceleration=imu["accelerometer"].astype(float),
        )
        self.take(sensors)

    def _time_of(self, tick: int) -> float:
        """Turn the robot's milliseconds into ROS time, free of the network's jitter."""
        now, elapsed = self.get_clock().now().nanoseconds / 1e9, (tick - self._tick) / 1000
        if elapsed < 0:
            self.supervisor.trip(Fault.STALE_SENSORS, "the robot's clock went back")
            self._stamp = now
        else:
            behind = now - self._stamp - elapsed
            self._stamp += elapsed + min(max(behind, -_SLEW * elapsed), _SLEW * elapsed)
        self._tick = tick
        return round(self._stamp, 6)  # so that it survives the way through a message


create = UnitreeBridge
