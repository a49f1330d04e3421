"""The base classes for a balance law or a pattern generator of your own. This module is public.

Both see the robot as a linear inverted pendulum, c̈ = ω²(c − z), whose capture point (DCM) is
ξ = c + ċ/ω. A point on the ground is the complex number x + iy in the odometry frame [m].
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol

from surefoot.model.robot import Robot
from surefoot.signals import Array, Points

__all__ = ["BalanceLaw", "Horizon", "PatternGenerator", "Pendulum", "Support"]


@dataclass(slots=True)
class Pendulum:
    """The CoM, the capture point and the ZMP at one instant."""

    com: complex
    dcm: complex
    zmp: complex


class Support(Protocol):
    """The part of the ground where the ZMP can be put now."""

    def clamp(self, point: complex) -> complex:
        """Return the point if it is well inside, or else a near one that is."""


@dataclass(slots=True, frozen=True, kw_only=True)
class Horizon:
    """The planned walk, sampled every `period` from now until the robot has come to a stand.

    `zmp` is the reference. The ZMP can be put within a rectangle about `centre`, turned by `yaw`,
    with the half-sizes `corner`; on both feet that slides from one sole to the other. `lift_off` is
    the time until the next foot may leave the ground [s].
    """

    zmp: Points
    centre: Points
    yaw: Array
    corner: complex
    lift_off: float


class _Plugin:
    def __init__(self, robot: Robot, period: float) -> None:
        self.robot, self.omega, self.period = robot, robot.omega, period


class BalanceLaw(_Plugin, ABC):
    """Chooses the ZMP on every tick. It has `robot`, `omega` [1/s] and the tick's `period` [s]."""

    @abstractmethod
    def zmp(self, state: Pendulum, reference: Pendulum, support: Support) -> complex:
        """Return the ZMP that is wanted. It is then clamped to the `support`."""


class PatternGenerator(_Plugin, ABC):
    """Finds the CoM's path for each plan. It has `robot`, `omega` and the samples' `period`."""

    @abstractmethod
    def generate(self, start: Pendulum, horizon: Horizon) -> tuple[Points, Points, Points]:
        """Return the CoM, the DCM and the ZMP at each sample, from `start` to rest."""
