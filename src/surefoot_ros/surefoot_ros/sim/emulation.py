"""Hardware emulation: the simulator in the place of a real robot, behind its own bridge."""

import math

from surefoot.core.errors import InputError
from surefoot.core.signals import JointCommand, Sensors
from surefoot_ros.bridges.timing import is_for_stages, motor_period
from surefoot_ros.sim.node import SimNode

_WATCHDOG_TIME = 0.05  # [s] after a command, in which a bridge may still speak by itself


class EmulationNode(SimNode):
    """Starts as such a robot would: limp, on the gantry.

    The robot's own messages do not say which sample they answer, and a passive bridge sends none.
    So lockstep also overhears `joint_command`. It starts once it knows of a writer on each of its
    `command_topics`, or a rise could pass before DDS has connected them.
    """

    command_topics: list[str]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not self.parameters.simulated:  # it would speak on a real robot's topics
            raise InputError("parameters: simulated: should be true, here and for the bridge")
        control = self.config.control
        self._stage_period, period = control.period, motor_period(self.robot, control.period)
        control = control.model_copy(update={"period": period})  # a robot keeps to its own rate
        self.config = self.config.model_copy(update={"control": control})

    def report(self, sensors: Sensors) -> None:
        """Publish a sample as the robot would."""
        raise NotImplementedError

    def begin(self) -> None:
        self.sim.hoist(at_once=True)
        self._command: JointCommand | None = None
        self._answered = self._commanded = False
        self._answer: float | None = None  # the stamp of the last
        self._answered_at = self._commanded_at = -math.inf  # in the simulator's time

    def connect(self) -> None:
        super().connect()
        if self.config.pace.lockstep:
            self.listen(JointCommand, self._overhear)

    def on_command(self, command: JointCommand) -> None:
        self._command = command

    def talk(self, sensors: Sensors | None, taken_at: float) -> JointCommand | None:
        if sensors:
            self.report(sensors)
            if self.config.pace.lockstep:
                self._keep_step(sensors)
        command, self._command = self._command, None
        return command

    @property
    def _is_wired(self) -> bool:
        return all(map(self.count_publishers, self.command_topics))

    def _keep_step(self, sensors: Sensors) -> None:
        def done() -> bool:
            return self._answered and (self._command is not None or not self._commanded)

        elapsed = sensors.time - self._answered_at
        self._answered = not is_for_stages(self.robot, elapsed, self._stage_period)
        if sensors.time == 0:
            self.pace.hold(lambda: done() and self._is_wired, lambda: self.report(sensors))
        else:
            self.pace.wait(done, lambda: self.report(sensors))
        if sensors.time < self._commanded_at + _WATCHDOG_TIME:
            self.pace.linger(lambda: self._command is not None)
        if commanded := self._command is not None:
            self._commanded_at = sensors.time
        self._commanded = commanded

    def _overhear(self, answer: JointCommand) -> None:
        if answer.time != self._answer:
            self._answer, self._answered, self._answered_at = answer.time, True, self.sim.time
        self.pace.heard_command()
