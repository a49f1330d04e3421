"""The pose of a falling robot, which follows the side that is about to land."""

import numpy as np

from surefoot.core.compiled import Flags, Matrix, Struct, compiled, entry
from surefoot.core.signals import Array, Triple
from surefoot.planning.recovery.file import Brace
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine

LANDING_TIME, EASING_TIME = 3.5, 6.0  # [1/ω] at the least; and from the landing to lying flat
_HUNCH_TIME, _LAG = 1.1, 0.15  # [1/ω]
_SPEED = 0.7  # share of a joint's limit


class Bracing(Struct):
    """A stumbling robot twists and rolls, so one pose for the whole fall would face the wrong way.

    The poses for the four sides are blended by the direction of gravity in the base's frame, as it
    will be in `foresight` seconds. At first the `heading` of the capture point counts too, by
    `hunch`. From the landing's pose, the joints go on a curve toward the easing's and into the
    stance. Only the neck stays tucked in.
    """

    position: Array
    velocity: Array
    heading: complex
    _landing: Matrix
    _easing: Matrix
    _foresight: float
    _hunch: float
    _stance: Array
    _speeds: Array
    _neck: Flags
    _omega: float

    def __init__(self, robot: Robot) -> None:
        self._stance, self._omega = robot.stance.copy(), robot.omega
        self._speeds = _SPEED * robot.model.velocityLimit[6:]
        self._neck = np.isin(range(len(robot.stance)), spine(robot).neck)
        self.position, self.velocity = np.zeros((2, len(robot.stance)))

    def load(self, brace: Brace) -> None:
        self._landing, self._easing = np.array(brace.landing), np.array(brace.easing)
        self._foresight, self._hunch = brace.foresight, brace.hunch

    @entry
    def update(self, time: float, dt: float, up: Triple, spin: Triple, eased: float) -> None:
        self.advance(time, dt, up, spin, eased)

    @compiled
    def advance(self, time: float, dt: float, up: Triple, spin: Triple, eased: float) -> None:
        """`up` and `spin` are in the base's frame, and `eased` goes from 0 to 1."""
        down = self._foresight * complex(spin[1], -spin[0]) - complex(up[0], up[1])
        down += self._hunch * max(1 - self._omega * time / _HUNCH_TIME, 0.0) * self.heading
        along, across = int(down.real < 0), 2 + int(down.imag < 0)
        share = down.imag**2 / (abs(down) ** 2 + 1e-9)
        for j, speed in enumerate(self._speeds):
            landing = (1 - share) * self._landing[along, j] + share * self._landing[across, j]
            easing = (1 - share) * self._easing[along, j] + share * self._easing[across, j]
            flat = easing if self._neck[j] else self._stance[j]
            wanted = (1 - eased) * ((1 - eased) * landing + 2 * eased * easing) + eased**2 * flat
            rate = (wanted - self.position[j]) * min(self._omega / _LAG, 1 / dt)
            self.velocity[j] = min(max(rate, -speed), speed)
            self.position[j] += dt * self.velocity[j]
