"""Pushing a simulated robot over."""

import cmath
import math
from contextlib import suppress

import numpy as np

from surefoot.core.signals import GRAVITY
from surefoot.tools.runs.drive import Drive, FallError

_PUSHES = 0.4, 0.9  # [√(g × leg length)] of the first
_HARDER = 1.25  # factor on each further one
_BEFORE, _BETWEEN = (2.0, 5.0), 8.0  # [1/ω]


def fell(drive: Drive, rng: np.random.Generator, bearing: float | None = None) -> None:
    """Push a robot that stands or walks, ever harder, and return as soon as it gives up."""
    robot = drive.robot
    size = rng.uniform(*_PUSHES) * math.sqrt(GRAVITY * robot.leg_length)
    push = cmath.rect(size, rng.uniform(0, math.tau) if bearing is None else bearing)
    with suppress(FallError):
        drive.run(rng.uniform(*_BEFORE) / robot.omega)
        while True:
            drive.sim.push(push.real, push.imag)
            drive.run(_BETWEEN / robot.omega, ticks=1)
            push *= _HARDER
