"""state, pattern → motion_target, gait_status"""

from surefoot.signals import GaitStatus, MotionTarget, Pattern, State
from surefoot.stabilizer import Stabilizer
from surefoot_ros.nodes.base import Once, SignalNode


class BalanceControllerNode(SignalNode):
    def __init__(self) -> None:
        super().__init__("balance_controller")
        self._stabilizer = Stabilizer(*self.load())
        self._targets = Once(self.sender(MotionTarget))
        self._send_status = self.sender(GaitStatus)
        self.listen(Pattern, self._stabilizer.follow)
        self.listen(State, self._on_state)

    def _on_state(self, state: State) -> None:
        self._targets.answer(state.time, lambda: self._stabilizer.update(state))
        if status := self._stabilizer.report():
            self._send_status(status)


create = BalanceControllerNode
