"""The pendulum that balance steers on a robot with position servos.

Such a robot cannot be given a ZMP, and does not tell its own. So the gait and balance run on a
model, which does just what they ask, and the servos follow that. The real CoM lies δ from the
model's, by the give of servos and soles, or because a foot tips. The model is then drawn after it:

    c̈ = ω²·(c − z) + k_v·ω·δ̇ + k_p·ω²·δ.

That damps δ, whatever the stiffness is. It also hands a push over to the model, where ankles, hips
and steps catch it as they would on torque motors.
"""

import math

from surefoot.core.bias import Bias
from surefoot.core.buffers import Estimate
from surefoot.core.poses import Feet, Pose, beyond, heading, mean_yaw
from surefoot.core.signals import MotionTarget, State, longest_gap
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

# [ω]
_YIELDING = 1.7  # at which the model's CoM moves over to a real one that has tipped away
_ANCHORING, _LEVELLING = 0.45, 1.8  # at which its feet follow the odometry: level, and up
# [CoM heights]
_GIVE = 0.015  # of δ, that needs no foot to tip
_MOST_BIAS = 0.015
_STEP = 0.03  # [leg lengths] between the feet's heights, below which the ground is level


class VirtualPendulum:
    _time: float
    _com: complex
    _dcm: complex
    _height: float
    _climb: float
    _feet: Feet
    _real: State

    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._gap = robot, longest_gap(config.control.period)
        self.gains = config.balance
        self.reset()

    def reset(self) -> None:
        """Take the next estimate as the model's start."""
        self._started = False

    def filter(self, estimate: Estimate, state: State) -> None:
        """Replace the estimate's pendulum, feet and contacts by the model's."""
        if not self._started:
            self._start(state)
        dt, self._time = state.time - self._time, state.time
        self._predict(state, dt)
        self._follow_com(state, dt)
        self._follow_feet(state, min(dt, self._gap))
        self._real = state
        estimate.com, estimate.dcm, estimate.zmp = self._com, self._dcm, self._zmp
        estimate.com_height, estimate.com_climb = self._height, self._climb
        estimate.feet, estimate.contact = self._feet, self._contact
        left, right = self._shares
        estimate.foot_forces = left * self._robot.weight, right * self._robot.weight

    def expect(self, target: MotionTarget, footholds: Feet) -> None:
        """Take what balance asks. A foot in the air is already where it will land."""
        self._zmp, self._lift = target.zmp, target.vertical_acceleration
        self._contact, self._shares = target.contact, target.shares
        left, right = self._feet
        self._feet = (
            left if target.contact[0] else footholds[0],
            right if target.contact[1] else footholds[1],
        )
        self._leant = self._leans(self._real)

    def _start(self, state: State) -> None:
        left, right = state.feet
        level = abs(left.z - right.z) < _STEP * self._robot.leg_length
        heights = [(left.z + right.z) / 2] * 2 if level else [left.z, right.z]
        self._feet = Pose(left.xy, heights[0], left.yaw), Pose(right.xy, heights[1], right.yaw)
        self._contact, self._shares = (True, True), (0.5, 0.5)
        self._com = self._dcm = self._zmp = state.com
        self._height, self._climb, self._lift = state.com_height, 0.0, 0.0
        self._time, self._leant = state.time, (0j, 0j)
        self._bias = Bias(self._robot.omega, _MOST_BIAS * self._robot.com_height)
        self._started = True

    def _predict(self, state: State, dt: float) -> None:
        """The DCM counts the body's spin about its CoM, which moves the CoM nowhere."""
        omega, zmp = self._robot.omega, self._zmp
        growth, spin = math.exp(omega * dt), omega * (state.dcm - state.com) - state.com_velocity
        convergent = zmp + (2 * self._com - self._dcm - zmp) / growth
        self._dcm = zmp + (self._dcm - zmp) * growth
        self._com = (self._dcm + convergent) / 2 - dt * spin
        self._dcm -= dt * spin
        self._height += dt * (self._climb + dt * self._lift / 2)
        self._climb += dt * self._lift

    def _follow_com(self, state: State, dt: float) -> None:
        robot, gains, (left, right) = self._robot, self.gains, self._shares
        leans, known = self._leans(state), min(dt, self._gap)
        axis = heading(mean_yaw(state.feet[0].yaw, state.feet[1].yaw))
        deviation = axis * self._bias.remove((left * leans[0] + right * leans[1]) / axis, known)
        # The change of δ is taken over each foot by itself, so that a change of feet is no push.
        change = left * (leans[0] - self._leant[0]) + right * (leans[1] - self._leant[1])
        # However long a stall was, the model takes up no more than all of the real velocity.
        damping = gains.virtual_damping / max(gains.virtual_damping * robot.omega * dt, 1.0)
        move = _YIELDING * robot.omega * known * beyond(deviation, _GIVE * robot.com_height)
        self._com += move
        self._dcm += move + damping * change + gains.virtual_pull * robot.omega * known * deviation

    def _follow_feet(self, state: State, dt: float) -> None:
        step = self._robot.omega * dt
        pairs = list(zip(self._shares, state.feet, self._feet, strict=True))
        slip = sum((share * (real.xy - own.xy) for share, real, own in pairs), 0j)
        rise = sum(share * (real.z - own.z) for share, real, own in pairs)
        # A foot in the air is aimed at the height of the other, which must not move meanwhile.
        shift, lift = _ANCHORING * step * slip, _LEVELLING * step * rise * all(self._contact)
        self._com += shift
        self._dcm += shift
        self._height += lift
        left, right = (
            foot.shifted(shift, lift) if touching else foot
            for foot, touching in zip(self._feet, self._contact, strict=True)
        )
        self._feet = left, right

    def _leans(self, state: State) -> tuple[complex, complex]:
        """Return δ as measured from each foot."""
        (left, right), apart = self._feet, state.com - self._com
        return apart - state.feet[0].xy + left.xy, apart - state.feet[1].xy + right.xy
