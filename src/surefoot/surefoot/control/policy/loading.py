"""From `control.policy` to the actor that runs it."""

from surefoot.control.policy.base import Actor
from surefoot.control.policy.foreign import ForeignActor
from surefoot.control.policy.imported import IMPORTED_KEY, ImportedPolicy
from surefoot.control.policy.network import Network
from surefoot.control.policy.trained import TrainedActor
from surefoot.core.plugin_loader import make_plugin, names_class
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


def load_actor(robot: Robot, config: Config) -> Actor:
    """Raise an `InputError` if the policy is damaged, or does not fit the robot."""
    control, step_time = config.control, config.gait.step_time
    if names_class(control.policy):
        return ForeignActor(make_plugin(control.policy, robot, control.period, control), step_time)
    network = Network.load(str(control.policy))
    if IMPORTED_KEY in network.metadata:
        return ForeignActor(ImportedPolicy(robot, control.period, network), step_time)
    return TrainedActor(network, robot, control.policy_haste)
