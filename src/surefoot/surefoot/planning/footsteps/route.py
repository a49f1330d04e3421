"""Footsteps that the user has placed."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from surefoot.core.errors import InputError, RunError
from surefoot.core.poses import Pose, compose, midpoint, relative, with_foot, wrap
from surefoot.core.signals import Footstep, GaitStatus, Phase, Side
from surefoot.planning.footsteps.speed import SpeedLimits
from surefoot.robot.config import Config
from surefoot.robot.model.reach import Reach
from surefoot.robot.model.robot import Robot

MAX_STEPS = 1000
_OFF_COURSE = 0.1  # [leg lengths] between a foot and its place
_CATCH_UP, _TURN_UP = 0.05, 0.05  # [leg lengths], [rad] of a correction that one step takes up
_TOE_IN = 0.15  # [rad]
_SLACK = 1.05  # the first step is judged from where a foot happens to stand

Placement = tuple[Side, Pose]


class UnreachableError(InputError):
    """A footstep cannot be taken from the one before."""


class OffCourseError(RunError):
    """A foot landed elsewhere, as when balance has had to move it."""


class Route:
    """Starts from a stand. `relative` placements are seen from between the soles at that time."""

    def __init__(
        self, robot: Robot, config: Config, placements: Sequence[Placement], relative: bool
    ) -> None:
        if not 0 < len(placements) <= MAX_STEPS:
            raise InputError(f"footsteps: needs 1 to {MAX_STEPS}, not {len(placements)}")
        self._robot, self._step_time = robot, config.gait.step_time
        self._limits = SpeedLimits(config, config.planner.placed_speed)
        self._flat_speed = config.planner.flat_speed
        self._reach = Reach(robot, config.gait.extra_clearance)
        self._placements, self._relative = list(placements), relative  # where the feet aim
        self._wanted: Callable[[int], Pose] | None = None  # where they should, once that has moved
        self._first_count: int | None = None
        self.taken = 0  # footsteps that have landed
        for index, (_, pose) in enumerate(placements):
            if not all(map(math.isfinite, pose.flat())):
                raise InputError(f"footstep {index}: should be finite")
        for index, ((before, stance), (side, pose)) in enumerate(itertools.pairwise(placements), 1):
            if side is before:
                raise UnreachableError(f"footstep {index}: the feet must take turns")
            self._check(index, stance, side, pose)

    @property
    def finished(self) -> bool:
        return self.taken == len(self._placements)

    def follow(self, wanted: Callable[[int], Pose]) -> None:
        """Keep to places that may move, as localisation corrects. The steps catch up gradually."""
        self._wanted = wanted

    def track(self, status: GaitStatus) -> None:
        """Begin once the robot stands, and from then on count the footsteps that land."""
        if self._first_count is None:
            if status.phase is Phase.STAND:
                self._begin(status)
            return
        if status.stumbling and status.phase is not Phase.DOUBLE_SUPPORT:
            raise OffCourseError(
                f"after {self.taken} footsteps, the robot had to step out of a push"
            )
        landed = status.step_count - self._first_count - (status.phase is Phase.SINGLE_SUPPORT)
        if (landed := min(landed, len(self._placements))) > self.taken:
            side, pose = self._placements[landed - 1]
            if self._wanted and landed == len(self._placements):
                pose = self._wanted(landed - 1)
            miss = abs(status.feet[side].xy - pose.xy)
            if miss > _OFF_COURSE * self._robot.leg_length:
                raise OffCourseError(f"footstep {landed - 1}: landed {miss:.2f} m from its place")
            self.taken = landed

    def ahead(self, status: GaitStatus, count: int) -> list[Footstep]:
        """Return up to `count` of the footsteps that have not lifted off, on level ground."""
        if self._first_count is None:
            return []
        ground, first = status.feet[status.step.side].z, status.step_count - self._first_count
        if self._wanted:
            self._catch_up(self._wanted, range(first, min(first + count, len(self._placements))))
        steps, feet = [], status.feet
        for side, pose in self._placements[first : first + count]:
            speed = self._speed(relative(feet[side.other], pose).xy.real)
            steps.append(Footstep(side, Pose(pose.xy, ground, pose.yaw), np.array([speed, 0, 0])))
            feet = with_foot(feet, side, pose)
        return steps

    def ends_within(self, status: GaitStatus, count: int) -> bool:
        """Whether its last footstep is in the air, or among so many after that one."""
        if self._first_count is None:
            return False
        return status.step_count - self._first_count + count >= len(self._placements)

    def _speed(self, length: float) -> float:
        """A step that is too long for flat feet rolls, as in a walk at its speed."""
        speed = length / self._step_time
        return speed * (speed > self._flat_speed)

    def _catch_up(self, wanted: Callable[[int], Pose], steps: range) -> None:
        """Take each step as it was placed from the one before, and a little toward its place."""
        most = _CATCH_UP * self._robot.leg_length
        for index in filter(None, steps):  # the first keeps the aim with which it was checked
            place = wanted(index)
            aim = compose(self._placements[index - 1][1], relative(wanted(index - 1), place))
            way, turn = place.xy - aim.xy, min(max(wrap(place.yaw - aim.yaw), -_TURN_UP), _TURN_UP)
            aim = Pose(aim.xy + way * most / max(abs(way), most), aim.z, aim.yaw + turn)
            self._placements[index] = self._placements[index][0], aim

    def _begin(self, status: GaitStatus) -> None:
        if wanted := self._wanted:
            self._placements = [(side, wanted(i)) for i, (side, _) in enumerate(self._placements)]
        if self._relative:
            origin = midpoint(status.feet)
            self._placements = [(side, compose(origin, pose)) for side, pose in self._placements]
        side, pose = self._placements[0]
        self._check(0, status.feet[side.other], side, pose)
        self._first_count = status.step_count

    def _check(self, index: int, stance: Pose, side: Side, pose: Pose) -> None:
        """A step may be as long, wide or turned as those of a walk at the speed limits."""
        xy, _, yaw, _ = relative(stance, pose)
        xy, yaw = side.outward(xy), side.sign * yaw
        if yaw < -_TOE_IN:
            raise UnreachableError(f"footstep {index}: toes in by {-yaw:.2f} rad, over {_TOE_IN}")
        if xy.imag < (least := self._reach.min_width(yaw)):
            raise UnreachableError(
                f"footstep {index}: lands {xy.imag:.2f} m outside the other foot; needs {least:.2f}"
            )
        # The leading foot opens by two steps' worth, and the trailing one only closes.
        spread = max(xy.imag - self._robot.stance_width, 0.0)
        velocity = np.array([xy.real, spread / 2, max(yaw, 0.0) / 2]) / self._step_time
        allowed = self._limits.clamp(velocity, _SLACK)
        allowed[0] = min(allowed[0], self._robot.longest_stride / self._step_time)
        if not np.allclose(allowed, velocity):
            along, beside, turn = allowed * self._step_time * (1, 2, 2)
            raise UnreachableError(
                f"footstep {index}: too far from the other foot; that way, the most is "
                f"about {along:.2f} m ahead and {beside + self._robot.stance_width:.2f} m beside, "
                f"turned by {abs(turn):.2f} rad"
            )
