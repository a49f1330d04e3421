"""motion_target → joint_command"""

from surefoot.safety.check import SignalCheck
from surefoot.signals import JointCommand, MotionTarget
from surefoot.whole_body.controller import WholeBodyController
from surefoot_ros.nodes.base import Once, SignalNode


class WholeBodyControllerNode(SignalNode):
    reads, tunes = ("control",), "whole_body"

    def prepare(self) -> None:
        self._controller = WholeBodyController(self.robot, self.config)
        self._check = SignalCheck(self.robot)

    def connect(self) -> None:
        self._commands = Once(self.sender(JointCommand))
        self.listen(MotionTarget, self._on_target)

    def retune(self) -> None:
        self._controller.retune(self.config)

    def _on_target(self, target: MotionTarget) -> None:
        self._check.state(target)
        self._commands.answer(target.time, lambda: self._controller.solve(target))


create = WholeBodyControllerNode
