"""Which of a policy and the model-based controller has the robot."""

import math
from collections.abc import Callable
from dataclasses import replace

from surefoot.blending import blend, smooth
from surefoot.errors import InputError
from surefoot.pilot import Pilot
from surefoot.signals import JointCommand, Mode, SafetyStatus, Sensors, State

_FADE_TIME = 0.4  # [s]
_LONGEST_TICK = 0.01  # [s] that a fade counts
POLICY_IN_CHARGE = "a policy has the robot, and holds its arms still"


class Helm:
    """Fades from one to the other. Only the model-based controller can take over from a rise.

    `model_based` gives that one's command, and `restart` has it take the next tick as its first.
    """

    def __init__(
        self,
        pilot: Pilot,
        model_based: Callable[[State], JointCommand],
        restart: Callable[[], None],
    ) -> None:
        self.pilot, self._model_based, self._restart = pilot, model_based, restart
        self._chosen, self._mode = True, Mode.STANDING
        self._share, self._time = 1.0, math.inf  # the policy's

    @property
    def learned(self) -> bool:
        """Whether the policy has the robot, or is taking over."""
        return self._chosen and self._mode.balancing

    def obey(self, safety: SafetyStatus) -> None:
        self._mode = safety.mode

    def choose(self, learned: bool) -> None:
        if learned != self._chosen and self._mode is Mode.WALKING:
            raise InputError("cannot change the controller: the robot walks; stop it first")
        self._chosen = learned

    def steer(self, sensors: Sensors, state: State) -> JointCommand:
        dt, self._time = min(state.time - self._time, _LONGEST_TICK), state.time
        before, goal = self._share, float(self.learned)
        if dt < 0 or not self._mode.balancing:
            before, self._share = 1 - goal, goal
        else:
            self._share = min(max(goal, before - dt / _FADE_TIME), before + dt / _FADE_TIME)
        if before == 0 < self._share:
            self.pilot.restart()
        if before == 1 > self._share and self._mode.balancing:
            self._restart()

        if self._share == 0:
            return self._model_based(state)
        learned = self.pilot.update(sensors, state)
        if self._share == 1:
            return learned
        modelled = self._model_based(state)
        both = blend(modelled, learned, smooth(self._share))
        return replace(both, fault=modelled.fault or learned.fault)
