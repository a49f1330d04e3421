"""`cmd_vel`, whichever of its two types the sender uses."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from surefoot_ros.conversions import from_twist
from surefoot_ros.nodes.managed import ManagedNode

_TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}


class VelocityListener:
    """A process can take a topic in one type only, so this follows the type that is on offer."""

    def __init__(self, node: ManagedNode, walk: Callable[[float, float, float], None]) -> None:
        self._node, self._walk = node, walk
        self._kind: type = Twist
        self._subscription: Any = None
        self._follow_publishers()
        node.every(0.1, self._follow_publishers)

    def _follow_publishers(self) -> None:
        node = self._node
        if self._subscription is None:
            with suppress(RuntimeError):  # until the executor has let go of the other type
                self._subscription = node.hear("cmd_vel", self._on_velocity, self._kind)
            return
        publishers = node.get_publishers_info_by_topic(self._subscription.topic_name)
        offered = {_TYPES[p.topic_type] for p in publishers if p.topic_type in _TYPES}
        if offered and self._kind not in offered:
            node.destroy_subscription(self._subscription)
            self._kind, self._subscription = offered.pop(), None

    def _on_velocity(self, message: Twist | TwistStamped) -> None:
        self._walk(*from_twist(message.twist if isinstance(message, TwistStamped) else message))
