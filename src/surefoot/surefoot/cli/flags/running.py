"""The flags of the commands that run, drive and show a robot."""

from functools import partial
from pathlib import Path

from surefoot.cli.flags.parts import (
    CONNECTING,
    THREE,
    WATCHING,
    WAYS_TO_RUN,
    WORLD,
    add_json,
    add_logged_robot,
    add_policy,
    add_port,
    add_robot,
    add_seed,
    add_set,
    command,
    count,
    flag,
    one_of,
    within,
)

_SCENES = "flat (default), slope, stairs, rough, stones, hurdle, maze, course or a YAML file"
_SETUP = (
    add_robot,
    flag("--scene", metavar="SCENE", help=_SCENES),
    *WORLD,
    add_set,
    flag("--gait", metavar="FILE", help="a library of gaits from `surefoot optimize`"),
    add_policy,
)

_WALK = command(
    "walk",
    "walk a robot in simulation, and leave a log and a report",
    "Walk a simulated robot: by default ahead at its cruising speed, or to its scene's goal.",
    *_SETUP,
    one_of(
        flag("--velocity", **THREE, metavar=("VX", "VY", "YAW_RATE"), help="m/s, m/s, rad/s"),
        flag("--goal", **THREE, metavar=("X", "Y", "YAW"), help="m, m, rad, from the start"),
    ),
    flag("--duration", type=float, metavar="S", help="seconds to run; with a goal, the most"),
    flag(
        "--push",
        **THREE,
        action="append",
        metavar=("T", "DVX", "DVY"),
        help="at T seconds, change the velocity by so many m/s forward and leftward; repeatable",
    ),
    flag("--scenario", type=Path, metavar="FILE", help="all this as YAML; flags override it"),
    flag("--seed", type=int, metavar="N", help="of the sensor noise and the scene (default 0)"),
    *WAYS_TO_RUN,
    flag("--json", action="store_true", help="print the summary as one JSON object"),
    epilog="exit status: 0 done; 1 fell, had a fault, refused a command, dropped a gesture or "
    "did not arrive; 2 bad input",
)
_SIM = command(
    "sim",
    "simulate a robot that awaits commands, over ROS 2 or from a browser",
    "Run the graph of sim.launch.py until Ctrl-C. It needs no ros2 command. "
    "With --web it needs no ROS, unless another flag calls for the graph.",
    *_SETUP,
    *WATCHING,
    flag("--ros", action="store_true", help="with --web, run the ROS 2 graph all the same"),
    flag("--bridge", default="sim", metavar="B", help="emulate a robot: ros2_control or unitree"),
    flag("--namespace", default="", metavar="NS", help="of every node, topic and service"),
    flag(
        "--params-file", type=Path, metavar="FILE", help="of ROS 2 parameters; it overrides flags"
    ),
    flag("--record", default="", metavar="DIR", help="write a log into this folder"),
    add_seed,
    add_json,
)
_TELEOP = command(
    "teleop",
    "drive a running robot from the keyboard",
    "Drive the robot of `surefoot sim` or of a launch file. It stops when no key is held.",
    *CONNECTING,
)
_VIEW = command(
    "view",
    "play a log in a browser or render it, or watch a running robot",
    "Play a log with a time slider. With no log, watch and drive the robot that runs over ROS 2.",
    flag("log", nargs="?", type=Path, metavar="LOG", help="an .mcap file"),
    add_logged_robot,
    add_port,
    *CONNECTING,
    flag("--video", type=Path, metavar="FILE", help="write an .mp4, a .gif or a 3-D .html instead"),
    flag(
        "--size",
        nargs=2,
        type=partial(count, least=16, most=4096),
        metavar=("WIDTH", "HEIGHT"),
        help="of the video, in pixels",
    ),
    flag(
        "--angle",
        nargs=2,
        type=within(-360, 360),
        metavar=("AROUND", "ABOVE"),
        help="of the camera, in degrees: 0 0 is ahead of the start, and 90 0 at its left (-45 14)",
    ),
    flag("--distance", type=within(0.1, 100), metavar="M", help="of the camera"),
    add_json,
)

COMMANDS = _WALK, _SIM, _TELEOP, _VIEW
