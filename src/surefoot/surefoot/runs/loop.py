"""The simulator and a controller in lockstep, wherever that controller runs."""

import sys
import time
from collections import deque
from contextlib import ExitStack
from threading import Event
from typing import Protocol

from tqdm import tqdm

from surefoot.controller import Controller
from surefoot.log.format import Header, Outcome
from surefoot.log.writer import LogWriter
from surefoot.runs.scenario import Order
from surefoot.runs.setup import Run
from surefoot.signals import GRAVITY, JointCommand, MotionTarget, Sensors, Signal, State
from surefoot.sim.simulator import Simulator
from surefoot.sim.viewer import open_viewer

TRACE_PERIOD = 0.01  # [s] of state, target and truth in the log; sensors and commands all go in
_JOINT_STATE_PERIOD = 0.04  # [s]
_AFTER_PUSH = 1.0  # [s] a run does not end at its goal sooner after the last event


class Link(Protocol):
    """The way to a controller. It may work on a sample between `send` and `receive`."""

    @property
    def arrived(self) -> bool: ...
    def walk(self, vx: float, vy: float, yaw_rate: float) -> None: ...
    def go_to(self, x: float, y: float, yaw: float) -> None: ...
    def stop(self) -> None: ...
    def send(self, sensors: Sensors) -> None: ...
    def receive(self) -> tuple[JointCommand, float]:
        """Return the command for the last sample, and how long it took [s]."""

    def trace(self) -> list[Signal]:
        """Return what has passed between the stages since the last call."""


class LocalLink(Controller):
    def send(self, sensors: Sensors) -> None:
        started = time.perf_counter()
        self._answer = self.tick(sensors), time.perf_counter() - started

    def receive(self) -> tuple[JointCommand, float]:
        return self._answer

    def trace(self) -> list[Signal]:
        return self._trace


def run_in_process(run: Run, interrupted: Event) -> None:
    Lockstep(run, LocalLink(run.robot, config=run.controller_settings)).play(interrupted)


class Lockstep:
    def __init__(self, run: Run, link: Link) -> None:
        self._run, self._link = run, link
        period = run.config.control.period
        self._sim = Simulator(run.robot, run.config.sim, period, run.scenario.seed, run.view)
        self._orders, self._pushes = deque(run.scenario.orders), deque(run.scenario.pushes)
        self._duration = run.scenario.time_limit(run.config.planner.max_forward)
        self._trace_ticks = round(TRACE_PERIOD / period)
        self._joint_state_ticks = round(_JOINT_STATE_PERIOD / period)
        self._ticks = self._fallbacks = 0

    def play(self, interrupted: Event) -> None:
        """Run until the time is up, the goal is reached or the robot falls. Always leave a log."""
        sim = self._sim
        with ExitStack() as stack:
            show = stack.enter_context(open_viewer(sim)) if self._run.view else lambda: True
            progress = stack.enter_context(_progress_bar(self._duration))
            log = LogWriter(self._run.log_path, self._header())
            started = time.perf_counter()
            try:
                while True:
                    truth = sim.truth()
                    log.write(truth, sim.time)
                    if truth.fallen or self._is_over() or interrupted.is_set() or not show():
                        break
                    for _ in range(self._trace_ticks):
                        self._tick(log)
                    progress.update(min(sim.time, self._duration) - progress.n)
            finally:
                wall_time = time.perf_counter() - started
                log.close(
                    Outcome(arrived=self._arrived, fallbacks=self._fallbacks, wall_time=wall_time)
                )

    @property
    def _arrived(self) -> bool:
        return not self._orders and self._link.arrived

    def _is_over(self) -> bool:
        scenario, now = self._run.scenario, self._sim.time
        quiet = not scenario.pushes or now > scenario.pushes[-1].time + _AFTER_PUSH
        return now >= self._duration or (scenario.goal is not None and self._arrived and quiet)

    def _tick(self, log: LogWriter) -> None:
        sim, link, now = self._sim, self._link, self._sim.time
        while self._orders and self._orders[0].time <= now:
            self._give(self._orders.popleft())
        while self._pushes and self._pushes[0].time <= now:
            sim.push(*self._pushes.popleft().velocity)

        sensors = sim.sense()
        link.send(sensors)
        log.write(sensors, now)
        if self._ticks % self._joint_state_ticks == 0:
            log.write_joint_states(sensors)
        # A delayed command is not needed yet, so the physics can run while it is computed.
        if delayed := self._run.config.sim.delay > 0:
            sim.step()
        command, duration = link.receive()
        sim.command(command)
        if not delayed:
            sim.step()

        log.write(command, now)
        log.write_tick_time(duration, now)
        for traced in link.trace():
            if self._ticks % self._trace_ticks == 0 or not isinstance(traced, State | MotionTarget):
                log.write(traced, now)
        self._fallbacks += bool(command.fallback)
        self._ticks += 1

    def _give(self, order: Order) -> None:
        if order.velocity is not None:
            self._link.walk(*order.velocity)
        elif order.goal is not None:
            self._link.go_to(*order.goal)
        else:
            self._link.stop()

    def _header(self) -> Header:
        robot = self._run.robot
        return Header(
            robot=robot.name,
            joint_names=robot.joint_names,
            torque_limits=tuple(robot.torque_limits),
            sole_sizes=(robot.soles[0].size, robot.soles[1].size),
            weight=self._sim.model.body_mass.sum() * GRAVITY,
            period=self._run.config.control.period,
            ros=not isinstance(self._link, LocalLink),
            scenario=self._run.scenario.model_dump(mode="json"),
        )


def _progress_bar(duration: float) -> tqdm:
    """Show on a terminal after a second, and elsewhere a line every ten seconds."""
    pace = 0.2 if sys.stderr.isatty() else 10
    layout = "walking {n:.1f} s of at most {total:.0f} s |{bar}| {elapsed}"
    return tqdm(
        total=duration, bar_format=layout, delay=max(pace, 1), mininterval=pace, leave=False
    )
