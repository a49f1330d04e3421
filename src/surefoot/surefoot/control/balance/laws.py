"""Feedback laws that choose the ZMP, for the linear inverted pendulum c̈ = ω²(c − z)."""

import cmath
import math
from abc import abstractmethod

from surefoot.control.balance.support import Support
from surefoot.core.plugin_loader import Plugin, make_plugin
from surefoot.core.poses import dot
from surefoot.core.signals import Pendulum
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import BalanceConfig


class BalanceLaw(Plugin):
    """Chooses the ZMP on every tick. It has `robot`, `omega` [1/s] and the tick's `period` [s]."""

    @abstractmethod
    def zmp(self, state: Pendulum, reference: Pendulum, support: Support) -> complex:
        """Return the ZMP that is wanted. It is then clamped to the `support`."""


def make_law(robot: Robot, period: float, config: BalanceConfig) -> BalanceLaw:
    if config.law in ("lqr", "pid"):
        return (Lqr if config.law == "lqr" else Pid)(robot, period, config)
    return make_plugin(config.law, robot, period, config)


def com_errors(state: Pendulum, reference: Pendulum, omega: float) -> tuple[complex, complex]:
    """Return the CoM's horizontal error, and the error's rate as the pendulum sees it."""
    error = state.com - reference.com
    return error, omega * (state.dcm - reference.dcm - error)


class Lqr(BalanceLaw):
    """Minimises Σ w_p·e² + w_v·(ė/ω)² + (z − z_ref)² for the CoM's error e.

    Equal weights w feed back the DCM's error alone, with the gain 1 + √(1 + w). That is the DCM
    (capture point) tracking law of Englsberger et al. (2013).
    """

    def __init__(self, robot: Robot, period: float, config: BalanceConfig) -> None:
        super().__init__(robot, period)
        # The loop's poles are the roots of s² + a₁·s + a₀, and the gains place them tick by tick.
        a0 = math.sqrt(1 + config.lqr_position_weight)
        a1, tick = math.sqrt(2 * a0 + 2 + config.lqr_velocity_weight), self.omega * period
        det = math.exp(-a1 * tick)
        trace = 2 * math.sqrt(det) * cmath.cosh(cmath.sqrt(a1 * a1 / 4 - a0) * tick).real
        growth = math.cosh(tick) - 1
        position = 1 + (1 + det - trace) / (2 * growth)
        self.gains = position, (1 + position * growth - det) / (self.omega * math.sinh(tick))

    def zmp(self, state: Pendulum, reference: Pendulum, support: Support) -> complex:
        error, rate = com_errors(state, reference, self.omega)
        return reference.zmp + self.gains[0] * error + self.gains[1] * rate


class Pid(BalanceLaw):
    """z = z_ref + k_p·e + k_i·∫e + k_d·ė − k_z·(z_measured − z_ref) for the CoM's error e.

    Against windup, the integral rests whenever it would push z further out of the support.
    """

    def __init__(self, robot: Robot, period: float, config: BalanceConfig) -> None:
        super().__init__(robot, period)
        self._gains, self._integral = config, 0j

    def zmp(self, state: Pendulum, reference: Pendulum, support: Support) -> complex:
        gains = self._gains
        error, rate = com_errors(state, reference, self.omega)
        wanted = (
            reference.zmp
            + gains.pid_proportional * error
            + gains.pid_integral * self._integral
            + gains.pid_derivative * rate
            - gains.pid_zmp * (state.zmp - reference.zmp)
        )
        if dot(wanted - support.clamp(wanted), error) <= 1e-12:
            self._integral += error * self.period
        return wanted
