"""How hard the arms and the waist have to work, to hold the upper body and what it bears."""

import math

import numpy as np

from surefoot.control.manipulation.body import UpperBody
from surefoot.control.manipulation.hand import HandReference
from surefoot.core.compiled import Flags, Struct, compiled
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.model.dynamics import Dynamics
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.vectors import Vector, inner, unturned, vector

_PERIOD = 0.02  # [s]
_HEEL = 0.45  # force on the heel of a hand, at the most, over that which its wrist can give
_IDLE = 0.1  # [leg lengths] a lever so short that easing the squeeze would not spare its joint
_TORQUE_USE, _WRIST_USE = 0.95, 0.85  # shares of the limits


class Strain(Struct):
    """From the torques that would hold the pose at rest.

    `waist` is the greatest share of its limit that a joint of the waist needs. `squeeze` is the
    most force with which the arms could also press along the axis between the hands [N].
    Weak wrists pass only `palm` of that on to the hands' centres. The rest acts at the wrists.
    """

    waist: float
    squeeze: float
    palm: float
    _dynamics: Dynamics
    _torques: Array
    _limits: Array
    _in_waist: Flags
    _in_arm: Flags
    _in_wrist: Flags
    _idle: float
    _wait: float

    def __init__(self, robot: Robot) -> None:
        self._dynamics, self._torques = Dynamics(robot.model), np.zeros(robot.model.nv)
        self._limits, joints = robot.torque_limits, range(len(robot.stance))
        self._in_waist = np.isin(joints, spine(robot).waist)
        self._in_arm = robot.hand_sides >= 0
        wrists = [joint for hand in robot.hands for joint in hand.joints if joint > hand.elbow]
        self._in_wrist = np.isin(joints, wrists)
        self._idle = _IDLE * robot.leg_length

    @compiled
    def update(
        self, body: UpperBody, hands: tuple[HandReference, HandReference], axis: Vector, dt: float
    ) -> None:
        self._wait -= dt
        if self._wait > 0:
            return
        self._wait, self.waist = _PERIOD, 0.0
        self.squeeze = self.palm = math.inf
        up, (left, right) = unturned(body.T_odom_base, (0.0, 0.0, GRAVITY)), body.hands
        self._dynamics.place(body.kinematics)
        self._dynamics.inverse(self._torques, body.kinematics, body.still, up)
        for hand in body.hands:
            hand.differentiate(body.kinematics, body.T_odom_base)
        for joint, limit in enumerate(self._limits):
            levers = vector(left.jacobian[6 + joint], 0), vector(right.jacobian[6 + joint], 0)
            needed = inner(levers[0], hands[0].force) + inner(levers[1], hands[1].force)
            needed += inner(vector(left.jacobian[6 + joint], 3), hands[0].torque)
            needed += inner(vector(right.jacobian[6 + joint], 3), hands[1].torque)
            needed -= self._torques[6 + joint]
            per_newton = inner(levers[0], axis) - inner(levers[1], axis)
            if self._in_waist[joint]:
                self.waist = max(self.waist, abs(needed) / limit)
            elif self._in_arm[joint] and abs(per_newton) > self._idle:
                use = _WRIST_USE if self._in_wrist[joint] else _TORQUE_USE
                spare = use * limit - needed * math.copysign(1.0, per_newton)
                most = (abs(needed) < limit) * max(spare, 0.0) / abs(per_newton)
                if self._in_wrist[joint]:
                    self.palm, most = min(self.palm, most), (1 + _HEEL) * most
                self.squeeze = min(self.squeeze, most)
