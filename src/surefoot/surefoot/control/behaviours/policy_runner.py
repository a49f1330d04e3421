"""A policy in the place of the pattern, balance and the whole-body QP."""

from dataclasses import replace

from surefoot.control.behaviours.base import WALKS, Behaviour
from surefoot.control.policy.loading import load_actor
from surefoot.control.policy.steering import Steering
from surefoot.control.tick import Tick
from surefoot.core.blending import smooth
from surefoot.core.errors import RunError
from surefoot.core.signals import Fault, FootstepPlan, JointCommand, Pattern
from surefoot.io.topics import Throttle
from surefoot.robot.config import Config
from surefoot.robot.model.gains import holding_gains
from surefoot.robot.model.robot import Robot

POLICY_IN_CHARGE = "a policy has the robot, and its arms too"
_GLIDE = 1.0  # [s] in which the joints that a policy only holds move to where it holds them


class PolicyRunner(Behaviour):
    """Answers every tick, and asks the policy at that one's own rate."""

    name, walks = "policy", True

    def __init__(self, robot: Robot, config: Config) -> None:
        super().__init__(robot, config.control.period)
        self._config, self._actor = config, load_actor(robot, config)
        self._steering: Steering | None = None
        self._command = JointCommand.springs(0.0, robot.stance, *holding_gains(robot))

    @property
    def busy(self) -> str:
        return WALKS * bool(self._steering and (self._steering.moving or self._actor.clock.running))

    def follow(self, plan: FootstepPlan | Pattern) -> None:
        if self._steering and isinstance(plan, FootstepPlan):
            self._steering.follow(plan)

    def forget(self) -> None:
        self._steering = None

    def enter(self, tick: Tick) -> None:
        assert tick.state
        self._actor.reset()
        self._turns = Throttle(1 / self._actor.pace.rate)
        self._steering = Steering(self.robot, self._config, self._actor.pace, tick.state)
        self._entered_at, self._entered_in = tick.time, tick.state.configuration[7:].copy()

    def update(self, tick: Tick) -> JointCommand:
        sensors, state, steering, actor = tick.sensors, tick.state, self._steering, self._actor
        if not (sensors and state and steering):
            raise RunError("a policy needs the sensors and the state")
        if self._turns.due(tick.time):
            command = actor.act(sensors, state, steering.wanted)
            self._command = self._eased(command) if command else self._failed(tick.time)
        age = tick.time - self._command.time
        tick.gait_status = steering.track(state, actor.clock, actor.velocity_command, age)
        copies = {name: getattr(self._command, name).copy() for name in JointCommand.ARRAYS}
        return replace(self._command, time=tick.time, **copies)

    def _eased(self, command: JointCommand) -> JointCommand:
        left = 1 - smooth((command.time - self._entered_at) / _GLIDE)
        command.position += left * self._actor.undriven * (self._entered_in - command.position)
        return command

    def _failed(self, time: float) -> JointCommand:
        return replace(self._command, time=time, fault=Fault.POLICY)
