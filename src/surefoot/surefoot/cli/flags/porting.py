"""The flags of the commands that bring a robot or a policy to Surefoot."""

from pathlib import Path

from surefoot.cli.flags.parts import (
    CONNECTING,
    ROBOT,
    add_jobs,
    add_json,
    add_seed,
    command,
    count,
    flag,
    natural,
    within,
)

_IMPORT = command(
    "import",
    "infer a robot from its URDF, and say what will limit it",
    "Print a robot's check-up, and write what was inferred as a file to edit.",
    flag("robot", metavar="ROBOT", help=ROBOT),
    flag("-o", "--output", type=Path, metavar="YAML", help="the file to write"),
    add_json,
    module="import_",
)
_EXPORT = command(
    "export",
    "write a robot as URDF or MJCF, a log as CSV, or a scene as a map",
    "Write a robot with its repairs, the topics of a log as tables, or a scene's walls for Nav2.",
    flag("source", metavar="SOURCE", help=f"an .mcap log; a built-in scene; or {ROBOT}"),
    flag(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="PATH",
        help="a robot's .urdf or .xml; a log's folder or one .csv; a scene's .yaml",
    ),
    flag("--topics", nargs="+", metavar="TOPIC", help="default: all; for one .csv, state"),
    flag("--seed", type=natural, metavar="N", help="of the scene (default 0)"),
    flag(
        "--ros2-control",
        metavar="HARDWARE",
        help="add tags for this hardware plugin or for gazebo, and write the controllers' YAML",
    ),
    flag(
        "--imu",
        metavar="SOURCE",
        help="the IMU's own hardware plugin, or its /topic (default: the joints' plugin reads it)",
    ),
    add_json,
)
_IMPORT_POLICY = command(
    "import-policy",
    "take a policy from unitree_rl_lab or mjlab, for `--policy`",
    "Join a network with its deployment YAML in one file, and try that in simulation.",
    flag("network", type=Path, metavar="ONNX", help="the exported policy"),
    flag("--deploy", type=Path, required=True, metavar="YAML", help="its params/deploy.yaml"),
    flag("--robot", required=True, metavar="R", help=ROBOT),
    flag("-o", "--output", type=Path, required=True, metavar="ONNX", help="the file to write"),
    flag(
        "--motors",
        nargs="+",
        default=[],
        metavar="JOINT",
        help="the joints by motor number (default: as the robot's description lists them)",
    ),
    flag("--no-trial", action="store_true", help="write it without a trial walk"),
    add_json,
    epilog="exit status: 0 done, 1 the robot fell in the trial, 2 bad input",
    module="import_policy",
)
_TUNE = command(
    "tune",
    "search for a faster and steadier gait, and save it in the robot's file",
    "Search the gait and the gains in simulation. No robot needs this to walk.",
    flag("robot", metavar="ROBOT", help=ROBOT),
    flag(
        "-o", "--output", type=Path, metavar="YAML", help="default: ROBOT's own, or a new one here"
    ),
    flag("--trials", type=count, default=40, metavar="N", help="to try (default 40)"),
    add_seed,
    add_jobs,
    add_json,
)
_GET_UP = command(
    "get-up",
    "search for how a robot falls safely, gets up and lies down",
    "Search in simulation, for some minutes, and write the motions beside the robot's file.",
    flag("robot", metavar="ROBOT", help=ROBOT),
    flag("-o", "--output", type=Path, metavar="JSON", help="default: ROBOT.getup.json"),
    flag(
        "--effort",
        type=within(0.01, 100),
        default=1.0,
        metavar="X",
        help="search X times as long (1)",
    ),
    add_seed,
    add_jobs,
    add_json,
    module="get_up",
    epilog="exit status: 0 it gets up from both sides, 1 it does not, 2 bad input",
)
_CALIBRATE = command(
    "calibrate",
    "find a real robot's joint zeros and reversed joints, and save them in its file",
    "Pose the limp robot as asked, while robot.launch.py runs. It commands no motor.",
    flag("robot", metavar="ROBOT", help="its robot file"),
    CONNECTING[0],
)

COMMANDS = _IMPORT, _EXPORT, _TUNE, _GET_UP, _CALIBRATE, _IMPORT_POLICY
