"""The tree of tf, as it is now."""

import math
from collections.abc import Container, Iterable, Iterator

import pinocchio as pin
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from surefoot.core.errors import InputError
from surefoot_ros.nodes.managed import ManagedNode
from surefoot_ros.qos import DEEP
from surefoot_ros.tf_wire import Transform, deserialize

MAX_FRAMES = 10_000
_FROM_EACH_PUBLISHER = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Transforms:
    """Keeps the latest transform of each frame.

    `tf2_ros` would bring a thread and a history, and the ROS 2 wheels lack it.
    """

    def __init__(self) -> None:
        self._by_child: dict[str, Transform] = {}

    def listen(self, node: ManagedNode, moving: bool) -> None:
        topic, qos = ("tf", DEEP) if moving else ("tf_static", _FROM_EACH_PUBLISHER)
        take = node.guarded(topic, lambda data: self.take(deserialize(data)))
        node.create_subscription(TFMessage, topic, take, qos, raw=True)

    def take(self, transforms: Iterable[Transform]) -> None:
        """As in tf2, a leading slash is no part of a name, and what is no pose is left out."""
        for transform in transforms:
            values, child = transform.pose.tolist(), transform.child.removeprefix("/")
            if child not in self._by_child and len(self._by_child) == MAX_FRAMES:
                raise InputError(f"should have at most {MAX_FRAMES:,} frames")
            if math.isfinite(sum(values)) and 0.5 < math.hypot(*values[3:]) < 2:
                self._by_child[child] = transform

    def climb(self, frame: str, ancestors: Container[str]) -> tuple[str, pin.SE3] | None:
        """Return the nearest of these frames at or above one, and that one's pose in it."""
        return next((each for each in self._lineage(frame) if each[0] in ancestors), None)

    def between(self, target: str, source: str) -> pin.SE3 | None:
        """Return the pose of `source` in `target`, if they are in one tree."""
        above = dict(self._lineage(target))
        common = self.climb(source, above)
        return above[common[0]].actInv(common[1]) if common else None

    def _lineage(self, frame: str) -> Iterator[tuple[str, pin.SE3]]:
        """Yield a frame and each one above it, with its pose in that."""
        T, passed = pin.SE3.Identity(), set()
        while (frame := frame.removeprefix("/")) not in passed:  # a broken tree may have loops
            yield frame, T
            passed.add(frame)
            if not (link := self._by_child.get(frame)):
                return
            turn = pin.Quaternion(link.pose[3:]).normalized()
            frame, T = link.parent, pin.SE3(turn, link.pose[:3]) * T
