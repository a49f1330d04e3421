"""state, pattern, safety → motion_target, gait_status"""

from surefoot.control.balance.stabilizer import Stabilizer
from surefoot.core.errors import InputError
from surefoot.core.jobs import Job
from surefoot.core.signals import GaitStatus, MotionTarget, Pattern, State
from surefoot_ros.nodes.stage import StageNode


class BalanceControllerNode(StageNode):
    reads, tunes = ("control", "gait", "safety"), ("balance",)
    takes, gives = State, (MotionTarget, GaitStatus)

    def make_stage(self) -> Stabilizer:
        for name in ("policy", "behaviours"):
            if getattr(self.config.control, name):
                raise InputError(f"control.{name}: needs policy_controller; launch with {name}:=")
        self._stabilizer = Stabilizer(self.robot, self.config)
        return self._stabilizer

    def connect(self) -> None:
        self.listen(Pattern, self._stabilizer.follow)
        super().connect()

    def retuning(self) -> Job[None]:
        return self._stabilizer.retune(self.config)

    def update(self, signal: State) -> tuple[MotionTarget, GaitStatus | None]:
        return self._stabilizer.update(signal)
