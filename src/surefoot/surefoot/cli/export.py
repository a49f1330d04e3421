"""`surefoot export`."""

from argparse import Namespace
from pathlib import Path

from surefoot.cli import tell
from surefoot.cli.flags import BUILT_IN
from surefoot.cli.shared import output_file
from surefoot.core.errors import InputError, some
from surefoot.core.files import make_folder
from surefoot.io.log.arrays import log_in, read_log
from surefoot.io.log.tables import write_table
from surefoot.robot.model.robot import Robot
from surefoot.tools.porting.export import save
from surefoot.tools.porting.repaired import Repaired


def main(arguments: Namespace) -> int:
    source = log_in(arguments.source)
    is_log = source.suffix.casefold() == ".mcap" and arguments.source.casefold() not in BUILT_IN
    if arguments.topics and not is_log:
        raise InputError("--topics: only a log has topics")
    files = _log(arguments) if is_log else _robot(arguments)
    tell(arguments, {"files": files}, f"Wrote {some([*map(str, files)], most=4)}")
    return 0


def _robot(arguments: Namespace) -> list[Path]:
    output = output_file(arguments.output, None)
    if (suffix := output.suffix.casefold()) not in (".urdf", ".xml"):
        raise InputError(f"{output}: should end in .urdf, or in .xml for an MJCF")
    robot = Robot.load(arguments.source)
    if output.resolve() == robot.urdf.source.resolve():
        raise InputError(f"{output}: is the robot's own description; name another file with -o")
    repaired = Repaired(robot, output)
    save(output, repaired.urdf() if suffix == ".urdf" else repaired.mjcf())
    return [output]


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
