"""The gait shape: a step's timing, pitch and CoM height, from flat-footed to heel-to-toe."""

import math
from typing import NamedTuple, Protocol

from surefoot.core.poses import CopRegion, Feet, relative
from surefoot.core.signals import Footstep, Side
from surefoot.robot.description.gait_file import Optimum
from surefoot.robot.model.robot import Robot

# Each of these is for flat feet, and then for one, two and three times the rolling speed.
_TOE_OFF = 0.0, 0.9, 1.02, 1.1  # [rad] for a stride as long as the leg; it goes with the root
_HEEL_STRIKE = 0.0, 0.2, 0.15, 0.18  # likewise
_HEEL_LEAD = 0.0, 0.05, 0.47, 0.19  # share of a step by which a heel rises before the next landing
_HEEL = 0.0, -0.35, -0.2, -0.03  # the ZMP's way, in shares of the CoP region's half-length
_TOE = 0.0, 0.65, 0.88, 0.57
_INSIDE = 0.0, 0.2, 0.17, 0.17  # and of its half-width
_STEP_TIME = 1.0, 1.0, 1.03, 1.1  # factors on the parameters
_DOUBLE_SUPPORT = 1.0, 1.35, 0.57, 0.74
_SWING_HEIGHT = 1.0, 0.45, 0.43, 0.47  # the pitch raises the ankle anyway
_WAYPOINT = 0.5, 0.6, 0.78, 0.69  # a phase of the swing
_AHEAD = 0.0, 0.01, 0.036, 0.02  # by which the ankle's share of its way is ahead of that phase
_UNBENDING = 0.7, 0.78, 0.88, 0.88  # share of the way to a straight leg, at a stride's ends
_SPAN = 0.65, 0.56, 0.37, 0.44  # share of a stride, the most that one leg has to span
_BOB = 0.0, 0.012, 0.015, 0.016  # [leg lengths] each way

BRISKEST = 0.83  # share of the step time, to which a step is quickened rather than grow too long
_WEAK = 0.45, 0.8  # push-off strengths, between which a robot comes to race
_LONG_FEET = 0.19, 0.24  # [leg lengths] of half a sole, between which it ceases to
_CRUISE = 1.45  # a swinging ankle's speed at the waypoint, over its mean
_TRAILING = 0.215  # share of a swing for which a heel goes on rising
_WHIP = 27.0  # the pitch's deceleration at that peak, over the peak per swing squared
_APEX = 0.53  # phase at which a rolling foot is highest
_NARROWING = 0.15  # share of the width
_ROOM = 0.035  # [leg lengths] that the narrower track leaves for a foot to land further inward
_TUCK = 0.073  # [leg lengths] by which a swing raises the CoM, for the legs' share in that
# What a roll keeps while it is off balance: of its straightening, and of what it gains with speed.
_WARY, _WARY_PACE = 0.3, 0.4
_HIGHER_SWING = 0.4  # share of the lift, added on uneven ground
APART = 0.52, 0.8  # shares of a rise and of a descent at an edge that do not overlap the travel
# Of a careful step.
_LONGEST_LEG = 0.987  # share of the straight leg
_SPANS = 0.82, 0.44, 0.79  # shares of a stride, in the order of `spanning`
_TALLER = 0.41, 0.33  # shares of a rise and a drop by which the CoM stands taller, if it can
_DROPS = 0.12, 0.18  # [leg lengths] between which a step down comes to need the toe
_TOE_FIRST = 0.32  # [rad]
_LINGER = 0.65  # share by which the double support's part of a slow step grows, at the most
_TOE_LEVER = 1.65  # [half soles] by which a radian of toe-off lengthens a leg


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
    def knee_bend(self) -> float: ...
    @property
    def rolling_speed(self) -> float: ...
    def optimum(self, speed: float) -> Optimum: ...


class PushOff(NamedTuple):
    """The rear heel sets off by a `lead` before the other foot lands, and heads for a `peak` that
    long after it lifts off [s]. It keeps to that for the time `trailing`. `whip` is the pitch's
    acceleration at the peak, for each radian of that [1/s²].
    """

    lead: float = 0.0
    peak: float = 0.0
    trailing: float = 0.0
    whip: float = 0.0


class GaitShape(NamedTuple):
    """`rolling` goes from 0 for flat feet to 1 at the rolling speed, and `racing` counts how many
    times that speed it is faster still. The legs are as straight as they may be if it is `upright`.

    `care` and `stretch` are as in a `Footstep`. A stride is a step's length [m]. An `optimum`
    from a gait library replaces the timing, the CoM's height and the feet's pitch, by its share.
    `poise` is 0 once balance has been disturbed. It changes no timing, since that is planned ahead.
    """

    robot: Robot
    gait: Gait
    rolling: float
    racing: float = 0.0
    care: float = 0.0
    stretch: float = 1.0
    optimum: Optimum = Optimum()
    speed: float = 0.0
    upright: float = 1.0
    poise: float = 1.0

    @classmethod
    def at(cls, robot: Robot, gait: Gait, forward_speed: float) -> "GaitShape":
        speed = float(forward_speed)
        pace = gait.heel_to_toe * speed / gait.rolling_speed
        rolling, racing = min(max(2 * pace - 1, 0.0), 1.0), min(max(pace - 1, 0.0), 2.0)
        suits = raciness(robot) if racing else 1.0
        upright = 1 - (1 - suits) * min(racing, 1.0)  # bent knees must then make up for the heel
        optimum = gait.optimum(speed)
        return cls(robot, gait, rolling, suits * racing, 0.0, 1.0, optimum, speed, upright)

    @classmethod
    def of(cls, robot: Robot, gait: Gait, step: Footstep) -> "GaitShape":
        shape = cls.at(robot, gait, step.velocity[0])
        if step.care or step.stretch != 1:
            return shape.subdued(1 - step.care)._replace(care=step.care, stretch=step.stretch)
        return shape

    def subdued(self, share: float) -> "GaitShape":
        """Return it with only a share of what sets it apart from a crouched, flat-footed walk."""
        if share == 1:
            return self
        optimum = self.optimum._replace(share=share * self.optimum.share)
        rolling, upright = share * self.rolling, share * self.upright
        return self._replace(rolling=rolling, optimum=optimum, upright=upright)

    def wary(self) -> "GaitShape":
        """Return it with the knees bent, ready for a step that balance moves."""
        return self._replace(upright=_WARY * self.rolling * self.upright)

    @property
    def width(self) -> float:
        """The distance between the soles' centres [m]."""
        robot = self.robot
        room = robot.gait_width - robot.standing.narrowest - _ROOM * robot.leg_length
        return robot.gait_width - self.rolling * min(_NARROWING * robot.gait_width, max(room, 0.0))

    @property
    def double_support(self) -> float:
        share = self.gait.double_support * self._blend(_DOUBLE_SUPPORT)
        return share * (1 + _LINGER * (1 - 1 / self.stretch))

    @property
    def step_time(self) -> float:
        usual = time = self.gait.step_time
        if self.racing:
            longest = self.robot.longest_stride / self.speed
            time = max(min(usual * self._blend(_STEP_TIME), longest), BRISKEST * usual)
        return self.stretch * self._toward(time, self.optimum.step_time)

    @property
    def transfer_time(self) -> float:
        """The duration of the double support [s]."""
        return self.double_support * self.step_time

    @property
    def swing_time(self) -> float:
        return (1 - self.double_support) * self.step_time

    @property
    def flowing(self) -> float:
        """The share of the roll that is not given up to an `optimum`."""
        return self.rolling * (1 - self.optimum.share)

    @property
    def waypoint(self) -> tuple[float, float, float]:
        """A phase of the swing, the share of its way that the ankle has come by then, and its speed
        over the mean. A late peak of speed lets the leg swing like a pendulum, which spares work.
        """
        phase = self._dare(_WAYPOINT)
        return phase, phase + self._blend(_AHEAD), _CRUISE

    @property
    def apex(self) -> float:
        return 0.5 + self.flowing * (_APEX - 0.5)

    @property
    def push_off(self) -> PushOff:
        flowing, transfer, swing = self.flowing, self.transfer_time, self.swing_time
        trailing = flowing * _TRAILING * swing
        return PushOff(
            lead=self._toward(self._dare(_HEEL_LEAD), 0.0) * (transfer + swing),
            peak=trailing + (1 - flowing) * transfer,
            trailing=trailing,
            whip=-flowing * _WHIP / swing**2,
        )

    @property
    def tallest(self) -> float:
        """The standing leg's extension."""
        crouch = self.robot.crouch
        bend = min(self.gait.knee_bend / abs(crouch.knee_bend), 1.0)
        return crouch.extension + self.upright * (1 - bend**2) * (1 - crouch.extension)

    @property
    def swing_height(self) -> float:
        return self.gait.swing_height * (self._blend(_SWING_HEIGHT) + self.care * _HIGHER_SWING)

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
        return self._on_cop_region(_TOE)

    def pitches(self, stride: float) -> tuple[float, float]:
        """Return the pitch that toe-off heads for, and that of the heel strike [rad]."""
        size = math.sqrt(max(stride, 0.0) / self.robot.leg_length)
        rolls = self.rolling * (stride > 0)
        return (
            self._toward(
                size * self._blend(_TOE_OFF),
                rolls * 2 * max(self.optimum.toe_off, 0.0),
            ),
            self._toward(
                -size * self._blend(_HEEL_STRIKE), rolls * min(self.optimum.heel_strike, 0.0)
            ),
        )

    def com_height(self, stride: float) -> tuple[float, float]:
        """Return the CoM's mean height, and how far it rises above that in mid-stance [m].

        It vaults over the standing leg, and sinks as far as keeps both knees bent.
        """
        leg, crouch = self.robot.leg_length, self.robot.crouch.extension
        span = self._blend(_SPAN) * stride / leg
        high, per_hip = self.tallest, self.robot.com_per_hip
        longest = crouch + max(self.upright * self._blend(_UNBENDING) * (high > crouch), 1 / 3) * (
            1 - crouch
        )
        high += _TUCK * (1 - per_hip) * self.rolling
        low = min(math.sqrt(max(longest**2 - span**2, 0.5)), high)
        bob = min((high - low) / 2, self._blend(_BOB))
        leg *= per_hip
        mean = self.robot.com_height + leg * (low + bob - crouch)
        return (
            self._toward(mean, self.optimum.com_height),
            self._toward(leg * bob, self.optimum.com_bob),
        )

    def climb(self, stride: float, rise: float, toe_first: float) -> tuple[float, float]:
        """Return the CoM's height over the lower foot in a careful step, and the lift-off pitch.

        It stands as tall as the legs reach at touchdown, which keeps the shins off the stairs and
        spares knees and ankles. From then on, the rear heel rises to make up its leg's length.
        """
        leg, crouch = self.robot.leg_length, self.robot.crouch.extension
        front, rear, last = (leg * height for height in spanning(stride / leg))
        up, down = max(rise, 0.0), max(-rise, 0.0)
        hips = min(front + up, rear + down, crouch * leg + _TALLER[0] * up + _TALLER[1] * down)
        pitch = max(hips - last - down, 0.0) / self.lever
        hips += toe_first * self.lever
        return self.robot.com_height + hips - crouch * leg, pitch * self.robot.rolls_ankles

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

    def _blend(self, values: tuple[float, float, float, float]) -> float:
        flat, rolling, racing, fastest = values
        if self.racing > 1:
            return flat + self.rolling * (racing + (self.racing - 1) * (fastest - racing) - flat)
        return flat + self.rolling * (rolling + self.racing * (racing - rolling) - flat)

    def _dare(self, values: tuple[float, float, float, float]) -> float:
        slow = values[0] + self.rolling * (values[1] - values[0])
        return slow + (_WARY_PACE + self.poise * (1 - _WARY_PACE)) * (self._blend(values) - slow)

    def _on_cop_region(self, ahead: tuple[float, float, float, float]) -> CopRegion:
        offset, corner = self.robot.cop_region
        point = complex(self._blend(ahead) * corner.real, -self._blend(_INSIDE) * corner.imag)
        return CopRegion(offset + point, 0j)


def spanning(stride: float) -> tuple[float, ...]:
    """Return how high the hips may be over a foot in a careful step, all in leg lengths.

    That is over the front and the rear foot at touchdown, and over the rear foot at lift-off.
    """
    return tuple(math.sqrt(max(_LONGEST_LEG**2 - (each * stride) ** 2, 0.25)) for each in _SPANS)


def raciness(robot: Robot) -> float:
    """Return the share of a racing step that suits the robot.

    Its heel has to rise while that foot alone bears the weight. A weak ankle cannot do that, and a
    long foot would throw the body forward.
    """
    strong = (robot.push_off_strength - _WEAK[0]) / (_WEAK[1] - _WEAK[0])
    short = (_LONG_FEET[1] - robot.sole_corner.real / robot.leg_length) / (
        _LONG_FEET[1] - _LONG_FEET[0]
    )
    return max(min(strong, short, 1.0), 0.0)


def can_tiptoe(robot: Robot) -> bool:
    """Whether one ankle can hold the whole robot on the edge of its toe."""
    front = (robot.cop_region.offset + robot.cop_region.corner).real
    return robot.rolls_ankles and front > 0.99 * robot.sole_corner.real


def passage(way: float, edges: tuple[float, float]) -> tuple[float, float, float]:
    """Return the times that a foot only rises, travels its `way`, and only descends [√m].

    At equal accelerations each move takes a time that goes with the root of its length.
    """
    return APART[0] * math.sqrt(edges[0]), math.sqrt(max(way, 0.01)), APART[1] * math.sqrt(edges[1])
