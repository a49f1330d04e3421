"""The fall detector: whether the robot is on its feet, hangs or has fallen."""

import math

from surefoot.control.safety.clock import counted
from surefoot.core.poses import Pose, clip, midpoint, relative
from surefoot.core.signals import GRAVITY, Fault, State, Triple
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot

_LOST = 1.5  # [leg lengths] from the nearer foot; no run of steps catches such a capture point.
# Each radian of the base's tilt counts as one more, since it uses up the hips' range.
_SUNK = 0.65  # share of the CoM's height in the crouch
_LEANING = 0.4  # share of a posture's tilt, by which the tilt of a fall is greater
_HANGING = 0.3  # [weight] on both feet together, low-passed
_LOCKED = 0.06  # [rad] of a knee, below which its leg's torques do not show what it bears
_READY_LOAD, _READY_FOOT = 0.7, 0.15  # [weight] on both feet and on each, for balance to take over
_LANDING_LOAD, _LANDING_SPEED = 1.3, 0.1  # [weight], [CoM height × ω]; it waits out a landing
_SERVO_DOUBT = 1.6  # factor by which a servo's load may be off, with its stiffness and its friction
_LEVEL, _STILL = 0.04, 0.1  # [rad], [rad/s] of a base whose stiff servos tell nothing of the ground
_READY_REACH = 0.2  # [leg lengths] beyond the feet, where a step catches what a stance cannot
_READY_HEIGHT = 0.85  # share of the CoM's height in the crouch, likewise


class FallDetector:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._tilt, self._hoist_time = config.safety.max_tilt, config.safety.hoist_time
        self._period, self._legs = config.control.period, robot.legs
        self._height, self._lost = robot.com_height, _LOST * robot.leg_length
        self._weight, self._doubt = robot.weight, _SERVO_DOUBT if robot.walks_on_servos else 1.0
        self._is_numb = robot.walks_on_stiff_servos
        self._calm = _LANDING_SPEED * robot.com_height * robot.omega
        self._corner = complex(robot.sole_corner.real, robot.stance_width / 2)
        self._corner += _READY_REACH * robot.leg_length * (1 + 1j)
        self.reset()

    def reset(self) -> None:
        self._time, self._load, self._climb = math.inf, 1.0, 0.0
        self.lead = 0j  # [m] by which a run keeps the capture point ahead of the CoM
        self.posture: tuple[float, Triple] = 0.0, (0.0, 0.0, 0.0)  # the CoM's rise; the base's turn

    def before_balancing(self, state: State) -> Fault:
        """Balance can take over once the feet bear weight, with the capture point near them."""
        self._time, self._load, self._climb = state.time, 1.0, state.com_climb
        if self._tilted(state):
            return Fault.FALL
        left, right = (force / self._weight for force in state.foot_forces)
        load, doubt = left + right, self._doubt
        loaded = doubt * load > _READY_LOAD and doubt * min(left, right) > _READY_FOOT
        landed = load < doubt * _LANDING_LOAD and abs(state.com_climb) < self._calm
        if self._is_numb:
            tilt, spin = 2 * math.hypot(*state.configuration[3:5]), math.hypot(*state.velocity[3:6])
            landed &= tilt < _LEVEL and spin < _STILL
        tall = self._rise(state) > _READY_HEIGHT
        offset = relative(midpoint(state.feet), Pose(state.dcm)).xy
        centred = clip(offset, self._corner) == offset
        return Fault.NONE if loaded and landed and tall and centred else Fault.HOISTED

    def while_balancing(self, state: State) -> Fault:
        """Return what balance has to give up for."""
        dt, self._time = counted(state.time - self._time, self._period), state.time
        load = sum(state.foot_forces) / self._weight
        if load >= _HANGING or not self._has_locked_knee(state):
            self._load += -math.expm1(-dt / self._hoist_time) * (load - self._load)
        gained, self._climb = state.com_climb - self._climb, state.com_climb
        (left, right), dcm = state.feet, state.dcm
        astray = min(abs(dcm - left.xy), abs(dcm - right.xy)) / self._lost
        if lead := self.lead:  # a body in flight falls, and one on a rope does not
            self._load -= gained / (GRAVITY * self._hoist_time)
            ahead = min(abs(dcm - lead - left.xy), abs(dcm - lead - right.xy)) / self._lost
            astray = min(astray, ahead)
        if self._load < _HANGING:
            return Fault.HOISTED if astray < 1 / 3 else Fault.FALL
        x, y = state.configuration[3:5].tolist()
        tilt = 2 * math.asin(min(math.hypot(x, y), 1.0)) - math.hypot(*self.posture[1][:2])
        fallen = (
            astray + max(tilt, 0.0) / _LOST > 1 or self._tilted(state) or self._rise(state) < _SUNK
        )
        return Fault.FALL if fallen else Fault.NONE

    def _has_locked_knee(self, state: State) -> bool:
        q = state.configuration[7:]
        return any(abs(q[leg.knees] - leg.straight).sum() < _LOCKED for leg in self._legs)

    def _tilted(self, state: State) -> bool:
        x, y = state.configuration[3:5].tolist()
        upright, (roll, pitch, _) = 1 - 2 * (x * x + y * y), self.posture[1]
        return upright < math.cos(self._tilt + _LEANING * math.hypot(roll, pitch))

    def _rise(self, state: State) -> float:
        height = state.com_height - min(state.feet[0].z, state.feet[1].z)
        return height / (self._height + self.posture[0])
