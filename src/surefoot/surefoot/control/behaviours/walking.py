"""Model-based standing and walking."""

from surefoot.control.balance.stabilizer import Stabilizer
from surefoot.control.behaviours.base import GESTURING, TARGETED, WALKS, Behaviour
from surefoot.control.tick import Tick
from surefoot.control.whole_body.stage import WholeBodyStage
from surefoot.core.signals import FootstepPlan, JointCommand, Pattern
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


class Walking(Behaviour):
    """Balance, and then whole-body control. Over ROS 2 each of the two may have its own node."""

    walks = True

    def __init__(self, robot: Robot, config: Config) -> None:
        super().__init__(robot, config.control.period)
        self.stabilizer = Stabilizer(robot, config)
        self.whole_body = WholeBodyStage(robot, config)

    def forget(self) -> None:
        self.stabilizer.reset()

    def enter(self, tick: Tick) -> None:
        self.stabilizer.restart()
        self.whole_body.controller.reset()

    def follow(self, plan: FootstepPlan | Pattern) -> None:
        if isinstance(plan, Pattern):
            self.stabilizer.follow(plan)

    def update(self, tick: Tick) -> JointCommand:
        assert tick.state
        tick.target, tick.gait_status = self.stabilizer.update(tick.state)
        tick.manipulation += self.stabilizer.manipulation.reports()
        command, tick.energy, gestures = self.whole_body.update(tick.target)
        tick.gestures += gestures
        return command

    @property
    def busy(self) -> str:
        if not self.stabilizer.standing:
            return WALKS
        if self.stabilizer.manipulation.active:
            return TARGETED
        return GESTURING * self.whole_body.gestures.busy
