"""joint_command → sensors, in lockstep. It also gives a scenario's orders and keeps the log."""

import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from threading import Event

from geometry_msgs.msg import PoseStamped, Twist
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from surefoot.errors import RunError
from surefoot.model.robot import Robot
from surefoot.runs.loop import Lockstep
from surefoot.runs.scenario import read_scenario
from surefoot.runs.setup import Run, run_config
from surefoot.signals import (
    FootstepPlan,
    GaitStatus,
    JointCommand,
    MotionTarget,
    Pattern,
    Sensors,
    Signal,
    State,
)
from surefoot.topics import TOPICS
from surefoot_ros.conversions import to_goal, to_twist
from surefoot_ros.nodes.base import LATCHED, RELIABLE, SignalNode, trace_topic

_TRACED: tuple[type[Signal], ...] = (State, MotionTarget, GaitStatus, FootstepPlan, Pattern)
_RESEND_TIME = 0.05  # [s]
_PLANNING_TIME = 0.01  # [s] of the robot's time
_PATIENCE = 120.0  # [s] for the other nodes to start, or to answer


class _InterruptedError(Exception):
    """Unwinds a wait for other nodes."""


class SimBridgeNode(SignalNode):
    """A `Link` to the controller that the other nodes make up."""

    def __init__(self) -> None:
        super().__init__("sim_bridge")
        path = Path(self.setting("scenario", "", "The scenario file to play."))
        log = Path(self.setting("log", "log.mcap", "The log to write."))
        view = self.setting("view", False, "Open MuJoCo's viewer.")
        scenario = read_scenario(path)
        robot = Robot.load(scenario.robot)
        config = run_config(robot, scenario.settings, f"{path}: settings")
        self._lockstep = Lockstep(Run(scenario, robot, config, log, view), self)

        self.arrived = False
        self._open: deque[tuple[Sensors, float]] = deque()  # samples, and when they were sent
        self._answers: deque[tuple[JointCommand, float]] = deque()
        self._due = self._planned = -1.0  # when a pattern was last called for, and last began
        self._step_count = 0
        self._trace: list[Signal] = []
        self._send_sensors = self.sender(Sensors)
        self._velocities = self.create_publisher(Twist, "cmd_vel", RELIABLE)
        self._goals = self.create_publisher(PoseStamped, "goal_pose", RELIABLE)
        self._stop = self.create_client(Trigger, "stop")
        self.create_subscription(Bool, "arrived", self._on_arrived, LATCHED)
        self.listen(JointCommand, self._on_command)
        for kind in _TRACED:
            self.listen(kind, self._on_traced, trace_topic(kind))

    def run(self, interrupted: Event) -> None:
        self._interrupted = interrupted
        with suppress(_InterruptedError):
            self._wait_for_graph()
            self._lockstep.play(interrupted)

    def walk(self, vx: float, vy: float, yaw_rate: float) -> None:
        self.arrived = False
        self._velocities.publish(to_twist(vx, vy, yaw_rate))

    def go_to(self, x: float, y: float, yaw: float) -> None:
        self.arrived = False
        self._goals.publish(to_goal(x, y, yaw))

    def stop(self) -> None:
        self.arrived = False
        self._stop.call_async(Trigger.Request())

    def send(self, sensors: Sensors) -> None:
        # The robot's time waits for an overdue pattern, however busy the machine is.
        since = time.perf_counter()
        while self._planned < self._due < sensors.time - _PLANNING_TIME:
            self._spin(since, "no pattern")
        self._open.append((sensors, time.perf_counter()))
        self._send_sensors(sensors)
        if sensors.time == 0:  # samples get lost until the nodes have found each other
            self._wait_for_answer()

    def receive(self) -> tuple[JointCommand, float]:
        self._wait_for_answer()
        return self._answers.popleft()

    def trace(self) -> list[Signal]:
        signals, self._trace = self._trace, []
        return signals

    def _wait_for_answer(self) -> None:
        since = sent_at = time.perf_counter()
        while not self._answers:
            self._spin(since, "no joint command")
            if self._open and time.perf_counter() > sent_at + _RESEND_TIME:
                sent_at = time.perf_counter()
                self._send_sensors(self._open[-1][0])

    def _on_command(self, command: JointCommand) -> None:
        """A command also answers any earlier sample that was lost on the way."""
        while self._open and self._open[0][0].time <= command.time:
            _, sent_at = self._open.popleft()
            self._answers.append((command, time.perf_counter() - sent_at))

    def _on_traced(self, signal: Signal) -> None:
        self._trace.append(signal)
        if isinstance(signal, Pattern):
            self._planned = signal.origin.time
        elif isinstance(signal, FootstepPlan):
            self._due = max(self._due, signal.origin.time)
        elif isinstance(signal, GaitStatus) and signal.step_count != self._step_count:
            self._due, self._step_count = signal.time, signal.step_count

    def _on_arrived(self, message: Bool) -> None:
        self.arrived = message.data

    def _wait_for_graph(self) -> None:
        """Hold the robot's time until every stage is there, so that no order is missed."""
        started = time.perf_counter()
        topics = [TOPICS[kind] for kind in (*_TRACED, JointCommand)]
        while not (
            all(self.count_publishers(topic) for topic in topics)
            and self._velocities.get_subscription_count()
            and self._goals.get_subscription_count()
            and self._stop.service_is_ready()
        ):
            self._spin(started, "not every node has started")

    def _spin(self, since: float, complaint: str) -> None:
        if self._interrupted.is_set():
            raise _InterruptedError
        if time.perf_counter() > since + _PATIENCE:
            raise RunError(f"{complaint} after {_PATIENCE:.0f} s")
        self._events.spin_once(_RESEND_TIME)


create = SimBridgeNode
