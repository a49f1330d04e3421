"""From the reference and the state to the motion that keeps the robot up."""

import math

import numpy as np

from surefoot.balance.laws import BalanceLaw, Lqr, Pid
from surefoot.balance.stepping import StepAdjuster
from surefoot.balance.support import Support
from surefoot.config import Config
from surefoot.model.robot import Robot
from surefoot.model.stance import LEG_EXTENSION
from surefoot.poses import relative
from surefoot.signals import GRAVITY, MotionTarget, Reference, Side, State, StepAdjustment

_STRAIGHTEST = 0.97  # hip-to-ankle distance to stay within, as a share of the straight leg's
_STRIDE_SHARE = 0.65  # of a stride, the most that one leg has to span


class BalanceController:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config.balance
        self._half_sole = config.balance.sole_use * robot.sole_size / 2
        law = Lqr if config.balance.law == "lqr" else Pid
        self._law: BalanceLaw = law(config.balance, robot.omega, config.control.period)
        self._adjuster = StepAdjuster(robot, config)

    def correct(self, state: State, reference: Reference) -> MotionTarget:
        """Choose the ZMP, and the vertical acceleration that holds the CoM's height."""
        support = Support(state.feet, reference.contact, self._half_sole)
        x, y = self._law.zmp(state, reference, support)
        sag = reference.ground_height + self._com_height(reference) - state.com[2]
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

    def _com_height(self, reference: Reference) -> float:
        """Return the standing height, less what a long stride needs to keep both knees bent."""
        robot = self._robot
        x, y, _, _ = relative(reference.footholds[Side.RIGHT], reference.footholds[Side.LEFT])
        span = _STRIDE_SHARE * math.hypot(x, y - robot.stance_width) / robot.leg_length
        hip_height = math.sqrt(max(_STRAIGHTEST**2 - span**2, 0.5))
        return robot.com_height - robot.leg_length * max(LEG_EXTENSION - hip_height, 0.0)

    def adjust_step(self, state: State, reference: Reference) -> StepAdjustment | None:
        if reference.swing is None or not self._config.adjust_steps:
            return None
        return self._adjuster.adjust(state, reference, reference.swing)
