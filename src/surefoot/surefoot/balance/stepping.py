"""Capture-point adjustment of the place and the time of a step."""

import math

import numpy as np

from surefoot.config import Config
from surefoot.model.reach import Reach
from surefoot.model.robot import Robot
from surefoot.poses import rotation
from surefoot.signals import Array, Reference, State, StepAdjustment, Swing

_TOLERATED = 0.4  # share of the usable sole by which the DCM may miss, for the next stance to mend
_COMMITTED = 0.12  # share of the swing left, after which the landing stays as it is
_SHORTEST = 0.5  # share of the swing that hurrying must leave
_HURRY = np.linspace(0.0, 1.0, 9)[:, None]
# The cost of a step moved by one leg length is 1.
_SHORTFALL_COST = 30.0
_HURRY_COST = 0.1  # per 1/ω of time cut


class StepAdjuster:
    """Predicts the DCM at touchdown, and lands the foot where it catches that.

    With the ZMP held at z for the remaining time τ, the DCM ends at z + (ξ − z)·exp(ωτ). The best
    z within the sole is tried first. What is still missed moves the landing, and a few shorter τ
    are tried as well, since the miss grows with time. All is in the standing sole's frame, with
    y toward the swinging side.
    """

    def __init__(self, robot: Robot, config: Config) -> None:
        self._omega, self._leg_length, self._reach = robot.omega, robot.leg_length, Reach(robot)
        self._half_sole = config.balance.sole_use * robot.sole_size / 2
        self._swing_time = (1 - config.gait.double_support) * config.gait.step_time
        self._acceleration = config.balance.swing_acceleration

    def adjust(self, state: State, reference: Reference, swing: Swing) -> StepAdjustment | None:
        """Return the best step, or None when it is too late to change it."""
        if swing.remaining < _COMMITTED * self._swing_time:
            return None
        stance = state.feet[swing.side.other]
        origin, axes = stance[:2], rotation(stance[3]) * (1.0, swing.side.sign)
        dcm, wanted_dcm = (state.dcm - origin) @ axes, (swing.dcm_at_touchdown - origin) @ axes
        if not swing.moved and not self._miss(dcm, wanted_dcm, swing.remaining).any():
            return None

        times = self._times_to_try(reference, swing)
        planned = (swing.planned[:2] - origin) @ axes
        wanted = planned + self._miss(dcm, wanted_dcm, times) / swing.leverage
        yaw = swing.planned[3] - stance[3]
        foot = (reference.feet[swing.side, :2] - origin) @ axes
        velocity = reference.foot_velocities[swing.side, :2] @ axes
        landing = self._attainable(self._reach.clamp(wanted, yaw), foot, velocity, times)
        landing = self._reach.clamp(landing, yaw)

        distances = (landing - planned) ** 2 + _SHORTFALL_COST * (wanted - landing) ** 2
        cut = self._omega * (swing.hurried + swing.remaining - times[:, 0])
        best = np.argmin(distances.sum(axis=1) / self._leg_length**2 + _HURRY_COST * cut**2)
        return StepAdjustment(origin + axes @ landing[best], float(times[best, 0]))

    def _miss(self, dcm: Array, wanted_dcm: Array, time: Array | float) -> Array:
        """Return how far the DCM misses at touchdown, beyond what the ankles can deal with."""
        growth = np.exp(self._omega * time)
        miss = dcm * growth - wanted_dcm
        slack = self._half_sole * (growth - 1 + _TOLERATED)
        return miss - np.minimum(np.maximum(miss, -slack), slack)

    def _times_to_try(self, reference: Reference, swing: Swing) -> Array:
        """Return a column of remaining times, from the present one down to the shortest."""
        height = max(reference.feet[swing.side, 2] - swing.planned[2], 0.0)
        rise = reference.foot_velocities[swing.side, 2]
        # The time in which a quintic brings the foot down within the acceleration limit.
        turn = 2 * rise / self._acceleration
        descent = turn + math.sqrt(turn**2 + 6 * height / self._acceleration)
        spare = (1 - _SHORTEST) * self._swing_time - swing.hurried
        spare = min(spare, swing.remaining - max(descent, 2 * _COMMITTED * self._swing_time))
        return swing.remaining - _HURRY * max(spare, 0.0)

    def _attainable(self, landing: Array, foot: Array, velocity: Array, times: Array) -> Array:
        """Pull each landing into the disc that the foot can get to in its time."""
        centre = foot + velocity * times / 2
        radius = self._acceleration * times**2 / 6
        distance = np.linalg.norm(landing - centre, axis=1, keepdims=True)
        return centre + (landing - centre) * radius / np.maximum(distance, radius)
