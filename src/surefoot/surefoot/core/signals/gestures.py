"""Motions of the upper body."""

from dataclasses import dataclass, field

from surefoot.core.signals.basics import Array, nothing

MOST_HASTE = 1.4  # by which a gait may speed up a rhythmic gesture
# Reasons for ending one.
UNBALANCED = "the robot does not balance"
STOPPED = "it was stopped"


@dataclass(slots=True, frozen=True, kw_only=True)
class Gesture:
    """A motion of the upper body, from `Controller.rehearse`.

    It has the `positions` of some joints, a row after another and `period` seconds apart.
    The way from the stance and back takes `lead` seconds each. With `cycles`, it is rhythmic, and
    its last row is its first again. One with no joints ends the gesture under way.
    """

    _PUBLIC = ("duration",)

    time: float = 0.0
    number: int = 0
    joints: tuple[str, ...] = ()
    positions: Array = field(default_factory=nothing)
    period: float = 0.0
    lead: float = 0.0
    cycles: int = 0

    @property
    def rows(self) -> Array:
        return self.positions.reshape(-1, len(self.joints))

    @property
    def span(self) -> float:
        """The time of its rows: of the motion, or of one cycle [s]."""
        return (len(self.rows) - 1) * self.period

    @property
    def duration(self) -> float:
        """From the stance back to the stance, unless a gait sets its pace [s]."""
        return 2 * self.lead + max(self.cycles, 1) * self.span


@dataclass(slots=True, frozen=True, kw_only=True)
class GestureStatus:
    """`clock` is the time within the motion, and `share` how much of that the joints follow.

    A gesture that is `done` without having been played to its end has a `reason`.
    """

    time: float
    number: int
    clock: float
    share: float
    done: bool
    reason: str = ""
