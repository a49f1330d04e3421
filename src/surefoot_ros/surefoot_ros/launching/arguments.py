"""The arguments of the launch files."""

from launch.actions import DeclareLaunchArgument

_SWITCH = ["true", "false", "True", "False"]


def switch(name: str, default: bool, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(
        name, default_value=str(default).lower(), choices=_SWITCH, description=description
    )


def text(name: str, default: str | None, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value=default, description=description)


def is_on(value: str) -> bool:
    return value.lower() == "true"


def shared_arguments(simulated: bool, composed: bool) -> list[DeclareLaunchArgument]:
    return [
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
        switch("composed", composed, "Run the fast nodes in one process."),
        switch("rviz", False, "Open rviz2."),
        switch("use_sim_time", simulated, "Follow a simulator's clock, whose pause is no fault."),
        switch("localhost", True, "Let no other computer see or command the robot's nodes."),
    ]
