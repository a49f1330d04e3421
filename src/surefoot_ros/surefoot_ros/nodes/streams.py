"""A topic with a message on every tick. Between the nodes of one process, it is a plain call.

That is what `rclcpp` calls intra-process communication, and `rclpy` lacks. The topic is still
there, and gets the same messages while anything else listens.
"""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from surefoot.io.messages import encode

_STAMP = slice(4, 12)  # of a serialised signal
_UNDER_WAY = 1000  # messages, at the most, between a publisher and a subscription


class Stream:
    """`calls` are the listeners in this process. Each has a subscription too, for other senders."""

    def __init__(self) -> None:
        self.calls: list[Callable[[Any], None]] = []
        self._published: deque[bytes] = deque(maxlen=_UNDER_WAY)  # their stamps, the latest first

    def send(self, publisher: Any, signal: Any) -> None:
        if not self.calls:
            publisher.publish(encode(signal))
            return
        if publisher.get_subscription_count() > len(self.calls):
            publisher.publish(data := encode(signal))
            self._published.appendleft(data[_STAMP])
        for call in self.calls:
            call(signal)

    def is_echo(self, data: bytes) -> bool:
        """Whether a message was published here, and so has been handed over already."""
        return data[_STAMP] in self._published


STREAMS: defaultdict[str, Stream] = defaultdict(Stream)  # by their full names
