"""joint_command → the simulator → sensors"""

import math
import time
from collections import deque
from pathlib import Path
from threading import Event

from surefoot.control.supervisor import Supervisor
from surefoot.core.signals import JointCommand, Sensors
from surefoot.sim.witness import ON_PURPOSE
from surefoot.tools.runs.loop import Playback
from surefoot.tools.runs.scenario import read_scenario
from surefoot.tools.runs.setup import Run, gestures_of
from surefoot_ros.bridges.gate import Gate
from surefoot_ros.nodes.managed import Health
from surefoot_ros.sim.node import SimNode
from surefoot_ros.sim.script import ScriptLink

# Time starts once these nodes offer their topics, so that none is still loading.
_AWAITED = {
    "state_estimator": "state",
    "footstep_planner": "footstep_plan",
    "pattern_generator": "pattern",
    "balance_controller": "motion_target",
    "whole_body_controller": "joint_command",
    "telemetry": "odom",
}


class SimBridgeNode(SimNode):
    """Starts armed, with the robot in its stance."""

    reads = (*SimNode.reads, "safety", "recovery")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        script = self.parameters.fixed("simulator", "_scenario")
        self._log = self.parameters.fixed("simulator", "_log")
        if script:
            self.scenario, self.scripted = read_scenario(Path(script)), True
            self.has_last_words = True

    @property
    def lag(self) -> int:
        period = self.config.control.period
        return super().lag or int(self.config.sim.lateness(period) >= period)

    def prepare(self) -> None:
        self.supervisor = Supervisor(self.robot, self.config, standing=True)
        super().prepare()

    def begin(self) -> None:
        self._answers: deque[tuple[JointCommand, float]] = deque()  # and when each came
        self._previous = -math.inf
        if self.active:
            self.gate.restart()

    def connect(self) -> None:
        super().connect()
        self.gate = Gate(self, self.supervisor, self._deliver)
        # With the stages in other processes, both cores work if two ticks are under way at once.
        self._overlaps = self.config.pace.lockstep and not self.composed

    @property
    def lies_on_purpose(self) -> bool:
        return self.supervisor.status.mode.name.lower() in ON_PURPOSE

    def health(self) -> Health:
        return self.gate.health(super().health())

    def play(self, interrupted: Event) -> None:
        if self.sim.time == 0:
            self.pace.hold(lambda: not self._missing(), self._say_missing)
        if not self.scripted:
            super().play(interrupted)
            return
        link, gestures = ScriptLink(self), gestures_of(self.robot, self.scenario)
        if sensors := self.sim.sense():
            self.gate.forward(sensors, time.perf_counter())
        self.pace.hold(link.is_heard, self.gate.repeat)
        link.latencies()
        run = Run(
            self.scenario, self.robot, self.config, self.scene, Path(self._log), self.view, gestures
        )
        try:
            Playback(run, self.sim, link, link).play(interrupted)
        finally:
            interrupted.set()

    def talk(self, sensors: Sensors | None, taken_at: float) -> JointCommand | None:
        gate, now = self.gate, self.sim.time
        if sensors:
            busy = not self.config.pace.lockstep and gate.is_busy(sensors.time)
            gate.forward(sensors, taken_at, publish=not (busy or self.pace.outdated))
            gate.announce()
        if now == 0:
            self.pace.hold(lambda: gate.has_answered(0), gate.repeat)
        due = self._previous if self.lag else now
        awaited = due if self._overlaps else now
        self.pace.wait(lambda: gate.has_answered(awaited), gate.repeat)
        self._previous, command = now, None
        while self._answers:
            self.pace.heard_command()
            answer, came_at = self._answers[0]
            if answer.time > due or not self.pace.was_in_time(came_at, taken_at):
                break
            command = self._answers.popleft()[0]
        late = sensors and not (command or self.config.pace.lockstep or self._answers)
        return self.supervisor.reflex() if late or self.supervisor.status.fault else command

    def _deliver(self, command: JointCommand) -> None:
        self._answers.append((command, time.perf_counter()))

    def _missing(self) -> list[str]:
        awaited = _AWAITED | (
            {"terrain_mapper": "terrain_map"} if self.config.terrain.use_map else {}
        )
        if self.config.control.policy or self.config.control.behaviours:
            awaited = {k: v for k, v in awaited.items() if not k.endswith("_controller")}
            awaited["policy_controller"] = "joint_command"
        return [name for name, topic in awaited.items() if not self.count_publishers(topic)]

    def _say_missing(self) -> None:
        text = f"holding the time until these are active: {', '.join(self._missing())}"
        text += "; a first start takes longer, as it compiles"
        self.get_logger().info(text, throttle_duration_sec=10, skip_first=True)
