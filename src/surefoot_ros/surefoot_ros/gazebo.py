"""The files, command and environment with which Gazebo is launched.

`ros2 launch` reads this with the system's Python, so it needs only the standard library.
"""

import math
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from surefoot.core.errors import InputError


class Files(NamedTuple):
    urdf: Path
    world: Path
    controllers: Path


def export(python: str, robot: str, folder: Path, namespace: str, real_time_factor: str) -> Files:
    """Have that Python export a robot, whose controllers and clock then lie in the namespace."""
    files = Files(*(folder / f"robot{end}" for end in (".urdf", "_world.sdf", "_controllers.yaml")))
    factor = _factor(real_time_factor)
    flags = ["--ros2-control=gazebo", f"--output={files.urdf}", "--", robot]
    done = subprocess.run(
        [python, "-m", "surefoot", "export", *flags], capture_output=True, text=True
    )
    if done.returncode:
        raise InputError(done.stderr.strip().rpartition("\n")[2].removeprefix("surefoot: "))

    tree = ElementTree.parse(files.urdf)
    for plugin in tree.iterfind("gazebo/plugin"):
        ros = ElementTree.SubElement(plugin, "ros")
        ElementTree.SubElement(ros, "namespace").text = namespace
        ElementTree.SubElement(ros, "remapping").text = f"/clock:={namespace.rstrip('/')}/clock"
    tree.write(files.urdf)
    tree = ElementTree.parse(files.world)
    for element in tree.iter("real_time_factor"):
        element.text = str(factor)
    tree.write(files.world)
    return files


def command() -> list[str]:
    """Humble comes with Fortress, whose command has the project's earlier name."""
    if os.environ.get("GZ_VERSION", "fortress") == "fortress" and (ign := shutil.which("ign")):
        return [ign, "gazebo"]
    if not (gz := shutil.which("gz")):
        raise InputError("Gazebo is not installed")
    return [gz, "sim"]


def environment() -> dict[str, str]:
    """Gazebo's own transport keeps to this computer, and apart from that of any other launch."""
    variables: dict[str, str] = {}
    for prefix, plugins in (("GZ", "GZ_SIM"), ("IGN", "IGN_GAZEBO")):
        path, partition = f"{plugins}_SYSTEM_PLUGIN_PATH", f"{prefix}_PARTITION"
        variables |= {
            f"{prefix}_IP": "127.0.0.1",
            f"{prefix}_RELAY": "",
            partition: os.environ.get(partition, f"surefoot-{os.getpid()}"),
            path: os.pathsep.join(os.environ.get(name, "") for name in (path, "LD_LIBRARY_PATH")),
        }
    return variables


def _factor(given: str) -> float:
    with suppress(ValueError):
        if 0 < (factor := float(given)) < math.inf:
            return factor
    raise InputError(f'real_time_factor: should be a number above 0, not "{given:.60}"')
