"""The look-ups in tf that terrain needs: from a camera to a link, and from a map to odometry."""

from collections.abc import Container, Iterable
from importlib.util import find_spec

import numpy as np
import pinocchio as pin
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile

from surefoot_ros.nodes.managed import ManagedNode
from surefoot_ros.qos import RELIABLE

_FROM_EACH_PUBLISHER = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Transforms:
    """Keeps the latest of each. `tf2_ros` would bring a thread and a history, and is not in all
    installations."""

    def __init__(self) -> None:
        self._by_child: dict[str, TransformStamped] = {}

    def listen(self, node: ManagedNode, moving: bool) -> None:
        if find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            topic, qos = ("tf", RELIABLE) if moving else ("tf_static", _FROM_EACH_PUBLISHER)
            node.create_subscription(TFMessage, topic, lambda tf: self.take(tf.transforms), qos)

    def take(self, transforms: Iterable[TransformStamped]) -> None:
        self._by_child |= {each.child_frame_id: each for each in transforms}

    def climb(self, frame: str, ancestors: Container[str]) -> tuple[str, pin.SE3] | None:
        """Return the nearest of these frames at or above one, and that one's pose in it."""
        T = pin.SE3.Identity()
        for _ in range(len(self._by_child) + 1):  # a broken tree may have loops
            if frame in ancestors:
                return frame, T
            if not (link := self._by_child.get(frame)):
                break
            p, q = link.transform.translation, link.transform.rotation
            turn = pin.Quaternion(q.w, q.x, q.y, q.z).normalized()
            frame, T = link.header.frame_id, pin.SE3(turn, np.array([p.x, p.y, p.z])) * T
        return None
