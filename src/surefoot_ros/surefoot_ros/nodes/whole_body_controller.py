"""state, motion_target → joint_command"""

from surefoot.signals import JointCommand, MotionTarget, State
from surefoot.whole_body.controller import WholeBodyController
from surefoot_ros.nodes.base import Once, SignalNode


class WholeBodyControllerNode(SignalNode):
    def __init__(self) -> None:
        super().__init__("whole_body_controller")
        self._controller = WholeBodyController(*self.load())
        self._commands = Once(self.sender(JointCommand))
        self._state: State | None = None
        self._target: MotionTarget | None = None
        self.listen(State, self._on_state)
        self.listen(MotionTarget, self._on_target)

    def _on_state(self, state: State) -> None:
        self._state = state
        self._solve_when_paired()

    def _on_target(self, target: MotionTarget) -> None:
        self._target = target
        self._solve_when_paired()

    def _solve_when_paired(self) -> None:
        state, target = self._state, self._target
        if state and target and state.time == target.time:
            self._commands.answer(state.time, lambda: self._controller.solve(state, target))


create = WholeBodyControllerNode
