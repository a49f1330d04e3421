"""The life of a node, and its line in the diagnostics."""

import math
import time
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from lifecycle_msgs.srv import ChangeState
from rclpy.action import ActionServer
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.task import Future

from surefoot.core.errors import InputError, PluginError
from surefoot.robot.config import Config
from surefoot_ros import qos
from surefoot_ros.graph import BRIDGES
from surefoot_ros.interfaces import INTERFACES
from surefoot_ros.network import is_real
from surefoot_ros.nodes.parameters import Parameters
from surefoot_ros.system import Urgency

Health = tuple[bytes, str, dict[str, str]]  # level, message and values
_WARNING_PERIOD, _WARNING_LIFE = 1.0, 5.0  # [s]
_LAST_RESULTS = 1.0  # [s] at the most, for the goals that closing has cut short to end
_LAST_SPINS = 40  # to send their results. A time would not do, as a busy computer may give us none.
_MOST_AT_ONCE = 20  # messages, lest a flood of them stop the time
_HEARD = [0]  # messages, by all nodes of this process


class ManagedNode(LifecycleNode):
    """Configuring calls `prepare`, and activating `connect`.

    Deactivating removes all that `connect` made. So an inactive node is silent and deaf, and on
    its return it gets the latched topics anew.
    """

    build_config: Any = staticmethod(Config.for_robot)
    reads: tuple[str, ...] = ()  # sections of parameters that are fixed at the start
    tunes: tuple[str, ...] = ()  # those that may change at any time
    keeps_time = False  # its `run` drives the process
    urgency = Urgency.NONE
    in_background = False  # it can wait for the processor
    has_last_words = False  # a log or a robot would suffer, if it ended while active

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.parameters = Parameters(
            self, self.build_config, self.reads, self.tunes, self._on_tuned
        )
        self.robot, self.config = self.parameters.robot, self.parameters.config
        self.active, self.open_goals = False, 0
        self.on_leaving: list[Callable[[], None]] = []  # to undo what `connect` did besides ROS
        self._autostart = self.parameters.fixed("each", "autostart")
        self._failure: Exception | None = None
        self._warning, self._warned_at = "", -math.inf
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._prepared = False
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(_change_state, service.callback)

    def prepare(self) -> None:
        """Build what the node works with."""

    def connect(self) -> None:
        """Create publishers, subscriptions, services and timers."""

    def disconnect(self) -> None:
        """Send any last words."""

    def retune(self) -> None:
        """Take up a new `config`."""

    @property
    def on_the_clock(self) -> bool:
        """Whether the robot's time runs whatever the nodes do."""
        return is_real(self.get_namespace()) or not self.parameters.in_lockstep

    def health(self) -> Health:
        if time.monotonic() < self._warned_at + _WARNING_LIFE:
            return DiagnosticStatus.WARN, self._warning, {}
        return DiagnosticStatus.OK, "active", {}

    def start(self) -> None:
        for transition in (self.trigger_configure, self.trigger_activate) * self._autostart:
            transition()
            if self._failure:
                raise self._failure

    def run(self, interrupted: Event) -> None:
        never = Future()
        while not interrupted.is_set():  # a plain spin() would not see the signal
            self.executor.spin_until_future_complete(never, timeout_sec=0.1)

    def drain(self) -> None:
        """Take the messages that are waiting, if this node drives the process."""
        for _ in range(_MOST_AT_ONCE):
            before = _HEARD[0]
            self.executor.spin_once(0.0)
            if _HEARD[0] == before:
                return

    def finish(self) -> None:
        """Deactivate for good, and give the goals that this cuts short their results."""
        self._deactivate()
        if not self.open_goals:
            return
        deadline = time.monotonic() + _LAST_RESULTS
        while self.open_goals and time.monotonic() < deadline:
            self.executor.spin_once(0.005)
        for _ in range(_LAST_SPINS):
            self.executor.spin_once(0.005)

    def close(self) -> None:
        """Let go of DDS, which only then removes its files of shared memory."""
        if self.executor:
            self.executor.remove_node(self)
        for server in [each for each in self.waitables if isinstance(each, ActionServer)]:
            server.destroy()
        self._state_machine.destroy_when_not_in_use()  # destroy_node overlooks it
        self.destroy_node()

    @property
    def has_bridge(self) -> bool:
        """A bridge tells its own faults. While it is there, silence is a simulator's pause."""
        bridges = {(f"{bridge}_bridge", self.get_namespace()) for bridge in BRIDGES}
        return not bridges.isdisjoint(self.get_node_names_and_namespaces())

    def every(self, period: float, callback: Callable[[], object]) -> Any:
        """Return a timer that calls back by the wall clock, whatever `use_sim_time` says."""
        return self.create_timer(period, lambda: self.active and callback(), clock=self._steady)

    def count_publishers(self, topic: str) -> int:
        """rclpy's own overlooks remapping."""
        return super().count_publishers(self.resolve_topic_name(topic))

    def count_subscribers(self, topic: str) -> int:
        return super().count_subscribers(self.resolve_topic_name(topic))

    def offer(self, topic: str) -> Any:
        """Return a publisher on one of the `INTERFACES`."""
        declared = INTERFACES[topic]
        return self.create_publisher(declared.kind, topic, getattr(qos, declared.qos))

    def hear(self, topic: str, callback: Callable[[Any], object], kind: Any = None) -> Any:
        """Return a `guarded` subscription to one of the `INTERFACES`."""
        declared, guarded = INTERFACES[topic], self.guarded(topic, callback)
        profile = getattr(qos, declared.qos)
        return self.create_subscription(kind or declared.kind, topic, guarded, profile)

    def serve(self, name: str, action: Callable[..., Any]) -> None:
        """Offer a service whose request's fields are the arguments of `action`.

        That may return further fields of the response, by name.
        """

        def answer(request: Any, response: Any) -> Any:
            try:
                if not self.active:
                    raise InputError(f"{self.get_name()} is not active")
                given = [getattr(request, field) for field in request.get_fields_and_field_types()]
                for field, value in (action(*given) or {}).items():
                    setattr(response, field, value)
                response.success = True
            except InputError as error:
                response.message = str(error)
            return response

        self.create_service(INTERFACES[name].kind, name, answer)

    def guarded(self, what: str, callback: Callable[[Any], object]) -> Callable[[Any], None]:
        """Return a callback for which bad input is only a warning."""

        def guard(message: Any) -> None:
            _HEARD[0] += 1
            try:
                if self.active:  # the executor may still hold a message from before
                    callback(message)
            except PluginError:
                raise
            except InputError as error:
                self.warn(f"{what} rejected: {error}")

        return guard

    def log(self, text: str, error: bool = False) -> None:
        """rclpy's first line from a file takes up to 0.1 s. Activation has paid for that."""
        if error:
            self.get_logger().error(text)
        else:
            self.get_logger().warning(text)

    def warn(self, text: str) -> None:
        """Tell the log and the diagnostics, at most once a second."""
        if (now := time.monotonic()) > self._warned_at + _WARNING_PERIOD:
            self._warning, self._warned_at = text, now
            self.log(text)
            self.diagnose()

    def diagnose(self) -> None:
        level, message, values = self.health()
        status = DiagnosticStatus(
            level=level,
            name=self.get_fully_qualified_name().lstrip("/"),
            message=message,
            hardware_id=self.robot.name,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(array)

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        result = self._attempt(self.prepare)
        self._prepared = result == TransitionCallbackReturn.SUCCESS
        return result

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._activate)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._deactivate)

    on_shutdown = on_deactivate

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            step()
        except Exception as error:  # rclpy would swallow it
            self._failure = error
            if not self._autostart:
                self.log(str(error), error=True)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _activate(self) -> None:
        self._lasting = set(self._entities())
        self._diagnostics = self.offer("diagnostics")
        self.every(1.0, self.diagnose)
        try:
            self.connect()
        except Exception:
            self._remove_entities()
            raise
        self.get_logger().info("active")
        self.active = True

    def _deactivate(self) -> None:
        if self.active:
            self.active = False
            self.disconnect()
            self._remove_entities()

    def _entities(self) -> dict[Any, Callable[[Any], object]]:
        """Return each entity with the function that destroys it."""
        kinds = (
            (self.timers, self.destroy_timer),
            (self.subscriptions, self.destroy_subscription),
            (self.services, self.destroy_service),
            (self.clients, self.destroy_client),
            (self.publishers, self.destroy_publisher),
        )
        return {entity: destroy for entities, destroy in kinds for entity in entities}

    def _remove_entities(self) -> None:
        while self.on_leaving:
            self.on_leaving.pop()()
        for entity, destroy in self._entities().items():
            if entity not in self._lasting:
                destroy(entity)

    def _on_tuned(self) -> None:
        self.config = self.parameters.config
        if self._prepared:
            self.retune()


def _change_state(change: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
    """Up to Jazzy, a request for a transition that is not open would end the process."""
    try:
        return change(request, response)
    except RuntimeError:
        return ChangeState.Response(success=False)
