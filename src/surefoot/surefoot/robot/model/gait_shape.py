"""The gait shape: a step's timing, pitch and CoM height, from flat-footed to heel-to-toe."""

import math
from typing import NamedTuple, Protocol

from surefoot.core.poses import CopRegion, Feet, relative
from surefoot.core.signals import Footstep, Side
from surefoot.robot.description.gait_file import Optimum
from surefoot.robot.model.robot import Robot

CRUISE = 1.5  # a swinging foot's top speed, over its mean; the path of least jerk has 1.875
# Of a full roll. The pitches are those of a stride as long as the leg, and go with its root.
_TOE_OFF, _HEEL_STRIKE = 0.62, 0.28  # [rad]
# The ZMP's way, as shares of the CoP region's front outer corner. It keeps a little to the inside.
_HEEL, _TOE = -0.5 - 0.15j, 0.65 - 0.25j
_RESERVE = 0.15  # by which racing keeps it further from the toe
_NARROWING = 0.15  # share of the width
_ROOM = 0.035  # [leg lengths] that the narrower track leaves for a foot to land further inward
_LOWER_SWING = 0.55  # share of the lift; the pitch raises the ankle anyway
_LONGER, _SHORTER = 0.35, 0.45  # shares of the double support: rolling, and racing
_BOB = 0.012  # [leg lengths] each way
_HIGHER_SWING = 0.4  # share of the lift, added on uneven ground
APART = 0.8  # share of a rise or a descent at an edge that does not overlap the travel
# Each of these pairs is flat-footed and rolling.
_STRAIGHTENING = 0.0, 0.7  # share of the way from the stance to straight, in mid-stance
_UNBENDING = 1 / 3, 0.75  # and at the ends of a stride
_STRIDE_SHARE = 0.65, 0.55  # of a stride, the most that one leg has to span
# Of a careful step.
_LONGEST_LEG = 0.975  # share of the straight leg
# Shares of a stride: of the front and the rear leg at touchdown, and the rear at lift-off.
_SPANS = 0.68, 0.4, 0.85
_TALLER = 0.3  # share of a rise or a drop by which the CoM stands taller, if the legs allow
_DROPS = 0.12, 0.18  # [leg lengths] between which a step down comes to need the toe
_TOE_FIRST = 0.3  # [rad]
_TOE_LEVER = 1.4  # [half soles] by which a radian of toe-off lengthens a leg


class Gait(Protocol):
    @property
    def step_time(self) -> float: ...
    @property
    def double_support(self) -> float: ...
    @property
    def swing_height(self) -> float: ...
    @property
    def heel_to_toe(self) -> bool: ...
    @property
    def rolling_speed(self) -> float: ...
    def optimum(self, speed: float) -> Optimum: ...


class GaitShape(NamedTuple):
    """`rolling` goes from 0 for flat feet to 1 at the rolling speed, and `racing` to 1 at twice it.

    `care` and `stretch` are as in a `Footstep`. A stride is a step's length [m]. An `optimum`
    from a gait library replaces the timing, the CoM's height and the feet's pitch, by its share.
    """

    robot: Robot
    gait: Gait
    rolling: float
    racing: float = 0.0
    care: float = 0.0
    stretch: float = 1.0
    optimum: Optimum = Optimum()

    @classmethod
    def at(cls, robot: Robot, gait: Gait, forward_speed: float) -> "GaitShape":
        pace = gait.heel_to_toe * float(forward_speed) / gait.rolling_speed
        rolling, racing = min(max(2 * pace - 1, 0.0), 1.0), min(max(pace - 1, 0.0), 1.0)
        return cls(robot, gait, rolling, racing, optimum=gait.optimum(float(forward_speed)))

    @classmethod
    def of(cls, robot: Robot, gait: Gait, step: Footstep) -> "GaitShape":
        shape, ease = cls.at(robot, gait, step.velocity[0]).subdued(1 - step.care), 1 - step.care
        pace = shape.rolling, ease * shape.racing
        return cls(robot, gait, *pace, step.care, step.stretch, shape.optimum)

    def subdued(self, share: float) -> "GaitShape":
        """Return it with only a share of what sets it apart from a flat-footed walk."""
        if share == 1:
            return self
        optimum = self.optimum._replace(share=share * self.optimum.share)
        return self._replace(rolling=share * self.rolling, optimum=optimum)

    @property
    def width(self) -> float:
        """The distance between the soles' centres [m]."""
        robot = self.robot
        room = robot.gait_width - robot.standing.narrowest - _ROOM * robot.leg_length
        return robot.gait_width - self.rolling * min(_NARROWING * robot.gait_width, max(room, 0.0))

    @property
    def double_support(self) -> float:
        share = self.gait.double_support * (1 + self.rolling * _LONGER - self.racing * _SHORTER)
        return share * (1 + (1 - share) * (1 - 1 / self.stretch))

    @property
    def step_time(self) -> float:
        return self.stretch * self._toward(self.gait.step_time, self.optimum.step_time)

    @property
    def transfer_time(self) -> float:
        """The duration of the double support [s]."""
        return self.double_support * self.step_time

    @property
    def swing_height(self) -> float:
        return self.gait.swing_height * (
            1 - self.rolling * _LOWER_SWING + self.care * _HIGHER_SWING
        )

    @property
    def lever(self) -> float:
        """How much longer a leg is for each radian that its toe points down [m]."""
        return _TOE_LEVER * self.robot.sole_corner.real

    @property
    def heel(self) -> CopRegion:
        """The point at which the ZMP begins a single support."""
        return self._on_cop_region(_HEEL)

    @property
    def toe(self) -> CopRegion:
        """The point at which it ends one."""
        return self._on_cop_region(_TOE - self.racing * _RESERVE)

    def pitches(self, stride: float) -> tuple[float, float]:
        """Return the pitch that toe-off heads for, and that of the heel strike [rad]."""
        size = self.rolling * math.sqrt(max(stride, 0.0) / self.robot.leg_length)
        rolls = self.rolling * (stride > 0)
        return (
            self._toward(size * _TOE_OFF, rolls * 2 * max(self.optimum.toe_off, 0.0)),
            self._toward(-size * _HEEL_STRIKE, rolls * min(self.optimum.heel_strike, 0.0)),
        )

    def com_height(self, stride: float) -> tuple[float, float]:
        """Return the CoM's mean height, and how far it rises above that in mid-stance [m].

        It vaults over the standing leg, and sinks as far as keeps both knees bent.
        """
        leg, standing = self.robot.leg_length, self.robot.standing.extension
        span = self._blend(_STRIDE_SHARE) * stride / leg
        longest = standing + self._blend(_UNBENDING) * (1 - standing)
        high = standing + self._blend(_STRAIGHTENING) * (1 - standing)
        low = min(math.sqrt(max(longest**2 - span**2, 0.5)), high)
        bob = min((high - low) / 2, self.rolling * _BOB)
        mean = self.robot.com_height + leg * (low + bob - standing)
        return (
            self._toward(mean, self.optimum.com_height),
            self._toward(leg * bob, self.optimum.com_bob),
        )

    def climb(self, stride: float, rise: float, toe_first: float) -> tuple[float, float]:
        """Return the CoM's height over the lower foot in a careful step, and the lift-off pitch.

        It stands as tall as the legs reach at touchdown, which keeps the shins off the stairs and
        spares knees and ankles. From then on, the rear heel rises to make up its leg's length.
        """
        leg, standing = self.robot.leg_length, self.robot.standing.extension
        front, rear, last = (
            leg * math.sqrt(max(_LONGEST_LEG**2 - (share * stride / leg) ** 2, 0.25))
            for share in _SPANS
        )
        up, down = max(rise, 0.0), max(-rise, 0.0)
        hips = min(front + up, rear + down, standing * leg + _TALLER * abs(rise))
        pitch = max(hips - last - down, 0.0) / self.lever
        hips += toe_first * self.lever
        return self.robot.com_height + hips - standing * leg, pitch * self.robot.rolls_ankles

    def descent(self, feet: Feet, side: Side) -> tuple[float, float]:
        """Return how fully a step goes down on the other foot's tiptoe, and its pitch as it lands.

        A flat foot would bend the standing ankle too far. An ankle that is too weak to hold the
        robot on its toe stays down, and the landing foot reaches for the ground toe first.
        """
        robot, (xy, rise, _, slope) = self.robot, relative(feet[side.other], feet[side])
        drop = (xy.real * slope.real - rise) / robot.leg_length
        share = min(max((drop - _DROPS[0]) / (_DROPS[1] - _DROPS[0]), 0.0), 1.0)
        share *= self.stretch > 1 and xy.real > robot.sole_corner.real and robot.rolls_ankles
        return (share, 0.0) if can_tiptoe(robot) else (0.0, share * _TOE_FIRST)

    def _toward(self, own: float, optimal: float) -> float:
        return own + self.optimum.share * (optimal - own)

    def _blend(self, pair: tuple[float, float]) -> float:
        return pair[0] + self.rolling * (pair[1] - pair[0])

    def _on_cop_region(self, shares: complex) -> CopRegion:
        offset, corner = self.robot.cop_region
        point = complex(shares.real * corner.real, shares.imag * corner.imag)
        return CopRegion(offset + self.rolling * point, 0j)


def can_tiptoe(robot: Robot) -> bool:
    """Whether one ankle can hold the whole robot on the edge of its toe."""
    front = (robot.cop_region.offset + robot.cop_region.corner).real
    return robot.rolls_ankles and front > 0.99 * robot.sole_corner.real


def passage(way: float, edges: tuple[float, float]) -> tuple[float, float, float]:
    """Return the times that a foot only rises, travels its `way`, and only descends [√m].

    At equal accelerations each move takes a time that goes with the root of its length.
    """
    return APART * math.sqrt(edges[0]), math.sqrt(max(way, 0.01)), APART * math.sqrt(edges[1])
