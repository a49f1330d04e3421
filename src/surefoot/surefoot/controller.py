"""The whole stack in one process."""

from collections.abc import Mapping
from typing import Any

from surefoot.config import Config
from surefoot.estimation.estimator import StateEstimator
from surefoot.footsteps.planner import FootstepPlanner
from surefoot.model.robot import Robot
from surefoot.patterns.generator import PatternGenerator
from surefoot.signals import GaitStatus, JointCommand, Sensors, Signal
from surefoot.stabilizer import Stabilizer
from surefoot.whole_body.controller import WholeBodyController


class Controller:
    """Walks a robot. Call `tick` every `period` seconds, starting with the robot in its stance.

    `config` overrides parameters, as `{"gait.step_time": 0.5}` or `{"gait": {"step_time": 0.5}}`.
    """

    def __init__(self, robot: Robot, *, config: Mapping[str, Any] | None = None) -> None:
        self._config = Config.for_robot(robot, config)
        self._estimator = StateEstimator(robot, self._config)
        self._planner = FootstepPlanner(robot, self._config)
        self._generator = PatternGenerator(robot, self._config)
        self._stabilizer = Stabilizer(robot, self._config)
        self._whole_body = WholeBodyController(robot, self._config)
        self._trace: list[Signal] = []  # what passed between the stages in the last tick

    @property
    def period(self) -> float:
        """The time between ticks [s]."""
        return self._config.control.period

    @property
    def arrived(self) -> bool:
        """Whether the robot stands at the goal of `go_to`, and has stopped swaying."""
        return self._planner.arrived

    def walk(self, vx: float, vy: float, yaw_rate: float) -> None:
        """Walk at this velocity [m/s, m/s, rad/s] in the robot's frame, until the next order."""
        self._planner.walk(vx, vy, yaw_rate)

    def go_to(self, x: float, y: float, yaw: float) -> None:
        """Walk to this pose [m, m, rad]. The origin is the robot's pose at the first tick."""
        self._planner.go_to(x, y, yaw)

    def stop(self) -> None:
        """Come to a stand within a few steps."""
        self._planner.stop()

    def tick(self, sensors: Sensors) -> JointCommand:
        """Return the motors' command. A malformed sample raises `InputError` and is left out."""
        state = self._estimator.update(sensors)
        target = self._stabilizer.update(state)
        self._trace = [state, target]
        if status := self._stabilizer.report():
            self._replan(status)
        return self._whole_body.solve(target)

    def _replan(self, status: GaitStatus) -> None:
        self._trace.append(status)
        if plan := self._planner.update(status):
            pattern = self._generator.generate(plan)
            self._stabilizer.follow(pattern)
            self._trace += [plan, pattern]
