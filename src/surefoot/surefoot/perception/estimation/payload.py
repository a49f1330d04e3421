"""The payload observer: the mass that the model lacks, and where it lies."""

import math

from surefoot.core.compiled import Struct, compiled
from surefoot.core.signals import GAP, GRAVITY, Array, Triple
from surefoot.robot.config import Config
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import vector

_LOAD_FILTER = 0.05  # [s]
_TRUSTED = 0.65  # [weight] on the feet; with less, a rope may bear the rest
_FIRST_FILTER = 0.5  # [s] from which the time constant grows, so that the start is quick
_PERIOD = 0.04  # [s] between changes of the estimate, each of which changes the models
# Of a load that shifts. Its moment counts as the move of the robot's CoM, in leg lengths.
_SHIFT_FILTER = 0.1  # [s]
_WOBBLE = 0.006  # that errors in the model make within a stride
_FASTEST = 0.15  # [1/s]
_PUSH, _AFTERMATH = 0.15, 0.3  # [weight] and [s] of a level force, whose moment is no load's


class PayloadObserver(Struct):
    """Low-passes the part of the ground's wrench that the model's own motion does not need.

    That is the payload's weight, acting at its place: whatever else it needs averages out over a
    stride. Without foot sensors the legs' torques give the wrench, so their own mass goes unseen.

    A load that slides or swings cannot wait for that mean. So the moment ahead is also kept near
    a much quicker one. That to the left is not: each step changes what the hips' errors add to it.
    """

    estimate: Triple
    _filter: float
    _weight: float
    _unit: float
    _trunk: complex
    _mass: float
    _moment: complex
    _load: float
    _force: complex
    _age: float
    _due: float
    _calm: float
    _lag: float

    def __init__(self, robot: Robot, config: Config) -> None:
        self._filter = config.estimator.payload_filter
        self._weight = robot.weight
        trunk = Posture(robot.model, robot.standing.configuration).centre(robot.trunk - 2)
        self._trunk = complex(*(trunk - robot.stance_base_position)[:2])
        place = complex(config.plant.payload_ahead, config.plant.payload_left)
        self._mass = config.plant.payload * robot.weight / GRAVITY
        self._moment = self._mass * robot.leg_length * place
        self._unit = robot.weight / GRAVITY * robot.leg_length
        self.estimate = self._mass, self._moment.real, self._moment.imag

    @compiled
    def update(self, surplus: Array, load: float, dt: float) -> None:
        """Take that part as a wrench in the base's frame, and the load on both feet [N]."""
        if dt > GAP:  # one sample cannot speak for a whole stall, nor those that follow it
            self._calm = 0.0
            return
        (ahead, left, upward), (about_x, about_y, _) = vector(surplus, 0), vector(surplus, 3)
        gain = -math.expm1(-dt / _LOAD_FILTER)
        self._load += gain * (load / self._weight - self._load)
        self._force += gain * (complex(ahead, left) / self._weight - self._force)
        if not self._filter or self._load < _TRUSTED:
            return
        self._age += dt
        gain = -math.expm1(-dt / min(_FIRST_FILTER + self._age / 2, self._filter))
        moment = (complex(-about_y, about_x) - upward * self._trunk) / GRAVITY
        self._mass += gain * (upward / GRAVITY - self._mass)
        self._moment += gain * (moment - self._moment)
        self._follow_shift(moment.real, dt)
        if self._age >= self._due:
            self._due = self._age + _PERIOD
            self.estimate = self._mass, self._moment.real, self._moment.imag

    @compiled
    def _follow_shift(self, ahead: float, dt: float) -> None:
        self._calm = self._calm + dt if abs(self._force) < _PUSH else 0.0
        if self._calm < _AFTERMATH:
            self._lag = 0.0
            return
        lag = (ahead - self._moment.real) / self._unit
        self._lag += -math.expm1(-dt / _SHIFT_FILTER) * (lag - self._lag)
        move = math.copysign(min(max(abs(self._lag) - _WOBBLE, 0.0), _FASTEST * dt), self._lag)
        self._moment += self._unit * move
        self._lag -= move
