"""What ros2_control needs of a robot: tags in its URDF, and a configuration of its controllers."""

import io
from typing import Any
from xml.etree.ElementTree import Element

from ruamel.yaml import YAML

from surefoot.core.signals import MOTOR_PERIOD
from surefoot.robot.description.writing import add, text
from surefoot.robot.model.robot import Robot

IMU = "imu"  # the sensor's name
_HEADING = "# For the controller manager, and as `params_file` of robot.launch.py.\n"
_IMU_FIELDS = {"orientation": "xyzw", "angular_velocity": "xyz", "linear_acceleration": "xyz"}
# By the names under which the bridge looks for them.
_CONTROLLERS = {
    "joint_state_broadcaster": "joint_state_broadcaster/JointStateBroadcaster",
    "imu_sensor_broadcaster": "imu_sensor_broadcaster/IMUSensorBroadcaster",
    "effort_controller": "forward_command_controller/ForwardCommandController",
}


def add_tags(urdf: Element, robot: Robot, plugin: str, efforts: bool = True) -> None:
    """Add a system with this hardware plugin. Without `efforts`, its joints report none."""
    system = add(urdf, "ros2_control", name="robot", type="system")
    add(add(system, "hardware"), "plugin").text = plugin
    driven = _driven(robot)
    for name, position, limit in zip(
        robot.joint_names, robot.stance, robot.torque_limits, strict=True
    ):
        joint = add(system, "joint", name=name)
        if name in driven:
            _add_parameters(add(joint, "command_interface", name="effort"), min=-limit, max=limit)
        _add_parameters(add(joint, "state_interface", name="position"), initial_value=position)
        for field in ("velocity", *["effort"] * efforts):
            add(joint, "state_interface", name=field)
    sensor = add(system, "sensor", name=IMU)
    for field, axes in _IMU_FIELDS.items():
        for axis in axes:
            add(sensor, "state_interface", name=f"{field}.{axis}")


def configuration(robot: Robot) -> str:
    """Return one parameter file for the controllers and the bridge, so that their joints agree."""
    manager: dict[str, Any] = {"update_rate": round(1 / MOTOR_PERIOD)}
    # Kilted would cut the effort of a joint that passes its speed limit, as in catching a fall.
    manager["enforce_command_limits"] = False
    manager |= {name: {"type": kind} for name, kind in _CONTROLLERS.items()}
    nodes = {
        "/**/controller_manager": manager,
        # Its other topic would take as long again to publish.
        "/**/joint_state_broadcaster": {"publish_dynamic_joint_states": False},
        "/**/imu_sensor_broadcaster": {"sensor_name": IMU, "frame_id": robot.imu_link},
        "/**/effort_controller": {"interface_name": "effort", "joints": _driven(robot)},
        "/**": {"command_joints": _driven(robot)},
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
