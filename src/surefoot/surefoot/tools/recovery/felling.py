"""Pushing a simulated robot over."""

import cmath
import math

import numpy as np

from surefoot.core.signals import GRAVITY
from surefoot.tools.runs.drive import Drive

_PUSHES = 0.4, 0.9  # [√(g × leg length)] of the first
_HARDER = 1.25  # factor on each further one
_BEFORE, _BETWEEN = (2.0, 5.0), 8.0  # [1/ω]


def fell(drive: Drive, rng: np.random.Generator, bearing: float | None = None) -> None:
    """Push a robot that stands or walks, ever harder, and return as soon as it gives up."""
    robot = drive.robot
    size = rng.uniform(*_PUSHES) * math.sqrt(GRAVITY * robot.leg_length)
    push = cmath.rect(size, rng.uniform(0, math.tau) if bearing is None else bearing)
    wait = rng.uniform(*_BEFORE) / robot.omega
    while not drive.run_until(
        wait, lambda: drive.controller.fault and drive.controller.mode != "holding"
    ):
        drive.sim.push(push.real, push.imag)
        push, wait = _HARDER * push, _BETWEEN / robot.omega
