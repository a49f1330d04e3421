"""Refusing, before a run starts, whatever it would have to drop."""

import itertools
import logging

from surefoot.control.behaviours.policy_runner import POLICY_IN_CHARGE
from surefoot.control.impedance.built_in import BUILT_IN, CROUCH_NEEDS, sprung_joints
from surefoot.control.manipulation.commands import Manipulator
from surefoot.control.manipulation.stage import Manipulation
from surefoot.core.errors import InputError
from surefoot.core.signals import Gesture, ManipulationCommand
from surefoot.planning.recovery.file import motions_of
from surefoot.sim.assembly import require
from surefoot.tools.runs.scenario import Scenario
from surefoot.tools.runs.setup import Run

_log = logging.getLogger(__name__)


def check_feasible(run: Run) -> None:
    _check_times(run.scenario, run.config.control.period)
    if run.scenario.pushes:
        require(run.config.sim, "push", "a push")
    _check_motions(run)
    if run.view:
        require(run.config.sim, "view", "--view")
    if run.config.impedance.crouch and not run.config.impedance.standing:
        raise InputError(CROUCH_NEEDS)
    for part in BUILT_IN:
        if run.config.control.policy and getattr(run.config.impedance, part):
            raise InputError(f"impedance.{part}: no spring acts, since {POLICY_IN_CHARGE}")
    _check_targets(run)
    for gesture in run.gestures:
        if obstacle := _obstacle(run, gesture):
            raise InputError(f"the gesture at {gesture.time:g} s cannot be played: {obstacle}")
    for first, second in itertools.pairwise(run.gestures):
        if second.time < first.time + first.duration:
            _log.warning("the gesture at %g s waits until the one before it is over", second.time)


def _check_motions(run: Run) -> None:
    recovery = run.config.recovery
    if run.scenario.uses_the_floor or recovery.automatic or recovery.motions:
        motions_of(run.robot, recovery.motions)


def _check_times(scenario: Scenario, period: float) -> None:
    for name, last in scenario.last_times.items():
        if scenario.duration is not None and last >= scenario.duration:
            raise InputError(
                f"the {name} at {last:g} s comes at or after the run's end; "
                f"lengthen the duration of {scenario.duration:g} s"
            )
    for first, second in itertools.pairwise(scenario.orders):
        if second.time < first.time + period / 2 and first != second:
            raise InputError(
                f"two commands are for {first.time:g} s, and the second would replace the first; "
                "give each a time of its own"
            )


def _check_targets(run: Run) -> None:
    if not run.scenario.targets:
        return
    if run.config.control.policy:
        raise InputError(f"targets: cannot be followed, since {POLICY_IN_CHARGE}")
    rehearsal = _Rehearsal(Manipulation(run.robot, run.config))
    for target in run.scenario.targets:
        try:
            target.give(rehearsal)
        except InputError as error:
            raise InputError(f"the target at {target.time:g} s: {error}") from None


class _Rehearsal(Manipulator):
    def __init__(self, manipulation: Manipulation) -> None:
        self._take = manipulation.take

    def _manipulate(self, command: ManipulationCommand) -> None:
        self._take(command)


def _obstacle(run: Run, gesture: Gesture) -> str:
    config, names = run.config, run.robot.joint_names
    if config.control.policy:
        return POLICY_IN_CHARGE
    for part, joints in sprung_joints(run.robot).items():
        held = {names[joint] for joint in joints} & set(gesture.joints)
        if held and getattr(config.impedance, part):
            return f"impedance.{part} hangs {min(held)} on a spring"
    if config.impedance.standing and not _walks(run.scenario, gesture):
        return "impedance.standing hangs the arms on springs whenever the robot stands"
    return ""


def _walks(scenario: Scenario, gesture: Gesture) -> bool:
    """Whether velocities keep the robot walking from before a gesture until its end."""
    before = [command for command in scenario.orders if command.time < gesture.time]
    during = [o for o in scenario.orders if 0 <= o.time - gesture.time < gesture.duration]
    return bool(before) and all(any(command.velocity or ()) for command in before[-1:] + during)
