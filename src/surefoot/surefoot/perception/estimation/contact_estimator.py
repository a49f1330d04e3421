"""The contact estimator: each foot's ground reaction wrench, with or without foot sensors."""

import math

import numpy as np
import pinocchio as pin
from scipy.linalg import null_space

from surefoot.core.compiled import add_scaled, compiled, dot, factor, substitute
from surefoot.core.signals import Array, Contact
from surefoot.perception.estimation.drives import DriveObserver
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections import EstimatorConfig

_DAMPING = 1e-5  # [m²] keeps the estimate bounded when a knee is straight
_SLOW = 0.2  # [leg lengths × ω] of descent, at which a touchdown needs twice the force
_ALONG = 0.1  # weight of the square of the level speed, beside that of the descent
_MOVING = 0.1  # share of that square, from which a foot is surely in the air
_SURE = 2.0  # standard deviations
_ALIGNED = pin.LOCAL_WORLD_ALIGNED


class ContactEstimator:
    """Solves each leg's rows of M·a + h − τ = Jᵀ·f for the wrench f, and low-passes it.

    The acceleration a is the difference of successive velocities, and the filter cancels the noise
    that this brings. So it acts like a momentum observer, but filters f rather than the joints'
    residual. Haddadin et al. (2017) survey such estimators.

    `forces` are the vertical ones that decide contact. A foot in the air shows only what neither
    the doubts in its drives can explain, nor its own haste: a foot that still moves has not landed.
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
        self.surplus = np.zeros(6)  # of their wrench on the base, over what the model needs
        self.forces = robot.weight / 2, robot.weight / 2
        self._slow = _SLOW * robot.leg_length * robot.omega
        self.drives = DriveObserver(robot, config.force_filter)
        self.contact: Contact = True, True

    def restart(self) -> None:
        """Keep the wrenches through the next sample, since it has none to be differenced from."""
        self._previous_velocity = None

    def update(
        self, q: Array, v: Array, torques: Array, measured: Array | None, soles: Array, dt: float
    ) -> None:
        """Filter measured or inferred wrenches, and decide contact.

        `soles` are the velocities of the soles' lowest points.
        """
        model, data, (left, right) = self._robot.model, self._data, self._robot.sole_frames
        previous, self._previous_velocity = self._previous_velocity, v
        if previous is None:
            return
        unexplained = pin.rnea(model, data, q, v, acceleration := (v - previous) / dt)
        unexplained[6:] -= torques
        haste = [
            (min(z, 0.0) ** 2 + _ALONG * (x * x + y * y)) / self._slow**2
            for x, y, z in soles.tolist()
        ]
        swinging = (
            not self.contact[0] and haste[0] > _MOVING,
            not self.contact[1] and haste[1] > _MOVING,
        )
        motion = np.array([acceleration[6:], v[6:], torques])
        self.drives.explain(unexplained[6:], motion, swinging, dt)
        J_left = pin.computeFrameJacobian(model, data, q, left, _ALIGNED)
        J_right = pin.computeFrameJacobian(model, data, q, right, _ALIGNED)
        if measured is not None:
            wrenches, doubts = measured.ravel(), np.zeros(2)
        else:
            wrenches, doubts = self._infer(J_left, J_right, unexplained)
        _surplus(self.surplus, wrenches, J_left, J_right, unexplained)
        self.wrenches += -math.expm1(-dt / self._config.force_filter) * (wrenches - self.wrenches)
        self.forces = self._heeded(0, doubts, haste), self._heeded(1, doubts, haste)
        self.contact = (
            self.forces[0] > self._threshold / (1 + self.contact[0]),
            self.forces[1] > self._threshold / (1 + self.contact[1]),
        )

    def _heeded(self, side: int, doubts: Array, haste: list[float]) -> float:
        force = self.wrenches.item(6 * side + 2)
        if self.contact[side]:
            return force
        return max(force - _SURE * doubts.item(side) - self._threshold * haste[side], 0.0)

    def _infer(self, J_left: Array, J_right: Array, unexplained: Array) -> tuple[Array, Array]:
        if not self._rolls:  # five joints cannot tell a sideways force from a rolling torque
            for J, sole in zip((J_left, J_right), self._robot.sole_frames, strict=True):
                length = self._data.oMf[sole].rotation[:, 0]
                J[3:] -= np.outer(length, length.dot(J[3:]))
        wrenches = np.zeros(12)
        legs = J_left, J_right, self._motions
        doubts = _least_squares(wrenches, *legs, unexplained, self.drives.doubts, self._damping)
        return wrenches, doubts


@compiled
def _surplus(surplus: Array, wrenches: Array, J_left: Array, J_right: Array, needed: Array) -> None:
    for i in range(6):
        surplus[i] = dot(wrenches[:6], J_left[:, i]) + dot(wrenches[6:], J_right[:, i]) - needed[i]


@compiled
def _least_squares(
    wrenches: Array,
    J_left: Array,
    J_right: Array,
    motions: Array,
    forces: Array,
    doubts: Array,
    damping: float,
) -> Array:
    """Turn zeros into the wrenches whose work along the motions best matches that of `forces`.

    Return the standard deviations that the joints' `doubts` leave in both vertical forces.
    """
    normal, twists, variances = (
        np.zeros((12, 12)),
        np.zeros((len(motions), 12)),
        np.zeros(len(motions)),
    )
    for k, motion in enumerate(motions):
        for joint in np.flatnonzero(motion):
            variances[k] += (motion[joint] * doubts[joint - 6]) ** 2
            for i in range(6):
                twists[k, i] += J_left[i, joint] * motion[joint]
                twists[k, 6 + i] += J_right[i, joint] * motion[joint]
        add_scaled(wrenches, dot(motion, forces), twists[k])
        for i in range(12):
            add_scaled(normal[i], twists[k, i], twists[k])
    for i in range(12):
        normal[i, i] += damping
    factor(normal)
    substitute(normal, wrenches)
    vertical = np.zeros(2)
    for side in range(2):
        unit = np.zeros(12)
        unit[6 * side + 2] = 1.0
        substitute(normal, unit)
        for twist, variance in zip(twists, variances):  # noqa: B905 - Numba has no `strict`
            vertical[side] += variance * dot(unit, twist) ** 2
    return np.sqrt(vertical)
