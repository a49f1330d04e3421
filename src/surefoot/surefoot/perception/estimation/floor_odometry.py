"""Odometry for a robot that is not on its feet."""

import math

import numpy as np
import pinocchio as pin
import scipy

from surefoot.core.signals import Array
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.outline import outline
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.skin import skin

_TOLERANCE = 0.04  # [leg lengths] of a mesh's outline
_TOUCHING = 0.015  # [leg lengths] above the lowest point, at which another counts by 1/e
_GRIPPING = 0.05  # [s] for which the accelerometer is believed
_FLIGHT = 2.7  # [1/ω] at the start of a fall, in which nothing grips
_SLIP = 0.03  # [leg lengths × ω] at which a point counts for half
_SINKING = 0.1  # [s] in which the lowest point is brought to the floor


class FloorOdometry:
    """The lowest points of the body are on the floor, and some of them do not slip.

    The accelerometer tells which, and as the robot goes down it alone counts.
    Places are those of the IMU.
    """

    def __init__(self, robot: Robot) -> None:
        self._model, self._data = robot.model, robot.model.createData()
        self._touching = _TOUCHING * robot.leg_length
        self._slip = _SLIP * robot.leg_length * robot.omega
        self._flight = _FLIGHT / robot.omega
        points, bodies, radii = [], [], []
        for solid in skin(robot):
            corners, radius = outline(solid.shape, _TOLERANCE * robot.leg_length)
            T = link_frame(robot.model, solid.shape.link).placement
            points.append(corners @ T.rotation.T + T.translation)
            bodies += [solid.body] * len(corners)
            radii += [radius * (solid.shape.kind != "mesh")] * len(corners)
        # Each row has a point in the four columns of its body, so that one product places all.
        placed = np.zeros((len(bodies), robot.model.njoints, 4))
        placed[range(len(bodies)), bodies] = np.c_[np.vstack(points), np.ones(len(bodies))]
        self._points = scipy.sparse.csr_array(placed.reshape(len(bodies), -1))
        self._radii = np.array(radii)
        self.restart(0.0)

    def restart(self, floor: float) -> None:
        """A `floor` that is not a number is wherever the robot lies."""
        self._floor, self._fallen_for = floor, 0.0
        self._before: Array | None = None

    def update(
        self, q: Array, origin: Array, motion: Array, acceleration: Array, dt: float, falling: bool
    ) -> None:
        """Move on the position and the velocity, which are the rows of `motion`.

        `q` has the base at zero, where its `origin` is that far from the IMU.
        """
        pin.forwardKinematics(self._model, self._data, q)
        frames = np.array([T.homogeneous for T in self._data.oMi])
        points = self._points @ frames[:, :3].transpose(0, 2, 1).reshape(-1, 3) + origin
        before, self._before = self._before, points
        heights = points[:, 2] - self._radii
        if math.isnan(self._floor):
            self._floor = motion[0, 2] + heights.min()
        if before is None:
            return
        motion[1] += dt * acceleration
        grips = (before - points) / dt  # the velocity that each point implies, if it is at rest
        slips = np.square(grips - motion[1]).sum(axis=1) / self._slip**2
        weights = np.exp((heights.min() - heights) / self._touching) / (1 + slips)
        gripping = weights @ grips / weights.sum()
        self._fallen_for = self._fallen_for + dt if falling else 0.0
        if not 0 < self._fallen_for < self._flight:
            motion[1] -= math.expm1(-dt / _GRIPPING) * (gripping - motion[1])
        motion[0] += dt * motion[1]
        motion[0, 2] -= math.expm1(-dt / _SINKING) * (self._floor - heights.min() - motion[0, 2])
