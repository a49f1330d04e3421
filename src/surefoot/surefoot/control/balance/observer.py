"""The pendulum as balance is to see it: smoothed, and leant against any steady force."""

import math

from surefoot.core.buffers import Estimate
from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.signals import GAP
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import BalanceConfig

_MOST_FORCE = 0.25  # [weight] that the robot leans against
_PUSH = 0.12  # [weight] much more than this at once is a push, and is not learnt
_NOTABLE = 0.04  # [weight] a force that would make the robot stagger if it ended
_KNOWN = 0.015  # [weight] of a force on the hands, beside which nothing is learnt
_SMOOTHING = 0.1  # [s]


class PendulumObserver(Struct):
    """The DCM follows ξ̇ = ω(ξ + b − z), where the `bias` b is a steady force F as F/(m·ω²).

    A CoM that is not where the model has it, and an IMU that is tilted, have the same effect. So
    balance steers ξ + b, and b is the slow mean of what the measured ZMP z leaves unexplained.

    The DCM and the CoM's climb are also predicted from what balance asked for, and corrected at a
    limited bandwidth. That keeps the rattle of gears out of the ZMP, and adds no lag to the loop.
    """

    bias: complex
    _known: complex
    _omega: float
    _height: float
    _bandwidth: float
    _bias_filter: float
    _dcm: complex
    _climb: float
    _unexplained: complex
    _measured: complex  # the last DCM
    _asked: tuple[float, complex, float]  # the last target's time, ZMP and vertical acceleration

    def __init__(self, robot: Robot, config: BalanceConfig) -> None:
        self._omega, self._height = robot.omega, robot.com_height
        self.retune(config)
        self.reset()

    def retune(self, config: BalanceConfig) -> None:
        self._bandwidth, self._bias_filter = config.observer_bandwidth, config.bias_filter

    def reset(self) -> None:
        self._asked = -math.inf, 0j, 0.0
        self.bias = self._known = self._unexplained = 0j

    def resume(self, state: Estimate) -> None:
        """Go on from this state, after a time in which none was filtered."""
        self._asked = -math.inf, 0j, 0.0
        self.filter(state)

    @entry
    def know(self, bias: complex) -> None:
        """Take that part of the bias which is known from the hands, and need not be learnt."""
        self.bias += bias - self._known
        self._known = bias

    @entry
    def filter(self, state: Estimate) -> None:
        """Replace the state's DCM and climb."""
        before, zmp, lift = self._asked
        dt = state.time - before
        if 0 < dt <= GAP:
            self._learn(state, dt)
            gain = -math.expm1(-dt * self._bandwidth)
            self._dcm += dt * self._omega * (self._dcm + self.bias - zmp)
            self._dcm += gain * (state.dcm - self._dcm)
            self._climb += dt * lift
            self._climb += gain * (state.com_climb - self._climb)
        else:
            self._dcm, self._climb = state.dcm, state.com_climb
        self._measured = state.dcm
        state.dcm, state.com_climb = self._dcm + self.bias, self._climb

    @compiled
    def expect(self, time: float, zmp: complex, vertical_acceleration: float) -> None:
        self._asked = time, zmp, vertical_acceleration

    @compiled
    def _learn(self, state: Estimate, dt: float) -> None:
        if not self._bias_filter or abs(self._known) > _KNOWN * self._height:
            return
        bias = (state.dcm - self._measured) / (dt * self._omega) - (state.dcm - state.zmp)
        self._unexplained += dt / _SMOOTHING * (bias - self.bias - self._unexplained)
        push = abs(self._unexplained) / (_PUSH * self._height)
        self.bias += dt / self._bias_filter * self._unexplained / (1 + push**2) ** 1.5
        if abs(self.bias) > _NOTABLE * self._height and (self._unexplained / self.bias).real < -0.5:
            self.bias *= 1 - dt / _SMOOTHING  # the force has let go
        most = _MOST_FORCE * self._height
        self.bias *= most / max(abs(self.bias), most)
