"""The walk as markers for rviz2."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import scipy
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from surefoot.core.poses import Feet, Pitch, Pose, heading, slid
from surefoot.core.signals import FootstepPlan, GaitStatus, Phase, Side, State
from surefoot.planning.patterns.swing import SwingPath
from surefoot.robot.config import Config
from surefoot.robot.model.gait_shape import GaitShape
from surefoot.robot.model.robot import Robot
from surefoot_ros.conversions import header, to_pose

_COLOURS = {
    "planned footsteps": (0.0, 0.45, 0.7),
    "adjusted footstep": (0.9, 0.6, 0.0),
    "support polygon": (0.0, 0.62, 0.45),
    "CoM": (0.95, 0.9, 0.25),
    "ZMP": (0.0, 0.62, 0.45),
    "capture point": (0.8, 0.47, 0.65),
    "swing path": (0.9, 0.6, 0.0),
    "contact forces": (0.84, 0.37, 0.0),
}
_LINE, _BALL = 0.008, 0.05  # [leg lengths]
_SWING_POINTS = 24
_ALOFT = Phase.SINGLE_SUPPORT, Phase.FLIGHT  # in which the latest step is in the air


class Markers:
    """Each kind has a namespace, which rviz2 offers as a check box."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._gait = robot, config.gait
        self._status: GaitStatus | None = None
        self._grounded: Feet | None = None  # the feet before the latest lift-off
        self._plan: FootstepPlan | None = None
        self._earlier: FootstepPlan | None = None  # the last plan from before that lift-off

    def on_status(self, status: GaitStatus) -> None:
        self._status = status
        if status.phase is not Phase.SINGLE_SUPPORT:
            self._grounded = status.feet

    def on_plan(self, plan: FootstepPlan) -> None:
        if self._plan and self._plan.origin.step_count != plan.origin.step_count:
            self._earlier = self._plan
        self._plan = plan

    def draw(self, state: State, balancing: bool) -> list[Marker]:
        """Return every marker. Those with nothing to show are deletions."""
        ground = min(foot.z for foot in state.feet)
        status = self._status if balancing else None
        swinging = status if status and status.phase in _ALOFT else None
        markers = [
            self._lines("planned footsteps", map(self._outline, self._planned(status))),
            self._lines(
                "adjusted footstep", [self._outline(swinging.step.pose)] if swinging else []
            ),
            self._lines("support polygon", self._support(state)),
            self._lines("swing path", self._swing(swinging)),
            self._ball("CoM", Pose(state.com, state.com_height)),
            self._ball("ZMP", Pose(state.zmp, ground)),
            self._ball("capture point", Pose(state.dcm, ground)),
            *(self._force(side, state) for side in Side),
        ]
        for marker in markers:
            marker.header = header(0.0)  # the latest transform will do
        return markers

    def _planned(self, status: GaitStatus | None) -> list[Pose]:
        """Return the steps yet to land, the one in the air as it was planned before it lifted."""
        if status is None or status.phase is Phase.STAND:
            return []
        landed = status.step_count - (status.phase in _ALOFT)
        steps = {
            plan.origin.step_count + index: step.pose
            for plan in filter(None, (self._earlier, self._plan))
            for index, step in enumerate(plan.steps[: None if plan is self._plan else 1])
            if plan.origin.time <= status.time and plan.origin.step_count <= status.step_count
        }
        return [pose for index, pose in steps.items() if index >= landed]

    def _outline(self, sole: Pose) -> list[Pose]:
        corner = self._robot.sole_corner
        around = corner, -corner.conjugate(), -corner, corner.conjugate(), corner
        return [slid(sole, point * heading(sole.yaw)) for point in around]

    def _support(self, state: State) -> list[list[Pose]]:
        feet = [foot for foot, touching in zip(state.feet, state.contact, strict=True) if touching]
        if not (corners := [corner for foot in feet for corner in self._outline(foot)]):
            return []
        hull = scipy.spatial.ConvexHull([corner.flat()[:2] for corner in corners]).vertices
        return [[corners[index] for index in (*hull, hull[0])]]

    def _swing(self, status: GaitStatus | None) -> list[list[Pose]]:
        if status is None or self._grounded is None or status.step.running:
            return []
        step, shape = status.step, GaitShape.of(self._robot, self._gait, status.step)
        (path := SwingPath(self._robot, self._gait)).start(step, self._grounded, Pitch(), shape)
        dt = path.usual / _SWING_POINTS
        remaining = np.linspace(path.usual, dt, _SWING_POINTS).tolist()
        poses = (path.advance(step.pose, Pitch(), 0.0, False, left, dt)[0] for left in remaining)
        return [[self._grounded[step.side], *poses]]

    def _lines(self, name: str, lines: Iterable[Sequence[Pose]]) -> Marker:
        ends = [end for line in lines for pair in pairwise(line) for end in pair]
        marker = self._marker(name, Marker.LINE_LIST, (_LINE, 0.0, 0.0), shown=bool(ends))
        marker.points = list(map(_point, ends))
        return marker

    def _ball(self, name: str, centre: Pose) -> Marker:
        marker = self._marker(name, Marker.SPHERE, (_BALL,) * 3, shown=True)
        marker.pose = to_pose(centre)
        return marker

    def _force(self, side: Side, state: State) -> Marker:
        """An arrow as long as a leg is the robot's weight."""
        sizes = 2 * _LINE, 5 * _LINE, 6 * _LINE
        marker = self._marker("contact forces", Marker.ARROW, sizes, state.contact[side])
        length = self._robot.leg_length * state.foot_forces[side] / self._robot.weight
        marker.id, sole = int(side), state.feet[side]
        marker.points = [_point(sole), _point(sole.shifted(0j, length))]
        return marker

    def _marker(self, name: str, kind: int, sizes: tuple[float, ...], shown: bool) -> Marker:
        x, y, z = (self._robot.leg_length * size for size in sizes)
        r, g, b = _COLOURS[name]
        return Marker(
            ns=name,
            type=kind,
            action=Marker.ADD if shown else Marker.DELETE,
            scale=Vector3(x=x, y=y, z=z),
            color=ColorRGBA(r=r, g=g, b=b, a=1.0),
        )


def _point(pose: Pose) -> Point:
    return Point(x=pose.xy.real, y=pose.xy.imag, z=float(pose.z))
