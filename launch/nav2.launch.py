"""Nav2 beside a running robot. It takes the goals of `goal_pose`, and drives by `cmd_vel`."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, NotSubstitution

from launch import LaunchDescription
from surefoot_ros.launching.arguments import switch, text
from surefoot_ros.launching.nav2 import nav2_actions


def generate_launch_description() -> LaunchDescription:
    example = Path(__file__).parent.parent / "config/ros/nav2.yaml"
    arguments = [
        text("map", "", "A map's YAML, with the robot's start at its origin. Or run a localiser."),
        text("nav2_params_file", str(example), "The parameters of Nav2's nodes."),
        text("namespace", "", "That with which the robot was launched."),
        switch("real", False, "Drive the real robot of that namespace, and not the simulated one."),
        DeclareLaunchArgument(
            "use_sim_time",
            default_value=NotSubstitution(LaunchConfiguration("real")),
            description="Follow the robot's `clock`.",
        ),
        switch("localhost", True, "Let no other computer see or command Nav2's nodes."),
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nav2_actions)])
