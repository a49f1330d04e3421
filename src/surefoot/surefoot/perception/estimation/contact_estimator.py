"""The contact estimator: each foot's ground reaction wrench, with or without foot sensors."""

import math

import numpy as np

from surefoot.core.buffers import Readings
from surefoot.core.compiled import Struct, compiled, dot
from surefoot.core.signals import GRAVITY, Array, Contact
from surefoot.perception.estimation.body import SensedBody
from surefoot.perception.estimation.drives import DriveObserver
from surefoot.perception.estimation.hand_forces import HandForces
from surefoot.perception.estimation.wrench_fit import WrenchFit
from surefoot.robot.model.dynamics import Dynamics
from surefoot.robot.model.kinematics import Motions
from surefoot.robot.model.payload_model import HandPayloads
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import along, column, inner, scaled, store, turned, vector
from surefoot.robot.sections.loop import EstimatorConfig

_SLOW = 0.2  # [leg lengths × ω] of descent, at which a touchdown needs twice the force
_ALONG = 0.1  # weight of the square of the level speed, beside that of the descent
_MOVING = 0.1  # share of that square, from which a foot is surely in the air
_LEAVING = 0.4  # and, with that of the rise, from which one that stood needs more force to stay
_SURE = 2.0  # standard deviations


class ContactEstimator(Struct):
    """Solves each leg's rows of M·a + h − τ = Jᵀ·f for the wrench f, and low-passes it.

    The acceleration a is the difference of successive velocities, and the filter cancels the noise
    that this brings. So it acts like a momentum observer, but filters f rather than the joints'
    residual. Haddadin et al. (2017) survey such estimators.

    `forces` are the vertical ones that decide contact. A foot in the air shows only what neither
    the doubts in its drives can explain, nor its own haste: a foot that still moves has not landed.
    On servos haste does not count. No step waits for contact there, and it could lock a foot out:
    once its landing is missed, the odometry has it move for ever.
    """

    wrenches: Array  # force and torque on each sole, along odometry axes
    surplus: Array  # of their wrench on the base, over what the model needs
    forces: tuple[float, float]
    contact: Contact
    drives: DriveObserver
    hands: HandForces
    differenced: bool  # if not, the wrenches are kept through the next sample
    _rolls: bool
    _threshold: float
    _slow: float
    _wariness: float
    _filter: float
    _motions: Motions
    _dynamics: Dynamics
    _fit: WrenchFit
    _laden: HandPayloads
    _velocity: Array
    _acceleration: Array
    _unexplained: Array

    def __init__(self, robot: Robot, config: EstimatorConfig) -> None:
        self.wrenches, self.surplus = np.zeros(12), np.zeros(6)
        self.wrenches[2::6] = robot.weight / 2
        self.forces, self.contact = (robot.weight / 2, robot.weight / 2), (True, True)
        self.drives, self._fit = DriveObserver(robot, config.force_filter), WrenchFit(robot)
        self.hands, self._laden = HandForces(robot), HandPayloads(robot)
        self._rolls, self._filter = robot.rolls_ankles, config.force_filter
        self._threshold = config.contact_force * robot.weight
        self._slow = _SLOW * robot.leg_length * robot.omega
        self._wariness = 0.0 if robot.walks_on_servos else self._threshold
        self._motions, self._dynamics = Motions(robot.model), Dynamics(robot.model)
        self._dynamics.armature[6:] *= ~robot.servos.joints  # as in the efforts that stand in
        self._velocity, self._acceleration, self._unexplained = np.zeros((3, robot.model.nv))

    @compiled
    def update(
        self,
        body: SensedBody,
        v: Array,
        torques: Array,
        readings: Readings,
        soles: Array,
        dt: float,
    ) -> None:
        """Filter measured or inferred wrenches, and decide contact.

        `soles` are the velocities of the soles' lowest points.
        """
        a, unexplained, fit = self._acceleration, self._unexplained, self._fit
        for i in range(len(v)):
            a[i], self._velocity[i] = (v[i] - self._velocity[i]) / dt, v[i]
        if not self.differenced:
            self.differenced = True
            return
        self._motions.move(body.kinematics, v, a)
        self._laden.carry(self._dynamics, body.borne)
        self._dynamics.place(body.kinematics)
        up = scaled(GRAVITY, vector(body.T_odom_base[2], 0))
        self._dynamics.inverse(unexplained, body.kinematics, self._motions, up)
        for i in range(6, len(v)):
            unexplained[i] += self._dynamics.armature[i] * a[i] - torques[i - 6]
        haste, (left, right) = (self._haste(soles[0]), self._haste(soles[1])), self.contact
        swinging = not left and haste[0] > _MOVING, not right and haste[1] > _MOVING
        self.drives.explain(unexplained[6:], (a[6:], v[6:], torques), swinging, dt)
        self._find_wrenches(body, readings)
        J_left, J_right = body.soles[0].jacobian, body.soles[1].jacobian
        for i in range(6):
            given = dot(J_left[i], fit.wrenches) + dot(J_right[i], fit.wrenches[6:])
            self.surplus[i] = given - unexplained[i]
        if self.hands.engaged:
            self.hands.update(body, unexplained, self.surplus, dt)
        gain = -math.expm1(-dt / self._filter)
        for i in range(12):
            self.wrenches[i] += gain * (fit.wrenches[i] - self.wrenches[i])
        self.forces = self._heeded(0, soles[0]), self._heeded(1, soles[1])
        self.contact = (
            self.forces[0] > self._threshold / (1 + left),
            self.forces[1] > self._threshold / (1 + right),
        )

    @compiled
    def _find_wrenches(self, body: SensedBody, readings: Readings) -> None:
        fit, unexplained = self._fit, self._unexplained
        for side, sole in enumerate(body.soles):
            sole.differentiate(body.kinematics, body.T_odom_base)
            if readings.has_wrenches:
                fit.doubts[side] = 0.0
                for first in (6 * side, 6 * side + 3):
                    store(fit.wrenches, turned(sole.T, vector(readings.wrenches, first)), first)
            elif not self._rolls:  # five joints cannot tell a sideways force from a rolling torque
                for row in range(len(unexplained)):
                    length, spin = column(sole.T, 0), vector(sole.jacobian[row], 3)
                    store(sole.jacobian[row], along(spin, -inner(length, spin), length), 3)
        J_left, J_right = body.soles[0].jacobian, body.soles[1].jacobian
        if not readings.has_wrenches:
            fit.solve(J_left, J_right, unexplained[6:], self.drives.doubts)

    @compiled
    def _haste(self, velocity: Array) -> float:
        x, y, z = vector(velocity, 0)
        return (min(z, 0.0) ** 2 + _ALONG * (x * x + y * y)) / self._slow**2

    @compiled
    def _heeded(self, side: int, velocity: Array) -> float:
        force, haste = self.wrenches[6 * side + 2], self._haste(velocity)
        if self.contact[side]:  # a leg that is whipped off the ground shows its model's errors
            leaving = haste + (max(velocity[2], 0.0) / self._slow) ** 2 - _LEAVING
            return force - min(self._wariness * max(leaving, 0.0), max(force, 0.0))
        return max(force - _SURE * self._fit.doubts[side] - self._wariness * haste, 0.0)
