"""A hand's set-point, which approaches any target no further and no faster than is safe."""

import math

from surefoot.control.manipulation.body import UpperBody
from surefoot.control.manipulation.stream import Stream
from surefoot.core.compiled import Struct, compiled, entry
from surefoot.core.signals import GRAVITY, Anchor, Side
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import (
    Vector,
    along,
    capped,
    column,
    inner,
    minus,
    norm,
    plus,
    scaled,
)

_FASTEST = 2.5  # factor on the speed of an approach, for a target's own
_ACCELERATION = 0.7 * GRAVITY
_BRAKING = 0.3  # share of that, with which an approach ends
_CLOSING, _MATCHING = 0.6, 2.0  # [hand's bandwidths] of the position's and the velocity's error
_LEASH, _FORESIGHT = 0.065, 0.08  # [leg lengths] ahead of the hand, and of a stream's last target
_HOLDING_LEASH = 0.2  # share of that along a squeeze, or one hand could leave the other behind
_TAUT = 0.5  # share of it, from which a hand counts as held back
# Shares of the arm's reach.
_EASY, _STRETCHED, _HANGING = 0.9, 0.975, 0.995
_SLACK = 0.03, 0.13  # within the easy reach, between which the body comes to take its help back
_DOWNWARD = 0.8, 0.95  # cosines from the vertical, between which an arm comes to hang

Quaternion = tuple[float, float, float, float]


class HandReference(Struct):
    """The `goal` is first drawn into the arm's reach, short of the straight elbow's singularity.

    The set-point follows that with a limited speed and acceleration, and keeps on a leash to the
    real hand. So whatever stops the hand, a limit, the body or a wall, meets a bounded demand.

    `excess` is the way from the easy reach to the goal, and `slack` grows from 0 to 1 within it.
    The set-point is in the `anchor`'s frame, and all else in the odometry frame.
    """

    anchor: int
    orientation: Quaternion
    position: Vector
    velocity: Vector
    acceleration: Vector
    force: Vector  # that it bears
    torque: Vector
    place: Vector
    shoulder: Vector
    wrist: Vector
    goal: Vector
    goal_velocity: Vector
    shift: Vector  # by which a grasp draws the goal into reach
    across: Vector  # the way from hand to hand in a grasp, and else zeros
    excess: Vector
    slack: float
    taut: bool  # its leash
    paused: bool  # while its arm goes back to the stance
    blocked: float  # the share of its leash that an obstacle has taken
    ease: float  # the share of its top speed and acceleration that it uses
    _stream: Stream
    _side: int
    _joints: tuple[int, int, int]  # the shoulder, the elbow and the last
    _reach: float
    _speed: float
    _bandwidth: float
    _leash: float
    _framed: int  # the anchor that the set-point is in

    def __init__(self, robot: Robot, config: Config, side: Side) -> None:
        self._side, self._leash = side, _LEASH * robot.leg_length
        if robot.hands:
            hand = robot.hands[side]
            self._joints = hand.joints[:2][-1], hand.elbow, hand.joints[-1]
        self._speed = config.manipulation.hand_speed
        self._bandwidth = config.whole_body.hand_bandwidth
        self._stream = Stream(_FASTEST * self._speed, _FORESIGHT * robot.leg_length)

    @entry
    def aim(self, anchor: int, target: Vector, orientation: Quaternion) -> None:
        if anchor == self.anchor:
            self._stream.take(target)
        else:
            self._stream.restart(target)
        self.anchor, self.orientation = anchor, orientation

    def target(self) -> Vector:
        return self._stream.target

    @entry
    def release(self) -> None:
        self.anchor = self._framed = 0
        self.blocked, self.taut, self.paused = 0.0, False, False
        self.force = self.torque = self.excess = 0.0, 0.0, 0.0

    @compiled
    def locate(self, body: UpperBody, dt: float) -> None:
        """Find the hand and its goal."""
        self.place, self.slack, self.ease = column(body.hands[self._side].T, 3), 1.0, 1.0
        self.shift = self.across = 0.0, 0.0, 0.0
        if self.anchor:
            self.shoulder, elbow = body.origin(self._joints[0]), body.origin(self._joints[1])
            self.wrist = body.origin(self._joints[2])
            self._reach = norm(minus(elbow, self.shoulder)) + norm(minus(self.place, elbow))
            self.goal = body.to_odom(self.anchor, self._stream.advance(dt))
            self.goal_velocity = body.turned_to_odom(self.anchor, self._stream.velocity)
        if self.paused:
            self._framed, self.taut, self.excess, self.slack = 0, False, (0.0, 0.0, 0.0), 1.0

    @compiled
    def into_reach(self, point: Vector) -> Vector:
        """Return the shortest way from a point into the arm's reach."""
        way = minus(point, self.shoulder)
        return minus(capped(way, _STRETCHED * self._reach), way)

    @compiled
    def advance(self, body: UpperBody, dt: float) -> None:
        """Move the set-point toward the goal."""
        if self.anchor != self._framed:
            self._reframe(body)
        goal, onward = self._within_reach(body)
        error = minus(body.from_odom(self.anchor, goal), self.position)
        most = self.ease * _ACCELERATION
        speed = min(self.ease * self._speed, math.sqrt(2 * _BRAKING * most * norm(error)))
        wanted = body.turned_from_odom(self.anchor, onward)
        wanted = plus(wanted, capped(scaled(_CLOSING * self._bandwidth, error), speed))
        rate = min(_MATCHING * self._bandwidth, 0.5 / dt)
        self.acceleration = capped(scaled(rate, minus(wanted, self.velocity)), most)
        self.velocity = along(self.velocity, dt, self.acceleration)
        self.position = along(self.position, dt, self.velocity)

        place = body.from_odom(self.anchor, self.place)
        across = body.turned_from_odom(self.anchor, self.across)
        aside = scaled(inner(minus(self.position, place), across), across)
        self._restrain(aside, _HOLDING_LEASH * self._leash)
        lead, leash = minus(self.position, place), (1 - self.blocked) * self._leash
        self.taut = norm(lead) > _TAUT * leash
        self._restrain(lead, leash)

    @compiled
    def _restrain(self, lead: Vector, leash: float) -> None:
        if norm(lead) <= leash:
            return
        away = scaled(1 / norm(lead), lead)
        self.position = along(self.position, leash - norm(lead), away)
        self.velocity = along(self.velocity, -max(inner(self.velocity, away), 0.0), away)
        outward = max(inner(self.acceleration, away), 0.0)
        self.acceleration = along(self.acceleration, -outward, away)

    @compiled
    def _within_reach(self, body: UpperBody) -> tuple[Vector, Vector]:
        """Return the goal and its velocity. One that is out of reach moves with the shoulder."""
        way = minus(self.goal, self.shoulder)
        distance = max(norm(way), 1e-9)
        hanging = (-way[2] / distance - _DOWNWARD[0]) / (_DOWNWARD[1] - _DOWNWARD[0])
        easy = _EASY + min(max(hanging, 0.0), 1.0) * (_HANGING - _EASY)
        lacking = min(inner(minus(self.goal, self.place), way) / distance, self._leash / 2)
        excess = max(distance - easy * self._reach, min(lacking, distance - _EASY * self._reach))
        self.excess = scaled((self.blocked == 0) * max(excess, 0.0) / distance, way)
        slack = (easy - distance / self._reach - _SLACK[0]) / (_SLACK[1] - _SLACK[0])
        self.slack = min(max(slack, self.blocked), 1.0)
        share = min(max(easy, _STRETCHED) * self._reach / distance, 1.0)
        carried = scaled(1.0 * (self.anchor == Anchor.ODOM), body.velocity)
        if norm(self.shift):
            return plus(self.goal, self.shift), carried
        if share == 1:
            return self.goal, self.goal_velocity
        relative = minus(self.goal_velocity, carried)
        across = along(relative, -inner(relative, way) / distance**2, way)
        return along(self.shoulder, share, way), along(carried, share, across)

    @compiled
    def _reframe(self, body: UpperBody) -> None:
        """Carry the set-point over into the new anchor's frame, or start it at the hand."""
        position, velocity = self.place, body.velocity
        if self._framed:
            position = body.to_odom(self._framed, self.position)
            velocity = body.turned_to_odom(self._framed, self.velocity)
            velocity = along(velocity, 1.0 * (self._framed == Anchor.BASE), body.velocity)
        velocity = along(velocity, -1.0 * (self.anchor == Anchor.BASE), body.velocity)
        self.position = body.from_odom(self.anchor, position)
        self.velocity, self._framed = body.turned_from_odom(self.anchor, velocity), self.anchor
