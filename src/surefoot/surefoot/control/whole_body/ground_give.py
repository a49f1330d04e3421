"""Pressing a servo robot's soles into ground that may be soft."""

import math

import numpy as np

from surefoot.control.safety.statics import Statics
from surefoot.control.whole_body.problem import WholeBodyProblem
from surefoot.core.poses import dot
from surefoot.core.signals import Array
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import WholeBodyConfig

_TILTING = 1.3  # [ω] at which a sole's tilt follows the torque that is asked of it
_MOST_TILT = 0.12  # [rad] of a sole with the whole weight on its edge
_SINKING = 0.02  # [s] in which a leg's length follows its load
_ROLL_AND_PITCH = np.tile([0.0, 0.0, 0.0, 1.0, 1.0, 0.0], 2)  # of both wrenches


class GroundGive:
    """A sole that is held level on soft ground gives no torque, however stiff its servos are.

    So each ankle turns on in the sense of its torque: an admittance with no force sensor. On hard
    ground that puts the pressure on the edge. Likewise the leg that bears more is made longer, so
    that the other foot lifts and lands on time. Both allow for springs under the sole's corners.
    If the weight W sinks those by s, a torque τ tilts a sole of half the width b by s·τ / (W·b²).

    A narrow sole may still roll so easily that the robot leans. Its ankle then presses on further.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot = robot
        period = config.control.period
        self._rates = -math.expm1(-_TILTING * robot.omega * period), -math.expm1(-period / _SINKING)
        self._rolls = [leg.ankle_roll for leg in robot.legs]
        self._levers = np.full(len(robot.stance), np.inf)  # [m] from an ankle to its sole's edge
        self._levers[[leg.ankle for leg in robot.legs]] = robot.sole_corner.real
        self._levers[[joint for joint in self._rolls if joint is not None]] = robot.sole_corner.imag
        self._crouching = Statics(robot).crouching
        self.tune(config.whole_body)
        self.reset()

    def tune(self, gains: WholeBodyConfig) -> None:
        sink, levers = gains.ground_give * self._robot.leg_length, self._levers
        self._per_torque = np.minimum(sink / levers, _MOST_TILT) / (self._robot.weight * levers)
        self._per_load, self._righting = sink * self._crouching, gains.sole_righting

    def reset(self) -> None:
        self._tilts, self._lengths = np.zeros((2, len(self._robot.stance)))

    def offsets(self, problem: WholeBodyProblem, tilt: complex) -> Array:
        """Return what to add to the joints' set-points, for the last solution and the real lean."""
        wrenches = problem.solution.x[len(self._tilts) :]
        torques = -((wrenches * _ROLL_AND_PITCH) @ problem.state.contact_jacobian)[6:]
        tilts = self._per_torque * torques
        loads = np.append(wrenches[2::6], 0.5)[self._robot.leg_sides]
        lengths = self._per_load * (0.5 - loads)
        self._tilts += self._rates[0] * (tilts - self._tilts)
        self._lengths += self._rates[1] * (lengths - self._lengths)
        offsets = self._tilts + self._lengths
        for joint, sole, load in zip(self._rolls, problem.state.soles, wrenches[2::6], strict=True):
            if joint is not None:
                axis = complex(*sole.jacobian[6 + joint, 3:5])
                offsets[joint] += self._righting * min(load, 1.0) * dot(axis, 1j * tilt)
        return offsets
