"""A simulated robot, standing and waiting for commands."""

from pathlib import Path

from launch.actions import OpaqueFunction

from launch import LaunchDescription
from surefoot_ros.launching.arguments import shared_arguments, switch, text
from surefoot_ros.launching.nodes import sim_actions


def generate_launch_description() -> LaunchDescription:
    arguments = [
        text("robot", "reference", "reference, talos, g1, a robot YAML or a URDF."),
        text("scene", "flat", "flat, slope, stairs, rough, stones, hurdle, maze or course."),
        text("sim", "mujoco", "mujoco, pybullet, gazebo, or a plant of your own as module:Class."),
        text("model", "", "A maker's MJCF, to run untouched in MuJoCo."),
        text("bridge", "sim", "With ros2_control or unitree, pose as such a robot, on a gantry."),
        switch("lockstep", True, "Wait for each command, rather than run freely as a robot does."),
        switch("view", False, "Open MuJoCo's viewer."),
        *shared_arguments(simulated=True, composed=False),
    ]
    share = Path(__file__).parent.parent
    return LaunchDescription([*arguments, OpaqueFunction(function=sim_actions, args=[share])])
