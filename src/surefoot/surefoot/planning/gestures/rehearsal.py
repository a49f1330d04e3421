"""Going through a motion before the robot does."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin
import scipy

from surefoot.core.errors import InputError
from surefoot.core.signals import MOST_HASTE, Array, Gesture
from surefoot.planning.gestures.collisions import Collisions
from surefoot.planning.gestures.parts import HandPath, Parts
from surefoot.planning.gestures.reaching import MARGIN, Reacher
from surefoot.planning.gestures.rendition import USUAL_CYCLES, Rendition
from surefoot.planning.primitives.primitive import Primitive
from surefoot.planning.primitives.spring import LEAST_JERK, least_jerk
from surefoot.robot.model.robot import Robot

MAX_DURATION = 120.0  # [s] of a motion, or of one cycle
_PERIOD = 0.02  # [s]
_REACHED, _TURNED = 0.01, 0.1  # [arm lengths], [rad]
_SPEED_USE, _TORQUE_USE = 0.95, 0.9
_RAISING_SPEED, _RAISING_USE = 3.0, 0.5  # [rad/s] at the most, and the share of a joint's limit
_LEAST_RAISING, _RAISING_SAMPLES = 0.6, 25  # [s]
_AT_REST, _EASING = 0.1, 0.4  # [rad/s], [s]
_ATTEMPTS = 12


class UnplayableError(InputError):
    """The robot cannot make a motion. The message gives the time and the cause."""


class _Fault(NamedTuple):
    time: float
    cause: str


def rehearse(robot: Robot, primitive: Primitive, how: Rendition) -> Gesture:
    """Try several postures of each arm. If none does, tell of the one that came furthest."""
    if how.cycles and not primitive.rhythmic:
        raise InputError("cycles: only a rhythmic primitive has them")
    parts = Parts(robot, primitive.names, how.hand)
    time, values = _roll_out(primitive, how, parts.scales(primitive.arm_length))
    given, paths = parts.split(values)
    joints = sorted({*given, *(joint for path in paths for joint in path.hand.joints)})
    configurations = np.tile(robot.standing.configuration, (len(time), 1))
    for joint, positions in given.items():
        configurations[:, 7 + joint] = positions
    reachers = [Reacher(robot, path, list(given)) for path in paths]
    feasibility, faults = _Feasibility(robot, joints, paths, time, primitive.rhythmic), []
    postures = itertools.product(*(each.postures(configurations[0]) for each in reachers))
    for firsts in itertools.islice(postures, _ATTEMPTS):
        for reacher, first in zip(reachers, firsts, strict=True):
            reacher.follow(configurations, first, primitive.rhythmic)
        played = (time, configurations) if primitive.rhythmic else _eased(time, configurations)
        if not (fault := feasibility.first_fault(configurations, *played)):
            return Gesture(
                time=0.0,
                joints=tuple(robot.joint_names[joint] for joint in joints),
                positions=played[1][:, 7:][:, joints].ravel(),
                period=time.item(1),
                lead=_lead(robot, configurations),
                cycles=(how.cycles or USUAL_CYCLES) * primitive.rhythmic,
            )
        faults.append(fault)
    when, cause = max(faults, key=lambda fault: fault.time)
    place = f"at {when:.2f} s"
    if when < 0:
        place = "on the way from the stance to its start"
    elif when > time[-1]:
        place = "on the way back to the stance"
    raise UnplayableError(f"{robot.name} cannot play this: {place}, {cause}")


def _roll_out(primitive: Primitive, how: Rendition, scales: Array) -> tuple[Array, Array]:
    if (how.duration or primitive.duration) > MAX_DURATION:
        raise InputError(f"duration: a gesture may last up to {MAX_DURATION:g} s")
    if how.start and primitive.rhythmic:
        raise InputError("start: a rhythmic gesture begins on its cycle; move that with its goal")
    period = min(_PERIOD, (how.duration or primitive.duration) / 10)
    return how.roll_out(primitive, scales, period)


def _eased(time: Array, configurations: Array) -> tuple[Array, Array]:
    """Slow a motion down at an end where it is not at rest. Return its own time at each row too."""
    period, span = time.item(1), time.item(-1)
    speeds = abs(np.diff(configurations, axis=0))[[0, -1]].max(axis=1) / period
    first, last = np.where(speeds > _AT_REST, min(_EASING, span), 1e-9)
    whole = span + (first + last) / 2
    ticks = np.arange(round(whole / period) + 1) * period
    middles = (ticks[1:] - period / 2) * whole / ticks[-1]
    rates = least_jerk(middles / first) * least_jerk((whole - middles) / last)
    own = span * np.r_[0.0, np.cumsum(rates)] / rates.sum()
    return own, scipy.interpolate.PchipInterpolator(time, configurations)(own)


def _lead(robot: Robot, configurations: Array) -> float:
    """Return the time from the stance to any point of a motion, on the path of least jerk."""
    speeds = np.minimum(_RAISING_USE * robot.model.velocityLimit[6:], _RAISING_SPEED)
    times = abs(configurations[:, 7:] - robot.stance) / speeds
    return max(LEAST_JERK * float(times.max()), _LEAST_RAISING)


class _Feasibility:
    """The legs are taken to stand. A cycle is checked at the fastest that a gait may drive it."""

    def __init__(
        self, robot: Robot, joints: list[int], paths: list[HandPath], time: Array, rhythmic: bool
    ) -> None:
        self._robot, self._joints, self._paths, self._time = robot, joints, paths, time
        self._rhythmic, self._collisions = rhythmic, Collisions(robot, joints)
        self._data = robot.model.createData()

    def first_fault(self, configurations: Array, clock: Array, played: Array) -> _Fault | None:
        """`played` are the rows as they follow each other on the robot, at the motion's `clock`."""
        positions, step = played[:, 7:], self._time.item(1)
        if self._rhythmic:
            around, step = np.r_[positions[-2:-1], positions, positions[1:2]], step / MOST_HASTE
        else:
            around = np.pad(positions, ((1, 1), (0, 0)), mode="edge")
        v, a = (around[2:] - around[:-2]) / (2 * step), np.diff(around, 2, axis=0) / step**2
        for row, q in enumerate(configurations):
            if cause := self._reach(row, q) or self._limits(q) or self._touch(q):
                return _Fault(self._time.item(row), cause)
        # A path that is out of reach makes for nonsense in the efforts, so they come second.
        for time, *state in zip(clock.tolist(), played, v, a, strict=True):
            if cause := self._effort(*state):
                return _Fault(time, cause)
        return self._on_the_way(configurations)

    def _on_the_way(self, configurations: Array) -> _Fault | None:
        stance = self._robot.standing.configuration
        for time, end in ((-1.0, configurations[0]), (math.inf, configurations[-1])):
            for share in least_jerk(np.linspace(0, 1, _RAISING_SAMPLES)):
                if cause := self._touch(stance + share * (end - stance)):
                    return _Fault(time, cause)
        return None

    def _reach(self, row: int, q: Array) -> str:
        for path in self._paths:
            hand, (twist, _) = path.hand, path.hand.error(q, *path.at(row))
            miss, turn = np.linalg.norm(twist.reshape(2, 3), axis=1)
            if miss > _REACHED * hand.arm_length:
                spot = ", ".join(f"{each:.2f}" for each in hand.pose(q).act(twist[:3]))
                where = f"out of reach of ({spot}) m{self._stops(q)}"
                return f"the {hand.name} is {100 * miss:.1f} cm {where}"
            if turn > _TURNED:
                return f"the {hand.name} is {math.degrees(turn):.0f}° from its turn{self._stops(q)}"
        return ""

    def _stops(self, q: Array) -> str:
        low, high = self._robot.position_limits
        stopped = [
            j for j in self._joints if min(q[7 + j] - low[j], high[j] - q[7 + j]) < 1.03 * MARGIN
        ]
        return f", with {self._robot.joint_names[stopped[0]]} at its limit" if stopped else ""

    def _limits(self, q: Array) -> str:
        (low, high), names = self._robot.position_limits, self._robot.joint_names
        for joint in self._joints:
            if not low[joint] - 1e-3 <= q[7 + joint] <= high[joint] + 1e-3:
                limits = f"{low[joint]:.2f} to {high[joint]:.2f}"
                return f"{names[joint]} is at {q[7 + joint]:.2f} rad, beyond its limits of {limits}"
        return ""

    def _touch(self, q: Array) -> str:
        links = self._collisions.touching(q)
        return f"{links[0]} collides with {links[1]}" if links else ""

    def _effort(self, q: Array, v: Array, a: Array) -> str:
        model, base = self._robot.model, np.zeros(6)
        torque = pin.rnea(
            model, self._data, q, np.concatenate([base, v]), np.concatenate([base, a])
        )
        for needed, limits, unit in (
            (abs(v), _SPEED_USE * model.velocityLimit[6:], "rad/s"),
            (abs(torque[6:]), _TORQUE_USE * model.effortLimit[6:], "N·m"),
        ):
            for joint in self._joints:
                if needed[joint] > limits[joint]:
                    name, most = self._robot.joint_names[joint], f"{limits[joint]:.3g}"
                    return f"{name} needs {needed[joint]:.3g} {unit} of {most}; play it slower"
        return ""
