"""The reward terms, from the simulated robot's true state. No policy sees any of this."""

import math
from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surefoot.control.policy.observer import Observer
from surefoot.core.compiled import compiled, dot
from surefoot.core.signals import Array, Side
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.robot import Robot
from surefoot.sim.mujoco.plant import MujocoPlant
from surefoot.tools.learning.config import RATE, SPEED_USE, RewardConfig, TrainingConfig

TERMS = tuple(RewardConfig.model_fields)
_TERM: Any = namedtuple("_Term", TERMS)(*range(len(TERMS)))  # the index of each
SCORES = _TERM.effort
# Where things lie in `truth`, along the base's heading. Each foot has x, y, z and force.
_VELOCITY, _ERROR, _HEIGHT, _FEET = 0, 3, 6, 7
TRUTH_SCALES = 3, 4, 4, 6, 6, 4, 20, *(4, 6, 1, 1.5) * 2  # that bring each to about ±1
_SMOOTHING = 0.3  # [s] of the velocity's error, so that the sway of a stride counts for little
_LEAST_WAY = 0.005  # [s] at the natural speed, below which a pace would be noise
_MARGIN, _OVERRUN = 0.04, 0.1  # [rad] before a joint's limit, and past it as the supervisor allows
_LOCKED = 0.2  # [rad] of a knee. A straighter leg cannot yield, and its torques hide its load.
_STRIDING = 0.06  # [natural speeds] at which the feet have come halfway to their narrow track
_LEG_GAP = 0.1  # [leg lengths] by which that track is wider than the legs allow
_LOADED, _HEAVY = 0.05, 1.2  # [weights]
_LANDING, _SOFT = 3, 0.55  # steps after a touchdown, and the weights that a foot may bear in them
_BRISK = 0.17  # [natural speeds] of a touchdown that costs 1
_FALLEN_HEIGHT, _FALLEN_TILT = 0.7, 0.7  # of the stance's, and [rad]: before the supervisor's


class _Build(NamedTuple):
    """A robot's measures, for the kernels. `speed` and `rate` are its natural units."""

    weight: float
    leg: float
    height: float
    width: float
    track: float
    step_time: float
    toe: float
    lift: float
    speed: float
    rate: float


class RewardFunction:
    """`terms` holds the unweighted `TERMS` of the last step, and `truth` what a critic may see."""

    def __init__(
        self, robot: Robot, config: TrainingConfig, sim: MujocoPlant, observer: Observer
    ) -> None:
        self._sim, self._observer, data = sim, observer, sim.data
        signs = np.where(np.arange(len(TERMS)) < SCORES, 1, -1)
        self.weights = signs * np.array([weight for _, weight in config.reward]) / RATE
        build = _Build(
            weight=robot.weight,
            leg=robot.leg_length,
            height=robot.standing.configuration[2],
            width=robot.stance_width,
            track=min(robot.crouch.narrowest + _LEG_GAP * robot.leg_length, robot.stance_width),
            step_time=config.policy.step_time,
            toe=robot.sole_corner.real,
            lift=config.environment.swing_height,
            speed=robot.omega * robot.com_height,
            rate=robot.omega,
        )
        self._build = _Build(*map(float, build))
        self.terms, self.truth = np.zeros(len(TERMS)), np.zeros(len(TRUTH_SCALES))
        self._way = np.zeros(2)  # the sums of error·command and of command·command
        self._before = np.zeros((4, 3))  # the two soles, the CoM, and the heading
        self._landings = np.zeros((2, 3))  # each foot's steps since it landed, height and descent
        self._body = (
            data.xmat[BASE],
            data.xpos[BASE],
            data.subtree_com[BASE],
            data.site_xpos,
            data.site_xmat,
            data.cfrc_ext,
            sim.layout.soles,
            sim.layout.feet,
        )
        driven, (lower, upper) = observer.driven, robot.position_limits
        bounds = np.array([lower + _MARGIN, upper - _MARGIN, robot.model.velocityLimit[6:]])
        places = sim.layout.positions[driven], sim.layout.velocities[driven]
        self._joints = data.qpos, data.qvel, *places, bounds[:, driven]
        knees = sim.layout.positions[[leg.knees[0] for leg in robot.legs]]
        straight, flexing = np.array([(leg.straight[0], leg.flexing[0]) for leg in robot.legs]).T
        self._knees = data.qpos, knees, straight.copy(), np.sign(robot.crouch.knee_bend) * flexing
        self._motors = data.qvel, places[1], driven, robot.torque_limits[driven]
        self.reset()

    @property
    def fell(self) -> bool:
        return self.terms.item(_TERM.fall) > 0

    @property
    def pace(self) -> float:
        """The share of the commanded way and turn that it has made, along the commands."""
        return 1 + self._way.item(0) / max(self._way.item(1), _LEAST_WAY)

    def dcm_from(self, foot: Side) -> complex:
        """Return the capture point as seen from a sole, along the base's heading."""
        truth, build, place = self.truth, self._build, _FEET + 4 * foot
        velocity = complex(truth.item(_VELOCITY), truth.item(_VELOCITY + 1))
        return velocity / build.rate - build.leg * complex(truth.item(place), truth.item(place + 1))

    def reset(self) -> None:
        self._action, self._leg_contacts = np.zeros(len(self._observer.driven)), 0
        for _ in range(2):  # the first only finds where things are
            self.truth[:] = self._way[:] = 0.0
            self._landings[:] = _LANDING, 0.0, 0.0
            self.reward()

    def reward(self, recovering: bool = False) -> float:
        """Return that of the step that has just been taken.

        A robot that is `recovering` from a push need be neither gentle nor frugal.
        """
        sim, observer, terms = self._sim, self._observer, self.terms
        clock = observer.clock
        gait = observer.velocity_command, int(clock.side), clock.swing, clock.running
        _body_terms(terms, self.truth, self._way, self._before, self._build, *gait, *self._body)
        terms[_TERM.landing] = _landing(self._landings, self.truth, self._before, self._build)
        actions = observer.action, self._action, observer.reach
        _motor_terms(terms, self._build, sim.torques, *actions, *self._motors)
        _limit_terms(terms, *self._joints)
        terms[_TERM.locking] = _locking(*self._knees)
        terms[_TERM.stumbling] = clock.running and not clock.commanded
        terms[_TERM.leg_contact] = sim.leg_contacts > self._leg_contacts
        self._leg_contacts = sim.leg_contacts
        if recovering:
            terms[_TERM.power] = terms[_TERM.impact] = terms[_TERM.landing] = 0.0
        if sim.diverged:
            terms[:], terms[_TERM.fall] = 0.0, 1.0
        return float(terms.dot(self.weights))


@compiled
def _score(*errors: float) -> float:
    """Return 1 for no error, and a half for errors of size 1. Its long tail guides a beginner."""
    total = 1.0
    for error in errors:
        total += error * error
    return 1 / total


@compiled
def _follow_feet(
    seen: Array,
    before: Array,
    build: _Build,
    com: Array,
    ahead: complex,
    places: Array,
    rotations: Array,
    wrenches: Array,
    soles: NDArray[np.int_],
    feet: NDArray[np.int_],
) -> tuple[float, float, float]:
    """Fill in each foot's offset, lift and load, and return the feet's slip, impact and skew."""
    slip = impact = skew = 0.0
    for foot in range(2):
        place, R, force = places[soles[foot]], rotations[soles[foot]], wrenches[feet[foot], 5]
        offset = complex(place[0] - com[0], place[1] - com[1]) / ahead / build.leg
        lowest_edge = place[2] - build.toe * abs(R[6])
        seen[foot] = offset.real, offset.imag, lowest_edge, force / build.weight
        speed = math.hypot(place[0] - before[foot, 0], place[1] - before[foot, 1]) * RATE
        slip += speed**2 * (seen[foot, 3] > _LOADED)
        impact += max(seen[foot, 3] - _HEAVY, 0.0)
        skew += (complex(R[0], R[3]) / ahead).imag ** 2
        before[foot] = place
    seen[:, 2] = (seen[:, 2] - min(seen[0, 2], seen[1, 2])) / build.lift
    return slip, impact, skew


@compiled
def _body_terms(
    terms: Array,
    truth: Array,
    way: Array,
    before: Array,
    build: _Build,
    command: Array,
    side: int,
    swing: float,
    running: bool,
    R_base: Array,
    base: Array,
    com: Array,
    places: Array,
    rotations: Array,
    wrenches: Array,
    soles: NDArray[np.int_],
    feet: NDArray[np.int_],
) -> None:
    ahead = complex(R_base[0], R_base[3]) / math.hypot(R_base[0], R_base[3])
    velocity = complex(com[0] - before[2, 0], com[1] - before[2, 1]) * RATE / ahead
    turning = (ahead * complex(before[3, 0], -before[3, 1])).imag * RATE
    truth[_VELOCITY : _VELOCITY + 3] = velocity.real, velocity.imag, (com[2] - before[2, 2]) * RATE
    error = truth[_ERROR : _ERROR + 3]
    for axis, actual in enumerate((velocity.real, velocity.imag, turning)):
        error[axis] += (actual - command[axis] - error[axis]) / (_SMOOTHING * RATE)
        commanded = command[axis] * (build.leg**2 if axis == 2 else 1) / build.speed**2 / RATE
        way[0] += error[axis] * commanded
        way[1] += command[axis] * commanded
    before[2], before[3, :2] = com, (ahead.real, ahead.imag)

    ground = min(places[soles[0], 2], places[soles[1], 2])
    truth[_HEIGHT] = (base[2] - ground) / build.height - 1
    seen = truth[_FEET:].reshape(2, 4)
    sensed = places, rotations, wrenches, soles, feet
    slip, impact, skew = _follow_feet(seen, before, build, com, ahead, *sensed)

    terms[_TERM.velocity] = _score(error[0] / build.speed / 0.045, error[1] / build.speed / 0.03)
    terms[_TERM.turning] = _score(error[2] / (0.05 * build.rate))
    terms[_TERM.upright] = _score(R_base[6] / 0.1, R_base[7] / 0.1)
    terms[_TERM.height] = _score(truth[_HEIGHT] / 0.05)
    terms[_TERM.stepping], terms[_TERM.clearance] = _stepping(seen, side, swing)
    stagger = (seen[0, 0] - seen[1, 0]) * _score(command[0] / (0.03 * build.speed))
    straddle = seen[0, 1] - seen[1, 1] - _step_width(build, command) / build.leg
    terms[_TERM.stance] = _score(straddle / 0.1, stagger / 0.2, math.sqrt(skew) / 0.25)
    terms[_TERM.slip], terms[_TERM.impact] = slip, impact
    terms[_TERM.sway] = 0.0 if running else abs(velocity)
    upright = truth[_HEIGHT] > _FALLEN_HEIGHT - 1 and R_base[8] > math.cos(_FALLEN_TILT)
    terms[_TERM.fall] = not upright


@compiled
def _step_width(build: _Build, command: Array) -> float:
    """A narrow track sways less. A step to the side has to open wider than it closes."""
    slow = _score(command[0] / (_STRIDING * build.speed))
    ahead = build.track + slow * (build.width - build.track)
    return max(ahead, build.track + abs(command[1]) * build.step_time)


@compiled
def _stepping(feet: Array, side: int, swing: float) -> tuple[float, float]:
    """Return the scores for bearing weight and for clearance."""
    bearing = min(feet[0, 3] / 0.1, 1.0), min(feet[1, 3] / 0.1, 1.0)
    if not 0 < swing < 1:
        return bearing[0] * bearing[1], _score(feet[0, 2] / 0.35, feet[1, 2] / 0.35)
    lag = feet[side, 2] - math.sin(math.pi * swing**0.8) ** 2  # which ends at rest
    return (1 - bearing[side]) * bearing[1 - side], _score(lag / 0.35, feet[1 - side, 2] / 0.35)


@compiled
def _landing(landings: Array, truth: Array, places: Array, build: _Build) -> float:
    """The physics step is too long to show an impact's peak, so the foot's speed stands for it."""
    cost = 0.0
    for foot in range(2):
        (age, height, descent), load = landings[foot], truth[_FEET + 4 * foot + 3]
        now = (height - places[foot, 2]) * RATE
        if load > _LOADED and age == 0:
            cost += (max(descent, now, 0.0) / (_BRISK * build.speed)) ** 2
        if age < _LANDING:
            cost += max(load - _SOFT, 0.0)
        landings[foot] = (age + 1) * (load > _LOADED), places[foot, 2], now
    return cost


@compiled
def _motor_terms(
    terms: Array,
    build: _Build,
    torques: Array,
    action: Array,
    before: Array,
    reach: float,
    qvel: Array,
    velocities: NDArray[np.int_],
    driven: NDArray[np.int_],
    torque_limits: Array,
) -> None:
    effort, change = torques[driven] / torque_limits, reach * (action - before)
    power = np.abs(torques[driven] * qvel[velocities]).sum()
    terms[_TERM.effort] = dot(effort, effort) / len(driven)
    terms[_TERM.power] = power / (build.weight * build.speed)
    terms[_TERM.smoothness] = dot(change, change) / len(driven)
    before[:] = action


@compiled
def _limit_terms(
    terms: Array,
    qpos: Array,
    qvel: Array,
    positions: NDArray[np.int_],
    velocities: NDArray[np.int_],
    bounds: Array,
) -> None:
    """`bounds` has rows for the least and the greatest angle, and for the speed."""
    terms[_TERM.limits] = terms[_TERM.overspeed] = 0.0
    for i, q in enumerate(qpos[positions]):
        excess = max(bounds[0, i] - q, q - bounds[1, i], 0.0)
        terms[_TERM.limits] += excess
        terms[_TERM.overspeed] += max(abs(qvel[velocities[i]]) / bounds[2, i] - SPEED_USE, 0.0)
        if excess > _MARGIN + _OVERRUN:
            terms[_TERM.fall] = 1.0


@compiled
def _locking(qpos: Array, knees: NDArray[np.int_], straight: Array, flexing: Array) -> float:
    return float(np.maximum(_LOCKED - (qpos[knees] - straight) / flexing, 0.0).sum())
