"""`surefoot export`."""

import re
from argparse import Namespace
from pathlib import Path

from surefoot.cli import tell
from surefoot.cli.flags.parts import BUILT_IN
from surefoot.cli.shared import output_file
from surefoot.core.errors import InputError, some
from surefoot.core.files import make_folder
from surefoot.io.log.arrays import log_in, read_log
from surefoot.io.log.tables import write_table
from surefoot.robot.description.writing import document
from surefoot.robot.model.robot import Robot
from surefoot.sim.config import SceneConfig
from surefoot.sim.scenes.courses import SCENES, built_in_scene
from surefoot.tools.porting.export import save
from surefoot.tools.porting.floor_plan import write_floor_plan
from surefoot.tools.porting.gazebo import gazebo_urdf, gazebo_world
from surefoot.tools.porting.repaired import Repaired
from surefoot.tools.porting.ros2_control import (
    IMU,
    add_hardware,
    add_imu,
    add_joints,
    configuration,
)

_PLUGIN = re.compile(r"\w+((/|::)\w+)+")
_TOPIC = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)


def main(arguments: Namespace) -> int:
    name = arguments.source.casefold()
    is_log = name not in BUILT_IN and _is_log(arguments.source)
    if is_scene := name in SCENES and (not is_log or arguments.output.suffix == ".yaml"):
        is_log = False  # although a run's folder may be named after its scene
    is_plugin = bool(_PLUGIN.fullmatch(arguments.ros2_control or ""))
    for flag, value, fits, whose in (
        ("--topics", arguments.topics, is_log, "a log has topics"),
        ("--seed", arguments.seed, is_scene, "a scene has a seed"),
        ("--ros2-control", arguments.ros2_control, not (is_log or is_scene), "a robot has joints"),
        ("--imu", arguments.imu, is_plugin, "a hardware plugin after --ros2-control takes it"),
    ):
        if value is not None and not fits:
            raise InputError(f"{flag}: only {whose}")
    files = _log(arguments) if is_log else _scene(arguments) if is_scene else _robot(arguments)
    tell(arguments, {"files": files}, f"Wrote {some([*map(str, files)], most=4)}")
    return 0


def _is_log(source: str) -> bool:
    return log_in(source).suffix.casefold() == ".mcap"


def _scene(arguments: Namespace) -> list[Path]:
    scene = built_in_scene(arguments.source.casefold(), SceneConfig(), arguments.seed or 0)
    return write_floor_plan(scene, output_file(arguments.output, ".yaml"))


def _robot(arguments: Namespace) -> list[Path]:
    output = output_file(arguments.output, None)
    if (suffix := output.suffix.casefold()) not in (".urdf", ".xml"):
        raise InputError(f"{output}: should end in .urdf, or in .xml for an MJCF")
    robot = Robot.load(arguments.source)
    if output.resolve() == robot.urdf.source.resolve():
        raise InputError(f"{output}: is the robot's own description; name another file with -o")
    if arguments.ros2_control is None:
        repaired = Repaired(robot, output)
        files = {output: document(repaired.urdf() if suffix == ".urdf" else repaired.mjcf())}
    elif suffix == ".urdf":
        files = _for_ros2_control(robot, output, arguments.ros2_control, arguments.imu or "")
    else:
        raise InputError(f"{output}: should end in .urdf, for the tags of ros2_control")
    for path, text in files.items():
        save(path, text)
    return list(files)


def _for_ros2_control(robot: Robot, output: Path, hardware: str, imu: str) -> dict[Path, str]:
    imu_topic = imu if _TOPIC.fullmatch(imu) else ""
    if imu and not (imu_topic or _PLUGIN.fullmatch(imu)):
        raise InputError(
            f'--imu: should be a hardware plugin, or a topic such as /imu/data, not "{imu:.60}"'
        )
    repaired = Repaired(robot, output, absolute=True)
    controllers = output.with_name(f"{output.stem}_controllers.yaml")
    files = {controllers: configuration(robot, imu_topic)}
    if hardware.casefold() == "gazebo":
        urdf = gazebo_urdf(robot, repaired, controllers)
        files[output.with_name(f"{output.stem}_world.sdf")] = document(gazebo_world(robot, output))
    elif _PLUGIN.fullmatch(hardware):
        system = add_joints(urdf := repaired.urdf(), robot, hardware)
        if not imu_topic:
            add_imu(add_hardware(urdf, IMU, "sensor", imu) if imu else system)
    else:
        raise InputError(
            "--ros2-control: should be gazebo, or a hardware plugin such as "
            f'mock_components/GenericSystem, not "{hardware:.60}"'
        )
    return {output: document(urdf)} | files


def _log(arguments: Namespace) -> list[Path]:
    output, topics = arguments.output, arguments.topics
    if one_file := output.suffix.casefold() == ".csv":
        if len(topics := topics or ["state"]) > 1:
            raise InputError(f"{output}: holds one topic; for several, name a folder with -o")
        output_file(output, ".csv")
    elif output.suffix[1:].isalpha() and not output.is_dir():
        raise InputError(f"{output}: a log is written as CSV; name a .csv file, or a folder")
    log = read_log(arguments.source, topics)
    if missing := [topic for topic in topics or () if topic not in log]:
        raise InputError(f"{arguments.source}: holds nothing on /{missing[0]}")
    if not one_file:
        make_folder(output, "--output")
    files = {topic: output if one_file else output / f"{topic}.csv" for topic in log}
    for topic, file in files.items():
        write_table(file, topic, log[topic], log.joint_names)
    return list(files.values())
