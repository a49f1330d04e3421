"""The ground's wrench on each foot, and contact, with or without foot sensors."""

import math

import numpy as np
import pinocchio as pin
from scipy.linalg import null_space

from surefoot.compiled import add_scaled, compiled, dot, factor, substitute
from surefoot.config import EstimatorConfig
from surefoot.model.robot import Robot
from surefoot.signals import Array, Contact

_DAMPING = 1e-5  # [m²] keeps the estimate bounded when a knee is straight
_ALIGNED = pin.LOCAL_WORLD_ALIGNED


class GroundForceObserver:
    """Solves each leg's rows of M·a + h − τ = Jᵀ·f for the wrench f, and low-passes it.

    The acceleration a is the difference of successive velocities. The filter cancels the noise
    that this brings, just as in a momentum observer.
    """

    def __init__(self, robot: Robot, config: EstimatorConfig) -> None:
        self._robot, self._config = robot, config
        self._data = robot.model.createData()
        # The legs' free motions. The forces within a coupling do no work along them.
        motions = np.eye(robot.model.nv)[:, np.array(robot.leg_joints) + 6]
        if robot.gears:
            motions = motions @ null_space(robot.gear_matrix @ motions[6:])
        self._motions = motions.T.copy()
        self._rolls = robot.rolls_ankles
        self._damping = _DAMPING * robot.leg_length**2
        self._threshold = config.contact_force * robot.weight
        self._previous_velocity: Array | None = None
        self.wrenches = np.zeros(12)  # force and torque on each sole, along odometry axes
        self.wrenches[2::6] = robot.weight / 2
        self.contact: Contact = True, True

    def infer(self, q: Array, v: Array, joint_torques: Array, dt: float) -> Array:
        """Return the unfiltered wrenches that explain the joint torques."""
        model, data, (left, right) = self._robot.model, self._data, self._robot.sole_frames
        previous = v if self._previous_velocity is None else self._previous_velocity
        self._previous_velocity = v
        unexplained = pin.rnea(model, data, q, v, (v - previous) / dt)
        unexplained[6:] -= joint_torques
        J_left = pin.computeFrameJacobian(model, data, q, left, _ALIGNED)
        J_right = pin.computeFrameJacobian(model, data, q, right, _ALIGNED)
        if not self._rolls:  # five joints cannot tell a sideways force from a rolling torque
            for rows, sole in ((J_left[3:], left), (J_right[3:], right)):
                length = data.oMf[sole].rotation[:, 0]
                rows -= np.outer(length, length.dot(rows))
        wrenches = np.zeros(12)
        _least_squares(wrenches, J_left, J_right, self._motions, unexplained, self._damping)
        return wrenches

    def update(self, wrenches: Array, dt: float) -> None:
        """Filter measured or inferred wrenches, and decide contact with hysteresis."""
        self.wrenches += -math.expm1(-dt / self._config.force_filter) * (wrenches - self.wrenches)
        self.contact = (
            self.wrenches.item(2) > self._threshold / (1 + self.contact[0]),
            self.wrenches.item(8) > self._threshold / (1 + self.contact[1]),
        )


@compiled
def _least_squares(
    wrenches: Array, J_left: Array, J_right: Array, motions: Array, forces: Array, damping: float
) -> None:
    """Turn zeros into the wrenches whose work along the motions best matches that of `forces`."""
    normal, twists = np.zeros((12, 12)), np.empty(12)
    for motion in motions:
        twists.fill(0.0)
        for joint, rate in enumerate(motion):
            for i in range(6 if rate else 0):
                twists[i] += J_left[i, joint] * rate
                twists[6 + i] += J_right[i, joint] * rate
        add_scaled(wrenches, dot(motion, forces), twists)
        for i in range(12):
            add_scaled(normal[i], twists[i], twists)
    for i in range(12):
        normal[i, i] += damping
    factor(normal)
    substitute(normal, wrenches)
