"""Gazebo, with ros2_control inside it, as launch actions."""

import atexit
import shutil
import tempfile
from pathlib import Path
from typing import Any

from launch.actions import ExecuteProcess
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext
from surefoot_ros import gazebo
from surefoot_ros.launching.arguments import is_on
from surefoot_ros.launching.nodes import (
    INTO_NAMESPACE,
    Given,
    ender,
    graph_actions,
    graph_of,
    python,
    require,
)
from surefoot_ros.network import check_namespace, localhost, refuse_real

_BROADCASTERS = "imu_sensor_broadcaster", "joint_state_broadcaster"
_PACKAGES = (
    *("gz_ros2_control", "ros_gz_bridge", "robot_state_publisher", "controller_manager"),
    *(*_BROADCASTERS, "forward_command_controller"),
)
_TOPICS = (
    "/clock@rosgraph_msgs/msg/Clock[gz.msgs.Clock",
    "/release@std_msgs/msg/Empty]gz.msgs.Empty",
)
_PATIENCE = "120"  # [s] for Gazebo to load its meshes


def gazebo_actions(context: LaunchContext, share: Path) -> list[Any]:
    """Beside the controller, the robot's own topics lie under `sim/`, as an emulated one's do."""
    given = context.launch_configurations
    check_namespace(given["namespace"])
    refuse_real(given["namespace"])
    require("Gazebo under ros2_control", *_PACKAGES)
    controlled = is_on(given["controller"])
    namespace = "/" + "/".join(filter(None, [given["namespace"].strip("/"), "sim" * controlled]))
    atexit.register(shutil.rmtree, folder := Path(tempfile.mkdtemp(prefix="surefoot-")), True)
    actions = _robot(given, folder, namespace)
    if controlled:
        graph = graph_of(given, bridge="ros2_control", external=True)
        actions += graph_actions(given, graph, share, {"pace.lockstep": False})
        gantry = ExecuteProcess(
            cmd=[python(), "-m", "surefoot_ros.gantry", given["namespace"]],
            name="gantry",
            output="screen",
            additional_env=_environment(given),
        )
        actions.append(gantry)
    return actions


def _robot(given: Given, folder: Path, namespace: str) -> list[Any]:
    simulator, environment = gazebo.command(), _environment(given)
    factor = given["real_time_factor"]
    urdf, world, controllers = gazebo.export(python(), given["robot"], folder, namespace, factor)
    shared = {"namespace": namespace, "output": "screen", "additional_env": environment}
    description = ParameterValue(urdf.read_text(encoding="utf-8"), value_type=str)
    actions = [
        ExecuteProcess(
            cmd=[*simulator, "-s", "-r", "-v", "2", str(world)],
            name="gazebo",
            output="screen",
            additional_env=environment,
            on_exit=ender(is_plant=True),
        ),
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            parameters=[{"robot_description": description, "use_sim_time": True}],
            remappings=INTO_NAMESPACE,
            **shared,
        ),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            arguments=_TOPICS,
            remappings=[*INTO_NAMESPACE, ("/release", "release")],
            **shared,
        ),
        Node(
            package="controller_manager",
            executable="spawner",
            arguments=[
                *_BROADCASTERS,
                *_forward_controllers(controllers),
                *("--param-file", str(controllers), "--controller-manager-timeout", _PATIENCE),
            ],
            on_exit=_unless_spawned,
            **shared,
        ),
    ]
    if is_on(given["view"]):
        window = [*simulator, "-g"]
        actions.append(ExecuteProcess(cmd=window, name="gazebo_gui", additional_env=environment))
    return actions


def _forward_controllers(configuration: Path) -> list[str]:
    written = configuration.read_text(encoding="utf-8")
    return [name for name in ("effort_controller", "position_controller") if name in written]


def _environment(given: Given) -> dict[str, str]:
    return gazebo.environment() | (localhost() if is_on(given["localhost"]) else {})


def _unless_spawned(event: Any, context: LaunchContext) -> Any:
    return ender(is_plant=True)(event, context) if event.returncode else None
