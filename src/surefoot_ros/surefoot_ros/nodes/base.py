"""Signals on their topics."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import surefoot_msgs.msg
from rclpy.qos import QoSProfile

from surefoot.core.signals import (
    Event,
    FootstepPlan,
    GaitStatus,
    Gesture,
    GestureStatus,
    JointCommand,
    ManipulationCommand,
    ManipulationStatus,
    MotionTarget,
    Pattern,
    SafetyStatus,
    Sensors,
    State,
)
from surefoot.io.messages import codec, decode, encode
from surefoot.io.topics import STREAMS as THROTTLED
from surefoot.io.topics import TOPICS, Throttle
from surefoot_ros.nodes.managed import ManagedNode
from surefoot_ros.nodes.streams import STREAMS
from surefoot_ros.qos import DEEP, LATCHED, LOSSLESS, NEWEST, RELIABLE

_EVERY_TICK = Sensors, State, MotionTarget, JointCommand
_LATCHED = (GaitStatus, FootstepPlan, Pattern, SafetyStatus)
# None of these may be lost, and none be told again to a node that restarts.
_ONCE = (Gesture, GestureStatus, Event, ManipulationCommand, ManipulationStatus)

T = TypeVar("T")


def _trace_topic(kind: type) -> str:
    return f"{TOPICS[kind]}/throttled" if kind in THROTTLED else TOPICS[kind]


def _qos(kind: type, of_streams: QoSProfile) -> QoSProfile:
    return LATCHED if kind in _LATCHED else LOSSLESS if kind in _ONCE else of_streams


def _message_type(kind: type) -> type:
    codec(kind)  # takes a while to build, so not on the first message
    return getattr(surefoot_msgs.msg, kind.__name__)


class SignalNode(ManagedNode):
    """Signals go in and out serialised: `rclpy`'s message objects slow the graph by a fifth."""

    def sender(self, kind: type[T]) -> Callable[[T], None]:
        """Return a function that publishes a signal, and a frequent one's throttled copy too."""
        send = self._sender(kind, TOPICS[kind])
        if kind not in THROTTLED:
            return send
        send_copy, throttle = self._sender(kind, _trace_topic(kind)), Throttle(THROTTLED[kind])

        def send_both(signal: Any) -> None:
            send(signal)
            if throttle.due(signal.time):
                send_copy(signal)

        return send_both

    def listen(
        self, kind: type[T], callback: Callable[[T], None], check: Callable[[T], None] | None = None
    ) -> None:
        """Only what comes from another process needs the `check`.

        Within a process, listeners that have one are called last, since those are the stages.
        """

        def read(data: bytes) -> None:
            signal = decode(kind, data)
            if check:
                check(signal)
            callback(signal)

        self._subscribe(kind, TOPICS[kind], NEWEST, read, callback, last=bool(check))

    def trace(self, kind: type, callback: Callable[[bytes], None], qos: QoSProfile = DEEP) -> None:
        """Listen as an onlooker, who takes frequent signals throttled, and by default all."""
        topic = _trace_topic(kind)
        self._subscribe(kind, topic, qos, callback, lambda signal: callback(encode(signal)), False)

    def _sender(self, kind: type, topic: str) -> Callable[[Any], None]:
        publisher = self.create_publisher(_message_type(kind), topic, _qos(kind, RELIABLE))
        if kind in _EVERY_TICK:
            return partial(STREAMS[self.resolve_topic_name(topic)].send, publisher)
        return lambda signal: publisher.publish(encode(signal))

    def _subscribe(
        self,
        kind: type,
        topic: str,
        usual_qos: QoSProfile,
        read: Callable[[bytes], None],
        take: Callable[[Any], None],
        last: bool,
    ) -> None:
        stream, qos = STREAMS[self.resolve_topic_name(topic)], _qos(kind, usual_qos)
        guarded = self.guarded(topic, lambda data: stream.is_echo(data) or read(data))  # type: ignore[func-returns-value]
        self.create_subscription(_message_type(kind), topic, guarded, qos, raw=True)
        if kind in _EVERY_TICK:
            stream.calls.insert(len(stream.calls) * last, call := self.guarded(topic, take))
            self.on_leaving.append(lambda: stream.calls.remove(call))
