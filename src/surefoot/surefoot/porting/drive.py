"""A controller on a simulated robot, with no log: for trials that are run by the hundred."""

import os
import signal
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from surefoot.controller import Controller
from surefoot.errors import RunError
from surefoot.model.robot import Robot
from surefoot.poses import midpoint, wrap
from surefoot.runs.setup import run_config
from surefoot.sim.simulator import Simulator

_LOOK_TICKS = 10  # between two looks at the true state


class FallError(Exception):
    """The robot fell, or the supervisor damped it."""


class Drive:
    """Runs under the standard conditions. The true state is for whoever judges the trial."""

    def __init__(self, robot: Robot, settings: Mapping[str, Any], seed: int) -> None:
        self.config = run_config(robot, settings, "trial")
        self.controller = Controller(robot, config=self.config.controller_settings)
        self.sim = Simulator(robot, self.config.sim, self.controller.period, seed)
        self.truth = self.sim.truth()
        self.turned = 0.0  # [rad] since the start

    @property
    def position(self) -> complex:
        return complex(*self.truth.com[:2])

    def run(self, duration: float, until: Callable[[], bool] = lambda: False) -> bool:
        """Return whether `until` came true within the time, or raise a `FallError`."""
        sim, controller, end = self.sim, self.controller, self.sim.time + duration
        while sim.time < end:
            for _ in range(_LOOK_TICKS):
                sim.command(controller.tick(sim.sense()))
                sim.step()
            before, self.truth = self.truth, sim.truth()
            self.turned += wrap(midpoint(self.truth.feet).yaw - midpoint(before.feet).yaw)
            if self.truth.fallen or controller.fault:
                raise FallError(controller.fault or "the robot fell")
            if until():
                return True
        return False


@contextmanager
def workers(jobs: int | None, tasks: int) -> Iterator[Executor]:
    """Yield processes that Ctrl-C ends at once, and quietly."""
    count = min(jobs or os.cpu_count() or 1, tasks)
    pool = ProcessPoolExecutor(
        count, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL)
    )
    try:
        yield pool
    except BrokenProcessPool:
        raise RunError("a worker process died; with too little memory, lower --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)
