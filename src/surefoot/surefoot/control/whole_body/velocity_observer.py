"""The velocity that the QP's feedback acts on."""

import math
from dataclasses import replace

import numpy as np

from surefoot.core.signals import GAP, Array, MotionTarget


class VelocityObserver:
    """v̂ follows the QP's own accelerations, and the measured velocity at a limited bandwidth.

    The QP's gains suit the inertia of a whole limb. Within a gear's backlash, or behind a flexible
    joint, they meet the rotor's alone and some ticks late, and would shake it. A plain filter would
    add lag to the loop. This one adds none, and leaves what is faster to the motors' own dampers.
    """

    def __init__(self, size: int, bandwidth: float) -> None:
        self._bandwidth = bandwidth
        self._velocity, self._acceleration = np.zeros((2, size))
        self.restart()

    def restart(self) -> None:
        """Take the next velocity as it is measured, as after an impact."""
        self._time = -math.inf

    def filter(self, target: MotionTarget) -> MotionTarget:
        dt, self._time = target.time - self._time, target.time
        velocity = target.velocity
        if 0 < dt <= GAP:
            surprise = velocity - self._velocity - dt * self._acceleration
            velocity = velocity - math.exp(-dt * self._bandwidth) * surprise
        self._velocity = velocity
        return replace(target, velocity=velocity)

    def expect(self, acceleration: Array) -> None:
        self._acceleration = acceleration
