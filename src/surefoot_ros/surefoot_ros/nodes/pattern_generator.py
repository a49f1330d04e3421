"""footstep_plan → pattern"""

from surefoot.patterns.generator import PatternGenerator
from surefoot.signals import FootstepPlan, Pattern
from surefoot_ros.nodes.base import SignalNode


class PatternGeneratorNode(SignalNode):
    def __init__(self) -> None:
        super().__init__("pattern_generator")
        generator, send = PatternGenerator(*self.load()), self.sender(Pattern)
        self.listen(FootstepPlan, lambda plan: send(generator.generate(plan)))


create = PatternGeneratorNode
