"""The behaviour switch: which behaviour has the robot, and how it hands over."""

import math
from collections.abc import Sequence
from dataclasses import replace

from surefoot.control.behaviours.base import Behaviour
from surefoot.control.safety.clock import counted
from surefoot.control.tick import Tick
from surefoot.core.blending import blend, smooth
from surefoot.core.errors import InputError, unknown
from surefoot.core.signals import Fault, JointCommand


class BehaviourSwitch:
    """The `active` behaviour has the robot, or is taking it over from the `leaving` ones.

    In a hand-over all of them run, and the torque fades to the newcomer's. The fade runs backward
    for as long as the newcomer finds the robot hoisted. One that is leaving, and gives up for a
    fault that the newcomer tolerates, fades out from its last sound command.
    """

    def __init__(self, behaviours: Sequence[Behaviour], first: Behaviour) -> None:
        self._named = {each.name: each for each in behaviours}
        if len(self._named) < len(behaviours):
            names = ", ".join(each.name for each in behaviours)
            raise InputError(f"behaviours should differ in name, unlike {names}")
        self.active, self._progress = first, 1.0
        self.leaving: dict[Behaviour, float] = {}  # with their weights among themselves
        self._entering = {self.active}
        self._sound: dict[Behaviour, JointCommand] = {}  # each one's latest with no fault
        self._time = 0.0

    @property
    def done(self) -> bool:
        return self.active.done and self.active not in self._entering

    def find(self, name: str) -> Behaviour:
        if str(name) not in self._named:
            raise InputError(unknown("behaviour", str(name), self._named))
        return self._named[name]

    def cut_to(self, behaviour: Behaviour) -> None:
        """Give it the robot at once, and have it start anew."""
        self.active, self.leaving, self._progress = behaviour, {}, 1.0
        self._entering = {behaviour}

    def hand_over(self, behaviour: Behaviour) -> None:
        """Fade to it, from whatever part it has in the torque now."""
        if behaviour.done or not (behaviour is self.active or behaviour in self.leaving):
            self._entering.add(behaviour)
        if behaviour is self.active:
            return
        share = min(max(smooth(self._progress), 1e-9), 1 - 1e-9)
        total = sum(self.leaving.values())
        shares = {each: (1 - share) * weight / total for each, weight in self.leaving.items()}
        shares[self.active] = share
        # The inverse of `smooth`.
        self._progress = 0.5 - math.sin(math.asin(1 - 2 * shares.pop(behaviour, 0.0)) / 3)
        self.active, self.leaving = behaviour, shares

    def update(self, tick: Tick) -> JointCommand:
        dt, self._time = counted(tick.time - self._time, self.active.period), tick.time
        if not self.leaving:
            return self._run(self.active, tick)
        old = self._run_leaving(tick)
        tick.gait_status = None  # the planner follows the newcomer alone
        new = self._run(self.active, tick)
        if not (ready := new.fault is not Fault.HOISTED):
            new = self._last_sound(self.active, new)
        step = dt / max(self.active.fade_time, 1e-9)
        self._progress = max(self._progress + (step if ready else -step), 0.0)
        command = blend(old, new, smooth(self._progress))
        if self._progress >= 1:
            self.leaving, self._progress = {}, 1.0
        return command

    def _run_leaving(self, tick: Tick) -> JointCommand:
        (first, total), *others = self.leaving.items()
        command = self._run(first, tick)
        for behaviour, weight in others:
            total += weight
            command = blend(command, self._run(behaviour, tick), weight / total)
        return command

    def _run(self, behaviour: Behaviour, tick: Tick) -> JointCommand:
        if behaviour in self._entering:
            self._entering.remove(behaviour)
            self._sound.pop(behaviour, None)
            behaviour.done = False
            behaviour.enter(tick)
        command = behaviour.update(tick)
        if not command.fault:
            self._sound[behaviour] = command
        elif command.fault.label in self.active.tolerates:
            return self._last_sound(behaviour, command)
        return command

    def _last_sound(self, behaviour: Behaviour, failed: JointCommand) -> JointCommand:
        return replace(self._sound.get(behaviour, failed), time=failed.time, fault=Fault.NONE)
