"""The slope of the ground under each foot, from how its sole lies."""

import math

from surefoot.core.compiled import compiled, dot
from surefoot.core.signals import Array, Points
from surefoot.perception.estimation.kinematics import Kinematics, laid_flat
from surefoot.robot.model.robot import Robot

_LOADED = 0.2  # [weight]
_INSIDE = 0.85  # share of the sole; further out, the pressure may be that of an edge
_AT_REST = 0.3  # [rad/s]
_FILTER = 0.015  # [s]
_LEVEL = 0.03  # a lesser slope may be an error of the IMU, or of the encoders' zeros
_GIVE = 0.08  # by which soft ground may let a sole tilt, with the pressure on its edge


class SlopeObserver:
    """A sole lies flat if it bears weight well inside its edges, and does not turn.

    A foot in the air keeps its last slope. One that cannot roll measures none across itself.
    """

    def __init__(self, robot: Robot, body: Kinematics) -> None:
        self._body, self._least_force = body, _LOADED * robot.weight
        self._sole = robot.sole_corner, robot.rolls_ankles

    def update(self, wrenches: Array, footprints: Array, dt: float) -> None:
        """Update the body's gradients, and move the filter's `footprints` as they then lie."""
        body = self._body
        _update(
            body.gradients, footprints, body.soles, wrenches, self._least_force, *self._sole, dt
        )


@compiled
def _update(
    gradients: Points,
    footprints: Array,
    soles: Array,
    wrenches: Array,
    least_force: float,
    corner: complex,
    rolls: bool,
    dt: float,
) -> None:
    for side in range(2):
        R, spin, before = soles[side], soles[side, :, 3], gradients[side]
        force, torque = wrenches[6 * side : 6 * side + 3], wrenches[6 * side + 3 : 6 * side + 6]
        load = dot(force, R[:, 2])
        along, across = dot(torque, R[:, 1]) / corner.real, dot(torque, R[:, 0]) / corner.imag
        off_centre = max(abs(along), abs(across)) / max(load, least_force)
        if load < least_force or off_centre > _INSIDE or abs(dot(spin, R[:, 1])) > _AT_REST:
            continue
        if not rolls:
            measured = R[2, 0] / complex(R[0, 0], -R[1, 0])
        elif abs(dot(spin, R[:, 0])) < _AT_REST:
            measured = -complex(R[0, 2], R[1, 2]) / R[2, 2]
        else:
            continue
        give = _GIVE * off_centre
        if abs(measured) < _LEVEL + give and abs(before) < _LEVEL:
            measured = 0j
        elif abs(measured - before) < give:
            continue
        after = before - math.expm1(-dt / _FILTER) * (measured * (abs(measured) > _LEVEL) - before)
        gradients[side] = after if abs(after) > _LEVEL / 100 else 0j
        old, new = laid_flat(R, before, corner.real)[1], laid_flat(R, after, corner.real)[1]
        for axis in range(3):
            footprints[side, axis] += new[axis] - old[axis]
