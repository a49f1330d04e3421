"""Heel-to-toe walking: the feet's pitch and load, and the CoM's height."""

import math

import numpy as np

from surefoot.core.compiled import Matrix, Struct, compiled
from surefoot.core.poses import Feet, Pitch, Pitches, relative
from surefoot.core.signals import Side, Triple
from surefoot.planning.patterns.quintic import quintic
from surefoot.robot.model.gait_shape import GaitShape, PushOff

# Shares of a double support.
_LOADING = 0.6  # over which a foot takes on weight, or gives it up
_FLATTENING = 0.8  # the least in which a sole comes down from its heel
_HEEL_DOWN = 0.5  # and from its toe
_WAITING = 0.1  # share of the usual rate, at which a foot that is early takes on weight
_CATCHING = 0.1  # [leg lengths] a step that is so much longer than planned no longer rolls
_TOUCHING = 1e-3  # [weight]
_SETTLING = 0.6  # share of a step over which the CoM's height is led to a new one
_NEAR = 0.004  # [s] before its peak, a pitch heads for the next
_UNHURRIED = 0.85  # share of its time that a swing must have left, to let the heel trail
_CALM = 0.028, 0.04  # [leg lengths] of the DCM's error, between which the knees bend
_RECOVERY = 2.5  # [s] in which they straighten again
_YIELDING = 0.12  # [s] in which a foot pitches, to relieve its ankle


class Rolling(Struct):
    """A rolling step takes a foot through five phases.

    centre          flat, with the ZMP about the middle of the sole
    toward the toe  flat, as the ZMP moves forward
    toe-off         once the other foot is due down, the heel rises about the toe edge
    heel ready      in the air, the toes come up
    heel strike     the sole comes down about its heel edge

    The CoM's height is a cosine that peaks in mid-stance, about a mean that suits the stride. It
    counts from the lower foothold, which the legs have to reach: so the CoM sinks before a foot
    lands below, and rises once the lower foot has lifted.
    """

    pitches: Pitches
    heel_strike: float
    on_tiptoe: bool  # the standing heel may rise while the other foot steps down
    period: float
    rise: float  # of the CoM's mean height, over that of the stance
    _standing: float
    _aims: Matrix  # for each foot a pitch, the time left to reach it, and its acceleration then
    _toe_off: float
    _since_landing: float
    poise: float  # 1 while the walk is calm, and 0 once the knees have bent for a disturbance
    _calm: tuple[float, float]
    _crouch: tuple[float, float]  # what that takes off the mean height and the bob
    _height: Triple
    _bob: float
    _wanted_height: float
    _wanted_bob: float
    _settling: float
    _transfer: float
    push: PushOff

    def __init__(self, shape: GaitShape, level: float) -> None:
        self.shape, self._aims = shape, np.zeros((2, 3))
        self.pitches, self.on_tiptoe = (Pitch(), Pitch()), False
        self.heel_strike = self._toe_off = self._bob = self._wanted_bob = 0.0
        self._since_landing, self._transfer = math.inf, shape.transfer_time
        self._standing = self._wanted_height = shape.robot.com_height + shape.standing_rise
        self.poise, self._crouch = 1.0, (shape.standing_rise, 0.0)
        self._calm = _CALM[0] * shape.robot.leg_length, _CALM[1] * shape.robot.leg_length
        self._height = level + shape.robot.com_height, 0.0, 0.0
        self.period, self._settling = shape.step_time, _SETTLING * shape.step_time

    def fit(self, shape: GaitShape, footholds: Feet, side: Side, speed: float) -> None:
        """Suit the step of this side, when it lifts off and whenever its landing moves.

        A step that is lengthened to catch the robot lands flat, to brake with all of its sole at
        once. And the knees bend again, so that it reaches the ground in time.
        """
        self.shape, self._transfer = shape, shape.transfer_time
        self.push = shape.push_off
        self.period, self._settling = shape.step_time / shape.stretch, _SETTLING * shape.step_time
        step, rise, _, _ = relative(footholds[side.other], footholds[side])
        step, (tiptoe, toe_first) = side.outward(step), shape.descent(footholds, side)
        self.on_tiptoe = tiptoe > 0.5
        if shape.stretch > 1:
            self._wanted_height, pitch = shape.climb(
                abs(step - 0.5j * shape.width), rise, toe_first
            )
            self._toe_off = 2 * pitch * (step.real > 0)
            self.heel_strike, self._wanted_bob, self._crouch = toe_first, 0.0, (0.0, 0.0)
            return
        self._toe_off, heel_strike = shape.pitches(step.real)
        lengthened = (step.real - speed * self.period) / (_CATCHING * shape.robot.leg_length)
        calm = min(max(2 - 2 * lengthened, 0.0), 1.0)
        self.heel_strike = calm * heel_strike
        crouching = shape.subdued(calm)
        self.push = self.push._replace(lead=self.push.lead * (calm == 1))
        stride = abs(step - 1j * shape.width)
        tall, low = crouching.com_height(stride), crouching.wary().com_height(stride)
        self._wanted_height, self._wanted_bob = tall
        self._crouch = tall[0] - low[0], tall[1] - low[1]

    @compiled
    def aim(self, side: int, pitch: float, remaining: float) -> None:
        self._aims[side, 0], self._aims[side, 1], self._aims[side, 2] = pitch, remaining, 0.0

    @compiled
    def swing(self, side: int, remaining: float, usual: float) -> bool:
        """Have a foot in the air head for its heel strike, or return that its heel still rises."""
        push = self.push
        rising = self._aims[side, 2] < 0 and self._aims[side, 1] > push.peak - push.trailing + _NEAR
        if rising and remaining > _UNHURRIED * (usual - push.trailing):
            return True
        self.aim(side, self.heel_strike, remaining)
        return False

    def land(self, side: Side, remaining: float) -> None:
        self._aims[side] = 0.0, max(remaining, _FLATTENING * self._transfer), 0.0
        self._since_landing = 0.0
        if self.heel_strike > 0:  # the heel can only come down as the body does
            self._wanted_height -= self.shape.lever * self.heel_strike
            self._settling = _HEEL_DOWN * self._transfer
            self._aims[side] = 0.0, self._settling, 0.0

    @compiled
    def push_off(self, side: int, remaining: float) -> None:
        pitch = max(self._toe_off, self.pitches[side].angle * self.on_tiptoe)
        self.aim(side, pitch, remaining + self.push.peak)
        self._aims[side, 2] = self.push.whip * pitch

    @compiled
    def relieve(self, side: int, excess: float) -> None:
        """Drop the toe or raise the heel further, if the ankle bends too far by this much [rad]."""
        angle, aim, left = self.pitches[side].angle, self._aims[side, 0], self._aims[side, 1]
        if angle + excess > aim + (angle - aim) * (1 - _YIELDING / max(left, _YIELDING)):
            self.aim(side, max(angle + excess, 0.0), _YIELDING)

    @compiled
    def heed(self, dcm_error: complex, dt: float) -> None:
        """Straight legs could not reach a step that has to move. So they bend at once when the
        capture point strays, and straighten again slowly.
        """
        calm, strayed = self._calm
        poise = min(self.poise + dt / _RECOVERY, (strayed - abs(dcm_error)) / (strayed - calm))
        self.poise = min(max(poise, 0.0), 1.0)

    def rest(self) -> None:
        """Lower a heel that has risen for a step which is not taken after all."""
        self._aims[:] = 0.0, self._transfer, 0.0

    @compiled
    def advance(self, since_peak: float, level: float, dt: float) -> Triple:
        """Move the pitches on, and return the CoM's height with its velocity and acceleration."""
        self.pitches = self._pitch(0, dt), self._pitch(1, dt)
        self._since_landing += dt
        mean = self._wanted_height - (1 - self.poise) * self._crouch[0]
        bob = self._wanted_bob - (1 - self.poise) * self._crouch[1]
        wanted = level + mean, 0.0, 0.0
        self._height = quintic(self._height, wanted, self._settling, dt)
        height, climb, lift = self._height
        self.rise = mean - self._standing
        self._bob += min(3 * dt / self._settling, 1.0) * (bob - self._bob)
        rate = math.tau / self.period
        up, down = self._bob * math.cos(rate * since_peak), self._bob * math.sin(rate * since_peak)
        return height + up, climb - rate * down, lift - rate * rate * up

    @compiled
    def giving_up(self, duration: float, remaining: float) -> float:
        """Return the share of the weight that a foot may bear, which lifts at a phase's end."""
        ramp = min(_LOADING * self._transfer, duration)
        return min(max(remaining / ramp, _TOUCHING), 1.0)

    @compiled
    def taking_on(self, overdue: float) -> float:
        """Return that of the foot that has just landed, `overdue` seconds after its time."""
        since = min(self._since_landing, max(overdue, _WAITING * self._since_landing))
        return min(max(since / (_LOADING * self._transfer), _TOUCHING), 1.0)

    @compiled
    def _pitch(self, side: int, dt: float) -> Pitch:
        pitch, angle, left = self.pitches[side], self._aims[side, 0], self._aims[side, 1]
        if not (angle or pitch.angle or pitch.rate or pitch.acceleration):
            return pitch
        self._aims[side, 1] = left - dt
        return Pitch(*quintic(pitch[:], (angle, 0.0, self._aims[side, 2]), left, dt))
