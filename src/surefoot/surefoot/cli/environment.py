"""`surefoot bench environment`."""

from argparse import Namespace

import numpy as np

from surefoot.cli import tell
from surefoot.cli.shared import settings
from surefoot.control.policy.network import Network
from surefoot.control.policy.trained import interface_of
from surefoot.robot.model.robot import Robot
from surefoot.tools.learning.environment import WalkEnv
from surefoot.tools.learning.speed import measure


def main(arguments: Namespace) -> int:
    robot, config = Robot.load(arguments.robot), settings(arguments)
    source = config.pop("control.policy", "")
    env, idle = WalkEnv(robot, config=config), np.zeros(len(robot.leg_joints), np.float32)
    if network := source and Network.load(source):
        interface_of(network, robot)
    act = network.act if network else lambda _: idle
    speed = measure(env, act, arguments.steps, arguments.seed)
    share = speed.environment / speed.mujoco
    rates = {"steps_per_second": speed.environment, "mujoco_steps_per_second": speed.mujoco}
    text = f"{speed.environment:.0f} steps/s, {share:.0%} of bare MuJoCo's {speed.mujoco:.0f}"
    tell(arguments, {"robot": robot.name, **rates, "share": share}, text)
    return 0
