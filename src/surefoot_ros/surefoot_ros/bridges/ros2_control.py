"""joint_states, imu, wrenches ⇄ forward command controllers"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from surefoot.core.errors import InputError, unknown
from surefoot.core.signals import Array, JointCommand, Side
from surefoot.robot.model.body import Gear
from surefoot_ros.bridges import ros2_control_wire as messages
from surefoot_ros.bridges.broadcasts import Broadcasts
from surefoot_ros.bridges.hardware import HardwareBridge, Input
from surefoot_ros.bridges.keeper import Keeper
from surefoot_ros.bridges.link import Messages, Topic, Will
from surefoot_ros.bridges.springs import Springs, for_drives
from surefoot_ros.nodes.parameters import Parameters


class Wiring:
    """How a robot's controllers are set up.

    `commands` has the topic of each field of a `JointCommand` that the robot takes, and `orders`
    the indices of its joints. `motors` are the joints that take a torque.
    """

    def __init__(self, parameters: Parameters) -> None:
        topic = partial(parameters.robot_topic, "ros2_control_bridge")
        names = parameters.robot.joint_names
        # Its commands carry no names, so on a real robot the order is not left to chance.
        default = list(names) if parameters.simulated else []
        joints = parameters.fixed("ros2_control_bridge", "command_joints", default)
        if not joints:
            raise InputError(
                "parameters: command_joints: is required; "
                "list the forward controller's joints there, in its order"
            )
        for joint in joints:
            if joint not in names:
                raise InputError(
                    f"parameters: command_joints: {unknown('joint', str(joint), names)}"
                )
        followers = [names[gear.follower] for gear in parameters.robot.gears]
        for name in names:
            if joints.count(name) != 1 and (name in joints or name not in followers):
                raise InputError(f'parameters: command_joints: should list "{name}" once')
        wrenches = [topic("left_wrench_topic"), topic("right_wrench_topic")]
        if any(wrenches) and not all(wrenches):
            raise InputError("parameters: give both wrench topics, or neither")
        self.joint_states = topic("joint_states_topic")
        self.imu = topic("imu_topic")
        self.wrenches = list(filter(None, wrenches))
        self._wire_commands(parameters, list(map(names.index, joints)))

    def _wire_commands(self, parameters: Parameters, order: list[int]) -> None:
        topic = partial(parameters.robot_topic, "ros2_control_bridge")
        servos = [joint for joint in order if parameters.robot.servos.joints[joint]]
        self.motors = [joint for joint in order if joint not in servos]
        efforts = topic("command_topic")
        positions = topic("position_topic", "position_controller/commands" * bool(servos))
        others = [topic(f"{name}_topic") for name in JointCommand.ARRAYS[2:]]
        self.drives_have_springs = bool(self.motors and positions and all(others))
        if (any(others) or (positions and not servos)) and not self.drives_have_springs:
            raise InputError(
                "parameters: give the topics of position, velocity, stiffness and damping, or none"
                if self.motors
                else "parameters: servos take only positions, so give no other drives' topics"
            )
        if servos and not positions:
            raise InputError("parameters: position_topic: is required for the servos")
        fields = JointCommand.ARRAYS
        self.orders = dict.fromkeys(fields if self.drives_have_springs else fields[:2], self.motors)
        self.orders["position"] = order if self.drives_have_springs else servos
        self.orders = {field: joints for field, joints in self.orders.items() if joints}
        named = zip(fields, (efforts, positions, *others), strict=True)
        self.commands = {field: name for field, name in named if field in self.orders}


class Ros2ControlBridge(HardwareBridge):
    """If the drives take only efforts, a command's spring and damper are worked out here."""

    how_to_release = "end it first"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._wiring = Wiring(self.parameters)

    def wire(self) -> tuple[Sequence[Topic], Sequence[Input]]:
        wiring, robot = self._wiring, self.robot
        self._broadcasts = Broadcasts(robot, bool(wiring.wrenches), self.motor_period)
        driven = wiring.motors + wiring.orders.get("position", [])
        signs = self.calibration.signs  # since the commands are in the robot's own terms by then
        gears = [
            replace(g, ratio=g.ratio * signs[g.leader] * signs[g.follower]) for g in robot.gears
        ]
        to_motors = onto_motors(np.eye(len(robot.stance)), gears, driven)[wiring.motors]
        self._to_motors = to_motors
        self._springs = Springs(self._broadcasts.joints, robot.torque_limits, to_motors)
        self._joints_heard_at = -math.inf
        inputs = [_input(wiring.imu, messages.Imu, self._broadcasts.on_imu)]
        for side, topic in zip(Side, wiring.wrenches, strict=False):
            callback = partial(self._broadcasts.on_wrench, side)
            inputs.append(_input(topic, messages.WrenchStamped, callback))
        inputs.append(_input(wiring.joint_states, messages.JointState, self._on_joints))
        kind = messages.type_name(messages.Float64MultiArray)
        return [Topic(name, kind) for name in wiring.commands.values()], inputs

    @property
    def has_springs(self) -> bool:
        heard = time.perf_counter() < self._joints_heard_at + self.silence
        own = self._wiring.drives_have_springs or not self._wiring.motors
        return heard or own or self.is_paused

    def encode(self, command: JointCommand) -> Messages:
        """The controller keeps its last efforts for good, and only zero is safe to keep."""
        wiring, springs, orders = self._wiring, self._springs, self._wiring.orders
        if wiring.drives_have_springs:
            return for_drives(command, self._broadcasts.joints, self._to_motors, [*orders.values()])
        sent = []
        if wiring.motors:
            springs.lead = (self.config.plant.delay + 1) * self.motor_period
            sent.append(springs.efforts(command) if self.has_springs else springs.no_effort)
        if servos := orders.get("position"):
            sent.append(messages.multi_array(command.position[servos]))
        return tuple(sent)

    def will(self, command: JointCommand) -> Will:
        """Servos keep their targets. Other joints need someone to go on working out a hold."""
        wiring = self._wiring
        if wiring.drives_have_springs:
            return Will(self.encode(command))
        if not wiring.motors:
            return Will()
        keeper = Keeper(self._springs, command, len(wiring.wrenches) + 1, self.silence)
        holds = command.stiffness[wiring.motors].any()
        return Will((self._springs.no_effort,), keeper if holds else None)

    def _on_joints(self, joints: messages.JointState) -> None:
        """The springs need only the joints, so they work on without the IMU."""
        before, sensors = self._springs.joints.time, None
        try:
            sensors = self._broadcasts.sample(joints)
        finally:
            if sensors or self._springs.joints.time > before:
                self._joints_heard_at = time.perf_counter()
                if not sensors:
                    self.keep_up()
        if sensors:
            self.take(sensors)


def _input(name: str, kind: type, callback: Callable[[Any], None]) -> Input:
    return Topic(name, messages.type_name(kind)), lambda data: callback(
        messages.deserialize(kind, data)
    )


def onto_motors(torque: Array, gears: Sequence[Gear], motors: Sequence[int]) -> Array:
    """Leave the share of a coupled joint that has no motor to the joint that it follows."""
    torque = torque.copy()
    for gear in gears:
        if gear.follower not in motors:
            torque[gear.leader] += gear.ratio * torque[gear.follower]
            torque[gear.follower] = 0.0
    return torque
