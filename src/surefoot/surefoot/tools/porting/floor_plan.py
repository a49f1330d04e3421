"""A scene's walls as a map for Nav2's map server: a picture, and a YAML file that places it."""

import io
import math
from pathlib import Path

import numpy as np
from PIL import Image
from ruamel.yaml import YAML

from surefoot.core.errors import InputError
from surefoot.core.poses import heading
from surefoot.sim.scenes.scene import Box, Scene
from surefoot.tools.porting.export import save

_RESOLUTION = 0.05  # [m]
_MARGIN = 2.5  # [m] around the walls, in which the goal lies
_FREE, _OCCUPIED = 254, 0


def write_floor_plan(scene: Scene, path: Path) -> list[Path]:
    """Return the files. The map's origin is the robot's start."""
    if not (walls := [it for it in scene.solids if isinstance(it, Box) and it.glass]):
        raise InputError("the scene has no walls to map")
    centres, sizes = np.array([(wall.center, wall.size) for wall in walls]).transpose(1, 0, 2)
    low, high = (centres - sizes / 2).min(axis=0) - _MARGIN, (centres + sizes / 2).max(axis=0)
    x, y = (np.arange(math.ceil(n)) + 0.5 for n in (high + _MARGIN - low) / _RESOLUTION)
    cells = complex(*low) + _RESOLUTION * (x + 1j * y[::-1, None])  # the top row comes first
    shades = np.full(cells.shape, _FREE, np.uint8)
    for wall in walls:
        local = (cells - complex(*wall.center)) / heading(wall.yaw)
        length, width = np.add(wall.size, _RESOLUTION) / 2  # any cell that it touches
        shades[(abs(local.real) < length) & (abs(local.imag) < width)] = _OCCUPIED
    Image.fromarray(shades).save(pixels := io.BytesIO(), "PPM")
    save(picture := path.with_suffix(".pgm"), pixels.getvalue())
    content = {"image": picture.name, "resolution": _RESOLUTION, "origin": [*low.tolist(), 0.0]}
    content |= {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
    YAML().dump(content, text := io.StringIO())
    save(path, text.getvalue())
    return [path, picture]
