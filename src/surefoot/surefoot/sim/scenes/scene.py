"""The ground and what stands on it: boxes, ramps and height images."""

import warnings
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import scipy
from pydantic import Field

from surefoot.core.errors import InputError
from surefoot.core.parameters import Schema
from surefoot.core.poses import heading
from surefoot.core.signals import Array

MAX_PIECES = 2000  # of each kind
MAX_IMAGES, MAX_PIXELS = 16, 4_200_000
_AT_START = 0.01  # [m] by which the ground may miss the soles
_WHITE = {"I;16": 65535, "I;16B": 65535, "I": 65535, "F": 1}  # by Pillow's mode; others are 8-bit

Place = Annotated[float, Field(ge=-1000, le=1000)]
Extent = Annotated[float, Field(ge=0.005, le=1000)]
Height = Annotated[float, Field(ge=-100, le=100)]
Yaw = Annotated[float, Field(ge=-6.3, le=6.3)]


class Piece(Schema):
    """It stands on the floor. Its length runs along x, turned by `yaw`."""

    center: tuple[Place, Place]
    size: tuple[Extent, Extent]
    yaw: Yaw = 0


class Box(Piece):
    """A block on the floor, with a level top at `height`."""

    height: Height
    glass: bool = False  # only pictures see through it


class Ramp(Piece):
    """A block on the floor, whose top slopes along its length between two `heights`."""

    heights: tuple[Height, Height]


class HeightImage(Piece):
    file: str
    heights: tuple[Height, Height]  # of black and of white


class SceneFile(Schema):
    """A user's own scene, within a scenario."""

    floor: Height = 0
    boxes: Annotated[tuple[Box, ...], Field(max_length=MAX_PIECES)] = ()
    ramps: Annotated[tuple[Ramp, ...], Field(max_length=MAX_PIECES)] = ()
    images: Annotated[tuple[HeightImage, ...], Field(max_length=MAX_IMAGES)] = ()


class Relief(NamedTuple):
    """Heights at points that span a piece from edge to edge, indexed by x and then y."""

    piece: Piece
    heights: Array


class Scene(NamedTuple):
    floor: float = 0.0
    solids: tuple[Box | Ramp | Relief, ...] = ()
    goal: tuple[float, float, float] | None = None


FLAT = Scene()


def own_scene(given: SceneFile, stance_width: float, source: str) -> Scene:
    tops = {f"boxes.{i}": box.height for i, box in enumerate(given.boxes)}
    tops |= {f"ramps.{i}": max(ramp.heights) for i, ramp in enumerate(given.ramps)}
    tops |= {f"images.{i}": max(image.heights) for i, image in enumerate(given.images)}
    for key, top in tops.items():
        if top <= given.floor:
            raise InputError(
                f"{source}: scene.{key}: lies within the floor at {given.floor:g} m; "
                "for a pit, lower scene.floor and build the ground from boxes"
            )
    reliefs = [
        Relief(image, np.interp(_shades(Path(image.file), source), (0, 1), image.heights))
        for image in given.images
    ]
    scene = Scene(given.floor, (*given.boxes, *given.ramps, *reliefs))
    for foot in (0.5j * stance_width, -0.5j * stance_width):
        if abs(ground := ground_at(scene, foot)) > _AT_START:
            raise InputError(
                f"{source}: scene: the robot starts at the origin, on ground at a height of 0, "
                f"but there it is at {ground:.3g} m; move the scene"
            )
    return scene


def ground_at(scene: Scene, point: complex) -> float:
    return max([scene.floor, *(_top(solid, point) for solid in scene.solids)])


def _top(solid: Box | Ramp | Relief, point: complex) -> float:
    piece = solid.piece if isinstance(solid, Relief) else solid
    local = (point - complex(*piece.center)) / heading(piece.yaw)
    shares = np.array([local.real, local.imag]) / piece.size + 0.5
    if shares.min() < 0 or shares.max() > 1:
        return -np.inf
    if isinstance(solid, Box):
        return solid.height
    if isinstance(solid, Ramp):
        return float(np.interp(shares[0], (0, 1), solid.heights))
    return scipy.ndimage.map_coordinates(
        solid.heights, np.c_[shares * np.subtract(solid.heights.shape, 1)], order=1
    )[0]


def _shades(path: Path, source: str) -> Array:
    """Return values from 0 to 1. The picture is seen from above, with x to the right and y up."""
    from PIL import Image

    where = f"{source}: scene.images: {path}"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            with Image.open(path) as image:
                if min(image.size) < 2 or image.width * image.height > MAX_PIXELS:
                    raise InputError(f"{where}: should have from 2 × 2 to {MAX_PIXELS:,} pixels")
                grey = image if image.mode in _WHITE else image.convert("L")
                return np.nan_to_num(np.asarray(grey, float))[::-1].T / _WHITE.get(image.mode, 255)
    except Image.DecompressionBombError:
        raise InputError(f"{where}: should have at most {MAX_PIXELS:,} pixels") from None
    except OSError as error:
        raise InputError(f"{where}: {error.strerror or 'not a picture that can be read'}") from None
