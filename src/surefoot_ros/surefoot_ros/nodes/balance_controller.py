"""state, pattern, manipulation_command, safety → motion_target, and two statuses"""

from collections.abc import Callable

from surefoot.control.balance.stabilizer import Stabilizer
from surefoot.control.manipulation.stage import Manipulation
from surefoot.core.errors import InputError
from surefoot.core.jobs import Job
from surefoot.core.signals import (
    GaitStatus,
    ManipulationCommand,
    ManipulationStatus,
    MotionTarget,
    Pattern,
    Signal,
    State,
)
from surefoot_ros.nodes.stage import StageNode


class BalanceControllerNode(StageNode):
    reads, tunes = ("control", "gait", "safety", "manipulation"), ("balance",)
    takes, gives = State, (MotionTarget, GaitStatus, ManipulationStatus)

    def make_stage(self) -> Stabilizer:
        for name in ("policy", "behaviours"):
            if getattr(self.config.control, name):
                raise InputError(f"control.{name}: needs policy_controller; launch with {name}:=")
        self._stabilizer = Stabilizer(self.robot, self.config)
        return self._stabilizer

    def connect(self) -> None:
        self.listen(Pattern, self._stabilizer.follow)
        listen_for_targets(self, self._stabilizer.manipulate, self._stabilizer.manipulation)
        super().connect()

    def retuning(self) -> Job[None]:
        return self._stabilizer.retune(self.config)

    def update(self, signal: State) -> list[Signal | None]:
        return [*self._stabilizer.update(signal), *self._stabilizer.manipulation.reports()]


def listen_for_targets(
    node: StageNode, take: Callable[[ManipulationCommand], None], manipulation: Manipulation
) -> None:
    """A refusal goes back to the sender, in a status."""

    def on_command(command: ManipulationCommand) -> None:
        try:
            take(command)
        except InputError as error:
            manipulation.refuse(command, str(error))

    node.listen(ManipulationCommand, on_command)
