"""The tilt of the IMU in its mount, from footfalls on a floor that is taken to be level."""

from surefoot.core.compiled import Struct, compiled
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import Vector

_LOADED = 0.2  # [weight] on each foot, for both to be on the ground
_LONGEST = 0.2  # [s] of a double support that is looked at
_SCATTER = 0.004  # [leg lengths] of a footprint's height
_SHORT = 0.3  # [leg lengths] between the feet, at which a step counts half
_LEAST_GAIN = 0.25  # share of a step's rise that is taken off; the first steps count more
_TRUSTED = 3  # level steps in a row, after uneven ground


class LevelObserver(Struct):
    """A tilt makes a level floor seem to slope, and each step land early or late.

    A slope of less than `most` cannot be told from that, and is taken for it. The gradient comes
    from the height between both footprints, by normalised least mean squares.
    """

    _least_force: float
    _most: float
    _scatter: float
    _short: float
    _level_steps: int
    _steps: int
    # Sums over this double support.
    _way: complex
    _rise: float
    _time: float

    def __init__(self, robot: Robot, most: float) -> None:
        self._least_force, self._most = _LOADED * robot.weight, most
        self._scatter = _SCATTER * robot.leg_length
        self._short = _SHORT * robot.leg_length
        self._level_steps = _TRUSTED

    @compiled
    def update(
        self, apart: Vector, steepest: float, forces: tuple[float, float], dt: float
    ) -> complex:
        """Take the way from one footprint to the other, and the greater slope under the soles.

        Return a gradient to take off the world as it seems. It is zero but once a step.
        """
        if min(forces) > self._least_force:
            if self._time < _LONGEST:
                x, y, z = apart
                self._way += dt * complex(x, y)
                self._rise += dt * z
                self._time += dt
            return 0j
        if not self._time or min(forces) > 0:
            return 0j
        way, rise = self._way / self._time, self._rise / self._time
        self._way, self._rise, self._time = 0j, 0.0, 0.0
        level = abs(rise) < self._most * abs(way) + self._scatter
        level &= steepest < self._most
        self._level_steps = level * (self._level_steps + 1)
        if self._level_steps <= _TRUSTED:
            return 0j
        self._steps += 1
        gain = max(_LEAST_GAIN, 1 / (1 + _LEAST_GAIN * (self._steps - 1)))
        return gain * rise * way / (abs(way) ** 2 + self._short**2)
