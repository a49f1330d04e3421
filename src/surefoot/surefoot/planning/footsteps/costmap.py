"""The costmap: a coarse grid of all the ground seen so far, and the cost of crossing it."""

import math
from collections.abc import Iterator

import numpy as np
import scipy
from numpy.typing import NDArray

from surefoot.core.compiled import compiled
from surefoot.core.errors import InputError
from surefoot.core.poses import heading
from surefoot.core.signals import Array, Heights, Mark, Marks, Points, TerrainMap, Walls
from surefoot.robot.config import Config
from surefoot.robot.model.bulk import bulk
from surefoot.robot.model.robot import Robot

MEMORY = 400  # [cells] around the robot, beyond which all is forgotten
MAX_CELLS, _MOST_WALL = 25_000_000, 2_000_000  # of an occupancy grid
# The cost of crossing a cell: at a distance from obstacles, near one, with no room for the body.
OPEN, NEAR, TIGHT, BLOCKED = 1.0, 2.0, 20.0, math.inf
_CELL = 0.13  # [leg lengths]
_SWAY = 0.1  # [leg lengths] of room beside the body
_DOUBT = 0.06  # [leg lengths] by which a vague height may err, as one far off does
_KNEE = 0.3  # [leg lengths]
_RIM = 5  # [cells] of a map, whose surroundings are not all on it
_MOSTLY = 0.6  # share of a cell that has to be seen, for it to lose height
_SPARE = 20  # [cells] around all that is covered, to go round the outermost obstacle

# Layers. They are NaN where nothing is known.
_TOP, _FLOOR, _FIT, _SEEN_COST, _WALL_COST, _LEARNT_COST = range(6)


class Costmap:
    """A cell is blocked if ground beside it is too high to step onto, or if no foot fits near it.

    It is tight if the body would touch something. What has not been seen is taken to be open.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self.cell, self._rise = _CELL * robot.leg_length, config.terrain.max_rise * robot.leg_length
        self._doubt = _DOUBT * robot.leg_length
        self._high = max(2 * self._rise, _KNEE * robot.leg_length)  # ground that the body touches
        self._noise = config.terrain.roughness  # by which the highest of many cells errs
        self._radius = (bulk(robot).half_width + _SWAY * robot.leg_length) / self.cell
        widest = config.terrain.max_step * robot.leg_length - 2 * robot.sole_corner.real
        self._gap = max(math.ceil(widest / self.cell), 1)  # a narrower hole may be stepped over
        self._first, self._layers = np.zeros(2, int), np.full((6, 0, 0), np.nan, np.float32)
        self._walls: Points = np.zeros(0, complex)
        self._outline: Array | Points = self._walls
        self._occupied: NDArray[np.bool_] | None = None
        self._walls_drawn = True

    @property
    def origin(self) -> complex:
        return self.cell * complex(*self._first)

    def costs(self) -> Array:
        return np.fmax.reduce(self._layers[_SEEN_COST:], initial=OPEN).astype(float)

    def to_wall(self, point: complex) -> float:
        """Return the distance to the nearest wall of the occupancy grid, to within a cell."""
        return float(abs(self._walls - point).min(initial=math.inf))

    def set_walls(self, walls: Walls) -> None:
        """Replace the walls of an occupancy grid. One that is unsound changes nothing."""
        placed = abs(walls.origin.xy) < 1e6 and math.isfinite(walls.origin.yaw)
        if not (placed and 0.005 <= walls.resolution <= 1 and walls.occupied.size <= MAX_CELLS):
            raise InputError(
                f"should have a finite origin, and up to {MAX_CELLS:,} cells of 0.005 to 1 m"
            )
        if walls.occupied is not self._occupied:  # the same grid comes anew whenever it moves
            self._outline, self._occupied = _outline(walls, self.cell), walls.occupied
        points = walls.origin.xy + heading(walls.origin.yaw) * self._outline
        cells = np.unique(self._indices(points) @ (1, 1j))
        self._walls, self._walls_drawn = self.cell * (cells + 0.5 + 0.5j), False

    def block(self, centre: complex, half: complex) -> None:
        """Close a way that has turned out to have no footholds, from centre − half to + half."""
        line = centre + half * np.linspace(-1, 1, math.ceil(4 * abs(half) / self.cell))
        self._layers[_LEARNT_COST][scipy.ndimage.maximum_filter(self._drawn(line), 2)] = BLOCKED

    def unblock(self) -> None:
        self._layers[_LEARNT_COST] = np.nan

    def absorb(self, terrain: TerrainMap, goal: complex) -> Iterator[None]:
        """Take in a map and cover the way to a goal, pausing between the parts of the work."""
        far = terrain.origin + terrain.resolution * len(terrain.marks) * (1 + 1j)
        low, high = self._indices(np.array([terrain.origin, far]))
        self._cover(np.r_[terrain.origin, far, goal, self._walls], (low + high) // 2)
        yield
        if not self._walls_drawn:
            yield from self._draw_walls()
        window = self._layers[_between(np.maximum(low - self._first, 0), high + 1 - self._first)]
        offset = (terrain.origin - self.cell * complex(*np.maximum(low, self._first))) / self.cell
        scale = terrain.resolution / self.cell
        pooled = _pool(terrain.heights, terrain.marks, self._doubt, offset, scale, window.shape[1:])
        seen = pooled[-1] > _MOSTLY * (self.cell / terrain.resolution) ** 2
        window[:_SEEN_COST] = np.where(seen, pooled[:-1], np.fmax(pooled[:-1], window[:_SEEN_COST]))
        yield
        yield from self._update_costs(window)

    def _update_costs(self, window: Heights) -> Iterator[None]:
        top, floor = np.nan_to_num(window[:_FIT], nan=-np.inf)
        floor = scipy.ndimage.grey_closing(floor, self._gap)
        floor[np.isinf(floor)] = np.inf
        blocked = scipy.ndimage.maximum_filter(top, 3) > floor + self._rise + self._noise
        blocked |= (window[_FIT] == 0) & ~scipy.ndimage.maximum_filter(window[_FIT] != 0, 3)
        yield
        # Steep stairs rise as high within the body's reach, but the body rises with them.
        faces = np.where(scipy.ndimage.maximum_filter(blocked, 3), top, -np.inf)
        highest = scipy.ndimage.maximum_filter(faces, footprint=_disc(self._radius))
        tight = highest > floor + self._high
        yield
        inner = 2 * (slice(_RIM, -_RIM),)
        window[_SEEN_COST][inner] = _costs(blocked, tight)[inner]

    def _drawn(self, points: Array | Points) -> NDArray[np.bool_]:
        cells, drawn = self._indices(points) - self._first, np.zeros(self._layers.shape[1:], bool)
        drawn[tuple(cells[((cells >= 0) & (cells < drawn.shape)).all(axis=1)].T)] = True
        return drawn

    def _draw_walls(self) -> Iterator[None]:
        walls, blocked = self._walls, self._drawn(self._walls)
        tight = scipy.ndimage.binary_dilation(blocked, _disc(self._radius))
        yield
        self._layers[_WALL_COST], self._walls_drawn = _costs(blocked, tight), walls is self._walls
        yield

    def _cover(self, points: Array, centre: Array) -> None:
        """Grow to hold these points, as far as the memory reaches from the centre."""
        cells, old = self._indices(points), self._layers
        had = np.array([self._first, self._first + old.shape[1:]])
        needed = np.array([cells.min(axis=0) - _SPARE // 2, cells.max(axis=0) + _SPARE // 2])
        low, high = np.clip(needed, centre - MEMORY + _SPARE, centre + MEMORY - _SPARE)
        if (low >= had[0]).all() and (high <= had[1]).all():
            return
        bounds = np.array([low - _SPARE // 2, high + _SPARE // 2, *(had if old.size else ())])
        low, high = np.clip(
            [bounds.min(axis=0), bounds.max(axis=0)], centre - MEMORY, centre + MEMORY
        )
        self._first, self._walls_drawn = low, not len(self._walls) and self._walls_drawn
        self._layers = np.full((len(old), *(high - low)), np.nan, np.float32)
        kept = np.clip(had, low, high)
        if (kept[1] > kept[0]).all():
            self._layers[_between(*kept - low)] = old[_between(*kept - had[0])]

    def _indices(self, points: Array | Points) -> Array:
        return np.floor(np.c_[points.real, points.imag] / self.cell).astype(int)


def _outline(walls: Walls, cell: float) -> Array:
    """Return points on the walls' faces, in the grid's frame, so close that no cell is missed."""
    parts = math.ceil(1.5 * walls.resolution / cell)
    faces = walls.occupied & ~scipy.ndimage.binary_erosion(walls.occupied)
    if np.count_nonzero(faces) > (most := _MOST_WALL // parts**2):
        raise InputError(f"its walls should have an outline of up to {most:,} cells")
    within = (np.indices((parts, parts)).reshape(2, -1).T + 0.5) / parts @ (1, 1j)
    return walls.resolution * ((np.argwhere(faces) @ (1, 1j))[:, None] + within).ravel()


def _between(low: Array, high: Array) -> tuple[slice, ...]:
    return slice(None), *map(slice, low, high)


def _disc(radius: float) -> NDArray[np.bool_]:
    steps = np.arange(-int(radius), int(radius) + 1)
    return np.hypot(steps[:, None], steps) <= radius


def _costs(blocked: NDArray[np.bool_], tight: NDArray[np.bool_]) -> Array:
    tight = tight | scipy.ndimage.maximum_filter(blocked, 3)
    return np.select(
        [blocked, tight, scipy.ndimage.maximum_filter(tight, 5)], [BLOCKED, TIGHT, NEAR], OPEN
    )


@compiled
def _pool(
    heights: Heights,
    marks: Marks,
    doubt: float,
    offset: complex,
    scale: float,
    shape: tuple[int, int],
) -> Array:
    """Return each coarse cell's top, its floor, whether a foot fits, and its count of seen cells.

    The floor is where a foot fits, or else the top. Whether one fits may be unknown.
    A vague height gets the benefit of the `doubt`, lest noise block a way that is open.
    """
    pooled = np.full((4, *shape), np.nan)
    pooled[3] = 0.0
    for i in range(len(marks)):
        row = math.floor(offset.real + scale * (i + 0.5))
        for j in range(len(marks) if 0 <= row < shape[0] else 0):
            if marks[i, j] == Mark.UNSEEN.value:
                continue
            column, height = math.floor(offset.imag + scale * (j + 0.5)), heights[i, j]
            if not 0 <= column < shape[1]:
                continue
            pooled[3, row, column] += 1
            slack = doubt if marks[i, j] == Mark.VAGUE.value else 0.0
            if not height - slack < pooled[_TOP, row, column]:
                pooled[_TOP, row, column] = height - slack
            if marks[i, j] == Mark.FIT.value:
                pooled[_FLOOR, row, column], pooled[_FIT, row, column] = height, 1.0
            elif pooled[_FIT, row, column] != 1:
                pooled[_FLOOR, row, column] = np.fmax(pooled[_FLOOR, row, column], height + slack)
                if marks[i, j] == Mark.UNFIT.value:
                    pooled[_FIT, row, column] = 0.0
    return pooled
