"""`surefoot identify`."""

import io
import json
import logging
from argparse import Namespace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from surefoot.analysis.identify.settings import controller_settings, identify, simulator_settings
from surefoot.cli.shared import logged_robot, make_folder, write_robot_file
from surefoot.cli.table import table
from surefoot.log.format import Header
from surefoot.log.stream import LogStream
from surefoot.model.robot import Robot
from surefoot.porting.export import robot_file_text
from surefoot.sim.config import SimConfig

_COLUMNS = {"found": ("key", "s"), "value": ("value", "g"), "unit": ("unit", "s")}


def main(arguments: Namespace) -> int:
    header = LogStream(arguments.log).header
    robot = logged_robot(arguments, header)
    make_folder(folder := arguments.out or arguments.log.parent)
    found = identify(arguments.log, robot)
    if "hip_sag" not in found:
        logging.warning("a sole seldom lies flat in single support, so compliance is not fitted")
    sim, plant = simulator_settings(found, header.period), controller_settings(found)
    files = {"scenario": folder / "twin.yaml", "robot_file": folder / f"{robot.name}-fitted.yaml"}
    write_robot_file(files["scenario"], _twin(header, robot, sim))
    write_robot_file(
        files["robot_file"], robot_file_text(robot, folder, {**robot.settings, **plant})
    )
    if arguments.json:
        paths = {name: str(path) for name, path in files.items()}
        print(json.dumps({"robot": robot.name, "found": found, "settings": sim | plant} | paths))
    else:
        print(_text(found, files))
    return 0


def _twin(header: Header, robot: Robot, sim: dict[str, Any]) -> str:
    """Return a scenario with the log's orders and controller, on the robot that was found."""
    played = header.scenario or {}
    orders = [
        {key: v for key, v in order.items() if v or key == "time"}
        for order in played.get("orders", [])
    ]
    scenario = {
        "version": 1,
        "robot": robot.source,
        "duration": played.get("duration"),
        "orders": orders or [{"velocity": [round(robot.walking_speed, 2), 0, 0]}],
        "settings": {k: v for k, v in header.settings.items() if k != "terrain.use_map"} | sim,
    }
    YAML().dump(
        {key: value for key, value in scenario.items() if value is not None}, text := io.StringIO()
    )
    return text.getvalue()


def _text(found: dict[str, float], files: dict[str, Path]) -> str:
    extras: dict[str, Any] = {key: SimConfig.model_fields[key].json_schema_extra for key in found}
    rows = [
        {"key": key, "value": value, "unit": extras[key]["unit"]} for key, value in found.items()
    ]
    return (
        f"{table(_COLUMNS, rows)}\n\n"
        f"the simulator as that robot:  surefoot walk --scenario {files['scenario']}\n"
        f"the controller, told of it:   --robot {files['robot_file']}"
    )
