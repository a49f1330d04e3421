"""A client that never waits: for the view in a browser, and for driving from a terminal."""

import os
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread
from typing import Any

from geometry_msgs.msg import PoseStamped, Vector3
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import Trigger
from surefoot_msgs import msg
from surefoot_msgs.srv import Push

from surefoot.control.manipulation.commands import Manipulator
from surefoot.core import signals
from surefoot.core.errors import InputError, RunError
from surefoot.core.poses import pose
from surefoot.io.messages import decode, encode
from surefoot.io.topics import TOPICS
from surefoot_ros.client import Client
from surefoot_ros.conversions import to_stamped
from surefoot_ros.qos import LATCHED, NEWEST, RELIABLE

_PATIENCE = 10.0  # [s] for the nodes to be found
_POLL = 0.005  # [s]
_WATCHED = {
    signals.State: ("state/throttled", NEWEST),
    signals.GroundTruth: (TOPICS[signals.GroundTruth], NEWEST),
    signals.FootstepPlan: (TOPICS[signals.FootstepPlan], LATCHED),
    signals.TerrainMap: (f"{TOPICS[signals.TerrainMap]}/throttled", NEWEST),
    signals.Event: (TOPICS[signals.Event], RELIABLE),
    signals.SafetyStatus: (TOPICS[signals.SafetyStatus], LATCHED),
}


class RosRemote(Client, Manipulator):
    def __init__(self, namespace: str, real: bool) -> None:
        super().__init__(f"remote_{uuid.uuid4().hex[:8]}", namespace, real)
        node, self._tell = self.node, print
        self._sticks = node.create_publisher(Vector3, "sticks", RELIABLE)
        self._goals = node.create_publisher(PoseStamped, "goal_pose", RELIABLE)
        commands = TOPICS[signals.ManipulationCommand]
        self._targets = node.create_publisher(msg.ManipulationCommand, commands, RELIABLE)
        self._status = self._reason = ""
        node.create_subscription(msg.SafetyStatus, "safety", self._on_safety, LATCHED)

    def robot_source(self) -> str:
        """Wait for the nodes, and return the robot that they run."""
        return self.planner_text("robot")

    def planner_text(self, parameter: str) -> str:
        asking = self.node.create_client(GetParameters, "footstep_planner/get_parameters")
        answer, deadline = None, time.monotonic() + _PATIENCE
        while not (answer and answer.done()):
            if time.monotonic() > deadline:
                raise RunError(
                    f"found no robot in {self.node.get_namespace()}; start one with "
                    "`surefoot sim`, or check ROS_DOMAIN_ID, --namespace and --real"
                )
            if asking.service_is_ready():  # a first request may go astray
                answer = asking.call_async(GetParameters.Request(names=[parameter]))
                self.executor.spin_until_future_complete(answer, timeout_sec=1.0)
            else:
                self.executor.spin_once(0.05)
        return answer.result().values[0].string_value

    def status(self) -> str:
        self.executor.spin_once(0.0)
        return self._status

    def passive_sample(self) -> signals.Sensors:
        """Return the next sample of a robot that has not been armed."""
        heard: list[bytes] = []
        topic, deadline = TOPICS[signals.Sensors], time.monotonic() + _PATIENCE
        listening = self.node.create_subscription(
            msg.Sensors, topic, heard.append, NEWEST, raw=True
        )
        while not (heard and self._status) and time.monotonic() < deadline:
            self.executor.spin_once(0.05)
        self.node.destroy_subscription(listening)
        if not heard:
            raise RunError(f"no sample came for {_PATIENCE:g} s; see the bridge's messages")
        if self._status != "passive":
            raise RunError(f"the robot is {self._status}; launch again, and do not arm it")
        return decode(signals.Sensors, heard[-1])

    def attend(self, view: Any, done: Event) -> None:
        """Feed a `LiveView` and carry out its commands. At the end, let go of the sticks."""
        self._tell = view.tell
        for kind, (topic, qos) in _WATCHED.items():
            take = partial(view.feed.take, kind)
            self.node.create_subscription(getattr(msg, kind.__name__), topic, take, qos, raw=True)
        statuses = TOPICS[signals.ManipulationStatus]
        self.node.create_subscription(msg.ManipulationStatus, statuses, self._on_hands, RELIABLE)
        while not done.is_set():
            self.executor.spin_once(_POLL)
            view.carry_out(self)
        view.on_sticks(None)
        view.carry_out(self)
        self.executor.spin_once(0.1)

    def steer(self, forward: float, leftward: float, turn: float) -> None:
        self._sticks.publish(Vector3(x=float(forward), y=float(leftward), z=float(turn)))

    def go_to(self, x: float, y: float, yaw: float) -> None:
        self._goals.publish(to_stamped(pose(x, y, 0.0, yaw)))

    def push(self, forward: float, leftward: float) -> None:
        self.call("push", Push.Request(forward=float(forward), leftward=float(leftward)))

    def call(self, service: str, request: Any = None) -> None:
        if not self.services[service].service_is_ready():
            raise InputError(f"no node serves {service}")
        answer = self.services[service].call_async(request or Trigger.Request())
        answer.add_done_callback(self._on_answer)

    def _manipulate(self, command: signals.ManipulationCommand) -> None:
        self._targets.publish(encode(command))

    def _on_hands(self, status: Any) -> None:
        if status.reason not in ("", self._reason):
            self._tell(status.reason)
        self._reason = status.reason

    def _on_answer(self, answer: Any) -> None:
        if not answer.result().success:
            self._tell(answer.result().message)

    def _on_safety(self, safety: Any) -> None:
        words = signals.Mode(safety.mode).name.lower(), safety.reason
        self._status = "".join(filter(str.isprintable, ": ".join(filter(None, words))))


@contextmanager
def connected(
    namespace: str, real: bool = False, environment: Mapping[str, str] | None = None
) -> Iterator[RosRemote]:
    """Unless the environment says otherwise, it seeks a simulation on this computer alone."""
    before = dict(os.environ)
    if not real:
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    os.environ.update(environment or {})
    try:
        remote = RosRemote(namespace, real)
    finally:
        os.environ.clear()
        os.environ.update(before)
    try:
        yield remote
    finally:
        remote.close()


@contextmanager
def attending(view: Any, namespace: str, environment: Mapping[str, str]) -> Iterator[None]:
    """Have a thread join a `LiveView` to a graph."""
    with connected(namespace, environment=environment) as remote:
        (thread := Thread(target=remote.attend, args=(view, done := Event()))).start()
        try:
            yield
        finally:
            done.set()
            thread.join()
