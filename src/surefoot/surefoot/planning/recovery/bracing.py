"""The pose of a falling robot, which follows the side that is about to land."""

import numpy as np

from surefoot.core.compiled import Flags, Matrix, Struct, compiled, entry
from surefoot.core.signals import Array, Triple
from surefoot.planning.recovery.file import Brace
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.spine import spine

# [1/ω] until it has landed, at the least; from then until it rests; and until it is limp.
LANDING_TIME, EASING_TIME, RELAXING_TIME = 3.5, 6.0, 4.0
_HUNCH_TIME, _LAG = 1.1, 0.15  # [1/ω]
# The pose of toppling gives way to that of landing between these times [1/ω], or these tilts.
_EARLY, _LATE, _HIGH, _LOW = 1.0, 2.0, 0.6, 1.0
_SPEED = 0.8  # share of a torque motor's limit; a servo cannot outrun its own


class Bracing(Struct):
    """A stumbling robot twists and rolls, so one pose for the whole fall would face the wrong way.

    The poses for the four sides are blended by the direction of gravity in the base's frame, as it
    will be in `foresight` seconds. At first the `heading` of the capture point counts too, by
    `hunch`. `shares` are those of the sides.

    The joints go to the pose of toppling, and then to that of landing. From there they go on a
    curve toward the easing's and into the pose of rest or, on the back, that of the stance.
    Only the neck stays tucked in.
    """

    position: Array
    velocity: Array
    shares: Array
    heading: complex
    _toppling: Matrix
    _landing: Matrix
    _easing: Matrix
    _rest: Array
    _stance: Array
    _foresight: float
    _hunch: float
    _speeds: Array
    _neck: Flags
    _omega: float

    def __init__(self, robot: Robot) -> None:
        self._speeds = np.where(robot.servos.joints, 1.0, _SPEED) * robot.model.velocityLimit[6:]
        self._stance, self._omega = robot.crouch.joints.copy(), robot.omega
        self._neck = np.isin(range(len(robot.stance)), spine(robot).neck)
        self.position, self.velocity = np.zeros((2, len(robot.stance)))
        self.shares = np.zeros(4)

    def load(self, brace: Brace, rest: Array) -> None:
        poses = np.array([brace.toppling, brace.landing, brace.easing])
        self._toppling, self._landing, self._easing = poses
        self._rest, self._foresight, self._hunch = rest, brace.foresight, brace.hunch

    @entry
    def update(self, time: float, dt: float, up: Triple, spin: Triple, eased: float) -> None:
        self.advance(time, dt, up, spin, eased)

    @compiled
    def advance(self, time: float, dt: float, up: Triple, spin: Triple, eased: float) -> None:
        """`up` and `spin` are in the base's frame, and `eased` goes from 0 to 1."""
        down = self._foresight * complex(spin[1], -spin[0]) - complex(up[0], up[1])
        late = (self._omega * time - _EARLY) / (_LATE - _EARLY)
        late = min(max(late, (abs(down) - _HIGH) / (_LOW - _HIGH), 0.0), 1.0)
        down += self._hunch * max(1 - self._omega * time / _HUNCH_TIME, 0.0) * self.heading
        aside = down.imag**2 / (abs(down) ** 2 + 1e-9)
        self.shares[0], self.shares[1] = (1 - aside, 0.0) if down.real >= 0 else (0.0, 1 - aside)
        self.shares[2], self.shares[3] = (aside, 0.0) if down.imag >= 0 else (0.0, aside)
        for j, speed in enumerate(self._speeds):
            landing = (1 - late) * self._blend(self._toppling, j)
            landing += late * self._blend(self._landing, j)
            easing = self._blend(self._easing, j)
            flat = self._rest[j] + self.shares[1] * (self._stance[j] - self._rest[j])
            flat = easing if self._neck[j] else flat
            wanted = (1 - eased) * ((1 - eased) * landing + 2 * eased * easing) + eased**2 * flat
            rate = (wanted - self.position[j]) * min(self._omega / _LAG, 1 / dt)
            self.velocity[j] = min(max(rate, -speed), speed)
            self.position[j] += dt * self.velocity[j]

    @compiled
    def _blend(self, poses: Matrix, joint: int) -> float:
        angle = 0.0
        for side, share in enumerate(self.shares):
            angle += share * poses[side, joint]
        return angle
