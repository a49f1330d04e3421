"""motion_target → joint_command"""

from surefoot.signals import JointCommand, MotionTarget
from surefoot.whole_body.controller import WholeBodyController
from surefoot_ros.nodes.base import Once, SignalNode


class WholeBodyControllerNode(SignalNode):
    def __init__(self) -> None:
        super().__init__("whole_body_controller")
        self._controller = WholeBodyController(*self.load())
        self._commands = Once(self.sender(JointCommand))
        self.listen(MotionTarget, self._on_target)

    def _on_target(self, target: MotionTarget) -> None:
        self._commands.answer(target.time, lambda: self._controller.solve(target))


create = WholeBodyControllerNode
