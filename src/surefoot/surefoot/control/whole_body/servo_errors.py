"""What the servos' own errors tell of them, and of the torques that the plan did not foresee."""

from collections import deque

from surefoot.control.safety.statics import Statics
from surefoot.core.signals import Array, MotionTarget
from surefoot.robot.model.robot import Robot

_MEMORY = 2.0  # [s] of both fits
_LEAST_MOTION = 0.1  # [rad²/s] before which the fit of the lag is not believed
_PRIOR = 0.1  # [s] of walking, for which the stated stiffness counts
_SOFTNESSES = 0.6, 1.7


class ServoErrors:
    """A servo's error has three parts, of which the first two are fitted as the robot walks:

        e = (softness allowed for − softness)·sag − lag·speed + unforeseen.

    The sag is the planned torque over the stated stiffness. `softness` is the stated stiffness over
    the true one, which changes with a battery's voltage. It is found from the robot's weight, which
    both legs together bear, whichever is on the ground. The leg in the air shows the lag.
    """

    def __init__(self, robot: Robot, delay: int) -> None:
        self._legs = [[j for j in leg.joints if robot.servos.joints[j]] for leg in robot.legs]
        self._to_load = robot.servos.stiffness * Statics(robot).crouching / robot.weight
        self._under_way = deque[tuple[Array, Array, float]](maxlen=delay + 1)
        self.reset()

    def reset(self) -> None:
        self.softness, self._age = 1.0, _PRIOR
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
        if not target.standing:  # else a rope or a hand may bear the robot
            self._fit_softness(float(self._to_load @ errors), dt)
        return errors

    def _fit_lag(self, errors: Array, v: Array, dt: float) -> None:
        self._error_by_speed += dt * (float(errors @ v) - self._error_by_speed / _MEMORY)
        self._speed_squared += dt * (float(v @ v) - self._speed_squared / _MEMORY)

    def _fit_softness(self, surplus: float, dt: float) -> None:
        """Take the load that the errors seem to show, as a share of the weight."""
        self._age, (least, most) = min(self._age + dt, _MEMORY), _SOFTNESSES
        change = dt / self._age * min(max(surplus, -1.0), 1.0)
        self.softness = min(max(self.softness + change, least), most)
