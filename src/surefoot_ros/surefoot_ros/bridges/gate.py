"""The side of every bridge that faces the controller."""

import math
import statistics
import time
from collections import deque
from collections.abc import Callable
from functools import partial

from diagnostic_msgs.msg import DiagnosticStatus

from surefoot.control.behaviours.base import GESTURING, TARGETED
from surefoot.control.safety.check import SignalCheck
from surefoot.control.supervisor import Supervisor
from surefoot.core.errors import InputError
from surefoot.core.signals import (
    STALL,
    Fault,
    GaitStatus,
    GestureStatus,
    JointCommand,
    ManipulationStatus,
    Mode,
    SafetyStatus,
    Sensors,
)
from surefoot_ros.nodes.base import SignalNode
from surefoot_ros.nodes.managed import Health

_MEMORY = 1000  # samples
_PATIENCE = 0.009  # [s] after which a sample with no answer is taken for lost


class Gate:
    """A supervisor on its topics: sensors, safety → | ← joint_command, arm, emergency_stop, …

    `deliver` gets what the motors are to do after each answer from the controller. `check_robot`
    may refuse to arm, by an `InputError`.
    """

    def __init__(
        self,
        node: SignalNode,
        supervisor: Supervisor,
        deliver: Callable[[JointCommand], None],
        check_robot: Callable[[], None] = lambda: None,
    ) -> None:
        self._check_robot = check_robot
        self._node, self._supervisor, self._deliver = node, supervisor, deliver
        self._open: deque[tuple[float, float]] = deque(maxlen=_MEMORY)  # robot and wall times
        self._latest: Sensors | None = None
        self._sent = -math.inf  # the time of the last sample that was published
        self._announced: SafetyStatus | None = None
        self._recent: deque[float] = deque(maxlen=_MEMORY)
        self._check, self._fallbacks = SignalCheck(node.robot), 0
        self._longest_gap, self._answered = node.config.control.period + STALL + 1e-6, math.inf
        self._stalls, self._longest_stall = 0, 0.0
        self.latencies: deque[float] = deque(maxlen=_MEMORY)  # [s] for the taking
        self._send_sensors, self._send_safety = node.sender(Sensors), node.sender(SafetyStatus)
        node.listen(JointCommand, self._on_command, self._check.command)
        node.listen(GaitStatus, supervisor.follow)
        node.serve("arm", self._arm)
        node.serve("emergency_stop", self._emergency_stop)
        node.serve("release_stop", partial(self._tell, supervisor.release_stop))
        node.serve("start_get_up", self.get_up)
        node.serve("start_lie_down", self.lie_down)
        self._busy = {ManipulationStatus: "", GestureStatus: ""}
        node.listen(ManipulationStatus, self._on_hands)
        node.listen(GestureStatus, self._on_gesture)
        self.announce()

    def forward(self, sensors: Sensors, taken_at: float, publish: bool = True) -> None:
        """Pass on a sound sample that was taken at this time of `time.perf_counter`.

        One that is not worth publishing still counts for the watchdog and the latency.
        """
        if not (admitted := self._supervisor.admit(sensors)):
            return
        sample, after_reset = admitted
        if after_reset:
            self._open.clear()
        self._latest = sample
        self._open.append((sample.time, taken_at))
        if publish:
            self._sent = sample.time
            self._send_sensors(sample)

    def restart(self) -> None:
        """Forget the open samples and any fault, as a simulated robot is put back in its stance."""
        self._open.clear()
        self._supervisor.reset()
        self.announce()

    def repeat(self) -> None:
        """Send the latest sample again, for a simulator in lockstep that has missed its answer."""
        if self._latest:
            self._send_sensors(self._latest)

    def is_busy(self, time: float) -> bool:
        """Whether the stages are still at work on a sample, so that another would only queue.

        On a computer that is too slow for every sample, they then take every second one, promptly.
        """
        waiting = 0 < time - self._sent < _PATIENCE and not self.has_answered(self._sent)
        return waiting and self._supervisor.status.mode is not Mode.PASSIVE

    def has_answered(self, until: float) -> bool:
        return not self._open or self._open[0][0] > until

    def health(self, otherwise: Health) -> Health:
        status, (level, message, _) = self._supervisor.status, otherwise
        values = {"mode": status.mode.name.lower(), "fault": status.fault.label}
        values["qp_fallbacks"] = str(self._fallbacks)
        values["stalls"] = str(self._stalls)
        values["longest_stall_ms"] = f"{1e3 * self._longest_stall:.0f}"
        if self._recent:
            values["tick_us_median"] = f"{1e6 * statistics.median(self._recent):.0f}"
            values["tick_us_max"] = f"{1e6 * max(self._recent):.0f}"
            self._recent.clear()
        if status.fault:
            return DiagnosticStatus.ERROR, f"{values['mode']}: {status.reason}", values
        return level, values["mode"] if level == DiagnosticStatus.OK else message, values

    def _on_command(self, command: JointCommand) -> None:
        """A command also answers any earlier sample that was lost on the way."""
        if not any(asked == command.time for asked, _ in reversed(self._open)):
            return  # a repeat, or from before a reset
        self._deliver(self._supervisor.filter(command))
        now = time.perf_counter()
        while not self.has_answered(command.time):
            self.latencies.append(latency := now - self._open.popleft()[1])
            self._recent.append(latency)
        self._fallbacks += bool(command.fallback)
        gap, self._answered = command.time - self._answered, command.time
        if gap > self._longest_gap and self._supervisor.status.mode.balancing:
            self._stalls, self._longest_stall = self._stalls + 1, max(self._longest_stall, gap)
        self.announce()

    def _emergency_stop(self) -> None:
        self._supervisor.trip(Fault.EMERGENCY_STOP, "emergency stop")
        self._deliver(self._supervisor.reflex())
        self.announce()

    def _arm(self) -> None:
        self._check_graph()
        self._tell(self._supervisor.arm)

    def get_up(self) -> None:
        self._check_graph()
        self._tell(self._supervisor.get_up)

    def lie_down(self) -> None:
        if self._supervisor.status.mode.balancing and (busy := max(self._busy.values())):
            raise InputError(f"cannot lie down: {busy}")
        self._tell(self._supervisor.lie_down)

    def _on_hands(self, status: ManipulationStatus) -> None:
        self._busy[ManipulationStatus] = TARGETED * status.active

    def _on_gesture(self, status: GestureStatus) -> None:
        self._busy[GestureStatus] = GESTURING * (not status.done)

    def _tell(self, command: Callable[[], None]) -> None:
        command()
        self.announce()

    def _check_graph(self) -> None:
        for topic in ("sensors", "joint_command"):
            if self._node.count_publishers(topic) > 1:
                raise InputError(
                    f"cannot arm: {topic} has two publishers; is a simulation running?"
                )
        self._check_robot()

    def announce(self) -> None:
        """Publish a change of mode. After a fault, the motors come first, and then this."""
        if (status := self._supervisor.status) is not self._announced:
            self._announced = status
            self._send_safety(status)
            if status.fault is Fault.SHUTDOWN:  # the motors get the link's will, whatever the mode
                self._node.log(status.reason)
            elif status.fault:
                self._node.log(f"{status.mode.name.lower()}: {status.reason}", error=True)
