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
# By the names under which the bridge looks for them.
_CONTROLLERS = {
    "joint_state_broadcaster": "joint_state_broadcaster/JointStateBroadcaster",
    "imu_sensor_broadcaster": "imu_sensor_broadcaster/IMUSensorBroadcaster",
}
_FORWARD = "forward_command_controller/ForwardCommandController"


def add_tags(urdf: Element, robot: Robot, plugin: str, efforts: bool = True) -> None:
    """Add a system with this hardware plugin. Without `efforts`, its joints report none."""
    system = add(urdf, "ros2_control", name="robot", type="system")
    add(add(system, "hardware"), "plugin").text = plugin
    driven = _driven(robot)
    for name, position, limit in zip(
        robot.joint_names, robot.stance, robot.torque_limits, strict=True
    ):
        joint = add(system, "joint", name=name)
        if name in driven and name in robot.servo_names:
            add(joint, "command_interface", name="position")
        elif name in driven:
            _add_parameters(add(joint, "command_interface", name="effort"), min=-limit, max=limit)
        _add_parameters(add(joint, "state_interface", name="position"), initial_value=position)
        # Many a servo's driver gives its effort as a current, or as a share of the most.
        for field in ("velocity", *["effort"] * (efforts and name not in robot.servo_names)):
            add(joint, "state_interface", name=field)
    sensor = add(system, "sensor", name=IMU)
    for field, axes in _IMU_FIELDS.items():
        for axis in axes:
            add(sensor, "state_interface", name=f"{field}.{axis}")


def configuration(robot: Robot) -> str:
    """Return one parameter file for the controllers and the bridge, so that their joints agree."""
    on_servos = robot.servos.joints.all()
    period = robot_defaults(robot)["control.period"] if on_servos else MOTOR_PERIOD
    driven, servos = _driven(robot), robot.servo_names
    forward = {
        f"{interface}_controller": {"interface_name": interface, "joints": joints}
        for interface, of_servos in (("effort", False), ("position", True))
        if (joints := [name for name in driven if (name in servos) == of_servos])
    }
    manager: dict[str, Any] = {"update_rate": round(1 / period)}
    # Kilted would cut the effort of a joint that passes its speed limit, as in catching a fall.
    manager["enforce_command_limits"] = False
    manager |= {name: {"type": kind} for name, kind in _CONTROLLERS.items()}
    manager |= {name: {"type": _FORWARD} for name in forward}
    nodes = {
        "/**/controller_manager": manager,
        # Its other topic would take as long again to publish.
        "/**/joint_state_broadcaster": {"publish_dynamic_joint_states": False},
        "/**/imu_sensor_broadcaster": {"sensor_name": IMU, "frame_id": robot.imu_link},
        **{f"/**/{name}": values for name, values in forward.items()},
        "/**": {"command_joints": driven},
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
