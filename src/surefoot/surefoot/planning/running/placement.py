"""Foot placement in a run: each foot lands where its stance will end at the wanted speed."""

import math

from surefoot.core.compiled import Struct, compiled
from surefoot.core.poses import Feet, Pose, Room, heading, outward, slid, with_foot, within
from surefoot.planning.running.centroidal import after
from surefoot.planning.running.strides import RunningStride
from surefoot.robot.model.reach import Reach
from surefoot.robot.model.robot import Robot

_REACH = Room(-0.15 + 0.01j, 0.5 + 0.4j)  # [leg lengths] from the CoM, with y outward
_AIMING = 60.0  # [1/s] at which a landing follows the place that is wanted
_COMMITTED = 0.01, 0.03  # [s] before a landing: from when it stays, and until when it moves freely


class FootPlacement(Struct):
    """In flight, the CoM's place over the next foot is free, so u is the only state that is left.
    One foothold then takes back all of its error, which is a deadbeat law.
    The last step of a run is put under the walk's capture point.
    """

    feet: Feet  # where each foot is, or will land
    _aimed: tuple[bool, bool]
    _reach: Room
    _clearance: Reach
    _edge: float
    _omega: float

    def __init__(self, robot: Robot) -> None:
        self._reach = Room(robot.leg_length * _REACH.low, robot.leg_length * _REACH.high)
        self._clearance = Reach(robot)
        self._edge, self._omega = robot.cop_region.offset.imag, robot.omega

    @compiled
    def stand(self, side: int, foot: Pose) -> None:
        self.feet = with_foot(self.feet, side, foot)
        self._aimed = with_foot(self._aimed, side, False)

    @compiled
    def centre(self, side: int, foot: Pose) -> complex:
        """Return the middle of a foot's admissible CoP region across it."""
        return foot.xy + outward(side, 1j * self._edge) * heading(foot.yaw)

    @compiled
    def foothold(
        self, side: int, com: complex, speed: complex, step: RunningStride, then: RunningStride
    ) -> complex:
        """Return the place for a `step`, given the CoM and its u as that lands."""
        axis = heading(step.landing.pose.yaw)
        if step.stance.leaps:
            error = then.speed / axis - after(then.response, 0j, speed / axis)[1]
            ahead = -error / then.response.speed[0] - outward(side, 1j * self._edge)
        else:
            ahead = (speed / self._omega - step.landing.capture) / axis
        return com + axis * outward(side, within(self._reach, outward(side, ahead)))

    @compiled
    def through(
        self, side: int, com: complex, speed: complex, stride: RunningStride
    ) -> tuple[complex, complex]:
        """Return the CoM and its u at the end of this foot's coming stance."""
        foot = self.feet[side]
        centre, axis = self.centre(side, foot), heading(foot.yaw)
        place, speed = after(stride.response, (com - centre) / axis, speed / axis)
        return centre + axis * place, axis * speed

    @compiled
    def aim(self, side: int, spot: complex, step: RunningStride, due: float, dt: float) -> Pose:
        """Move a foot's landing toward a spot, on the ground that goes on from the other foot."""
        planned, room, _ = step.landing
        axis, ground = heading(planned.yaw), self.feet[1 - side]
        beside = outward(side, (spot - ground.xy) / axis)
        least = self._clearance.detour(beside.real, planned.yaw - ground.yaw)[0]
        spot += axis * outward(side, 1j * max(least - beside.imag, 0.0))
        spot = planned.xy + axis * within(room, (spot - planned.xy) / axis)
        if self._aimed[side]:
            freedom = (due - _COMMITTED[0]) / (_COMMITTED[1] - _COMMITTED[0])
            share = -math.expm1(-_AIMING * dt) * min(max(freedom, 0.0), 1.0)
            spot = self.feet[side].xy + share * (spot - self.feet[side].xy)
        landing = Pose(spot, slid(ground, spot - ground.xy).z, planned.yaw, ground.slope)
        self.feet = with_foot(self.feet, side, landing)
        self._aimed = with_foot(self._aimed, side, True)
        return landing
