"""`cmd_vel`, whichever of its two types the sender uses."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from surefoot_ros.conversions import from_twist
from surefoot_ros.nodes.managed import ManagedNode
from surefoot_ros.qos import BEST_EFFORT

_TOPIC = "cmd_vel"
_TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}


class VelocityListener:
    """A process can take a topic in one type only, so this follows the type that is on offer."""

    def __init__(self, node: ManagedNode, walk: Callable[[float, float, float], None]) -> None:
        self._node, self._walk = node, walk
        self._subscription = self._subscribe(Twist)
        node.every(0.1, self._follow_publishers)

    def _subscribe(self, kind: type) -> Any:
        callback = self._node.guarded(_TOPIC, self._on_velocity)
        return self._node.create_subscription(kind, _TOPIC, callback, BEST_EFFORT)

    def _on_velocity(self, message: Twist | TwistStamped) -> None:
        self._walk(*from_twist(message.twist if isinstance(message, TwistStamped) else message))

    def _follow_publishers(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._subscription.topic_name)
        offered = {_TYPES[p.topic_type] for p in publishers if p.topic_type in _TYPES}
        if offered and self._subscription.msg_type not in offered:
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe(offered.pop())
