"""The postures that the legs allow: how low and how high, and how far the base may turn there.

Each is tried by inverse kinematics, with the soles flat and the CoM above them. An ankle's range
most often ends a squat. A forward lean moves the hips back and relieves it, so the deeper a squat
is, the more lean it needs.
"""

import functools
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.memo import remembered
from surefoot.core.signals import Array, Side
from surefoot.robot.model.robot import Robot

_STEP = 0.02  # [leg lengths] between two heights
_DEEPEST = 0.7  # [leg lengths]
_TURN, _MOST_TURN = 0.05, 1.0  # [rad] between two angles, and the greatest
_ROOM = 0.06  # [rad] that each joint keeps from its limits
_LEAST_BEND = 0.4  # share of a knee's standing angle
_TORQUE_USE = 0.8  # share of a limit; the rest is for balance
_STRIDE = 0.1  # [leg lengths] by which a foot is behind the CoM, or ahead of it, in a low walk
_ITERATIONS, _TOLERANCE = 12, 2e-3
_SOLE_WEIGHTS = np.array([1.0, 0.01, 1.0, 1.0, 1.0, 0.01])  # a leg of five joints yields in these


class Squats(NamedTuple):
    """The base's `heights` from the crouch [m], rising, with the `least` and `most` pitch at each.

    `roll` and `yaw` are the most to either side, at the height of the crouch [rad].
    """

    heights: Array
    least: Array
    most: Array
    roll: float
    yaw: float

    def seen_from(self, height: float) -> "Squats":
        """Return them from this far above the crouch, to which the robot is known to rise."""
        heights = self.heights - height
        heights[-1] = max(heights[-1], 0.0)
        return self._replace(heights=heights)


@functools.lru_cache(maxsize=16)
def squats(robot: Robot, walking: bool, tilt: float) -> Squats:
    """Return those of a robot that stands, or walks, with its base tilted by `tilt` at most."""
    inputs = [*robot.stamp, repr((walking, tilt))]
    rows, roll, yaw = remembered(inputs, lambda: _survey(_Legs(robot, walking), tilt))
    heights, least, most = np.array(sorted(rows)).T.copy()
    return Squats(heights, least, most, roll, yaw)


def _survey(legs: "_Legs", tilt: float) -> tuple[list[tuple[float, ...]], float, float]:
    """Each range of pitch is sought from the one before, inward from a turn beyond its ends."""
    level = -legs.limit(1, -1, tilt), legs.limit(1, 1, tilt)
    rows, step = [(0.0, *level)], _STEP * legs.robot.leg_length
    for way in (-1, 1)[: 2 - legs.walking]:
        legs.restart()
        least, most = level
        for height in (way * step * np.arange(1, _DEEPEST / _STEP)).tolist():
            tried = np.arange(least - _TURN, most + 1.5 * _TURN, _TURN).round(6)
            tried = tried[abs(tried) < tilt + 1e-6].tolist()
            ends = [legs.first(height, pitches) for pitches in (tried, tried[::-1])]
            if np.isnan(ends).any():
                break
            least, most = ends
            rows.append((height, least, most))
    roll = min(legs.limit(0, way, tilt) for way in (1, -1))
    return list(rows), roll, min(legs.limit(2, way, _MOST_TURN) for way in (1, -1))


class _Legs:
    """In a walk, each leg has to bear the whole weight, at either end of a short stride."""

    def __init__(self, robot: Robot, walking: bool) -> None:
        self.robot, self.walking = robot, walking
        self._data, self._joints = robot.model.createData(), np.array(robot.leg_joints)
        self._free = np.r_[:2, 6 + self._joints]
        lower, upper = robot.position_limits
        self._lower = np.minimum(lower + _ROOM, robot.crouch.joints - 1e-3)
        self._upper = np.maximum(upper - _ROOM, robot.crouch.joints + 1e-3)
        self._gears = np.hstack([np.zeros((len(robot.gears), 6)), robot.gear_matrix])
        self.restart()

    def restart(self) -> None:
        self._q = self.robot.crouch.configuration.copy()

    def limit(self, axis: int, way: int, most: float) -> float:
        """Return how far the base can turn about one axis, at the height of the crouch."""
        self.restart()
        angle = 0.0
        while angle + _TURN < most + 1e-9 and self.allow(
            0.0, way * (angle + _TURN) * np.eye(3)[axis]
        ):
            angle += _TURN
        return angle

    def first(self, height: float, pitches: list[float]) -> float:
        """Return the first of these that is allowed, or NaN."""
        return next((it for it in pitches if self.allow(height, (0.0, it, 0.0))), np.nan)

    def allow(self, height: float, angles: Array | tuple[float, float, float]) -> bool:
        robot, q = self.robot, self._q.copy()
        R = pin.rpy.rpyToMatrix(*angles)
        q[2], q[3:7] = robot.crouch.configuration[2] + height, pin.Quaternion(R).coeffs()
        for _ in range(_ITERATIONS):
            error, J = self._misfit(q)
            J[:, :3] = J[:, :3] @ R.T  # for a move along the world's axes
            move = np.linalg.lstsq(J[:, self._free], -error, rcond=1e-4)[0]
            move *= 0.5 / max(abs(move).max(), 0.5)
            q[:2] += move[:2]
            q[7 + self._joints] += move[2:]
            if abs(move).max() < _TOLERANCE:
                break
        if abs(error).max() > 2 * _TOLERANCE or not self._is_bent(q[7:]):
            return False
        self._q = q
        within = (self._lower <= q[7:]) & (q[7:] <= self._upper)
        return bool(within.all()) and self._is_strong_enough(q)

    def _misfit(self, q: Array) -> tuple[Array, Array]:
        robot, model, data = self.robot, self.robot.model, self._data
        rows = [pin.jacobianCenterOfMass(model, data, q)[:2], self._gears]
        errors = [data.com[0][:2] - (robot.bearing.offset.real, 0.0)]
        errors.append(robot.gear_matrix @ (q[7:] - robot.crouch.joints))
        for side, frame in zip(Side, robot.sole_frames, strict=True):
            sole = pin.updateFramePlacement(model, data, frame)
            ahead = self.walking * _STRIDE * robot.leg_length
            off = sole.translation - side.sign * np.array([ahead, robot.stance_width / 2, 0.0])
            errors.append(_SOLE_WEIGHTS * np.r_[off, pin.log3(sole.rotation)])
            J = pin.getFrameJacobian(model, data, frame, pin.LOCAL_WORLD_ALIGNED)
            rows.append(_SOLE_WEIGHTS[:, None] * J)
        return np.concatenate(errors), np.vstack(rows)

    def _is_bent(self, positions: Array) -> bool:
        return all(
            (
                (positions[leg.knees] - leg.straight)
                / (self.robot.crouch.joints[leg.knees] - leg.straight)
            ).min()
            > _LEAST_BEND * (not self.walking)
            for leg in self.robot.legs
        )

    def _is_strong_enough(self, q: Array) -> bool:
        robot, model, data = self.robot, self.robot.model, self._data
        torques = pin.computeGeneralizedGravity(model, data, q).copy()
        for frame in robot.sole_frames:
            J = pin.computeFrameJacobian(model, data, q, frame, pin.LOCAL_WORLD_ALIGNED)
            torques -= robot.weight / (2 - self.walking) * (J[2] - robot.bearing.offset.real * J[4])
        use = abs(torques[6:]) / robot.torque_limits
        return max(use[[leg.hip, *leg.knees]].max() for leg in robot.legs) < _TORQUE_USE
