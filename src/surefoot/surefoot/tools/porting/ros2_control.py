"""What ros2_control needs of a robot: tags in its URDF, and a configuration of its controllers."""

import io
from typing import Any
from xml.etree.ElementTree import Element

from ruamel.yaml import YAML

from surefoot.core.signals import MOTOR_PERIOD
from surefoot.robot.config import robot_defaults
from surefoot.robot.description.writing import add, text
from surefoot.robot.model.robot import Robot

IMU = "imu"  # the sensor's name
_HEADING = "# For the controller manager, and as `params_file` of robot.launch.py.\n"
_IMU_FIELDS = {"orientation": "xyzw", "angular_velocity": "xyz", "linear_acceleration": "xyz"}
_TYPES = {  # of the broadcasters, by the names under which the bridge looks for them
    "joint_state_broadcaster": "joint_state_broadcaster/JointStateBroadcaster",
    "imu_sensor_broadcaster": "imu_sensor_broadcaster/IMUSensorBroadcaster",
}
_FORWARD = "forward_command_controller/ForwardCommandController"


def add_joints(urdf: Element, robot: Robot, plugin: str, efforts: bool = True) -> Element:
    """Add and return a system with this plugin. Without `efforts`, its joints report none."""
    system, driven = add_hardware(urdf, "robot", "system", plugin), _driven(robot)
    for name, position, limit in zip(
        robot.joint_names, robot.stance, robot.torque_limits, strict=True
    ):
        joint = add(system, "joint", name=name)
        if name in driven and name in robot.servo_names:
            add(joint, "command_interface", name="position")
        elif name in driven:
            _add_parameters(add(joint, "command_interface", name="effort"), min=-limit, max=limit)
        _add_parameters(add(joint, "state_interface", name="position"), initial_value=position)
        # A robot on servos walks by its angles alone, so their driver need give nothing else.
        if not robot.servos.joints.all():
            add(joint, "state_interface", name="velocity")
        # Many a servo's driver gives its effort as a current, or as a share of the most.
        if efforts and name not in robot.servo_names:
            add(joint, "state_interface", name="effort")
    return system


def add_hardware(urdf: Element, name: str, kind: str, plugin: str) -> Element:
    component = add(urdf, "ros2_control", name=name, type=kind)
    add(add(component, "hardware"), "plugin").text = plugin
    return component


def add_imu(component: Element) -> None:
    sensor = add(component, "sensor", name=IMU)
    for field, axes in _IMU_FIELDS.items():
        for axis in axes:
            add(sensor, "state_interface", name=f"{field}.{axis}")


def configuration(robot: Robot, imu_topic: str = "") -> str:
    """Return one parameter file for the controllers and the bridge, so that their joints agree.

    With an `imu_topic`, the IMU has a driver of its own, outside ros2_control.
    """
    on_servos = robot.servos.joints.all()
    period = robot_defaults(robot)["control.period"] if on_servos else MOTOR_PERIOD
    driven, servos = _driven(robot), robot.servo_names
    forward = {
        f"{interface}_controller": {"interface_name": interface, "joints": joints}
        for interface, of_servos in (("effort", False), ("position", True))
        if (joints := [name for name in driven if (name in servos) == of_servos])
    }
    # Its other topic would take as long again to publish.
    broadcasters: dict[str, Any] = {
        "joint_state_broadcaster": {"publish_dynamic_joint_states": False}
    }
    bridge: dict[str, Any] = {"command_joints": driven}
    if imu_topic:
        bridge["imu_topic"] = imu_topic
    else:
        broadcasters["imu_sensor_broadcaster"] = {"sensor_name": IMU, "frame_id": robot.imu_link}
    controllers = broadcasters | forward
    manager: dict[str, Any] = {"update_rate": round(1 / period)}
    # Kilted would cut the effort of a joint that passes its speed limit, as in catching a fall.
    manager["enforce_command_limits"] = False
    manager |= {name: {"type": _TYPES.get(name, _FORWARD)} for name in controllers}
    nodes = {
        "/**/controller_manager": manager,
        **{f"/**/{name}": values for name, values in controllers.items()},
        "/**": bridge,
    }
    writer, written = YAML(), io.StringIO()
    writer.dump({node: {"ros__parameters": values} for node, values in nodes.items()}, written)
    return _HEADING + written.getvalue()


def _driven(robot: Robot) -> list[str]:
    """A joint that is geared to another has no motor."""
    followers = {gear.follower for gear in robot.gears}
    return [name for index, name in enumerate(robot.joint_names) if index not in followers]


def _add_parameters(interface: Element, **values: float) -> None:
    for name, value in values.items():
        add(interface, "param", name=name).text = text(value)
