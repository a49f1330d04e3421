"""Playing a scenario on the simulator and a controller, wherever that controller runs."""

import math
import time
from collections import deque
from contextlib import ExitStack
from threading import Event
from typing import Protocol

from tqdm import tqdm

from surefoot.controller import Controller
from surefoot.garbage import frozen_heap
from surefoot.log.format import Header, Outcome
from surefoot.log.writer import LogWriter
from surefoot.messages import encode
from surefoot.runs.scenario import Ordered
from surefoot.runs.setup import Run, simulator
from surefoot.signals import GRAVITY, Cloud, Gesture, JointCommand, SafetyStatus, Sensors
from surefoot.sim.simulator import Simulator
from surefoot.sim.viewer import open_viewer
from surefoot.topics import TRACE_PERIOD, Throttle, Tracer

_JOINT_STATE_PERIOD = 0.04  # [s]
_AFTERMATH = 0.5  # [s] a run does not end at its goal sooner after the last order or push
_SLOWED = 0.7  # share of their time, by which a gait may draw out cycles
_STANDING = 2.0  # [s] for which a robot that has refused its goal is seen to stand


class Link(Ordered, Protocol):
    """The way to a controller."""

    @property
    def arrived(self) -> bool: ...
    @property
    def fault_reason(self) -> str: ...
    @property
    def refusal(self) -> str: ...
    def exchange(self, sensors: Sensors, lost: bool) -> JointCommand | None:
        """Hand over a sample unless it is lost, and return a new command if there is one."""

    def show(self, cloud: Cloud) -> None:
        """Hand over a cloud, after the sample of its time."""

    def play(self, gesture: Gesture) -> None: ...
    def latencies(self) -> list[float]:
        """Return how long each sample that was answered since the last call had waited [s]."""

    def trace(self) -> list[tuple[type, bytes]]:
        """Return what has passed between the stages since the last call, streams throttled."""


class LocalLink(Controller):
    def __init__(self, run: Run) -> None:
        super().__init__(run.robot, config=run.config.controller_settings)
        self._latencies: list[float] = []
        self._tracer = Tracer()
        self._logged: SafetyStatus | None = None

    def exchange(self, sensors: Sensors, lost: bool) -> JointCommand | None:
        if lost:
            self._latencies, self._trace = [], []
            return None
        started = time.perf_counter()
        command = self.tick(sensors)
        self._latencies = [time.perf_counter() - started]
        if self._supervisor.status is not self._logged:
            self._logged = self._supervisor.status
            self._trace.append(self._logged)
        return command

    def show(self, cloud: Cloud) -> None:
        if self._latencies:  # without the sample of its time, it may be ahead of the robot's
            self.see(cloud.time, cloud.points, cloud.link)

    def latencies(self) -> list[float]:
        return self._latencies

    def trace(self) -> list[tuple[type, bytes]]:
        return [
            (type(signal), encode(signal)) for signal in self._trace if self._tracer.due(signal)
        ]


def run_in_process(run: Run, interrupted: Event) -> None:
    sim = simulator(run.robot, run.config, run.scene, run.scenario.seed, run.view)
    Playback(run, sim, LocalLink(run)).play(interrupted)


class Playback:
    def __init__(self, run: Run, sim: Simulator, link: Link) -> None:
        self._run, self._sim, self._link = run, sim, link
        self._orders, self._pushes = deque(run.scenario.orders), deque(run.scenario.pushes)
        self._duration = run.scenario.time_limit(run.config.planner.placed_speed)
        self._gestures = deque(run.gestures)
        self._busy_until = max([run.scenario.last_event, *map(latest_end, run.gestures)])
        if run.scenario.duration is None:
            self._duration = max(self._duration, self._busy_until + _AFTERMATH)
        self._trace_ticks = round(TRACE_PERIOD / run.config.control.period)
        self._joint_states = Throttle(_JOINT_STATE_PERIOD)
        self._fallbacks, self._refused_at = 0, math.inf

    def play(self, interrupted: Event) -> None:
        """Run until the time is up, the goal is reached or refused, or the robot falls.

        Always leave a log.
        """
        sim = self._sim
        with ExitStack() as stack:
            show = stack.enter_context(open_viewer(sim)) if self._run.view else lambda: True
            progress = stack.enter_context(_progress_bar(self._duration))
            log = LogWriter(self._run.log_path, self._header())
            stack.enter_context(frozen_heap())
            started = time.perf_counter()
            try:
                while True:
                    truth = sim.truth()
                    log.write(truth, sim.time)
                    log.write(sim.energy(), sim.time)
                    if truth.fallen or self._is_over() or interrupted.is_set() or not show():
                        break
                    for _ in range(self._trace_ticks):
                        self._tick(log)
                    progress.update(min(sim.time, self._duration) - progress.n)
            finally:
                log.close(self._outcome(time.perf_counter() - started, interrupted.is_set()))

    def _outcome(self, wall_time: float, interrupted: bool) -> Outcome:
        return Outcome(
            arrived=self._arrived,
            fault=self._link.fault_reason,
            refusal=self._link.refusal,
            interrupted=interrupted,
            fallbacks=self._fallbacks,
            wall_time=wall_time,
        )

    @property
    def _arrived(self) -> bool:
        return not self._orders and self._link.arrived

    def _is_over(self) -> bool:
        scenario, now = self._run.scenario, self._sim.time
        quiet = now > self._busy_until + _AFTERMATH
        self._refused_at = min(self._refused_at, now) if self._link.refusal else math.inf
        ended = self._arrived or now > self._refused_at + _STANDING
        return now >= self._duration or (scenario.goal is not None and ended and quiet)

    def _tick(self, log: LogWriter) -> None:
        sim, link, now = self._sim, self._link, self._sim.time
        while self._orders and self._orders[0].time <= now:
            self._orders.popleft().give(link)
        while self._pushes and self._pushes[0].time <= now:
            push = self._pushes.popleft()
            sim.push(push.forward, push.leftward)
        while self._gestures and self._gestures[0].time <= now:
            log.write(gesture := self._gestures.popleft(), now)
            link.play(gesture)

        sensors = sim.sense()
        lost = sim.loses_sample()
        command = link.exchange(sensors, lost)
        if cloud := sim.look():
            link.show(cloud)
        sim.command(command)
        sim.step()
        if not lost:
            log.write(sensors, now)
        if self._joint_states.due(now):
            log.write_joint_states(sensors)
        if command:
            log.write(command, now)
            self._fallbacks += bool(command.fallback)
        for latency in link.latencies():
            log.write_tick_time(latency, now)
        for kind, data in link.trace():
            log.write_raw(kind, data, now)

    def _header(self) -> Header:
        return Header.of(
            self._run.robot,
            self._run.config.control.period,
            self._run.scenario.all_settings,
            weight=self._sim.model.body_mass.sum() * GRAVITY,
            ros=not isinstance(self._link, LocalLink),
            scenario=self._run.scenario.model_dump(mode="json"),
        )


def latest_end(gesture: Gesture) -> float:
    """Return the time by which it is over, even if a gait slows its cycles."""
    return gesture.time + gesture.duration + _SLOWED * gesture.cycles * gesture.span


def _progress_bar(duration: float) -> tqdm:
    """Show after a second, and only on a terminal."""
    layout = "simulated {n:.1f} s of at most {total:.0f} s |{bar}| {elapsed}"
    return tqdm(total=duration, bar_format=layout, delay=1, leave=False, disable=None)
