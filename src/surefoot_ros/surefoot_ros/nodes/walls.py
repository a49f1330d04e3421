"""Nav2's occupancy grid, as walls in the odometry frame."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from nav_msgs.msg import OccupancyGrid

from surefoot.core.poses import Pose, compose, relative
from surefoot.core.signals import Walls
from surefoot_ros.conversions import flattened
from surefoot_ros.grids import from_occupancy_grid
from surefoot_ros.nodes.localisation import Localisation
from surefoot_ros.nodes.managed import ManagedNode

_PERIOD = 1.0  # [s]
_MOVED, _TURNED = 0.03, 0.005  # [m], [rad] by localisation, for the walls to be placed anew


class _Grid(NamedTuple):
    frame: str
    walls: Walls


class WallListener:
    """A grid follows its frame in tf, unless the robot carries that frame along."""

    def __init__(
        self, node: ManagedNode, localisation: Localisation, avoid: Callable[[Walls], None]
    ) -> None:
        self._localisation, self._avoid = localisation, avoid
        self._followed: _Grid | None = None
        self._newest: _Grid | None = None
        self._placed = Pose()
        node.hear("map", self._on_grid)
        place = node.guarded("map", lambda _: self._update())
        node.every(_PERIOD, lambda: place(None))

    def _on_grid(self, message: OccupancyGrid) -> None:
        self._newest = _Grid(message.header.frame_id, from_occupancy_grid(message))
        if self._localisation.knows(message.header.frame_id):
            self._update()

    def _update(self) -> None:
        """A new grid waits for its frame. If it is then refused, the last one stays."""
        if not (grid := self._newest or self._followed):
            return
        place, self._newest = flattened(self._localisation.place(grid.frame))._replace(z=0.0), None
        move = relative(self._placed, place)
        if grid is not self._followed or abs(move.xy) > _MOVED or abs(move.yaw) > _TURNED:
            self._avoid(replace(grid.walls, origin=compose(place, grid.walls.origin)))
            self._placed = place
            self._followed = None if self._localisation.is_carried(grid.frame) else grid
