"""A log's topics as CSV files, with a column for each number."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from surefoot.core.files import atomic

_SIDES = "left", "right"
_QUATERNION = "qx", "qy", "qz", "qw"
_BASE = {
    "configuration": ("x", "y", "z", *_QUATERNION),
    "velocity": ("vx", "vy", "vz", "wx", "wy", "wz"),
}
_LABELS = {
    **dict.fromkeys(("foot_forces", "contact", "loads"), _SIDES),
    **dict.fromkeys(("imu_angular_velocity", "imu_linear_acceleration"), "xyz"),
    **dict.fromkeys(("com", "com_velocity", "dcm", "dcm_error", "zmp", "zmp_reference"), "xyz"),
    "energy": ("kinetic", "potential", "work"),
    "payload": ("mass", "moment_x", "moment_y"),
    "imu_orientation": _QUATERNION,
    "feet": [f"{side}.{axis}" for side in _SIDES for axis in ("x", "y", "z", "yaw")],
}
_OF_JOINTS = "joint_positions", "joint_velocities", "joint_torques"
_BATCH = 4096  # rows


def write_table(path: Path, topic: str, fields: dict[str, Any], joints: Sequence[str]) -> None:
    columns = [
        values.reshape(len(values), math.prod(values.shape[1:])) for values in fields.values()
    ]
    heads = [
        f"{name}.{label}" if values.ndim > 1 else name
        for (name, values), column in zip(fields.items(), columns, strict=True)
        for label in _labels(topic, name, column.shape[1], joints)
    ]
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(heads)
        for start in range(0, len(columns[0]), _BATCH):
            blocks = [_cells(column[start : start + _BATCH]) for column in columns]
            writer.writerows(np.hstack(blocks).tolist())


def _labels(topic: str, field: str, count: int, joints: Sequence[str]) -> Sequence[object]:
    if field in _OF_JOINTS or topic == "joint_command":
        labels = joints
    else:
        labels = (*_BASE[field], *joints) if field in _BASE else _LABELS.get(field, ())
    return labels[:count] if len(labels) >= count else range(count)


def _cells(block: Any) -> Any:
    """A spreadsheet would take some texts for formulas."""
    cells = block.astype(object)
    if block.dtype.kind == "U":
        risky = np.isin(block.astype("U1"), list("=+-@\t\r"))
        cells[risky] = "'" + cells[risky]
    return cells
