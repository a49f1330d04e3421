"""The ground's wrench on each foot, and contact, with or without foot sensors."""

import math

import numpy as np
import pinocchio as pin
from scipy.linalg.lapack import dposv

from surefoot.config import EstimatorConfig
from surefoot.model.robot import Robot
from surefoot.signals import Array, Side

_DAMPING = 1e-5  # [m²] keeps the estimate bounded when a knee is straight


class GroundForceObserver:
    """Solves each leg's rows of M·a + h − τ = Jᵀ·f for the wrench f, and low-passes it.

    The acceleration a is the difference of successive velocities. The filter cancels the noise
    that this brings, just as in a momentum observer.
    """

    def __init__(self, robot: Robot, config: EstimatorConfig) -> None:
        self._robot, self._config = robot, config
        self._data = robot.model.createData()
        self._columns = [np.array(leg) + 6 for leg in robot.legs]
        self._damping = _DAMPING * robot.leg_length**2 * np.eye(6)
        self._threshold = config.contact_force * robot.weight
        self._previous_velocity: Array | None = None
        self.wrenches = np.zeros((2, 6))  # force and torque in each sole's frame
        self.wrenches[:, 2] = robot.weight / 2
        self.contact = np.ones(2, dtype=bool)

    def infer(self, q: Array, v: Array, joint_torques: Array, dt: float) -> Array:
        """Return the unfiltered wrenches that explain the joint torques."""
        model, data = self._robot.model, self._data
        previous = v if self._previous_velocity is None else self._previous_velocity
        self._previous_velocity = v
        unexplained = pin.rnea(model, data, q, v, (v - previous) / dt).copy()
        unexplained[6:] -= joint_torques
        wrenches = np.empty((2, 6))
        for side in Side:
            columns = self._columns[side]
            J = pin.computeFrameJacobian(model, data, q, self._robot.sole_frames[side])[:, columns]
            wrenches[side] = dposv(J @ J.T + self._damping, J @ unexplained[columns])[1]
        return wrenches

    def update(self, wrenches: Array, dt: float) -> None:
        """Filter measured or inferred wrenches, and decide contact with hysteresis."""
        self.wrenches += -math.expm1(-dt / self._config.force_filter) * (wrenches - self.wrenches)
        self.contact = self.wrenches[:, 2] > self._threshold / (1 + self.contact)
