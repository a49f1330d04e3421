"""The stage from the estimated state to a command, by whichever behaviour has the robot."""

from surefoot.control.behaviours.base import Behaviour
from surefoot.control.behaviours.plugin import PluginBehaviour
from surefoot.control.behaviours.policy_runner import POLICY_IN_CHARGE, PolicyRunner
from surefoot.control.behaviours.switch import BehaviourSwitch
from surefoot.control.behaviours.walking import Walking
from surefoot.control.safety.fall_detector import FallDetector
from surefoot.control.tick import Tick
from surefoot.core.errors import InputError
from surefoot.core.plugin_loader import make_plugins
from surefoot.core.signals import (
    Event,
    EventKind,
    FootstepPlan,
    JointCommand,
    ManipulationCommand,
    Pattern,
    SafetyStatus,
)
from surefoot.core.stage import Stage
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


class Locomotion(Stage):
    """The inner level of the state machine. Only `Walking` can take over from a rise.

    The `walker` is the last behaviour to be chosen that `walks`. It gets the robot back after a
    fault, a reset, or a behaviour that is done. Earlier behaviours have the stronger claims.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        control = config.control
        self.walking = Walking(robot, config)
        self.policy = PolicyRunner(robot, config) if control.policy else None
        self.walker: Behaviour = self.policy or self.walking
        plugins = make_plugins(control.behaviours, robot, control.period, control)
        built_in = filter(None, (self.policy, self.walking))
        self._behaviours = [*map(PluginBehaviour, plugins), *built_in]
        self._switch = BehaviourSwitch(self._behaviours, self.walker)
        self._told: Behaviour = self.walker
        self._falls, self._balancing = FallDetector(robot, config), True
        for each in self._behaviours:
            self._switch.find(each.successor or each.name)  # or refuse it, before the robot moves

    @property
    def active(self) -> Behaviour:
        return self._switch.active

    @property
    def arms_held(self) -> str:
        """Why the arms take no command now, or else empty."""
        if self.active is self.walking:
            return ""
        other = f'the behaviour "{self.active.name}" has the robot'
        return POLICY_IN_CHARGE if self.active is self.policy else other

    def reset(self) -> None:
        self.walking.whole_body.reset()
        self._start_anew(self.walker if self._balancing else self.walking)

    def on_safety_status(self, safety: SafetyStatus) -> None:
        self.walking.stabilizer.on_safety_status(safety)
        self.walking.whole_body.on_safety_status(safety)
        if safety.mode.balancing and not self._balancing:
            self._switch.hand_over(self.walker)
        elif self._balancing and not safety.mode.balancing:
            self._start_anew(self.walking)
        self._balancing = safety.mode.balancing

    def switch_to(self, name: str) -> None:
        """Hand over, or raise an `InputError` that says why not."""
        wanted = self._switch.find(name)
        if not (self._balancing or wanted.walks):
            raise InputError("cannot change the controller: the robot does not balance")
        if self._balancing and wanted is not self.active and self.active.busy:
            raise InputError(f"cannot change the controller: {self.active.busy}")
        self._hand_over(wanted)

    def use_policy(self, enabled: bool) -> None:
        if not self.policy:
            raise InputError("use_policy: the controller was made without a policy")
        self.switch_to((self.policy if enabled else self.walking).name)

    def manipulate(self, command: ManipulationCommand) -> None:
        if self.active is not self.walking:
            raise InputError(self.arms_held)
        self.walking.stabilizer.manipulate(command)

    def follow(self, plan: FootstepPlan | Pattern) -> None:
        for each in self._behaviours:
            each.follow(plan)

    def update(self, tick: Tick) -> JointCommand:
        if len(self._behaviours) == 1 or not (self._balancing and tick.state):
            return self._switch.update(tick)  # balance sees its own falls
        if self._switch.done:
            self._succeed(self.active)
        for each in self._behaviours[: self._behaviours.index(self.active)]:
            if each.claims(tick):
                self._hand_over(each)
                break
        self._tell(tick)
        fall = self._falls.while_balancing(tick.state)
        stabilizer = self.walking.stabilizer
        if self.active is self.walking:
            self._falls.posture, self._falls.lead = stabilizer.posture, stabilizer.lead
            return self._switch.update(tick)
        tick.gestures += self.walking.whole_body.drop_gestures(self.arms_held)
        stabilizer.manipulation.drop(self.arms_held)
        stabilizer.manipulation.state = tick.state
        tick.manipulation += stabilizer.manipulation.reports()
        command = self._switch.update(tick)
        if fall.label not in self.active.tolerates:
            command.fault = command.fault or fall
        return command

    def _tell(self, tick: Tick) -> None:
        """The account of a run has each change to or from a behaviour that does not walk."""
        before, self._told = self._told, self.active
        if before is not self.active and not (before.walks and self.active.walks):
            text = f'"{self.active.name}" took the robot from "{before.name}"'
            tick.events.append(Event(tick.time, EventKind.BEHAVIOUR, text))

    def _hand_over(self, behaviour: Behaviour) -> None:
        if behaviour.walks:
            self.walker = behaviour
        if self._balancing:
            self._switch.hand_over(behaviour)

    def _start_anew(self, behaviour: Behaviour) -> None:
        self._falls.reset()
        self._switch.cut_to(behaviour)
        self._told = behaviour
        for each in self._behaviours:
            each.forget()

    def _succeed(self, done: Behaviour) -> None:
        successor = self.walker
        try:
            successor = self._switch.find(done.successor or successor.name)
        finally:  # a wrong name is told, and leaves no robot without a behaviour
            self._hand_over(successor)
