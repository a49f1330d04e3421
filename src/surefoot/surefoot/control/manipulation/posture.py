"""The posture: the height and the turn of the base, and the bend of the waist."""

import math

import numpy as np

from surefoot.control.manipulation.body import UpperBody
from surefoot.control.manipulation.hand import HandReference
from surefoot.control.manipulation.joints import JointReference
from surefoot.core.compiled import Flags, Indices, Matrix, Struct, compiled
from surefoot.core.signals import Anchor, Array, Triple
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine
from surefoot.robot.model.squat import Squats, squats
from surefoot.robot.model.vectors import Vector, cross, minus, scaled, unturned, vector

# The rows of `_motion`, and of the arrays beside it.
_HEIGHT, _ROLL, _PITCH, _YAW, _COM = range(5)
_TILT_SHARE = 0.69  # of the tilt that is a fall
_TURN_USE = 0.8, 0.3  # share of the legs' range for the base's roll and yaw: standing, and walking
_BANDWIDTH = 2.0  # [ω]
_TURN_RATE = 2.0  # [rad/s] for each leg length per second of `manipulation.posture_speed`
_ACCELERATION = 0.8  # [ω] times the top speed
_HELP_RATE, _RELAXING = 0.6, 0.4  # [ω] at which help is given, and taken back
_HELP_DEPTH = 0.85  # share of the deepest squat, which was tried with the arms at rest
_LEG_ROOM = 0.03  # [rad] from a limit, at which a squat ends
_KEEN = 0.4  # [rad] of lean that is needed, beyond which it comes no faster
_HELP_SHARES = 0.8, 0.3, 1.5, 1.0  # how readily the body sinks, rolls, pitches and twists
# [m], and [rad] of the trunk, which hardly leans back.
_LEAST_HELP, _MOST_HELP = (-math.inf, -0.2, -0.15, -0.5), (0.0, 0.2, 0.9, 0.5)
_HOPELESS = 0.45, 0.65  # [leg lengths] beyond the reach, between which the body gives up
_MOST_TWIST, _CRAMPED = 1.0, 0.7  # [rad] of the waist, and the share lost in the deepest squat
_WAIST_USE = 0.9  # share of its torque
_WAIST_EASE = 0.55, 0.75  # shares between which the body stops bending further to help
_FORESIGHT = 1.6  # [1/ω] by which a growing lean counts ahead, at a whole such share a radian
_JOLTS = 0.2  # share that a walk takes
_SPARING = 1.5  # [ω] the lean that is given up [rad/s], for each such share beyond that
_AHEAD = 0.03  # [rad] of the present lean, from where it is
_SETTLED = 1e-3  # [m] or [rad]
_LOW = 0.02  # [leg lengths] below the lowest walk, at which no step may begin


class PostureReference(Struct):
    """What is `asked` and what the hands need are added, and cut to what the legs allow.

    The base takes as much of each turn as it can, and the waist the rest. Balance controls the
    CoM's height and not the base's, so the `com` offset makes up for how the limbs move the CoM.
    """

    asked: Array  # height, roll, pitch and yaw
    com: Triple  # above its usual height, with its velocity and acceleration
    followed: Array
    resting: bool
    too_low: bool  # to walk
    depth: float  # as a share of the lowest walk's
    _help: Array
    _motion: Matrix
    _wanted: Array
    _speeds: Array
    _standing: Squats
    _walking: Squats
    _waist: Indices
    _taken: Flags  # for each joint, whether a trajectory has it
    _bends: Matrix  # of the waist: for a radian of roll, pitch and yaw, and the least and the most
    _axes: Matrix
    _most_lean: float
    _leant: float  # on the last tick
    _floor: float  # of the height
    _leg_ranges: Matrix  # in which each joint may be; all of it for those that end no squat
    _must_lean: bool  # for the squat to go any deeper
    _willing: float  # to bend further
    _omega: float
    _leg_length: float
    _above: float  # of the CoM over the base, in the stance
    _tall: float  # the base's rise from the crouch to the stance
    _hips: float  # half of their width

    def __init__(self, robot: Robot, config: Config, taken: Flags) -> None:
        tilt, parts = round(_TILT_SHARE * config.safety.max_tilt, 2), spine(robot)
        self._tall = robot.stance_base_position[2] - robot.crouch.configuration[2]
        self._hips = robot.stance_width / 2
        self._standing, self._walking = (
            squats(robot, walking, tilt).seen_from(self._tall) for walking in (False, True)
        )
        self.asked, self.followed, self._help = np.zeros((3, 4))
        self._motion, self._wanted = np.zeros((5, 3)), np.zeros(5)
        speed = config.manipulation.posture_speed
        self._speeds = np.array([speed, *3 * [_TURN_RATE * speed / robot.leg_length], 2 * speed])
        self._waist, self._taken = np.array(parts.waist, np.int64), taken
        ranges = [(robot.resting(end) - robot.stance)[parts.waist] for end in (-np.inf, np.inf)]
        ranges = [np.minimum(ranges[0], 0), np.maximum(ranges[1], 0)]
        self._bends = np.column_stack([np.linalg.pinv(parts.axes, 0.1), *ranges]).copy()
        low, high = robot.position_limits
        roomy = np.array([robot.stance - low, high - robot.stance]) > 5 * _LEG_ROOM
        stops = np.where(roomy & (robot.leg_sides >= 0), [low, high], [[-np.inf], [np.inf]])
        self._leg_ranges = stops.T.copy()
        self._axes = parts.axes.T.copy()
        self._omega, self._leg_length = robot.omega, robot.leg_length
        self._above = robot.standing.com_height - robot.stance_base_position[2]
        self.reset()

    def reset(self) -> None:
        self.asked[:] = self.followed[:] = self._help[:] = self._motion[:] = 0.0
        self.com, self.too_low, self.depth = (0.0, 0.0, 0.0), False, 0.0
        self._most_lean, self._willing = math.pi / 2, 1.0
        self._floor, self._leant = self._standing.heights[0], 0.0

    @compiled
    def attitude(self) -> tuple[Triple, Triple]:
        """Return the base's roll, pitch and yaw, and their rates."""
        return vector(self._motion[:, 0], _ROLL), vector(self._motion[:, 1], _ROLL)

    @compiled
    def help(self, hands: tuple[HandReference, HandReference], body: UpperBody, dt: float) -> None:
        """Move each shoulder toward a goal that it cannot reach with ease, by gradient descent.

        A goal that goes with the base gets no help, since it would only move along.
        """
        T, slack, need = body.T_odom_base, 1.0, self._wanted
        need.fill(0.0)
        share = 1.0
        for hand in hands:
            if hand.anchor == Anchor.ODOM:
                far = math.hypot(hand.excess[0], hand.excess[1]) / self._leg_length
                hope = min(max((_HOPELESS[1] - far) / (_HOPELESS[1] - _HOPELESS[0]), 0.0), 1.0)
                slack, excess = min(slack, max(hand.slack, 1 - hope)), scaled(hope, hand.excess)
                turn = unturned(T, cross(minus(hand.shoulder, vector(body.q, 0)), excess))
                need[_HEIGHT] += excess[2]
                for axis in range(3):
                    need[_ROLL + axis] += turn[axis] / (self._leg_length / 2) ** 2
        if hands[0].anchor == hands[1].anchor:
            share = 0.5
        need[_PITCH] = min(need[_PITCH], self._willing * min(need[_PITCH], _KEEN))
        if self._must_lean:
            need[_HEIGHT] = max(need[_HEIGHT], self._willing * need[_HEIGHT])
        for i in range(4):
            self._give(i, share * _HELP_SHARES[i] * need[i], slack, dt)

    @compiled
    def turn_toward(self, turn: Vector, dt: float) -> None:
        """Help a gaze with what it lacks."""
        self._give(_HEIGHT, 0.0, 1.0, dt)
        self._give(_ROLL, 0.0, 1.0, dt)
        self._give(_PITCH, turn[1], 0.0, dt)
        self._give(_YAW, turn[2], 0.0, dt)

    @compiled
    def spare_waist(self, use: float, walking: bool, dt: float) -> None:
        """Lean less while the waist needs too great a share of its torque.

        The upper body's weight is then far ahead, so even a deep squat can do with less lean.
        """
        rate, self._leant = (self.followed[_PITCH] - self._leant) / dt, self.followed[_PITCH]
        use += _FORESIGHT * max(rate, 0.0) / self._omega + _JOLTS * walking
        self._willing = min(
            max((_WAIST_EASE[1] - use) / (_WAIST_EASE[1] - _WAIST_EASE[0]), 0.0), 1.0
        )
        if use > _WAIST_USE:
            self._most_lean = min(self._most_lean, self.followed[_PITCH] + _AHEAD)
        self._most_lean -= dt * _SPARING * self._omega * (use - _WAIST_USE)
        self._most_lean = min(max(self._most_lean, _LEAST_HELP[_PITCH]), math.pi / 2)

    @compiled
    def relax(self, dt: float) -> None:
        for i in range(4):
            self._give(i, 0.0, 1.0, dt)

    @compiled
    def advance(
        self,
        body: UpperBody,
        joints: JointReference,
        com_height: float,
        walking: bool,
        reaching: bool,
        dt: float,
    ) -> None:
        wanted, motion = self._wanted, self._motion
        table, use = (self._walking if walking else self._standing), _TURN_USE[1 if walking else 0]
        low, high, now = table.heights[0], table.heights[-1], motion[_HEIGHT, 0]
        self._spare_legs(body, walking, dt)
        deepest = _HELP_DEPTH * low - self.asked[_HEIGHT]
        self._help[_HEIGHT] = min(max(self._help[_HEIGHT], deepest), 0.0)
        height = max(self.asked[_HEIGHT] + self._help[_HEIGHT], low, self._floor)
        sink = min(self._hips * abs(wanted[_ROLL]), self._tall)  # or the higher hip lacks leg
        high = min(high, self._standing.heights[-1] - sink)
        height = wanted[_HEIGHT] = min(height, high)
        # The lean has to be there before a squat needs it.
        coming = now + motion[_HEIGHT, 1] * 2 / (_BANDWIDTH * self._omega)
        least, most = _pitches(table if now > low else self._standing, min(now, coming))
        pitch = self.asked[_PITCH] + self._help[_PITCH]
        wanted[_PITCH] = min(max(pitch, least), most, self._most_lean)
        deepest = min(self._standing.heights[0] + self._tall, -1e-3)
        ease = use * min(max(1 - (height + self._tall) / deepest, 0.0), 1.0)
        ease *= min(max(1 - height / max(self._standing.heights[-1], 1e-9), 0.0), 1.0)
        ease *= 1 - walking * self.depth  # or the knees would meet as the feet pass
        for axis, limit in ((_ROLL, ease * table.roll), (_YAW, ease * table.yaw)):
            wanted[axis] = min(max(self.asked[axis] + self._help[axis], -limit), limit)
        self.resting = True
        for row in range(4):
            self._follow(row, dt)
            self.followed[row] = motion[row, 0]
            self.resting &= abs(motion[row, 0]) + abs(self.asked[row]) < _SETTLED
        self._must_lean = least > pitch
        self._bend_waist(joints, least > 0)

        self._follow_com(
            (reaching or not self.resting) * (com_height - body.q[2] - self._above), dt
        )
        lowest = self._walking.heights[0]
        self.too_low = now < lowest - _LOW * self._leg_length
        self.depth = min(max(now / min(lowest, -1e-3), 0.0), 1.0)

    @compiled
    def _spare_legs(self, body: UpperBody, walking: bool, dt: float) -> None:
        """Rise while a leg's joint is at its stop, as when outstretched arms move the hips back."""
        room = 2 * _LEG_ROOM
        if not walking:
            for joint, (low, high) in enumerate(self._leg_ranges):
                room = min(room, body.q[7 + joint] - low, high - body.q[7 + joint])
        if room < _LEG_ROOM:
            self._floor = max(self._floor, self.followed[_HEIGHT])
        self._floor += dt * self._speeds[_HEIGHT] / 2 * (1 - room / _LEG_ROOM)
        self._floor = min(max(self._floor, self._standing.heights[0]), 0.0)

    @compiled
    def _give(self, row: int, need: float, slack: float, dt: float) -> None:
        most = self._speeds[row]
        rate = min(max(_HELP_RATE * self._omega * need, -most), most)
        rate -= _RELAXING * self._omega * slack * self._help[row]
        self._help[row] = min(max(self._help[row] + dt * rate, _LEAST_HELP[row]), _MOST_HELP[row])

    @compiled
    def _follow(self, row: int, dt: float) -> None:
        """Critically damped, with a limited speed and acceleration."""
        motion, k, top = self._motion[row], _BANDWIDTH * self._omega, self._speeds[row]
        speed = min(max(k / 2 * (self._wanted[row] - motion[0]), -top), top)
        most = 2 * _ACCELERATION * self._omega * top
        motion[2] = min(max(2 * k * (speed - motion[1]), -most), most)
        motion[1] += dt * motion[2]
        motion[0] += dt * motion[1]

    @compiled
    def _follow_com(self, rise: float, dt: float) -> None:
        self._wanted[_COM] = rise
        self._follow(_COM, dt)
        base, com = self._motion[_HEIGHT], self._motion[_COM]
        self.com = base[0] + com[0], base[1] + com[1], base[2] + com[2]
        self.resting &= abs(com[0]) < _SETTLED

    @compiled
    def _bend_waist(self, joints: JointReference, must_lean: bool) -> None:
        """The waist may not undo a lean that a squat needs."""
        rest = self._rest(_ROLL), self._rest(_PITCH), self._rest(_YAW)
        lean = min(rest[1], self._most_lean - self._wanted[_PITCH])
        deepest = min(self._standing.heights[0], -1e-3)
        most = _MOST_TWIST * (1 - _CRAMPED * self.followed[_HEIGHT] / deepest)
        roll, yaw = min(max(rest[0], -most / 2), most / 2), min(max(rest[2], -most), most)
        rest = roll, max(lean, 0.0) if must_lean else lean, yaw
        for row, joint in enumerate(self._waist):
            bend = self._bends[row]
            offset = bend[0] * rest[0] + bend[1] * rest[1] + bend[2] * rest[2]
            offset = min(max(offset, bend[3]), bend[4]) if abs(offset) > _SETTLED else 0.0
            if not self._taken[joint] and offset != joints.waypoints[0, joint]:
                joints.steer(joint, offset, 3 / (_BANDWIDTH * self._omega))
                joints.rows[3, joint] = 0.0
            for axis in range(3):
                self.followed[_ROLL + axis] += self._axes[row, axis] * joints.rows[0, joint]

    @compiled
    def _rest(self, row: int) -> float:
        return self.asked[row] + self._help[row] - self._wanted[row]


@compiled
def _pitches(table: Squats, height: float) -> tuple[float, float]:
    """Return the least and the most pitch at that height."""
    heights, row = table.heights, 0
    while row + 2 < len(heights) and heights[row + 1] < height:
        row += 1
    if len(heights) == 1:
        return table.least[0], table.most[0]
    share = min(max((height - heights[row]) / (heights[row + 1] - heights[row]), 0.0), 1.0)
    least = table.least[row] + share * (table.least[row + 1] - table.least[row])
    return least, table.most[row] + share * (table.most[row + 1] - table.most[row])
