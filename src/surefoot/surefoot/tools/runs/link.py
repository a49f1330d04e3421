"""The sense, command and step loop between a plant and a controller, wherever that runs."""

import time
from dataclasses import replace
from typing import Protocol

from surefoot.control.controller import Controller
from surefoot.control.tick import Tick
from surefoot.core.signals import Cloud, JointCommand, Sensors
from surefoot.io.messages import encode
from surefoot.io.topics import Tracer
from surefoot.sim.plant import Plant


class Link(Protocol):
    """The way to a controller."""

    def exchange(self, sensors: Sensors | None) -> JointCommand | None:
        """Hand over a sample unless it is lost, and return a new command if there is one."""

    def show(self, cloud: Cloud) -> None:
        """Hand over a cloud, after the sample of its time."""


def run_tick(plant: Plant, link: Link) -> tuple[Sensors | None, JointCommand | None]:
    """Return the sample and the command. With no new command, the motors keep to the last."""
    sensors = plant.sense()
    command = link.exchange(sensors)
    if cloud := plant.look():
        link.show(cloud)
    if command:
        plant.command(command)
    plant.step(plant.period)
    return sensors, command


class LocalLink:
    """To a controller in this process. `tick` is the latest, or None if its sample was lost."""

    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.tick: Tick | None = None
        self._tracer = Tracer()

    def exchange(self, sensors: Sensors | None) -> JointCommand | None:
        started = time.perf_counter()
        self.tick = self.controller.step(sensors) if sensors else None
        self._latency = time.perf_counter() - started
        return self.tick.command if self.tick else None

    def show(self, cloud: Cloud) -> None:
        if self.tick:  # without the sample of its time, it may be ahead of the robot's
            self.controller.see(cloud.time, cloud.points, cloud.link)

    def latencies(self) -> list[float]:
        return [self._latency] if self.tick else []

    def trace(self) -> list[tuple[type, bytes]]:
        if not (tick := self.tick):
            return []
        signals = tick.trace() + [replace(command, time=tick.time) for command in tick.commands]
        return [(type(signal), encode(signal)) for signal in signals if self._tracer.due(signal)]
