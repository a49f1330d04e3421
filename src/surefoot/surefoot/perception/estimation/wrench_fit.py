"""The wrenches on both soles that best explain the legs' torques."""

import math

import numpy as np

from surefoot.core.compiled import Matrix, Struct, add_scaled, compiled, dot, factor, substitute
from surefoot.core.signals import Array
from surefoot.robot.model.robot import Robot

_DAMPING = 1e-5  # [m²] keeps the estimate bounded when a knee is straight


class WrenchFit(Struct):
    """Damped least squares, on the work that they do along each of the legs' free motions.

    `doubts` are the standard deviations that those of the joints leave in both vertical forces.
    """

    wrenches: Array
    doubts: Array
    _motions: Matrix  # the forces within a coupling do no work along these
    _damping: float
    _twists: Matrix
    _variances: Array
    _normal: Matrix
    _unit: Array

    def __init__(self, robot: Robot) -> None:
        motions = np.eye(len(robot.stance))[robot.leg_joints]
        if robot.gears:
            couplings = robot.gear_matrix @ motions.T
            motions = np.linalg.svd(couplings)[2][np.linalg.matrix_rank(couplings) :] @ motions
        self._motions, self._damping = motions, _DAMPING * robot.leg_length**2
        self._twists, self._variances = np.zeros((len(motions), 12)), np.zeros(len(motions))
        (self.wrenches, self._unit), self.doubts = np.zeros((2, 12)), np.zeros(2)
        self._normal = np.zeros((12, 12))

    @compiled
    def solve(self, J_left: Matrix, J_right: Matrix, torques: Array, doubts: Array) -> None:
        normal, wrenches, unit = self._normal, self.wrenches, self._unit
        for i in range(12):
            wrenches[i] = 0.0
            for j in range(12):
                normal[i, j] = (i == j) * self._damping
        for k in range(len(self._motions)):
            twist, work = self._twists[k], dot(self._motions[k], torques)
            self._follow(k, J_left, J_right, doubts)
            for i in range(12):
                if twist[i]:
                    wrenches[i] += work * twist[i]
                    add_scaled(normal[i], twist[i], twist)
        factor(normal)
        substitute(normal, wrenches)
        for side in range(2):
            for i in range(12):
                unit[i] = i == 6 * side + 2
            substitute(normal, unit)
            variance = 0.0
            for k, each in enumerate(self._variances):
                variance += each * dot(unit, self._twists[k]) ** 2
            self.doubts[side] = math.sqrt(variance)

    @compiled
    def _follow(self, k: int, J_left: Matrix, J_right: Matrix, doubts: Array) -> None:
        """Find both soles' twist in one of the motions, and the variance of the work along it."""
        twist, self._variances[k] = self._twists[k], 0.0
        for i in range(12):
            twist[i] = 0.0
        for joint, share in enumerate(self._motions[k]):
            if share:
                self._variances[k] += (share * doubts[joint]) ** 2
                for i in range(6):
                    twist[i] += share * J_left[6 + joint, i]
                    twist[6 + i] += share * J_right[6 + joint, i]
