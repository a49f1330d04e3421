"""What all nodes share: signals on their topics, parameters, and spinning."""

from collections.abc import Callable
from threading import Event
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.task import Future

from surefoot.config import Config
from surefoot.messages import TOPICS, type_name
from surefoot.model.robot import Robot
from surefoot.schema import declarations, flatten
from surefoot.signals import FootstepPlan, JointCommand, MotionTarget, Pattern, State
from surefoot_ros.conversions import CONVERTER, message_class

# Streams are offered reliably and taken best-effort, so either kind of peer can connect, and no
# time goes into acknowledgements. Plans come rarely and must not be lost.
RELIABLE = QoSProfile(depth=10)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_PLANS = (FootstepPlan, Pattern)

T = TypeVar("T")
Answer = TypeVar("Answer", State, MotionTarget, JointCommand)


class SignalNode(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._events = EventsExecutor()
        self._events.add_node(self)

    def run(self, interrupted: Event) -> None:
        never = Future()
        while not interrupted.is_set():  # a plain spin() would not see the signal
            self._events.spin_until_future_complete(never, timeout_sec=0.1)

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

    def sender(self, kind: type[T]) -> Callable[[T], None]:
        qos = LATCHED if kind in _PLANS else RELIABLE
        publisher = self.create_publisher(message_class(type_name(kind)), TOPICS[kind], qos)
        return lambda signal: publisher.publish(CONVERTER.to_message(signal))

    def listen(self, kind: type[T], callback: Callable[[T], None]) -> None:
        self.create_subscription(
            message_class(type_name(kind)),
            TOPICS[kind],
            lambda message: callback(CONVERTER.from_message(kind, message)),
            LATCHED if kind in _PLANS else BEST_EFFORT,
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
