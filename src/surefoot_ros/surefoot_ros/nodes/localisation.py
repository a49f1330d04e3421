"""Where the frames of goals, footsteps and walls lie in the odometry frame."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import pinocchio as pin
from rclpy.task import Future

from surefoot.core.errors import InputError
from surefoot.core.poses import Pose
from surefoot_ros.conversions import BASE_FRAME, FOOTPRINT_FRAME, ODOMETRY_FRAME, flattened
from surefoot_ros.nodes.managed import ManagedNode
from surefoot_ros.transforms import Transforms

_PATIENCE = 3.0  # [s] for a frame to turn up; a localiser may publish only with each scan
_PERIOD = 0.02  # [s]


class UnknownFrameError(InputError):
    """A command is in a frame that the planner cannot place."""


class _Waiter(NamedTuple):
    frame: str
    deadline: float
    then: Callable[[], object]


class Localisation:
    """Listens to tf only once another frame than odometry's is named, since tf is a busy topic."""

    def __init__(self, node: ManagedNode) -> None:
        self._node, self._transforms, self._listening = node, Transforms(), False
        self._on_robot = {BASE_FRAME, *node.robot.urdf.links}
        self._waiting: list[_Waiter] = []
        node.on_leaving.append(lambda: self._answer(everyone=True))

    def place(self, frame: str) -> pin.SE3:
        """Return a frame's pose in odometry's, or raise an `UnknownFrameError`."""
        if (T_odom_frame := self._find(frame)) is None:
            raise UnknownFrameError(f'frame: tf does not lead from "{frame:.60}" to odom')
        return T_odom_frame

    def knows(self, frame: str) -> bool:
        return self._find(frame) is not None

    def is_carried(self, frame: str) -> bool:
        """Whether tf reaches a frame through the robot. A place in it would run ahead of a walk."""
        return self._transforms.climb(frame, self._on_robot) is not None

    def when_known(self, frame: str, then: Callable[[], object]) -> None:
        """Call back once a frame is known, or has had its time. That may be at once."""
        if frame == FOOTPRINT_FRAME or self.knows(frame):  # the planner knows its feet
            then()
            return
        if not self._waiting:
            self._timer = self._node.every(_PERIOD, self._answer)
        self._waiting.append(_Waiter(frame, time.monotonic() + _PATIENCE, then))

    async def known(self, frame: str) -> None:
        """Return when `when_known` would call back."""

        def wake() -> None:
            answer.set_result(None)
            self._node.executor.wake()

        answer = Future()
        self.when_known(frame, wake)
        await answer

    def _find(self, frame: str) -> pin.SE3 | None:
        T_odom_frame = self._transforms.between(ODOMETRY_FRAME, frame or ODOMETRY_FRAME)
        if T_odom_frame is None and not self._listening:
            self._listening = True
            for moving in (False, True):
                self._transforms.listen(self._node, moving)
        return T_odom_frame

    def _answer(self, everyone: bool = False) -> None:
        now, waiting, self._waiting = time.monotonic(), self._waiting, []
        for waiter in waiting:
            if everyone or now > waiter.deadline or self.knows(waiter.frame):
                waiter.then()
            else:
                self._waiting.append(waiter)
        if waiting and not self._waiting:
            self._node.destroy_timer(self._timer)


class Anchor:
    """Keeps poses in their frame as localisation corrects.

    A frame that the robot carries stays where it was, and so does one that tf loses.
    """

    def __init__(self, localisation: Localisation, frame: str) -> None:
        self._localisation, self._frame = localisation, frame
        self._T_odom_frame = localisation.place(frame)
        self.moves = frame not in ("", ODOMETRY_FRAME) and not localisation.is_carried(frame)

    def in_odometry(self, T_frame_pose: pin.SE3) -> Pose:
        if self.moves:
            with suppress(UnknownFrameError):
                self._T_odom_frame = self._localisation.place(self._frame)
        return flattened(self._T_odom_frame * T_frame_pose)
