"""A controller on a simulated robot, with no log: for trials that are run by the hundred."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from surefoot.control.controller import Controller
from surefoot.control.tick import Tick
from surefoot.core.poses import midpoint, wrap
from surefoot.core.settle_detector import AT_REST, SettleDetector
from surefoot.core.signals import GroundTruth, JointCommand, Sensors, State
from surefoot.robot.model.robot import Robot
from surefoot.sim.assembly import require
from surefoot.sim.scenes.scene import SceneFile
from surefoot.tools.runs.link import LocalLink, run_tick
from surefoot.tools.runs.scenario import Scenario
from surefoot.tools.runs.setup import plant_of, run_config, scene_of

_LOOK_TICKS = 10  # between two looks at the true state
_LONGEST_STOP = 10.0  # [s] from a walk


class FallError(Exception):
    """The robot fell, or the supervisor damped it."""


@contextmanager
def quietly(name: str = "surefoot.control.whole_body") -> Iterator[None]:
    """A robot that falls has its QPs fail on the way."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


class Drive:
    """Runs under the standard conditions. The true state is for whoever judges the trial.

    `watch` is called after each tick that had a sample, with that sample.
    """

    def __init__(
        self, robot: Robot, settings: Mapping[str, Any], seed: int, scene: str | SceneFile = "flat"
    ) -> None:
        scenario = Scenario(scene=scene, seed=seed, settings=dict(settings))
        self.robot, self.config = robot, run_config(robot, scenario.all_settings, "trial")
        require(self.config.sim, "truth", "a benchmark")
        self.scene = scene_of(robot, scenario, self.config)
        self.controller = Controller(robot, config=self.config.controller_settings)
        self.link = LocalLink(self.controller)
        self.sim = plant_of(robot, self.config, self.scene, seed)
        self.truth = self.true_state()
        self.state: State  # as last estimated, from the first tick on
        self.tick: Tick  # the latest
        self.turned = 0.0  # [rad] since the start
        self.watch: Callable[[Sensors, Tick], None] = lambda *_: None

    @property
    def position(self) -> complex:
        return complex(*self.truth.com[:2])

    def true_state(self) -> GroundTruth:
        """Return it as of now. `truth` is only as of the last look."""
        return cast(GroundTruth, self.sim.truth())

    def step(self) -> JointCommand | None:
        """Run one tick, and return its command."""
        sensors, command = run_tick(self.sim, self.link)
        if sensors and self.link.tick:
            self.tick = self.link.tick
            self.watch(sensors, self.tick)
        return command

    @quietly()
    def run(
        self, duration: float, until: Callable[[], bool] = lambda: False, ticks: int = _LOOK_TICKS
    ) -> bool:
        """Return whether `until` came true within the time, or raise a `FallError`.

        Time, `until` and the true state are looked at once in so many `ticks`.
        """
        sim, controller, end = self.sim, self.controller, self.sim.time + duration
        while sim.time < end:
            for _ in range(ticks):
                self.step()
            self.state = self.tick.state or self.state
            before, self.truth = self.truth, self.true_state()
            self.turned += wrap(midpoint(self.truth.feet).yaw - midpoint(before.feet).yaw)
            if self.truth.fallen or controller.fault_reason:
                raise FallError(controller.fault_reason or "the robot fell")
            if until():
                return True
        return False

    @quietly()
    def run_until(self, duration: float, done: Callable[[], object]) -> bool:
        """Run, whether or not the robot is on its feet. `done` is asked after each tick."""
        end = self.sim.time + duration
        while self.sim.time < end:
            self.step()
            if done():
                return True
        return False

    def stop_and_stand(self) -> bool:
        """Command a stop, and return whether the robot comes to stand with its true CoM at rest."""
        settle_detector = SettleDetector(
            AT_REST * self.robot.leg_length, self.position, self.sim.time
        )

        def still() -> bool:
            settle_detector.update(self.position, self.sim.time)
            return settle_detector.settled and self.controller.mode == "standing"

        self.controller.stop()
        planner = self.config.planner
        braking = 2 * planner.ramp_time * (self.config.top_speed / planner.max_forward - 1)
        return self.run(_LONGEST_STOP + braking, until=still)
