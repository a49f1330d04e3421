"""What all nodes share: signals on their topics, parameters, and spinning."""

from collections.abc import Callable
from threading import Event
from typing import Any, Generic, TypeVar

import surefoot_msgs.msg
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.task import Future

from surefoot.config import Config
from surefoot.errors import InputError
from surefoot.messages import decode, encode, typestore
from surefoot.model.robot import Robot
from surefoot.schema import declarations, flatten
from surefoot.signals import FootstepPlan, GaitStatus, JointCommand, MotionTarget, Pattern, State
from surefoot.topics import STREAMS, TOPICS, TRACE_PERIOD, Throttle

# Streams are offered reliably and taken best-effort, so either kind of peer can connect, and no
# time goes into acknowledgements. Plans, and the status that prompts them, must not be lost.
RELIABLE = QoSProfile(depth=10)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_PLANS = (GaitStatus, FootstepPlan, Pattern)

T = TypeVar("T")
Answer = TypeVar("Answer", State, MotionTarget, JointCommand)


def trace_topic(kind: type) -> str:
    return f"{TOPICS[kind]}/throttled" if kind in STREAMS else TOPICS[kind]


def _message_type(kind: type) -> type:
    return getattr(surefoot_msgs.msg, kind.__name__)


class SignalNode(Node):
    """Signals go in and out serialised: `rclpy`'s message objects slow the graph by a fifth."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        typestore()  # takes a while to build, so not on the first message
        self._events = EventsExecutor()
        self._events.add_node(self)

    def run(self, interrupted: Event) -> None:
        never = Future()
        while not interrupted.is_set():  # a plain spin() would not see the signal
            self._events.spin_until_future_complete(never, timeout_sec=0.1)

    def close(self) -> None:
        """Let go of DDS, which only then removes its files of shared memory."""
        self._events.remove_node(self)
        self._events.shutdown()
        self.destroy_node()

    def setting(self, name: str, default: Any, description: str) -> Any:
        descriptor = ParameterDescriptor(description=description, read_only=True)
        return self.declare_parameter(name, default, descriptor).value

    def load(self) -> tuple[Robot, Config]:
        """Declare the robot and the controller's parameters, and return them."""
        robot = Robot.load(self.setting("robot", "reference", "A name, a robot YAML or a URDF."))
        defaults = flatten(Config.for_robot(robot).model_dump())
        settings = {
            name: self.setting(name, defaults[name], field.description or "")
            for name, field in declarations(Config).items()
        }
        return robot, Config.for_robot(robot, settings, "parameters")

    def reject(self, what: str, error: InputError) -> None:
        self.get_logger().warning(f"{what} rejected: {error}", throttle_duration_sec=1.0)

    def sender(self, kind: type[T]) -> Callable[[T], None]:
        """Return a function that publishes a signal, and a stream's throttled copy as well."""
        qos, message_type = LATCHED if kind in _PLANS else RELIABLE, _message_type(kind)
        publisher = self.create_publisher(message_type, TOPICS[kind], qos)
        if kind not in STREAMS:
            return lambda signal: publisher.publish(encode(signal))
        throttled = self.create_publisher(message_type, trace_topic(kind), qos)
        throttle = Throttle(TRACE_PERIOD)

        def send(signal: Any) -> None:
            publisher.publish(data := encode(signal))
            if throttle.due(signal.time):
                throttled.publish(data)

        return send

    def listen(self, kind: type[T], callback: Callable[[T], None], topic: str = "") -> None:
        self.create_subscription(
            _message_type(kind),
            topic or TOPICS[kind],
            lambda data: callback(decode(kind, data)),
            LATCHED if kind in _PLANS else BEST_EFFORT,
            raw=True,
        )


class Once(Generic[Answer]):
    """Computes one answer for each tick.

    In lockstep the bridge repeats a sample that got no command. A stage then repeats its answer,
    rather than advance its state twice.
    """

    def __init__(self, send: Callable[[Answer], None]) -> None:
        self._send: Callable[[Answer], None] = send
        self._last: Answer | None = None

    def answer(self, time: float, compute: Callable[[], Answer]) -> None:
        if self._last is None or time > self._last.time:
            self._last = compute()
        if time == self._last.time:
            self._send(self._last)
