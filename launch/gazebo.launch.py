"""A robot in Gazebo under ros2_control, from its URDF alone. It is armed, and set on its feet."""

from pathlib import Path

from launch.actions import OpaqueFunction

from launch import LaunchDescription
from surefoot_ros.launching.arguments import shared_arguments, switch, text
from surefoot_ros.launching.gazebo import gazebo_actions


def generate_launch_description() -> LaunchDescription:
    arguments = [
        text("robot", "reference", "reference, talos, g1, a robot YAML or a URDF."),
        text("real_time_factor", "0.5", "Lower it on a slow computer: Gazebo never waits."),
        switch("view", False, "Open Gazebo's window."),
        switch("controller", True, "With false, the robot only hangs there, for robot.launch.py."),
        *shared_arguments(simulated=True, composed=True),
    ]
    share = Path(__file__).parent.parent
    return LaunchDescription([*arguments, OpaqueFunction(function=gazebo_actions, args=[share])])
