"""The pendulum as balance is to see it: smoothed, and leant against any steady force."""

import math
from dataclasses import replace

from surefoot.core.signals import GAP, MotionTarget, State
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections import BalanceConfig

_MOST_FORCE = 0.25  # [weight] that the robot leans against
_PUSH = 0.12  # [weight] much more than this at once is a push, and is not learnt
_NOTABLE = 0.04  # [weight] a force that would make the robot stagger if it ended
_SMOOTHING = 0.1  # [s]


class PendulumObserver:
    """The DCM follows ξ̇ = ω(ξ + b − z), where the `bias` b is a steady force F as F/(m·ω²).

    A CoM that is not where the model has it, and an IMU that is tilted, have the same effect. So
    balance steers ξ + b, and b is the slow mean of what the measured ZMP z leaves unexplained.

    The DCM and the CoM's climb are also predicted from what balance asked for, and corrected at a
    limited bandwidth. That keeps the rattle of gears out of the ZMP, and adds no lag to the loop.
    """

    def __init__(self, robot: Robot, config: BalanceConfig) -> None:
        self._omega, self.config = robot.omega, config
        self._height = robot.com_height
        self._last: State
        self.reset()

    def reset(self) -> None:
        self._target: MotionTarget | None = None
        self._dcm, self._climb = 0j, 0.0
        self.bias = self._unexplained = 0j

    def filter(self, state: State) -> State:
        dt = state.time - self._target.time if self._target else math.inf
        if self._target and 0 < dt <= GAP:
            self._learn(state, dt)
            gain = -math.expm1(-dt * self.config.observer_bandwidth)
            self._dcm += dt * self._omega * (self._dcm + self.bias - self._target.zmp)
            self._dcm += gain * (state.dcm - self._dcm)
            self._climb += dt * self._target.vertical_acceleration
            self._climb += gain * (state.com_climb - self._climb)
        else:
            self._dcm, self._climb = state.dcm, state.com_climb
        self._last = state
        return replace(state, dcm=self._dcm + self.bias, com_climb=self._climb)

    def expect(self, target: MotionTarget) -> None:
        self._target = target

    def _learn(self, state: State, dt: float) -> None:
        if not self.config.bias_filter:
            return
        bias = (state.dcm - self._last.dcm) / (dt * self._omega) - (state.dcm - state.zmp)
        self._unexplained += dt / _SMOOTHING * (bias - self.bias - self._unexplained)
        push = abs(self._unexplained) / (_PUSH * self._height)
        self.bias += dt / self.config.bias_filter * self._unexplained / (1 + push**2) ** 1.5
        if abs(self.bias) > _NOTABLE * self._height and (self._unexplained / self.bias).real < -0.5:
            self.bias *= 1 - dt / _SMOOTHING  # the force has let go
        most = _MOST_FORCE * self._height
        self.bias *= most / max(abs(self.bias), most)
