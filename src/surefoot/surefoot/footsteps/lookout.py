"""What the planner knows of the ground, and the fitting of ordered steps to it."""

import math
from dataclasses import replace

import numpy as np

from surefoot.config import Config
from surefoot.errors import InputError, RunError
from surefoot.footsteps.journey import Journey
from surefoot.footsteps.overview import Overview
from surefoot.footsteps.steps import Steps
from surefoot.model.robot import Robot
from surefoot.poses import Pose, with_foot
from surefoot.signals import Footstep, GaitStatus, Mark, Phase, Side, TerrainMap, Walls

_STALE = 2.0  # [s] after which a map no longer counts
_FILLING = 0.45  # [s] of clouds, before the first map counts
_WAITING = 3.0  # [s] that an order waits for a fresh one
_PLAY = 0.7  # [sole lengths] by which an ordered step may be moved, to find a foothold


class BlindError(RunError):
    """The planner is to keep to a map, and has none."""


def check_map(terrain: TerrainMap) -> None:
    sound = terrain.heights.shape == terrain.marks.shape and terrain.marks.size
    if not (sound and 1e-3 < terrain.resolution < 1 and abs(terrain.origin) < 1e6):
        raise InputError("should have as many heights as marks, a resolution and an origin")


class Lookout:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config
        self._walls: Walls | None = None
        self._blind_since = math.inf
        self._compile()
        self.forget()

    def forget(self) -> None:
        """Drop all that was seen, as when the odometry no longer holds."""
        self._map: TerrainMap | None = None
        self._seen_since = math.inf
        self.overview = Overview(self._robot, self._config)
        if self._walls:
            self.overview.set_walls(self._walls)

    def see(self, terrain: TerrainMap) -> None:
        check_map(terrain)
        self._map, self._seen_since = terrain, min(self._seen_since, terrain.time)

    def avoid(self, walls: Walls) -> None:
        self.overview.set_walls(walls)
        self._walls = walls

    def terrain(self, status: GaitStatus, needed: bool) -> TerrainMap | None:
        """Return the map if it is fresh. An order that has long `needed` one is given up."""
        filled = self._map and self._map.time >= self._seen_since + _FILLING
        if self._map and filled and abs(status.time - self._map.time) < _STALE:
            self._blind_since = math.inf
            return self._map
        self._blind_since = min(self._blind_since, status.time) if needed else math.inf
        if status.time > self._blind_since + _WAITING:
            self._blind_since = math.inf
            raise BlindError("no map is coming; do depth clouds reach the terrain mapper?")
        return None

    def place(self, status: GaitStatus, steps: tuple[Footstep, ...]) -> tuple[Footstep, ...] | None:
        """Return the steps on their footholds, or None if one of them has none."""
        if self._map is None:
            return None
        on_map, feet, placed = Steps(self._robot, self._config, self._map), status.feet, []
        play, shift = round(_PLAY * 2 * self._robot.sole_corner.real / self._map.resolution), 0j
        for step in steps:
            wanted = step.pose.shifted(shift)
            if step.care < 1:
                found = on_map.level(feet, step)
            elif found := on_map.careful(
                feet, step.side, wanted, play * bool(step.velocity.any()) or 1
            ):
                found, shift = replace(found, velocity=step.velocity), found.pose.xy - step.pose.xy
            if found is None:
                return None
            placed.append(found)
            feet = with_foot(feet, step.side, found.pose)
        return tuple(placed)

    def _compile(self) -> None:
        """Plan a little on level ground, so that no kernel is compiled or loaded within a tick."""
        robot, cells, resolution = self._robot, 60, self._config.terrain.resolution
        layers = np.zeros((cells, cells), np.float32), np.full((cells, cells), Mark.FIT, np.uint8)
        terrain = TerrainMap(0.0, -cells * resolution * (0.5 + 0.5j), resolution, *layers)
        status = standing(robot)
        journey = Journey(robot, self._config, Overview(robot, self._config), Pose(resolution + 0j))
        journey.steps(status, terrain)
        journey.think(100)
        on_map = Steps(robot, self._config, terrain)
        on_map.level(status.feet, status.step)
        on_map.careful(status.feet, status.step.side, status.step.pose)


def standing(robot: Robot) -> GaitStatus:
    """Return the status of a robot that stands at the origin."""
    feet = Pose(0.5j * robot.stance_width), Pose(-0.5j * robot.stance_width)
    return GaitStatus(
        time=0.0,
        phase=Phase.STAND,
        remaining=0.0,
        step_count=0,
        step=Footstep(Side.RIGHT, feet[Side.RIGHT], np.zeros(3)),
        feet=feet,
        com=0j,
        dcm=0j,
        zmp=0j,
        dcm_error=0j,
        stumbling=False,
        settled=True,
    )
