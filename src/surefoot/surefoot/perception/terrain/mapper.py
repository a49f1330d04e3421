"""Elevation mapping: from depth clouds and estimated states to the map."""

import bisect
import math
from collections import deque

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from surefoot.core.compiled import compiled
from surefoot.core.errors import InputError, unknown
from surefoot.core.signals import Array, Cloud, ManipulationStatus, SafetyStatus, State, TerrainMap
from surefoot.core.stage import Stage
from surefoot.perception.terrain.elevation import ElevationGrid
from surefoot.perception.terrain.marking import mark
from surefoot.robot.config import Config
from surefoot.robot.model.bulk import bulk, stature
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.robot import Robot

MAX_POINTS = 2_500_000
MAX_DELAY = 1.0  # [s]
_USED_POINTS = 30_000  # of a larger cloud, so many are drawn
_EARLY = 0.005  # [s] by which a cloud may be ahead of the newest state
_FARTHEST = 100.0  # [m]
_HELD = 0.9  # [distances between the hands] from their middle, within which is what they hold
# Shares of the leg's length.
_BODY_MARGIN = 0.04
_HEADROOM = 0.08  # above the robot's top; what is higher is a ceiling
_UNDERFOOT = 0.16  # around the soles, where the legs hide the ground that the robot starts on


class TerrainMapper(Stage):
    """Places each cloud by the state that was estimated at its time, while the robot balances."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config, self._data = robot, config.terrain, robot.model.createData()
        self._boxes = bulk(robot).boxes + _BODY_MARGIN * robot.leg_length * np.array([[-1], [1]])
        self._states: deque[State] = deque(maxlen=round(MAX_DELAY / config.control.period) + 1)
        self._headroom = stature(robot) - robot.com_height + _HEADROOM * robot.leg_length
        self._rng, self.balancing = np.random.default_rng(0), True
        self._compile()
        self.reset()

    @property
    def time(self) -> float:
        """That of the newest state."""
        return self._states[-1].time if self._states else -math.inf

    def reset(self) -> None:
        self._grid: ElevationGrid | None = None
        self._states.clear()
        self._holding = False

    def on_safety_status(self, safety: SafetyStatus) -> None:
        """A robot that does not balance may be carried, and then its odometry no longer holds."""
        self.balancing = safety.mode.balancing
        if not self.balancing:
            self.reset()

    def on_manipulation_status(self, status: ManipulationStatus) -> None:
        self._holding = bool(status.phase)

    def track(self, state: State) -> None:
        if self.balancing:
            self._states.append(state)

    def update(self, cloud: Cloud) -> TerrainMap:
        """Return the map with this cloud in it. A cloud that cannot be used raises `InputError`."""
        points, q = self._usable_points(cloud), self._configuration_at(cloud.time)
        config, leg, state = self._config, self._robot.leg_length, self._states[-1]
        pin.forwardKinematics(self._robot.model, self._data, q)
        frame = link_frame(self._robot.model, cloud.link)
        T_odom_link = self._data.oMi[frame.parentJoint] * frame.placement
        points = points @ T_odom_link.rotation.T + T_odom_link.translation
        bodies = np.array([T.inverse().homogeneous for T in self._data.oMi.tolist()[1:]])
        points = points[_clear_of(points, bodies, self._boxes)]
        points = points[points[:, 2] < state.com_height + self._headroom]
        if self._holding:
            points = self._clear_of_load(points)

        # The sensor is taken to be on the trunk, wherever the frame of its points lies.
        trunk = state.com.real, state.com.imag, state.com_height + leg / 2
        squares = np.maximum(((points - trunk) ** 2).sum(axis=1), leg**2)
        grid = self._grid = self._grid or self._start(state)
        grid.follow(state.com)
        grid.fuse(points, (config.depth_noise * squares) ** 2)
        layers = mark(self._robot, config, grid.heights, grid.variances)
        return TerrainMap(cloud.time, grid.origin, grid.resolution, *layers)

    def _clear_of_load(self, points: Array) -> Array:
        frames = [(link_frame(self._robot.model, it.link), it.pose) for it in self._robot.hands]
        left, right = (
            (self._data.oMi[frame.parentJoint] * frame.placement).act(pose[:3, 3])
            for frame, pose in frames
        )
        distances = np.linalg.norm(points - (left + right) / 2, axis=1)
        return points[distances > _HELD * np.linalg.norm(left - right)]

    def _start(self, state: State) -> ElevationGrid:
        grid = ElevationGrid(self._config.resolution, self._config.cells)
        grid.follow(state.com)
        corner = self._robot.sole_corner + _UNDERFOOT * self._robot.leg_length * (1 + 1j)
        for foot, touching in zip(state.feet, state.contact, strict=True):
            if touching:
                grid.assume(foot, corner, (self._config.roughness / 4) ** 2)
        return grid

    def _usable_points(self, cloud: Cloud) -> Array:
        points, links = cloud.points, self._robot.urdf.links
        if cloud.link not in links:
            raise InputError(f"frame: {unknown('link', cloud.link, links)}")
        if points.ndim != 2 or points.shape[1] != 3 or len(points) > MAX_POINTS:
            raise InputError(f"points: should be up to {MAX_POINTS:,} × 3, not {points.shape}")
        if len(points) > _USED_POINTS:
            points = points[self._rng.integers(len(points), size=_USED_POINTS)]
        distances = abs(points).max(axis=1)  # some drivers give zeros for no return
        return points[(distances > 0) & (distances < _FARTHEST)].astype(float)

    def _configuration_at(self, time: float) -> Array:
        states = self._states
        if not (
            states and max(states[0].time, self.time - MAX_DELAY) <= time <= self.time + _EARLY
        ):
            raise InputError(
                f"time: {time:.3f} s is not within {MAX_DELAY:g} s before the robot's, "
                f"{self.time:.3f} s; do they share a clock?"
            )
        index = min(bisect.bisect_left(states, time, key=lambda state: state.time), len(states) - 1)
        before, after = states[max(index - 1, 0)], states[index]
        share = min((time - before.time) / (after.time - before.time or 1.0), 1.0)
        return pin.interpolate(self._robot.model, before.configuration, after.configuration, share)

    def _compile(self) -> None:
        """Run every kernel once, so that the first cloud does not wait for that."""
        grid, points = ElevationGrid(self._config.resolution, 8), np.zeros((2, 3))
        _clear_of(points, np.zeros((len(self._boxes), 4, 4)), self._boxes)
        grid.fuse(points, np.ones(2))
        mark(self._robot, self._config, grid.heights, grid.variances)


@compiled
def _clear_of(points: Array, bodies: Array, boxes: Array) -> NDArray[np.bool_]:
    """Return which points lie in no box. `bodies` are the transforms into the boxes' frames."""
    clear = np.ones(len(points), np.bool_)
    for k, (x, y, z) in enumerate(points):
        for body in range(len(boxes)):
            for axis in range(3):
                along = bodies[body, axis, 0] * x + bodies[body, axis, 1] * y
                along += bodies[body, axis, 2] * z + bodies[body, axis, 3]
                if not boxes[body, 0, axis] < along < boxes[body, 1, axis]:
                    break
            else:
                clear[k] = False
                break
    return clear
