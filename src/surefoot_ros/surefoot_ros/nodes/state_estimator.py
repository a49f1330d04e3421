"""sensors → state"""

from surefoot.errors import InputError
from surefoot.estimation.estimator import StateEstimator
from surefoot.signals import Sensors, State
from surefoot_ros.nodes.base import Once, SignalNode


class StateEstimatorNode(SignalNode):
    def __init__(self) -> None:
        super().__init__("state_estimator")
        self._estimator = StateEstimator(*self.load())
        self._states = Once(self.sender(State))
        self.listen(Sensors, self._on_sensors)

    def _on_sensors(self, sensors: Sensors) -> None:
        try:
            self._states.answer(sensors.time, lambda: self._estimator.update(sensors))
        except InputError as error:
            self.reject("sample", error)


create = StateEstimatorNode
