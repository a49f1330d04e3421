"""The commands and their flags. The benchmarks' are in `bench_flags`."""

from functools import partial
from pathlib import Path
from typing import Any

from surefoot.cli.flags import (
    ROBOT,
    WORLD,
    add_jobs,
    add_json,
    add_policy,
    add_seed,
    add_set,
    command,
    count,
    flag,
    group,
    natural,
    one_of,
    within,
)

_THREE: dict[str, Any] = {"nargs": 3, "type": float}
_PARTS = [f"{side}-{part}" for part in ("hand", "arm", "foot") for side in ("right", "left")]
_FORCES = "a log, a ROS 2 bag of WrenchStamped, a CSV or a C3D file"
_FEET = "the feet: columns by name or number, topics or plates"
_SCENES = "flat (default), slope, stairs, rough, stones, hurdle, maze, course or a YAML file"

_add_robot = flag("--robot", metavar="R", help=f"{ROBOT} (default: reference)")
_add_log = flag("log", type=Path, metavar="LOG", help="an .mcap file")
_add_logged_robot = flag("--robot", metavar="R", help=f"{ROBOT} (default: the log's)")
_SETUP = (
    _add_robot,
    flag("--scene", metavar="SCENE", help=_SCENES),
    *WORLD,
    add_set,
    flag("--gait", metavar="FILE", help="a library of gaits from `surefoot optimize`"),
    add_policy,
)
_add_port = flag(
    "--port", type=partial(count, least=0, most=65535), metavar="N", help="of the page (8080)"
)
_CONNECTING = (
    flag("--namespace", default="", metavar="NS", help="of the robot's nodes"),
    flag("--real", action="store_true", help="a real robot, and no simulation"),
)
_WATCHING = (
    flag("--composed", action="store_true", help="over ROS 2, with the fast nodes in one process"),
    flag("--view", action="store_true", help="watch in MuJoCo's viewer, in real time"),
    flag("--web", action="store_true", help="watch and drive in a browser, in real time"),
    _add_port,
)
_WAYS_TO_RUN = (
    flag("--ros", action="store_true", help="run each stage as a ROS 2 node in its own process"),
    *_WATCHING,
    flag(
        "--video", type=Path, metavar="FILE", help="an .mp4, a .gif or a 3-D .html; needs no screen"
    ),
    flag(
        "--out", type=Path, metavar="DIR", help="for log and report (default: a new one in runs/)"
    ),
)
_READING_FORCES = (
    flag("--columns", nargs="+", default=[], metavar="NAME", help=_FEET),
    flag(
        "--rate", type=within(4, 1e6), metavar="HZ", help="rows a second, of a table with no time"
    ),
    flag(
        "--threshold", type=within(1e-6, 1e6), metavar="N", help="default: 8%% of a stance's force"
    ),
)
_RENDITION = (
    flag("primitive", metavar="PRIMITIVE", help="a file, or wave, reach_and_place or figure_eight"),
    flag("--start", nargs="+", type=float, metavar="V", help="one for each column, in its unit"),
    flag("--goal", nargs="+", type=float, metavar="V", help="likewise; of a cycle, its centre"),
    flag("--size", type=float, metavar="K", help="makes its loops and bends larger (1)"),
    flag("--duration", type=float, metavar="S", help="of the motion, or of one cycle"),
    flag("--cycles", type=count, metavar="N", help="of a rhythmic one (4)"),
    flag("--robot", default="reference", metavar="R", help=f"{ROBOT} (reference)"),
)

_WALK = command(
    "walk",
    "walk a robot in simulation, and leave a log and a report",
    "Walk a simulated robot: by default straight ahead, or to its scene's goal.",
    *_SETUP,
    one_of(
        flag("--velocity", **_THREE, metavar=("VX", "VY", "YAW_RATE"), help="m/s, m/s, rad/s"),
        flag("--goal", **_THREE, metavar=("X", "Y", "YAW"), help="m, m, rad, from the start"),
    ),
    flag("--duration", type=float, metavar="S", help="seconds to run; with a goal, the most"),
    flag(
        "--push",
        **_THREE,
        action="append",
        metavar=("T", "DVX", "DVY"),
        help="at T seconds, change the velocity by so many m/s forward and leftward; repeatable",
    ),
    flag("--scenario", type=Path, metavar="FILE", help="all this as YAML; flags override it"),
    flag("--seed", type=int, metavar="N", help="of the sensor noise and the scene (default 0)"),
    *_WAYS_TO_RUN,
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
    *_WATCHING,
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
    *_CONNECTING,
)
_VIEW = command(
    "view",
    "play a log in a browser or render it, or watch a running robot",
    "Play a log with a time slider. With no log, watch and drive the robot that runs over ROS 2.",
    flag("log", nargs="?", type=Path, metavar="LOG", help="an .mcap file"),
    _add_logged_robot,
    _add_port,
    *_CONNECTING,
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

_IMPORT = command(
    "import",
    "infer a robot from its URDF, and say what will limit it",
    "Print a robot's check-up, and write what was inferred as a file to edit.",
    flag("robot", metavar="ROBOT", help=ROBOT),
    flag("-o", "--output", type=Path, metavar="YAML", help="the file to write"),
    add_json,
    module="import_",
)
_EXPORT_FILES = command(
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
    _CONNECTING[0],
)

_EVENTS = command(
    "events",
    "find heel strikes and toe-offs in the vertical ground force",
    "Find heel strikes and toe-offs, by a threshold with hysteresis.",
    flag("file", type=Path, metavar="FILE", help=_FORCES),
    *_READING_FORCES,
    add_json,
)
_COMPARE = command(
    "compare",
    "compare two walks, and say which setting to change",
    "Align two walks step by step. Differences are REAL less SIM.",
    flag("sim", type=Path, metavar="SIM", help=_FORCES),
    flag("real", type=Path, metavar="REAL", help="likewise"),
    flag("--out", type=Path, metavar="DIR", help="for the plot (a new one in runs/)"),
    *_READING_FORCES,
    add_json,
)
_IDENTIFY = command(
    "identify",
    "fit payload, delay, friction and compliance, or servos, to a log",
    "Fit the robot to a walk on level ground. Writes a scenario that simulates it, "
    "and a robot file that tells the controller.",
    flag("--out", type=Path, metavar="DIR", help="for both (default: the log's)"),
    _add_log,
    _add_logged_robot,
    add_json,
)
_REPORT = command(
    "report",
    "make the report of any log",
    "Summarise a log and write its report. It may be a robot's, or cut short.",
    flag("-o", "--output", type=Path, metavar="HTML", help="default: beside the log"),
    _add_log,
    add_json,
)
_REPLAY = command(
    "replay",
    "feed a log's sensors to the controller again",
    "Say where the commands differ from the logged ones. The robot does not react.",
    flag("-o", "--output", type=Path, metavar="MCAP", help="log what it does now"),
    add_set,
    _add_log,
    _add_logged_robot,
    add_json,
)

_WEIGHT: dict[str, Any] = {"type": within(0, 1000), "default": 0, "metavar": "W"}
_OPTIMIZE = command(
    "optimize",
    "find the gaits of least torque, for `walk --gait`",
    "Find periodic gaits of least mean squared torque, by direct collocation in "
    "the sagittal plane. By default, a library of seven speeds.",
    flag("--robot", default="reference", metavar="R", help=f"{ROBOT}, or planar-human (reference)"),
    flag(
        "--speed", type=within(0.01, 10), nargs="+", metavar="V", help="m/s; several make a library"
    ),
    flag("--acceleration", **_WEIGHT, help="cost, to torque's 1; try 0.01"),
    flag("--jerk", **_WEIGHT, help="likewise; try 1e-6"),
    flag("--out", type=Path, metavar="DIR", help="for gaits, plot and animation (new, in runs/)"),
    add_set,
    add_json,
    epilog="exit status: 0 done, 1 a speed did not converge, 2 bad input",
)
_RECORD = command(
    "record",
    "make a demonstration from a log, with the mouse, or by posing the robot",
    "Write a demonstration as CSV: a hand's path, an arm's joints or a swing.",
    one_of(
        flag("--log", type=Path, metavar="FILE", help="take it from a log"),
        flag("--draw", action="store_true", help="draw one stroke in a window"),
        flag("--pose", action="store_true", help="drag the arm about in MuJoCo's viewer"),
        required=True,
    ),
    flag("--part", choices=_PARTS, default=_PARTS[0], metavar="PART", help=", ".join(_PARTS)),
    flag("--span", nargs=2, type=float, metavar=("FROM", "TO"), help="seconds of the log (all)"),
    flag("--robot", metavar="R", help=f"{ROBOT} (the log's, or reference)"),
    flag("-o", "--output", type=Path, required=True, metavar="CSV", help="the file to write"),
    add_json,
    module="dmp_record",
)
_FIT = command(
    "fit",
    "fit a dynamic movement primitive to a demonstration",
    "Fit a primitive to a table of time, and positions, quaternions or joints.",
    flag("file", type=Path, metavar="FILE", help="CSV or xlsx"),
    flag("-o", "--output", type=Path, metavar="OUT", help="default: FILE with .dmp"),
    flag("--basis", type=int, metavar="N", help="basis functions (50)"),
    flag("--width", type=float, metavar="W", help="of each, in their spacings (1)"),
    flag("--stiffness", type=float, metavar="K", help="of the spring, in 1/duration² (625)"),
    flag("--damping-ratio", type=float, metavar="Z", help="of the spring (1)"),
    flag("--rhythmic", action="store_true", help="a cycle that repeats, and locks to the gait"),
    flag("--cycles", type=count, default=1, metavar="N", help="that FILE spans, if rhythmic (1)"),
    flag("--arm-length", type=float, metavar="M", help="of the one who showed it, to scale it by"),
    add_json,
    module="dmp_fit",
)
_PLAY = command(
    "play",
    "play a primitive on a simulated robot",
    "Check a primitive for reach, limits and collisions, and play it in simulation.",
    *_RENDITION,
    flag("--hand", metavar="SIDE", help="left or right; the other one mirrors it"),
    flag("--velocity", **_THREE, metavar=("VX", "VY", "YAW_RATE"), help="walk meanwhile"),
    *WORLD,
    add_set,
    *_WAYS_TO_RUN,
    add_json,
    epilog="exit status: 0 done, 1 the robot fell, 2 bad input or the motion is refused",
    module="dmp_play",
)
_EXPORT = command(
    "export",
    "write a primitive's motion as a table",
    "Roll out a primitive, scaled to the robot's arm if it has an arm's length.",
    *_RENDITION,
    flag("-o", "--output", type=Path, required=True, metavar="CSV", help="the file"),
    add_json,
    module="dmp_export",
)
_DMP = group(
    "dmp", "record a motion, fit a primitive to it, and play that", _RECORD, _FIT, _PLAY, _EXPORT
)
_TRAIN = command(
    "train",
    "train a walking policy on the processor",
    "Imitate the model-based controller, and then improve on that by PPO.",
    _add_robot,
    one_of(
        flag("--out", type=Path, metavar="DIR", help="for its files (default: a new one in runs/)"),
        flag("--resume", type=Path, metavar="DIR", help="go on there; --set takes only ppo.steps"),
    ),
    add_set,
    flag("--seed", type=natural, metavar="N", help="default 0"),  # None tells that none was given
    add_jobs,
    add_json,
)

_FOR_LOGS = _EVENTS, _COMPARE, _IDENTIFY, _REPORT, _REPLAY
COMMANDS = (
    _WALK,
    _SIM,
    _TELEOP,
    _VIEW,
    _IMPORT,
    _EXPORT_FILES,
    _TUNE,
    _GET_UP,
    _CALIBRATE,
    *_FOR_LOGS,
    _OPTIMIZE,
    _DMP,
    _TRAIN,
    _IMPORT_POLICY,
)
