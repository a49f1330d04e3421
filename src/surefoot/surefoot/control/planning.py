"""Planning within the loop, a slice in each tick."""

from surefoot.control.behaviours.locomotion import Locomotion
from surefoot.control.tick import Tick
from surefoot.core.jobs import Job
from surefoot.core.signals import FootstepPlan, GaitStatus, ManipulationStatus, SafetyStatus
from surefoot.core.stage import Stage
from surefoot.planning.footsteps.planner import SLICE_PERIOD, FootstepPlanner
from surefoot.planning.patterns.stage import PatternStage
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_HASTE = 8  # factor on the slices, for a robot that is off balance


class Planning(Stage):
    """The last pattern holds until the next is done, as it does over ROS 2.

    A plan that comes due meanwhile waits its turn. One that is to catch the robot does not.
    """

    def __init__(self, robot: Robot, config: Config, locomotion: Locomotion) -> None:
        self.planner, self._patterns = FootstepPlanner(robot, config), PatternStage(robot, config)
        self._locomotion, self._toe = locomotion, robot.sole_corner.real
        self._slices = max(round(config.control.period / SLICE_PERIOD), 1)
        self._jobs: list[tuple[Job[None], int]] = []  # each with its slices in a tick
        self._tick: Tick

    def reset(self) -> None:
        self._jobs = []
        self.planner.reset()

    def on_safety_status(self, safety: SafetyStatus) -> None:
        if not safety.mode.balancing:
            self._jobs = []
        self.planner.on_safety_status(safety)

    def on_manipulation_status(self, status: ManipulationStatus) -> None:
        self.planner.on_manipulation_status(status)

    def update(self, tick: Tick) -> None:
        """Take the tick's gait status, and put any finished plan or pattern into it."""
        if (status := tick.gait_status) and (steps := self.planner.begin(status)):
            urgent = self._is_urgent(status)
            job = self._work(steps), self._slices * (_HASTE if urgent else 1)
            self._jobs[not urgent :] = [job]
            if not urgent:  # a lift-off has enough to do
                return
        if not self._jobs:
            self.planner.advance_search(self._slices)
            return
        self._tick, (work, slices) = tick, self._jobs[0]
        if not all(next(work, False) is None for _ in range(slices)):
            del self._jobs[0]

    def _is_urgent(self, status: GaitStatus) -> bool:
        return status.stumbling or abs(status.dcm_error) > self._toe

    def _work(self, steps: Job[FootstepPlan | None]) -> Job[None]:
        if not (plan := (yield from steps)):
            return
        self._tick.plan = plan
        if plan.origin.learned:
            self._locomotion.follow(plan)
            return
        pattern = yield from self._patterns.job(plan)
        self._tick.pattern = pattern
        self._locomotion.follow(pattern)
