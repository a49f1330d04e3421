"""The controller on a real robot, under /real. Nothing moves until `/real/arm` is called."""

from pathlib import Path

from launch.actions import OpaqueFunction

from launch import LaunchDescription
from surefoot_ros.launching.arguments import shared_arguments, text
from surefoot_ros.launching.nodes import robot_actions


def generate_launch_description() -> LaunchDescription:
    arguments = [
        text("robot", None, "talos, g1, a robot YAML or a URDF."),
        text("bridge", None, "ros2_control or unitree."),
        *shared_arguments(simulated=False, composed=True),
    ]
    share = Path(__file__).parent.parent
    return LaunchDescription([*arguments, OpaqueFunction(function=robot_actions, args=[share])])
