"""The ground and what stands on it: boxes, ramps, height images, furniture, and what moves."""

import warnings
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import scipy
from pydantic import Field, model_validator

from surefoot.core.errors import InputError
from surefoot.core.parameters import Schema
from surefoot.core.poses import heading
from surefoot.core.signals import Array

MAX_PIECES = 2000  # of each kind
MAX_IMAGES, MAX_PIXELS = 16, 4_200_000
MAX_MOVING = 50  # objects, and carts
_BOARD, _LINTEL = 0.04, 0.2  # [m]
_AT_START = 0.01  # [m] by which the ground may miss the soles
_WHITE = {"I;16": 65535, "I;16B": 65535, "I": 65535, "F": 1}  # by Pillow's mode; others are 8-bit

Place = Annotated[float, Field(ge=-1000, le=1000)]
Extent = Annotated[float, Field(ge=0.005, le=1000)]
Height = Annotated[float, Field(ge=-100, le=100)]
Clear = Annotated[float, Field(ge=0.1, le=100)]
Mass = Annotated[float, Field(ge=0.01, le=1000)]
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


class Slab(Box):
    """A block with room below it, down from its `underside`."""

    underside: Height

    @property
    def thickness(self) -> float:
        return self.height - self.underside


class Table(Piece):
    """A top at `height`, on four legs."""

    height: Clear

    def parts(self) -> list[Box]:
        top = Slab.model_construct(**dict(self), underside=self.height - _BOARD)
        corner = complex(self.size[0] - _BOARD, self.size[1] - _BOARD) / 2
        corners = corner, -corner, corner.conjugate(), -corner.conjugate()
        return [top, *(_part(self, at, (_BOARD, _BOARD), top.underside) for at in corners)]


class Doorway(Piece):
    """A wall across x, with an opening in its middle that is `width` wide and `height` high.

    Its `size` is the wall's thickness and its whole length.
    """

    width: Extent
    height: Clear

    @model_validator(mode="after")
    def _has_posts(self) -> "Doorway":
        if self.size[1] - self.width < 0.01:
            raise ValueError("should be longer than its opening is wide")
        return self

    def parts(self) -> list[Box]:
        (thickness, length), top = self.size, self.height + _LINTEL
        post, aside = (thickness, (length - self.width) / 2), 0.25j * (length + self.width)
        lintel = _part(self, 0j, (thickness, self.width), top)
        posts = [_part(self, at, post, top) for at in (aside, -aside)]
        return [Slab.model_construct(**dict(lintel), underside=self.height), *posts]


class Object(Schema):
    """A box that moves. It starts on whatever lies below its `center`."""

    center: tuple[Place, Place]
    size: tuple[Extent, Extent, Extent]
    yaw: Yaw = 0
    mass: Mass


class Cart(Piece):
    """It rolls along its length alone, against a `resistance` [N]. Its upper half is solid."""

    height: Clear
    mass: Mass
    resistance: Annotated[float, Field(ge=0, le=1e4)] = 0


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
    tables: Annotated[tuple[Table, ...], Field(max_length=MAX_PIECES)] = ()
    doorways: Annotated[tuple[Doorway, ...], Field(max_length=MAX_PIECES)] = ()
    objects: Annotated[tuple[Object, ...], Field(max_length=MAX_MOVING)] = ()
    carts: Annotated[tuple[Cart, ...], Field(max_length=MAX_MOVING)] = ()


class Relief(NamedTuple):
    """Heights at points that span a piece from edge to edge, indexed by x and then y."""

    piece: Piece
    heights: Array


class Scene(NamedTuple):
    floor: float = 0.0
    solids: tuple[Box | Ramp | Relief, ...] = ()
    goal: tuple[float, float, float] | None = None
    moving: tuple[Object | Cart, ...] = ()


FLAT = Scene()


def own_scene(given: SceneFile, stance_width: float, source: str) -> Scene:
    tops = {f"boxes.{i}": box.height for i, box in enumerate(given.boxes)}
    tops |= {f"ramps.{i}": max(ramp.heights) for i, ramp in enumerate(given.ramps)}
    tops |= {f"images.{i}": max(image.heights) for i, image in enumerate(given.images)}
    tops |= {f"tables.{i}": table.height - _BOARD for i, table in enumerate(given.tables)}
    tops |= {f"doorways.{i}": doorway.height for i, doorway in enumerate(given.doorways)}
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
    furniture: list[Table | Doorway] = [*given.tables, *given.doorways]
    parts = [part for each in furniture for part in each.parts()]
    solids: tuple[Box | Ramp | Relief, ...] = *given.boxes, *given.ramps, *reliefs, *parts
    scene = Scene(given.floor, solids, moving=(*given.objects, *given.carts))
    for kind in ("objects", "carts"):
        for index, piece in enumerate(getattr(given, kind)):
            local = -complex(*piece.center) / heading(piece.yaw)
            if (
                max(abs(local.real) - piece.size[0] / 2, abs(local.imag) - piece.size[1] / 2)
                < stance_width / 2
            ):
                raise InputError(f"{source}: scene.{kind}.{index}: lies where the robot starts")
    for foot in (0.5j * stance_width, -0.5j * stance_width):
        if abs(ground := ground_at(scene, foot)) > _AT_START:
            raise InputError(
                f"{source}: scene: the robot starts at the origin, on ground at a height of 0, "
                f"but there it is at {ground:.3g} m; move the scene"
            )
    return scene


def ground_at(scene: Scene, point: complex) -> float:
    """Return the height that a foot would stand at, which is below any slab."""
    solids = (solid for solid in scene.solids if not isinstance(solid, Slab))
    return max([scene.floor, *(_top(solid, point) for solid in solids)])


def top_at(scene: Scene, point: complex) -> float:
    """Return the height that an object would lie at. A lintel is no place for one."""
    solids = (it for it in scene.solids if not (isinstance(it, Slab) and it.thickness > 2 * _BOARD))
    return max([scene.floor, *(_top(solid, point) for solid in solids)])


def _part(whole: Piece, offset: complex, size: tuple[float, float], height: float) -> Box:
    """The whole has been checked, and its parts need not keep to the bounds of a user's box."""
    centre = complex(*whole.center) + offset * heading(whole.yaw)
    return Box.model_construct(
        center=(centre.real, centre.imag), size=size, yaw=whole.yaw, height=height
    )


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
