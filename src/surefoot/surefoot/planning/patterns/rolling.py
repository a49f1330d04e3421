"""Heel-to-toe walking: the feet's pitch and load."""

import math

import numpy as np

from surefoot.core.compiled import Matrix, Struct, compiled
from surefoot.core.poses import Feet, Pitch, Pitches, relative
from surefoot.core.signals import Side
from surefoot.planning.patterns.height import HEEL_DOWN, HeightGoal
from surefoot.planning.patterns.quintic import quintic
from surefoot.robot.model.gait_shape import GaitShape, PushOff

# Shares of a double support.
_LOADING = 0.6  # over which a foot takes on weight, or gives it up
_FLATTENING = 0.8  # the least in which a sole comes down from its heel
_WAITING = 0.1  # share of the usual rate, at which a foot that is early takes on weight
_CATCHING = 0.1  # [leg lengths] a step that is so much longer than planned no longer rolls
_TOUCHING = 1e-3  # [weight]
_NEAR = 0.004  # [s] before its peak, a pitch heads for the next
_UNHURRIED = 0.85  # share of its time that a swing must have left, to let the heel trail
_YIELDING = 0.12  # [s] in which a foot pitches, to relieve its ankle


class Rolling(Struct):
    """A rolling step takes a foot through five phases.

    centre          flat, with the ZMP about the middle of the sole
    toward the toe  flat, as the ZMP moves forward
    toe-off         the heel rises about the toe edge; at speed, before the other foot lands
    heel ready      in the air, the toes come up
    heel strike     the sole comes down about its heel edge
    """

    pitches: Pitches
    heel_strike: float
    on_tiptoe: bool  # the standing heel may rise while the other foot steps down
    push: PushOff
    _aims: Matrix  # for each foot a pitch, the time left to reach it, and its acceleration then
    _toe_off: float
    _since_landing: float
    _transfer: float

    def __init__(self, shape: GaitShape) -> None:
        self.shape, self._aims = shape, np.zeros((2, 3))
        self._since_landing, self._transfer = math.inf, shape.transfer_time

    def fit(self, shape: GaitShape, footholds: Feet, side: Side) -> HeightGoal:
        """Suit the step of this side, when it lifts off and whenever its landing moves.

        A step that is lengthened to catch the robot lands flat, to brake with all of its sole at
        once. And the knees bend again, so that it reaches the ground in time.
        """
        self.shape, self._transfer, push = shape, shape.transfer_time, shape.push_off
        step, rise, _, _ = relative(footholds[side.other], footholds[side])
        step, (tiptoe, toe_first) = side.outward(step), shape.descent(footholds, side)
        self.on_tiptoe, calm = tiptoe > 0.5, 1.0
        if shape.stretch > 1:
            pitch = shape.climb(abs(step - 0.5j * shape.width), rise, toe_first)[1]
            self._toe_off, self.heel_strike = 2 * pitch * (step.real > 0), toe_first
        else:
            lengthened = step.real - shape.speed * shape.step_time
            calm = min(max(2 - 2 * lengthened / (_CATCHING * shape.robot.leg_length), 0.0), 1.0)
            self._toe_off, heel_strike = shape.pitches(step.real)
            self.heel_strike = calm * heel_strike
        self.push = push if calm == 1 else push._replace(lead=0.0)
        return HeightGoal.of(shape.subdued(calm), footholds, side)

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
        time = max(remaining, _FLATTENING * self._transfer)
        self._aims[side] = 0.0, HEEL_DOWN * self._transfer if self.heel_strike > 0 else time, 0.0
        self._since_landing = 0.0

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

    def rest(self) -> None:
        """Lower a heel that has risen for a step which is not taken after all."""
        self._aims[:] = 0.0, self._transfer, 0.0

    @compiled
    def advance(self, dt: float) -> None:
        self.pitches = self._pitch(0, dt), self._pitch(1, dt)
        self._since_landing += dt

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
