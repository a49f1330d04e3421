"""What the servos' own errors tell of them, and of the torques that the plan did not foresee."""

import math
from collections import deque

import numpy as np

from surefoot.control.safety.statics import Statics
from surefoot.core.signals import Array, MotionTarget
from surefoot.robot.model.robot import Robot

_MEMORY = 2.0  # [s] of both fits
_LEAST_MOTION = 0.1  # [rad²/s] before which the fit of the lag is not believed
_SOFTNESSES = 0.55, 1.8  # beyond these, a step shows rather that the robot was lifted or stumbled
_LEAST_LOAD = 0.4  # [weight] that the servos must show; they show little unless the knees are some
_EASING = 0.1  # [s] in which the softness follows its fit


class ServoErrors:
    """A servo's error has three parts, of which the first two are fitted as the robot walks:

        e = (softness allowed for − softness)·sag − lag·speed + unforeseen.

    The sag is the planned torque over the stated stiffness. `softness` is the stated stiffness over
    the true one, which changes with a battery's voltage. Each step shows it by the robot's weight,
    which both legs together bear in the mean. The leg in the air shows the lag.
    """

    def __init__(self, robot: Robot, delay: int) -> None:
        self._legs = [[j for j in leg.joints if robot.servos.joints[j]] for leg in robot.legs]
        self._to_load = -robot.servos.stiffness * Statics(robot).crouching / robot.weight
        self._to_load *= robot.onto_servos.diagonal()
        self._under_way = deque[tuple[Array, Array, float]](maxlen=delay + 1)
        self.reset()

    def reset(self) -> None:
        self.softness = self._fitted = 1.0
        self._age, self._on_both = 0.0, True
        self._step = np.zeros(3)  # its time, and the integrals of the planned and the shown load
        self._error_by_speed = self._speed_squared = 0.0
        self.skip()

    def skip(self) -> None:
        """Heed no error until the servos follow again, as after a stall."""
        self._under_way.clear()

    def expect(self, offsets: Array, sags: Array) -> None:
        """Take how far this tick's set-points lie from the virtual joints, and their sags."""
        self._under_way.append((offsets, sags, self.softness))

    def unforeseen(self, target: MotionTarget, q: Array, v: Array, dt: float) -> Array | None:
        """Learn from how the real joints follow virtual ones at q, and return the rest [rad]."""
        if len(self._under_way) != self._under_way.maxlen:
            return None
        offsets, sags, allowed = self._under_way[0]
        errors = target.configuration[7:] - q - offsets + (self.softness - allowed) * sags
        if not all(target.contact):
            leg = self._legs[target.contact.index(False)]
            self._fit_lag(errors[leg], v[leg], dt)
        errors -= v * self._error_by_speed / (self._speed_squared + _LEAST_MOTION)
        self._fit_softness(target, float(self._to_load @ sags), float(self._to_load @ errors), dt)
        return errors

    def _fit_lag(self, errors: Array, v: Array, dt: float) -> None:
        self._error_by_speed += dt * (float(errors @ v) - self._error_by_speed / _MEMORY)
        self._speed_squared += dt * (float(v @ v) - self._speed_squared / _MEMORY)

    def _fit_softness(self, target: MotionTarget, load: float, error: float, dt: float) -> None:
        """A step ends as a foot lifts. The load and the error are shares of the weight."""
        on_both, self._on_both = self._on_both, all(target.contact)
        if on_both and not self._on_both:
            self._count_step(*self._step.tolist())
        if target.standing or (on_both and not self._on_both):
            self._step[:] = 0.0
        self._step += dt, dt * load, dt * (self.softness * load - error)
        self.softness -= math.expm1(-dt / _EASING) * (self._fitted - self.softness)

    def _count_step(self, time: float, planned: float, shown: float) -> None:
        least, most = _SOFTNESSES
        if planned > _LEAST_LOAD * time and least < shown / planned < most:
            self._age = max(min(self._age + time, _MEMORY), time)
            self._fitted += time / self._age * (shown / planned - self._fitted)
