"""A robot's own topics, as bytes."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node

from surefoot.io.topics import Throttle
from surefoot_ros.bridges.keeper import HOLD_LABEL, Keeper
from surefoot_ros.qos import BEST_EFFORT, RELIABLE

# What a link tells besides its inputs, which have the channels from 0 on.
OTHER_PUBLISHER, OTHER_COMMAND = 200, 201
_PERIOD = 0.1  # [s] at which it tells them
_LAST_WORDS = 5
_HEADER = 4  # bytes, which DDS may rewrite

Messages = tuple[bytes, ...]  # one for each of a link's outputs, or for the first few
Receiver = Callable[[int, bytes], None]


class Topic(NamedTuple):
    name: str
    type: str  # such as std_msgs/msg/String
    period: float = 0.0  # [s] after a message of an input, in which others are not passed on

    @property
    def kind(self) -> Any:
        package, folder, name = self.type.split("/")
        return getattr(import_module(f"{package}.{folder}"), name)


class Will(NamedTuple):
    """What a robot gets once its bridge is gone: any `keeper`'s commands, and `last_words`."""

    last_words: Messages = ()
    keeper: Keeper | None = None


class Link:
    """Passes on the `inputs`, sends on the `outputs`, and notices who else sends on those."""

    alive = True

    def __init__(
        self, node: Node, outputs: Sequence[Topic], inputs: Sequence[Topic], receive: Receiver
    ) -> None:
        self._node, self._outputs, self._receive = node, [it.name for it in outputs], receive
        self._sent = [deque[int](maxlen=1000) for _ in outputs]  # fingerprints, the latest first
        self._will: Messages = ()
        self._rivals, self._told_at = 0, -math.inf
        self._commands = [node.create_publisher(it.kind, it.name, RELIABLE) for it in outputs]
        for topic, sent in zip(outputs, self._sent, strict=True):
            callback = partial(self._overhear, sent)
            node.create_subscription(topic.kind, topic.name, callback, BEST_EFFORT, raw=True)
        node.create_timer(_PERIOD, self._count, clock=Clock(clock_type=ClockType.STEADY_TIME))
        for channel, topic in enumerate(inputs):
            callback = partial(receive, channel)
            if topic.period:
                callback = partial(_thinned, Throttle(topic.period), callback)
            node.create_subscription(topic.kind, topic.name, callback, BEST_EFFORT, raw=True)

    def send(self, command: Messages) -> None:
        for publisher, sent, message in zip(self._commands, self._sent, command, strict=False):
            sent.appendleft(_fingerprint(message))
            publisher.publish(message)

    def leave(self, will: Will) -> None:
        """Its last words are sent on `close`."""
        self._will = will.last_words

    def close(self) -> None:
        if self._will:
            for _ in range(_LAST_WORDS):  # the robot may listen best-effort
                self.send(self._will)
                time.sleep(0.01)
            for publisher in self._commands:
                publisher.wait_for_all_acked(Duration(seconds=0.2))

    def _overhear(self, sent: deque[int], command: bytes) -> None:
        now = time.monotonic()
        if now < self._told_at + _PERIOD or HOLD_LABEL.encode() in command:
            return
        if _fingerprint(command) not in sent:
            self._told_at = now
            self._receive(OTHER_COMMAND, b"")

    def _count(self) -> None:
        counts = map(self._node.count_publishers, self._outputs)
        before, self._rivals = self._rivals, sum(max(count - 1, 0) for count in counts)
        if self._rivals > before:
            self._receive(OTHER_PUBLISHER, b"")


def _thinned(throttle: Throttle, receive: Callable[[bytes], None], message: bytes) -> None:
    if throttle.due(time.monotonic()):
        receive(message)


def _fingerprint(message: bytes) -> int:
    return hash(message[_HEADER:].rstrip(b"\0"))
