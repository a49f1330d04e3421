"""sensors, state, footstep_plan, pattern, safety, switch_to → joint_command, gait_status"""

from typing import Any

from surefoot.control.behaviours.locomotion import Locomotion
from surefoot.control.safety.check import SignalCheck
from surefoot.control.tick import Tick
from surefoot.core.errors import InputError
from surefoot.core.jobs import Job
from surefoot.core.signals import (
    Event,
    FootstepPlan,
    GaitStatus,
    ManipulationStatus,
    MotionTarget,
    Pattern,
    Sensors,
    Signal,
    State,
)
from surefoot_ros.nodes.balance_controller import listen_for_targets
from surefoot_ros.nodes.whole_body_controller import WholeBodyControllerNode

_MOST_SKEW = 0.013  # [s] between a state and the sample that goes with it


class PolicyControllerNode(WholeBodyControllerNode):
    """Hosts all behaviours that balance, in the place of balance_controller and its whole body.

    So the commands have one source, and a change of behaviour needs no two nodes to agree.
    """

    reads = ("control", "plant", "gait", "safety", "manipulation")
    tunes = ("balance", "whole_body", "impedance")
    takes, gives = (
        State,
        (*WholeBodyControllerNode.gives, MotionTarget, GaitStatus, Event, ManipulationStatus),
    )

    def make_stage(self) -> Locomotion:
        if not (self.config.control.policy or self.config.control.behaviours):
            raise InputError("parameters: control.policy: should name a policy")
        self._locomotion = Locomotion(self.robot, self.config)
        self._whole_body, self._check = self._locomotion.walking.whole_body, SignalCheck(self.robot)
        return self._locomotion

    def connect(self) -> None:
        self._sensors: Sensors | None = None
        self.listen(Pattern, self._locomotion.follow)
        self.listen(FootstepPlan, self._locomotion.follow)
        self.listen(Sensors, self._on_sensors)
        manipulation = self._locomotion.walking.stabilizer.manipulation
        listen_for_targets(self, self._locomotion.manipulate, manipulation)
        self.serve("use_policy", self._locomotion.use_policy)
        self.serve("switch_to", self._locomotion.switch_to)
        super().connect()

    def retuning(self) -> Job[None]:
        yield from super().retuning()
        yield from self._locomotion.walking.stabilizer.retune(self.config)

    def update(self, signal: Any) -> list[Signal | None]:
        """The two topics keep no order between them, so the sample may be a tick off."""
        sensors = self._sensors
        if not sensors or abs(sensors.time - signal.time) > _MOST_SKEW:
            return []
        command = self._locomotion.update(tick := Tick(signal.time, sensors, signal))
        told: list[Signal] = [*tick.gestures, *tick.manipulation, *tick.events]
        return [command, tick.target, tick.gait_status, tick.energy, *told]

    def _on_sensors(self, sensors: Sensors) -> None:
        self._sensors = self._check.read(sensors).sample(sensors.time)
