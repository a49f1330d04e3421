"""From the reference and the state to the motion that keeps the robot up."""

import numpy as np

from surefoot.balance.laws import BalanceLaw, Lqr, Pid
from surefoot.balance.stepping import StepAdjuster
from surefoot.balance.support import Support
from surefoot.config import Config
from surefoot.model.robot import Robot
from surefoot.signals import GRAVITY, MotionTarget, Reference, State, StepAdjustment


class BalanceController:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._config, self._com_height = config.balance, robot.com_height
        self._half_sole = config.balance.sole_use * robot.sole_size / 2
        law = Lqr if config.balance.law == "lqr" else Pid
        self._law: BalanceLaw = law(config.balance, robot.omega, config.control.period)
        self._adjuster = StepAdjuster(robot, config)

    def correct(self, state: State, reference: Reference) -> MotionTarget:
        """Choose the ZMP, and the vertical acceleration that holds the CoM's height."""
        support = Support(state.feet, reference.contact, self._half_sole)
        x, y = self._law.zmp(state, reference, support)
        sag = reference.ground_height + self._com_height - state.com[2]
        bandwidth = self._config.height_bandwidth
        lift = bandwidth * (bandwidth * sag - 2 * state.com_velocity[2])
        return MotionTarget(
            time=state.time,
            vertical_acceleration=min(max(lift, -GRAVITY / 2), GRAVITY / 2),
            zmp=np.array([x, y, reference.ground_height]),
            zmp_reference=reference.zmp,
            feet=reference.feet,
            foot_velocities=reference.foot_velocities,
            foot_accelerations=reference.foot_accelerations,
            contact=reference.contact,
        )

    def adjust_step(self, state: State, reference: Reference) -> StepAdjustment | None:
        if reference.swing is None or not self._config.adjust_steps:
            return None
        return self._adjuster.adjust(state, reference, reference.swing)
