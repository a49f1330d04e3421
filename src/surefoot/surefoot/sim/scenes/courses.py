"""The built-in scenes. Each lies along x, between walls that leave no way around its obstacle."""

import math
from collections.abc import Callable

import numpy as np
import scipy

from surefoot.sim.config import SceneConfig
from surefoot.sim.scenes.scene import FLAT, Box, Piece, Ramp, Relief, Scene

# All in metres.
_WIDTH, _BEHIND = 2.4, 1.2  # of the lane, and its reach behind the start
_RUN_UP, _RUN_OUT = (1.0, 1.5), 1.0  # before each obstacle, and from the last one to the goal
_WALL, _WALL_HEIGHT = 0.1, 1.0
_PIT, _FIELD = 0.4, 30.0  # the depth between stones, and the extent of the ground around them
_LANDING, _RAMP, _ROUGH, _HURDLE = 1.0, 2.0, 4.0, 0.05  # lengths
_BUMP, _GRAIN = 0.25, 5  # from one random height to the next, and the samples in that
_STONE_ROWS, _CELL, _SHORT_MAZE = 4, 2.0, 4.0


class _Lane:
    """Each obstacle is laid from `x` on, and moves it to its own end."""

    def __init__(self, config: SceneConfig, seed: int) -> None:
        self._config, self._rng = config, np.random.default_rng(seed)
        self._solids: list[Box | Ramp | Relief] = []
        self._pits: list[float] = []  # where each begins and ends
        self._x, self._walled = 0.0, -_BEHIND
        self._wall(-_BEHIND - 0.5j * _WIDTH, -_BEHIND + 0.5j * _WIDTH)

    def lay(self, obstacles: list[Callable[["_Lane"], float]]) -> Scene:
        for obstacle in obstacles:
            self._x += self._rng.uniform(*_RUN_UP)
            self._line(obstacle(self))
        goal = round(self._x + _RUN_OUT, 2), 0.0, 0.0
        if not self._pits:
            return Scene(0.0, tuple(self._solids), goal)
        for start, end in np.reshape([-_FIELD, *self._pits, self._x + _FIELD], (-1, 2)).tolist():
            self._solids.append(
                Box(center=((start + end) / 2, 0), size=(end - start, _FIELD), height=0)
            )
        return Scene(-_PIT, tuple(self._solids), goal)

    def slope(self) -> float:
        top = _RAMP * math.tan(math.radians(self._config.angle_deg))
        self._solids.append(Ramp(**dict(self._next(_RAMP)), heights=(0, top)))
        self._solids.append(Box(**dict(self._next(_LANDING)), height=top))
        self._solids.append(Ramp(**dict(self._next(_RAMP)), heights=(top, 0)))
        return top

    def stairs(self) -> float:
        count, rise = self._config.stair_count, self._config.rise
        for level in [*range(1, count), *range(count, 0, -1)]:
            piece = self._next(_LANDING if level == count else self._config.tread)
            self._solids.append(Box(**dict(piece), height=level * rise))
        return count * rise

    def rough(self) -> float:
        """Heights are drawn evenly on a grid, and the ground runs straight between them."""
        most, shape = self._config.unevenness, np.round(np.array([_ROUGH, _WIDTH]) / _BUMP) + 1
        knots = self._rng.uniform(-most, most, shape.astype(int))
        knots[[0, -1]] = 0.0
        self._pits += [self._x, self._x + _ROUGH]
        heights = scipy.ndimage.zoom(
            knots, (_GRAIN * (shape - 1) + 1) / shape, order=1, mode="nearest"
        )
        self._solids.append(Relief(self._next(_ROUGH), heights))
        return 0.0

    def stones(self) -> float:
        size, gap, most = self._config.stone_size, self._config.stone_gap, self._config.stone_height
        pitch, start = size + gap, self._x
        aside = math.floor((_WIDTH - size) / 2 / pitch)
        for row in range(_STONE_ROWS):
            for column in range(-aside, aside + 1):
                center, height = (start + gap + size / 2 + row * pitch, column * pitch), most
                height *= self._rng.uniform(-1, 1)
                self._solids.append(Box(center=center, size=(size, size), height=height))
        self._x += _STONE_ROWS * pitch + gap
        self._pits += [start, self._x]
        return 0.0

    def hurdle(self) -> float:
        self._solids.append(Box(**dict(self._next(_HURDLE)), height=self._config.hurdle_height))
        return 0.0

    def maze(self, most: float = math.inf) -> float:
        """Square cells, with one way from any to any other. Both doors are in the middle row."""
        self._line(0.0)
        columns = round(min(self._config.maze_length, most) / _CELL)
        rows = 2 * round((self._config.maze_width / _CELL - 1) / 2) + 1
        cells = np.arange(columns * rows).reshape(columns, rows)
        pairs = (
            np.r_[cells[:-1].ravel(), cells[:, :-1].ravel()],
            np.r_[cells[1:].ravel(), cells[:, 1:].ravel()],
        )
        graph = scipy.sparse.coo_array(
            (self._rng.uniform(1, 2, len(pairs[0])), pairs), (cells.size,) * 2
        )
        doors = set(zip(*scipy.sparse.csgraph.minimum_spanning_tree(graph).nonzero(), strict=True))
        for column, row in np.ndindex(columns + 1, rows + 1):
            corner, cell = self._x + _CELL * complex(column, row - rows / 2), column * rows + row
            inner = 0 < column < columns
            if row < rows and not ((cell - rows, cell) in doors if inner else row == rows // 2):
                self._wall(corner, corner + 1j * _CELL)
            if column < columns and not (0 < row < rows and (cell - 1, cell) in doors):
                self._wall(corner, corner + _CELL)
        self._x = self._walled = self._x + columns * _CELL
        return 0.0

    def _next(self, length: float) -> Piece:
        self._x += length
        return Piece(center=(self._x - length / 2, 0), size=(length, _WIDTH))

    def _line(self, top: float) -> None:
        """Continue the lane's walls up to here, above an obstacle of this height."""
        for y in (-0.5j * _WIDTH, 0.5j * _WIDTH) if self._x > self._walled else ():
            self._wall(self._walled + y, self._x + y, top)
        self._walled = self._x

    def _wall(self, start: complex, end: complex, above: float = 0.0) -> None:
        middle, size = (start + end) / 2, end - start + complex(_WALL, _WALL)
        place = Piece(center=(middle.real, middle.imag), size=(size.real, size.imag))
        self._solids.append(Box(**dict(place), height=above + _WALL_HEIGHT, glass=True))


_OBSTACLES: dict[str, list[Callable[[_Lane], float]]] = {
    "slope": [_Lane.slope],
    "stairs": [_Lane.stairs],
    "rough": [_Lane.rough],
    "stones": [_Lane.stones],
    "hurdle": [_Lane.hurdle],
    "maze": [_Lane.maze],
    "course": [
        *(_Lane.slope, _Lane.stairs, _Lane.rough, _Lane.stones, _Lane.hurdle),
        lambda lane: lane.maze(_SHORT_MAZE),
    ],
}
SCENES = ("flat", *_OBSTACLES)
_SETTINGS = {
    "slope": ("angle_deg",),
    "stairs": ("rise", "tread", "stair_count"),
    "rough": ("unevenness",),
    "stones": ("stone_size", "stone_gap", "stone_height"),
    "hurdle": ("hurdle_height",),
    "maze": ("maze_length", "maze_width"),
}
OWNERS = {f"scene.{key}": name for name, keys in _SETTINGS.items() for key in keys}


def built_in_scene(name: str, config: SceneConfig, seed: int) -> Scene:
    """The seed draws the distance to each obstacle, the heights of stones and bumps, and a maze."""
    return FLAT if name == "flat" else _Lane(config, seed).lay(_OBSTACLES[name])
