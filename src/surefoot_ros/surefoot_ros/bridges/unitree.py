"""lowstate ⇄ lowcmd, for Unitree's G1"""

import math
from collections.abc import Sequence
from importlib import import_module
from time import perf_counter
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, Fault, JointCommand, Mode, Sensors
from surefoot.io.topics import Throttle
from surefoot_ros.bridges import unitree_wire as wire
from surefoot_ros.bridges.hardware import HardwareBridge, Input
from surefoot_ros.bridges.link import Messages, Topic, Will
from surefoot_ros.bridges.motion_clock import MotionClock
from surefoot_ros.bridges.timing import RobotClock
from surefoot_ros.bridges.unitree_variants import MOTOR_JOINTS, misfit
from surefoot_ros.bridges.unitree_vitals import Vitals
from surefoot_ros.nodes.parameters import Parameters

# The fields of a motor's command, and those of ours.
MOTOR_FIELDS = {
    "tau": "torque",
    "q": "position",
    "dq": "velocity",
    "kp": "stiffness",
    "kd": "damping",
}
_DAMPING = 8.0  # [N·m·s/rad] Unitree's own damping mode, too much for its simulators' steps
_STICKS_PERIOD = 0.04  # [s]
_BATTERY_PERIOD = 0.1  # [s] Unitree's C++ simulator tells the charge a thousand times a second
_SIMULATED = 0  # the mode_machine of Unitree's Python simulator
_MESSAGES = "unitree_hg/msg"


class Wiring:
    """`motors` has the motor of each of `Robot.joint_names`."""

    def __init__(self, parameters: Parameters) -> None:
        robot = parameters.robot
        moving = {name for name, joint in robot.urdf.joints.items() if joint.moves}
        if strays := sorted(set(robot.joint_names) - set(MOTOR_JOINTS)):
            raise InputError(f'{robot.name}: the G1 has no motor "{strays[0]}"; use the robot g1')
        if locked := sorted(moving & set(MOTOR_JOINTS) - set(robot.joint_names)):
            raise InputError(f'{robot.name}: nothing would hold "{locked[0]}"; do not lock it')
        try:
            self.messages = import_module("unitree_hg.msg")
        except ModuleNotFoundError:
            raise InputError("unitree_hg is missing; build and source unitree_ros2") from None
        self.state_topic = parameters.robot_topic("unitree_bridge", "state_topic")
        self.command_topic = parameters.robot_topic("unitree_bridge", "command_topic")
        self.battery_topic = parameters.robot_topic("unitree_bridge", "battery_topic")
        self.machine: int = parameters.fixed("unitree_bridge", "mode_machine")
        self.motors = list(map(MOTOR_JOINTS.index, robot.joint_names))


class UnitreeBridge(HardwareBridge):
    how_to_release = "end it, or release the built-in controller with L2+R2 while the robot hangs"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._wiring = Wiring(self.parameters)

    def wire(self) -> tuple[Sequence[Topic], Sequence[Input]]:
        wiring = self._wiring
        self._command = np.zeros((), wire.LOW_CMD)  # mode_pr 0: the ankles by pitch and roll
        self._command["motor_cmd"]["mode"][wiring.motors] = 1
        self._robot_clock = RobotClock(self.motor_period)
        self._motion, self._state_came_at = MotionClock(), -math.inf
        self._vitals = Vitals(self.robot.joint_names)
        self._signs, self._stop_keys = False, ""
        self._sticks, self._steering = self.offer("sticks"), False
        self._turns = Throttle(_STICKS_PERIOD)
        inputs: list[Input] = [(Topic(wiring.state_topic, f"{_MESSAGES}/LowState"), self._on_state)]
        if not hasattr(wiring.messages, "BmsState"):
            self.log("the battery is not watched: unitree_hg lacks BmsState; update unitree_ros2")
        elif wiring.battery_topic:
            battery = Topic(wiring.battery_topic, f"{_MESSAGES}/BmsState", _BATTERY_PERIOD)
            inputs.append((battery, self._on_battery))
        return [Topic(wiring.command_topic, f"{_MESSAGES}/LowCmd")], inputs

    @property
    def is_paused(self) -> bool:
        """Unitree's simulators, which sign nothing, repeat the state in which they paused."""
        repeating = not self._signs and perf_counter() < self._state_came_at + self.silence
        return repeating or super().is_paused

    def check_robot(self) -> None:
        machine = int(self._command["mode_machine"])
        if machine != _SIMULATED and (why := misfit(self.robot, machine, self._wiring.machine)):
            raise InputError(f"cannot arm: {why}")
        if self._stop_keys:
            raise InputError(f"cannot arm: {self._stop_keys} is held on the remote")
        super().check_robot()

    def reason_to_halt(self) -> str:
        return self._vitals.halt or super().reason_to_halt()

    def encode(self, command: JointCommand) -> Messages:
        motors, ours = self._command["motor_cmd"], self._wiring.motors
        for field, name in MOTOR_FIELDS.items():
            motors[field][ours] = getattr(command, name)
        real = self._command["mode_machine"] != _SIMULATED
        if real and command.fault and not command.stiffness.any():
            motors["kd"][ours] = _DAMPING
        return (wire.serialize(self._command),)

    def will(self, command: JointCommand) -> Will:
        return Will(self.encode(command))

    def _on_state(self, data: bytes) -> None:
        state = wire.deserialize(wire.LOW_STATE, data)
        if self._signs or state["crc"]:  # Unitree's simulators leave it at 0
            if state["crc"] != wire.crc(state):
                raise InputError("crc: does not match")
            self._signs = True
        self._command["mode_machine"] = state["mode_machine"]
        self._stop_keys = wire.stop_keys(state)
        if self._stop_keys:
            self.emergency_stop(f"emergency stop by {self._stop_keys} on the remote")
        self._state_came_at = perf_counter()
        motors, imu = state["motor_state"][self._wiring.motors], state["imu_state"]
        positions, velocities = motors["q"].astype(float), motors["dq"].astype(float)
        if (time := self._time_of(int(state["tick"]), positions, velocities)) is None:
            return
        self._watch_motors(time, motors)
        self._steer(time, wire.sticks(state))
        sensors = Sensors(
            time=time,
            joint_positions=positions,
            joint_velocities=velocities,
            joint_torques=motors["tau_est"].astype(float),
            imu_orientation=imu["quaternion"][[1, 2, 3, 0]].astype(float),
            imu_angular_velocity=imu["gyroscope"].astype(float),
            imu_linear_acceleration=imu["accelerometer"].astype(float),
        )
        self.take(sensors)

    def _steer(self, time: float, sticks: tuple[float, float, float] | None) -> None:
        """Letting go of the dead-man button stops the robot, once."""
        if self._turns.due(time) and (sticks or self._steering):
            x, y, z = sticks or (0.0, 0.0, 0.0)
            self._sticks.publish(Vector3(x=x, y=y, z=z))
            self._steering = sticks is not None

    def _on_battery(self, data: bytes) -> None:
        self._vitals.on_charge(int(wire.deserialize(wire.BMS_STATE, data)["soc"]))

    def _watch_motors(self, time: float, motors: Any) -> None:
        vitals, walking = self._vitals, self.supervisor.status.mode is Mode.WALKING
        vitals.on_temperatures(time, motors["temperature"], walking)
        if vitals.overheated:
            self.supervisor.trip(Fault.MOTOR, vitals.overheated)
        warnings = [vitals.warning]
        if (codes := motors["motorstate"]).any():  # Unitree does not say which of them are grave
            joint = self.robot.joint_names[codes.argmax()]
            warnings.append(f"{joint} reports the error code {codes.max()}")
        if any(warnings):
            self.warn("; ".join(filter(None, warnings)))

    def _time_of(self, tick: int, positions: Array, velocities: Array) -> float | None:
        """A tick is a millisecond. Unitree's Python simulator has none.

        A rehearsal keeps the simulator's time, which its true state and its depth clouds have too.
        """
        own = tick / 1000 if tick or self._signs else self._motion.time_of(positions, velocities)
        if own is None:
            return None
        time = self._robot_clock.stamp(own, self.get_clock().now().nanoseconds / 1e9)
        if time is None:
            return None
        if self._robot_clock.went_back:
            self.supervisor.trip(Fault.STALE_SENSORS, "the robot's clock went back")
        return own if self.parameters.simulated else time
