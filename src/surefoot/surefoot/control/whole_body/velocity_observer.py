"""The velocity that the QP's feedback acts on."""

import math

import numpy as np

from surefoot.control.whole_body.problem import Solution
from surefoot.core.compiled import Struct, assign, entry
from surefoot.core.signals import GAP, Array, MotionTarget, copy_of
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot

# Share of the bandwidth for the waist of a robot that stands. A light pelvis rings on those stiff
# springs. In the legs, so low a bandwidth would have joints that stick hunt about their place.
_STANDING_WAIST = 1 / 3


class VelocityObserver(Struct):
    """v̂ follows the QP's own accelerations, and the measured velocity at a limited bandwidth.

    The QP's gains suit the inertia of a whole limb. Within a gear's backlash, or behind a flexible
    joint, they meet the rotor's alone and some ticks late, and would shake it. A plain filter would
    add lag to the loop. This one adds none, and leaves what is faster to the motors' own dampers.
    """

    measured: Array
    _velocity: Array
    _acceleration: Array
    _standing: Array
    bandwidth: float
    _time: float

    def __init__(self, robot: Robot, bandwidth: float) -> None:
        self.bandwidth, size = bandwidth, robot.model.nv
        self._standing = np.ones(size)
        waist = [joint for joint in robot.model.supports[robot.trunk] if joint > BASE]
        self._standing[[robot.model.idx_vs[joint] for joint in waist]] = _STANDING_WAIST
        self.measured, self._velocity, self._acceleration = np.zeros((3, size))
        self.restart()

    def restart(self) -> None:
        """Take the next velocity as it is measured, as after an impact."""
        self._time = -math.inf

    def filter(self, target: MotionTarget) -> MotionTarget:
        """The next call reuses the array of the target that this returns."""
        self.measured[:] = target.velocity
        self._filter(target.time, target.standing)
        filtered = copy_of(target)
        filtered.velocity = self._velocity
        return filtered

    @entry
    def expect(self, solution: Solution) -> None:
        assign(self._acceleration, solution.accelerations)

    @entry
    def _filter(self, time: float, standing: bool) -> None:
        dt, self._time = time - self._time, time
        for i, measured in enumerate(self.measured):
            kept = math.exp(-dt * self.bandwidth * (self._standing[i] if standing else 1.0))
            surprise = measured - self._velocity[i] - dt * self._acceleration[i]
            self._velocity[i] = measured - kept * surprise if 0 < dt <= GAP else measured
