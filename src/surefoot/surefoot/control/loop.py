"""The control loop: the one place that gives the order of a tick."""

import logging

from surefoot.control.behaviours.locomotion import Locomotion
from surefoot.control.planning import Planning
from surefoot.control.supervisor import Supervisor
from surefoot.control.tick import Tick
from surefoot.core.errors import InputError
from surefoot.core.signals import (
    STOPPED,
    Cloud,
    Event,
    EventKind,
    Fault,
    JointCommand,
    ManipulationCommand,
    SafetyStatus,
    Sensors,
    TerrainMap,
)
from surefoot.core.stage import Stage
from surefoot.perception.estimation.estimator import StateEstimator
from surefoot.perception.terrain.mapper import TerrainMapper
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_log = logging.getLogger(__name__)


class Loop:
    """Joins the stages by calls. Over ROS 2, a node hosts each of them, and topics join those.

    Without `planning`, whoever runs it has to hand plans and patterns to `locomotion`.
    """

    def __init__(self, robot: Robot, config: Config, *, planning: bool = True) -> None:
        self.estimator = StateEstimator(robot, config)
        self.mapper = TerrainMapper(robot, config) if config.terrain.use_map else None
        self.locomotion = Locomotion(robot, config)
        self._planning, self._plans = Planning(robot, config, self.locomotion), planning
        self.planner = self._planning.planner
        self.supervisor = Supervisor(robot, config, standing=True, on_change=self._tell_stages)
        stages = self.estimator, self.mapper, self._planning, self.locomotion
        self._stages: list[Stage] = [stage for stage in stages if stage]
        self._command: JointCommand | None = None
        self._terrain: TerrainMap | None = None  # for the next tick to tell
        self._commands: list[ManipulationCommand] = []  # likewise
        self._told_safety: SafetyStatus | None = None
        self._told_failure: Exception | None = None

    def tick(self, sensors: Sensors) -> Tick:
        if not hasattr(sensors, "joint_positions"):
            raise InputError(f"sensors: should be a surefoot.Sensors, not {sensors!r:.60}")
        tick = Tick(sensors.time, terrain=self._terrain)
        if self._commands:
            tick.commands, self._commands = self._commands, []
        if sample := self.supervisor.admit(sensors):
            if sample.after_reset:
                self._reset_stages(unasked=True)
            tick.sensors = sample.sensors
            tick.state = self.estimator.update(sample.sensors)
            if self.mapper:
                self.mapper.track(tick.state)
            offered = self.locomotion.update(tick)
            for status in tick.manipulation:
                for stage in self._stages:
                    stage.on_manipulation_status(status)
            if tick.gait_status:
                self.supervisor.follow(tick.gait_status)
            if self._plans:
                self._planning.update(tick)
            self._command = self.supervisor.filter(offered)
        return self._conclude(tick)

    def manipulate(self, command: ManipulationCommand) -> None:
        self.locomotion.manipulate(command)
        self._commands.append(command)

    def see(self, cloud: Cloud) -> None:
        if not (self.mapper and self.planner.terrain_planner):
            raise InputError("see: the controller walks blind; set terrain.use_map")
        if self.supervisor.status.mode.balancing:
            self._terrain = self.mapper.update(cloud)
            self.planner.terrain_planner.see(self._terrain)

    def reset(self) -> None:
        self._command = self._terrain = None
        stop = self.supervisor.status
        self.supervisor.reset()
        if stop.fault is Fault.EMERGENCY_STOP:
            self.supervisor.trip(stop.fault, stop.reason)
        self._reset_stages(unasked=False)

    def _conclude(self, tick: Tick) -> Tick:
        """Let no command and no gesture be dropped in silence."""
        safety, failure = self.supervisor.status, self.planner.failure
        usable = None if safety.fault and not tick.sensors else self._command
        tick.command = usable or self.supervisor.reflex()
        if safety is not self._told_safety:
            tick.safety = safety
        if failure and failure is not self._told_failure:
            tick.events.append(Event(self.supervisor.time, EventKind.REFUSAL, str(failure)))
        self._told_safety, self._told_failure, self._terrain = safety, failure, None
        for status in tick.gestures:
            if status.reason not in ("", STOPPED):
                _log.warning("a gesture was cut short at %.2f s: %s", tick.time, status.reason)
        return tick

    def _tell_stages(self, safety: SafetyStatus) -> None:
        for stage in self._stages:
            stage.on_safety_status(safety)

    def _reset_stages(self, unasked: bool) -> None:
        if unasked and self.planner.commanded:
            _log.warning("the clock was reset, so the command is dropped")
        for stage in self._stages:
            stage.reset()
