"""Hardware emulation of a robot under ros2_control."""

from functools import partial

import numpy as np
import pinocchio as pin
from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, JointCommand, Sensors
from surefoot_ros.bridges import ros2_control_wire as wire
from surefoot_ros.bridges.ros2_control import Wiring
from surefoot_ros.qos import BEST_EFFORT, RELIABLE
from surefoot_ros.sim.emulation import EmulationNode


class Ros2ControlRobot(EmulationNode):
    """As awkward as real drivers: best-effort, with joints by alphabet, locked ones included."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._wiring, robot = Wiring(self.parameters), self.robot
        self.command_topics = list(self._wiring.commands.values())
        self._efforts = self.parameters.fixed("simulator", "_report_efforts")
        if self._wiring.wrenches and not self.config.sim.foot_sensors:
            raise InputError("parameters: wrench topics need sim.foot_sensors")
        joints = robot.urdf.joints
        self._names = tuple(sorted(name for name in joints if joints[name].moves))
        places = {name: place for place, name in enumerate(robot.joint_names)}
        self._order = np.array([places.get(name, -1) for name in self._names])

    def connect(self) -> None:
        super().connect()
        wiring = self._wiring
        self._joints = self.create_publisher(JointState, wiring.joint_states, BEST_EFFORT)
        self._imu = self.create_publisher(Imu, wiring.imu, BEST_EFFORT)
        self._feet = [self.create_publisher(WrenchStamped, t, BEST_EFFORT) for t in wiring.wrenches]
        self._taken: dict[str, Array] = {}
        for field, topic in wiring.commands.items():
            callback = self.guarded(topic, partial(self._on_array, field))
            self.create_subscription(Float64MultiArray, topic, callback, RELIABLE, raw=True)

    def report(self, sensors: Sensors) -> None:
        imu = wire.Imu(
            sensors.time,
            self.robot.imu_link,
            sensors.imu_orientation,
            angular_velocity=sensors.imu_angular_velocity,
            linear_acceleration=sensors.imu_linear_acceleration,
        )
        self._imu.publish(wire.serialize(imu))
        if sensors.foot_wrenches is not None:
            for foot, sole, wrench in zip(
                self._feet, self.robot.soles, sensors.foot_wrenches, strict=False
            ):
                in_link = pin.SE3(sole.pose).act(pin.Force(wrench)).vector
                foot.publish(wire.serialize(wire.WrenchStamped(sensors.time, sole.link, in_link)))
        positions = self._listed(sensors.joint_positions)
        velocities = self._listed(sensors.joint_velocities)
        efforts = self._listed(sensors.joint_torques) if self._efforts else np.zeros(0)
        joints = wire.JointState(sensors.time, "", self._names, positions, velocities, efforts)
        self._joints.publish(wire.serialize(joints))

    def _listed(self, values: Array) -> Array:
        return np.append(values, 0.0)[self._order] if len(values) else values

    def _on_array(self, field: str, data: bytes) -> None:
        """A command is whole once each of the controllers has had its part."""
        order = self._wiring.orders[field]
        values = wire.deserialize(wire.Float64MultiArray, data).data
        if len(values) != len(order) or not np.isfinite(values).all():
            raise InputError(f"needs {len(order)} finite values")
        self._taken[field], rest = np.zeros((2, len(self.robot.joint_names)))
        self._taken[field][order] = values
        if len(self._taken) == len(self._wiring.commands):
            arrays, self._taken = dict.fromkeys(JointCommand.ARRAYS, rest) | self._taken, {}
            self.on_command(JointCommand(time=0.0, **arrays))  # type: ignore[arg-type]
