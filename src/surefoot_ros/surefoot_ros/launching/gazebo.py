"""Gazebo, with ros2_control inside it, as launch actions."""

import atexit
import math
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from launch.actions import ExecuteProcess
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext
from surefoot.core.errors import InputError
from surefoot_ros.launching.arguments import is_on
from surefoot_ros.launching.nodes import (
    INTO_NAMESPACE,
    Given,
    ender,
    graph_actions,
    graph_of,
    program,
    python,
    require,
)
from surefoot_ros.network import check_namespace, localhost, refuse_real

_CONTROLLERS = "imu_sensor_broadcaster", "joint_state_broadcaster", "effort_controller"
_PACKAGES = (
    *("gz_ros2_control", "ros_gz_bridge", "robot_state_publisher", "controller_manager"),
    *(*_CONTROLLERS[:2], "forward_command_controller"),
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
    simulator, environment = _simulator(), _environment(given)
    urdf, world, controllers = _export(given, folder, namespace)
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
                *_CONTROLLERS,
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


def _export(given: Given, folder: Path, namespace: str) -> tuple[Path, Path, Path]:
    """Return the robot's URDF, its world, and the configuration of its controllers."""
    urdf, world = folder / "robot.urdf", folder / "robot_world.sdf"
    factor = _factor(given["real_time_factor"])
    command = [python(), "-m", "surefoot", "export", "--ros2-control=gazebo", f"--output={urdf}"]
    done = subprocess.run([*command, "--", given["robot"]], capture_output=True, text=True)
    if done.returncode:
        raise InputError(done.stderr.strip().rpartition("\n")[2].removeprefix("surefoot: "))

    tree = ElementTree.parse(urdf)
    for plugin in tree.iterfind("gazebo/plugin"):
        ros = ElementTree.SubElement(plugin, "ros")
        ElementTree.SubElement(ros, "namespace").text = namespace
        ElementTree.SubElement(ros, "remapping").text = f"/clock:={namespace.rstrip('/')}/clock"
    tree.write(urdf)
    tree = ElementTree.parse(world)
    for element in tree.iter("real_time_factor"):
        element.text = str(factor)
    tree.write(world)
    return urdf, world, folder / "robot_controllers.yaml"


def _factor(given: str) -> float:
    with suppress(ValueError):
        if 0 < (factor := float(given)) < math.inf:
            return factor
    raise InputError(f'real_time_factor: should be a number above 0, not "{given:.60}"')


def _simulator() -> list[str]:
    """Humble comes with Fortress, whose command has the project's earlier name."""
    if os.environ.get("GZ_VERSION", "fortress") == "fortress" and (ign := shutil.which("ign")):
        return [ign, "gazebo"]
    return [program("gz", "Gazebo is not installed"), "sim"]


def _environment(given: Given) -> dict[str, str]:
    """Gazebo's own transport keeps to this computer, and apart from that of any other launch."""
    partition = f"surefoot-{os.getpid()}"
    environment = localhost() if is_on(given["localhost"]) else {}
    for prefix, plugins in (("GZ", "GZ_SIM"), ("IGN", "IGN_GAZEBO")):
        path = f"{plugins}_SYSTEM_PLUGIN_PATH"
        environment |= {
            f"{prefix}_IP": "127.0.0.1",
            f"{prefix}_PARTITION": os.environ.get(f"{prefix}_PARTITION", partition),
            path: os.pathsep.join(os.environ.get(name, "") for name in (path, "LD_LIBRARY_PATH")),
        }
    return environment


def _unless_spawned(event: Any, context: LaunchContext) -> Any:
    return ender(is_plant=True)(event, context) if event.returncode else None
