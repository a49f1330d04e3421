"""The velocity of each step, and whether it is walked or run."""

import logging

import numpy as np

from surefoot.core.signals import Array, GaitStatus, ManipulationStatus, Phase
from surefoot.planning.footsteps.governor import Governor, RunGovernor
from surefoot.planning.footsteps.speed import SpeedLimits
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_log = logging.getLogger(__name__)

_NOTABLE = 0.01  # share of a command: a lesser clamp would not show in the warning's digits
_CAREFUL = 0.5  # share of the top speeds on flat feet, on ground that is estimated to be uneven
# Shares of the top speed of a walk. A command above the first sets off a run, and one above the
# second keeps it up. The gait changes as the steps pass the third.
_RUN, _KEEP_RUNNING, _CHANGE = 0.85, 0.75, 0.55
_RUNNING_RAMP = 0.6  # share of a walking step's change of velocity


class Pacer:
    """Holds a command to the top speeds, and to what the ground and the robot's state allow."""

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config
        self._clamping = False
        self.reset()
        self.retune(config)

    def retune(self, config: Config) -> None:
        self._config, planner = config, config.planner
        self._walking, self._flat = SpeedLimits(config), SpeedLimits(config, planner.flat_speed)
        self._running = SpeedLimits(config, planner.max_running)
        self._governor.top_speed = planner.max_forward
        self._run_governor.top_speed = planner.max_running

    def reset(self) -> None:
        self._governor = Governor(self._robot, self._config.planner.max_forward)
        self._run_governor = RunGovernor(self._robot, self._config.planner.max_running)
        self._share = 1.0  # of the top speeds, that the posture and the load allow
        self._posed = self._learned = False
        self._told: set[str] = set()

    def on_manipulation_status(self, status: ManipulationStatus) -> None:
        self._share, self._posed = status.pace, status.active

    def track(self, status: GaitStatus) -> None:
        self._learned = status.learned
        (self._run_governor if status.step.running else self._governor).track(status)
        if status.phase is Phase.STAND:
            self._told.clear()

    def clamp(self, velocity: Array) -> Array:
        return (
            self._running if self._asks_for_run(velocity, _KEEP_RUNNING) else self._walking
        ).clamp(velocity)

    def admit(self, asked: Array) -> Array:
        """Clamp a command, with one warning for as long as the commands stay beyond the limits."""
        velocity = self.clamp(asked)
        clamping = bool((abs(velocity - asked) > _NOTABLE * abs(asked)).any())
        if clamping and not self._clamping:
            message = (
                "velocity (%.3g, %.3g, %.3g) is beyond the top speeds of %s, alone or together; "
                "clamped to (%.3g, %.3g, %.3g)"
            )
            _log.warning(message, *asked, self._robot.name, *velocity)
        self._clamping = clamping
        return velocity

    def forget_command(self) -> None:
        self._clamping = False

    def step(
        self, velocity: Array, running: bool, wanted: Array | None, care: float
    ) -> tuple[Array, bool]:
        """Return the velocity of the step after such a one, and whether that is run."""
        runs = wanted is not None and self._may_run(wanted, running, care)
        if wanted is None:
            wanted = np.zeros(3)
        else:
            wanted = self._run_governor.ease(wanted) if runs else self._walked(wanted, care)
        ramped = self._walking.ramp(velocity, wanted)
        velocity = velocity + _RUNNING_RAMP * (ramped - velocity) if running else ramped
        fast = velocity.item(0) > _CHANGE * self._config.planner.max_forward
        return velocity, fast and (runs or running)

    def hold_back(self, reason: str) -> None:
        """Say why a run is slower than its command, once until the robot next stands."""
        if reason not in self._told:
            self._told.add(reason)
            _log.warning("the run is slowed: %s", reason)

    def _asks_for_run(self, velocity: Array, share: float) -> bool:
        planner = self._config.planner
        able = self._config.gait.running and planner.max_running > planner.max_forward
        return able and velocity.item(0) > share * planner.max_forward

    def _may_run(self, wanted: Array, running: bool, care: float) -> bool:
        if not self._asks_for_run(wanted, _KEEP_RUNNING if running else _RUN):
            return False
        for hindered, reason in (
            (self._learned, "a policy has the robot"),
            (self._posed, "the posture or the hands have a target"),
            (care > 0, "the ground is not level"),
            (self._run_governor.spent, "the robot cannot keep up a run here"),
        ):
            if hindered:
                self.hold_back(reason)
                return False
        if self._run_governor.lingers:
            self.hold_back("its steps are strained, as by a load, weak motors or slippery ground")
        return True

    def _walked(self, wanted: Array, care: float) -> Array:
        planner = self._config.planner
        wanted = self._governor.ease(self._walking.clamp(wanted, self._share))
        if care:
            share = care * _CAREFUL + (1 - care) * planner.max_forward / planner.flat_speed
            wanted = self._flat.clamp(wanted, share)
        return wanted
