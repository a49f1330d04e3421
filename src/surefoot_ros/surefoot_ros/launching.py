"""The graph as launch actions. Like the graph, it has to import under the system's Python."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from surefoot.core.errors import InputError, RunError
from surefoot_ros.graph import Graph
from surefoot_ros.network import confinement, localhost, real_namespace, refuse_real

_BAD_INPUT = 2
_SWITCH = ["true", "false", "True", "False"]
# rviz2 takes these from the root, and two robots each have their own.
_INTO_NAMESPACE = [(f"/{topic}", topic) for topic in ("tf", "tf_static", "clock")]


def switch(name: str, default: bool, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(
        name, default_value=str(default).lower(), choices=_SWITCH, description=description
    )


def text(name: str, default: str | None, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value=default, description=description)


def describe(
    own_arguments: list[DeclareLaunchArgument], simulated: bool, share: Path
) -> LaunchDescription:
    return LaunchDescription(
        [
            *own_arguments,
            text("namespace", "", "The namespace of every node, topic and service."),
            text("params_file", "", "A ROS 2 parameter file. It overrides the other arguments."),
            text("policy", "", "A learned policy to walk by: g1, or an .onnx file."),
            text("behaviours", "", "Behaviours of your own, as module:Class with commas between."),
            text("record", "", "A folder to write a log into."),
            DeclareLaunchArgument(
                "use_map",
                default_value="auto",
                choices=["auto", *_SWITCH],
                description="Map the ground from depth clouds, and keep to it. Auto: in a scene.",
            ),
            switch("composed", not simulated, "Run the fast nodes in one process."),
            switch("rviz", False, "Open rviz2."),
            switch("localhost", True, "Let no other computer see or command the robot's nodes."),
            OpaqueFunction(function=_actions, args=[simulated, share]),
        ]
    )


def _actions(context: LaunchContext, simulated: bool, share: Path) -> list[Node]:
    given = context.launch_configurations
    graph = _graph(given, simulated)
    if simulated:
        refuse_real(given["namespace"])
    namespace = given["namespace"] if simulated else real_namespace(given["namespace"])
    shared = {"namespace": namespace or None, "output": "screen"}
    # A real robot's nodes confine themselves, since the bridge's link needs the user's setting.
    environment = localhost() if simulated and graph.localhost else {}
    nodes = [
        Node(
            executable=_python(),
            arguments=["-m", "surefoot_ros", *names],
            exec_name=names[0] if len(names) == 1 else "composed",
            parameters=_parameters(given, graph),
            on_exit=_ender(graph.plant in names),
            additional_env=environment,
            **shared,
        )
        for names in graph.processes
    ]
    if _is_on(given["rviz"]):
        rviz = Node(
            executable=_rviz(),
            arguments=["--display-config", str(share / "config/ros/surefoot.rviz")],
            parameters=[{"use_sim_time": simulated}],
            remappings=_INTO_NAMESPACE,
            additional_env=confinement() if graph.localhost and not simulated else environment,
            **shared,
        )
        nodes.append(rviz)
    return nodes


def _is_on(value: str) -> bool:
    return value.lower() == "true"


def _graph(given: Mapping[str, str], simulated: bool) -> Graph:
    in_scene = simulated and given["scene"].lower() != "flat" and not given["policy"]
    return Graph(
        robot=given["robot"],
        bridge=given["bridge"],
        simulated=simulated,
        composed=_is_on(given["composed"]),
        use_map=in_scene if given["use_map"] == "auto" else _is_on(given["use_map"]),
        policy=given["policy"],
        behaviours=given["behaviours"],
        record=given["record"],
        localhost=_is_on(given["localhost"]),
    )


def _parameters(given: Mapping[str, str], graph: Graph) -> list[Any]:
    values = graph.parameters
    if graph.simulated:
        values |= {
            "scene_name": given["scene"],
            "sim.plant": given["sim"],
            "sim.model": given["model"],
            "view": _is_on(given["view"]),
            "pace.lockstep": _is_on(given["lockstep"]),
        }
    parameters: list[Any] = [
        {name: ParameterValue(value, value_type=type(value)) for name, value in values.items()}
    ]
    if file := given["params_file"]:
        if not Path(file).is_file():  # launch would only warn
            raise InputError(f"params_file: {file}: no such file")
        parameters.append(file)
    return parameters


def _python() -> str:
    """`ros2` runs on the system's Python, even where a virtual environment is active."""
    environment = os.environ.get("VIRTUAL_ENV")
    return str(Path(environment, "bin/python")) if environment else sys.executable


def _rviz() -> str:
    """Found before any node starts: an error after that would leave them running."""
    if not (path := shutil.which("rviz2")):
        raise InputError("rviz: rviz2 is not installed")
    return path


def _ender(is_plant: bool) -> Any:
    """All ends with the robot, or on bad input. For any other death, the bridge has to stay."""

    def on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
        if context.is_shutdown:
            return None
        if event.returncode == _BAD_INPUT or (is_plant and event.returncode):
            raise RunError(f"{event.process_name} ended with status {event.returncode}; see above")
        return Shutdown(reason=f"{event.process_name} ended") if is_plant else None

    return on_exit
