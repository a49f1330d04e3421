"""A simulated robot, standing and waiting for commands."""

from pathlib import Path

from launch import LaunchDescription
from surefoot_ros.launching import describe, switch, text


def generate_launch_description() -> LaunchDescription:
    arguments = [
        text("robot", "reference", "reference, talos, g1, a robot YAML or a URDF."),
        text("scene", "flat", "flat, slope, stairs, rough, stones, hurdle, maze or course."),
        text("sim", "mujoco", "mujoco, pybullet, gazebo, or a plant of your own as module:Class."),
        text("model", "", "A maker's MJCF, to run untouched in MuJoCo."),
        text("bridge", "sim", "With ros2_control or unitree, pose as such a robot, on a gantry."),
        switch("lockstep", True, "Wait for each command, rather than run freely as a robot does."),
        switch("view", False, "Open MuJoCo's viewer."),
    ]
    return describe(arguments, simulated=True, share=Path(__file__).parent.parent)
