"""A simulation in this process and in real time, with a live view of it."""

import time
from functools import partial
from threading import Event

from surefoot.control.controller import Controller
from surefoot.control.manipulation.commands import Manipulator
from surefoot.core import signals
from surefoot.core.gc_freeze import frozen_heap
from surefoot.core.interruption import interruption
from surefoot.io.messages import encode
from surefoot.io.topics import TRACE_PERIOD, Throttle
from surefoot.planning.footsteps.sticks import velocity_of
from surefoot.robot.sections.planning import PlannerConfig
from surefoot.sim.plant import Plant
from surefoot.sim.witness import ON_PURPOSE, Witness
from surefoot.tools.runs.link import LocalLink, run_tick
from surefoot.tools.runs.loop import Playback
from surefoot.tools.runs.setup import Run, plant_of
from surefoot.tools.view.feed import SHOWN
from surefoot.tools.view.live import LiveView

_MOST_BEHIND = 0.1  # [s] that the simulation makes up for, after the computer was busy


def play(run: Run, interrupted: Event, view: LiveView) -> None:
    """Play a scenario, which the user may break in on."""
    link = _ViewedLink(run, view)
    view.wait_for_a_browser(interrupted)
    Playback(run, link.sim, link.controller, link, driven=True).play(interrupted)


def serve(run: Run, view: LiveView) -> None:
    """Await the user's commands, until Ctrl-C. It keeps no log."""
    link = _ViewedLink(run, view)
    with interruption() as interrupted, frozen_heap():
        while not interrupted.is_set():
            run_tick(link.sim, link)
            link.witness.watch_contacts()
            if link.must_reset:
                link.reset()
            link.trace()


class _ViewedLink(LocalLink, Manipulator):
    """Feeds the view, keeps to the wall clock, and is the `Remote` that the view commands."""

    def __init__(self, run: Run, view: LiveView) -> None:
        view.tell("starting; a first run compiles for a minute or two")
        self._make_controller = partial(
            Controller, run.robot, config=run.config.controller_settings
        )
        super().__init__(self._make_controller())
        self.sim: Plant = plant_of(run.robot, run.config, run.scene, run.scenario.seed)
        self._view, self._looks = view, Throttle(TRACE_PERIOD)
        self._planner: PlannerConfig = run.config.planner
        self._pushes: list[signals.Event] = []
        self.witness, self.must_reset = Witness(self.sim, self._show), False
        self._started_at = 0.0  # on the wall clock, had it always kept up
        view.tell("")

    def exchange(self, sensors: signals.Sensors | None) -> signals.JointCommand | None:
        if self._looks.due(now := self.sim.time):
            self._started_at = max(self._started_at, time.monotonic() - now - _MOST_BEHIND)
            time.sleep(max(self._started_at + now - time.monotonic(), 0.0))
            self._view.carry_out(self)
            if truth := self.sim.truth():
                self._show(truth)
                self.witness.watch_posture(truth, self.controller.mode in ON_PURPOSE)
        return super().exchange(sensors)

    def trace(self) -> list[tuple[type, bytes]]:
        traced = super().trace() + [(signals.Event, encode(push)) for push in self._pushes]
        self._pushes.clear()
        for kind, data in traced:
            self._view.feed.take(kind, data)
        return traced

    def reset(self) -> None:
        self.must_reset = False
        self.sim.reset()
        self.controller = self._make_controller()  # its own reset would keep an emergency stop
        for kind in SHOWN:
            self._view.feed.take(kind, None)

    def steer(self, forward: float, leftward: float, turn: float) -> None:
        self.controller.walk(*velocity_of(self._planner, forward, leftward, turn))

    def go_to(self, x: float, y: float, yaw: float) -> None:
        self.controller.go_to(x, y, yaw)

    def push(self, forward: float, leftward: float) -> None:
        self.sim.push(forward, leftward)
        self._pushes.append(signals.Event.push(self.sim.time, forward, leftward))

    def call(self, service: str) -> None:
        if service == "reset":  # the tick has to end first
            self.must_reset = True
        else:
            owner = self.sim if service in ("hoist", "lower") else self.controller
            getattr(owner, service.removeprefix("start_"))()

    def _manipulate(self, command: signals.ManipulationCommand) -> None:
        self.controller._manipulate(command)

    def _show(self, signal: signals.Signal) -> None:
        self._view.feed.take(type(signal), encode(signal))
