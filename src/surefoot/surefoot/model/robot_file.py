"""The robot file: a few lines of YAML with what a URDF does not say."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from surefoot.errors import InputError, unknown
from surefoot.files import data_folder, read_yaml
from surefoot.schema import Schema, validate

SoleExtent = Annotated[float, Field(ge=0.005, le=1)]
Offset = Annotated[float, Field(ge=-1, le=1)]


class FootEntry(Schema):
    link: str
    xyz: tuple[Offset, Offset, Offset] = (0, 0, 0)
    rpy: tuple[float, float, float] = (0, 0, 0)
    size: tuple[SoleExtent, SoleExtent] | None = None


class FeetEntry(Schema):
    left: FootEntry = FootEntry(link="l_sole")
    right: FootEntry = FootEntry(link="r_sole")


class RobotFile(Schema):
    version: Literal[1] = 1
    urdf: str
    imu_link: str | None = None
    feet: FeetEntry = FeetEntry()
    locked_joints: tuple[str, ...] = ()


def built_in_robots() -> dict[str, Path]:
    return {path.stem: path for path in sorted(data_folder("config").glob("*.yaml"))}


def locate(source: str | Path) -> Path:
    """Return the file behind a built-in robot's name or a path."""
    built_in, path = built_in_robots(), Path(source)
    if str(source).casefold() in built_in:
        return built_in[str(source).casefold()]
    if not path.suffix:
        raise InputError(f"{unknown('robot', str(source), built_in)} (or give a .yaml or .urdf)")
    return path


def read_robot_file(path: Path) -> RobotFile:
    """Read a robot file. A bare URDF stands for one that keeps every default."""
    if path.suffix.casefold() in (".yaml", ".yml"):
        return validate(RobotFile, read_yaml(path), str(path))
    if not path.exists():
        raise InputError(f"{path}: no such file")
    return RobotFile(urdf=str(path.resolve()))
