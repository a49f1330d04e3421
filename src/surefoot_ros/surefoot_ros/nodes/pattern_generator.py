"""footstep_plan → pattern"""

from surefoot.core.signals import FootstepPlan, Pattern
from surefoot.planning.patterns.stage import PatternStage
from surefoot_ros.nodes.base import SignalNode
from surefoot_ros.system import Urgency


class PatternGeneratorNode(SignalNode):
    reads, tunes = ("gait",), ("pattern",)
    urgency = Urgency.PLANNING

    def prepare(self) -> None:
        self._generator = PatternStage(self.robot, self.config)

    retune = prepare

    def connect(self) -> None:
        self._send = self.sender(Pattern)
        self.listen(FootstepPlan, self._on_plan)

    def _on_plan(self, plan: FootstepPlan) -> None:
        if not plan.origin.learned:
            self._send(self._generator.generate(plan))
