"""sensors → state"""

from surefoot.core.signals import Sensors, State
from surefoot.perception.estimation.estimator import StateEstimator
from surefoot_ros.nodes.stage import StageNode


class StateEstimatorNode(StageNode):
    reads = ("control", "plant", "estimator", "safety")
    takes, gives = Sensors, (State,)

    def make_stage(self) -> StateEstimator:
        self._estimator = StateEstimator(self.robot, self.config)
        return self._estimator

    def update(self, signal: Sensors) -> list[State]:
        return [self._estimator.update(signal)]
