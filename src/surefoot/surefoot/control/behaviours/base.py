"""What every behaviour has."""

from abc import abstractmethod

from surefoot.control.tick import Tick
from surefoot.core.plugin_loader import Plugin, snake_case
from surefoot.core.signals import FootstepPlan, JointCommand, Pattern

WALKS = "the robot walks; stop it first"
GESTURING = "a gesture is under way"
TARGETED = "the posture or the hands have a target; release it first"


class Behaviour(Plugin):
    """One way to drive all the motors. It has `robot`, and the tick's `period` [s].

    Its command fades in over `fade_time` seconds. It `tolerates` the faults that it lists, of
    "fall" and "hoisted". Once it is `done`, its `successor` takes over, or else whichever of
    "walking" and "policy" had the robot last.
    """

    _PUBLIC = (
        "update",
        "enter",
        "claims",
        "name",
        "busy",
        "done",
        "successor",
        "fade_time",
        "tolerates",
    )

    walks = False  # whether it takes the planner's plans or patterns, by `follow`
    fade_time: float = 0.4
    tolerates: tuple[str, ...] = ()
    done: bool = False
    successor: str = ""

    @property
    def name(self) -> str:
        """By default that of its class, as "hold_pose" for `HoldPose`."""
        return snake_case(type(self).__name__)

    @property
    def busy(self) -> str:
        """Why it cannot give up the robot now, or else empty. That refuses a `switch_to`."""
        return ""

    def claims(self, tick: Tick) -> bool:
        """Return whether it has to take over now, unasked. By default it never does."""
        return False

    def enter(self, tick: Tick) -> None:
        """Start anew. It is called each time that it takes over, before `update`."""

    def follow(self, plan: FootstepPlan | Pattern) -> None:
        """Take up a new plan or pattern, if it is of use."""

    def forget(self) -> None:
        """Drop what it remembers between its turns, after a fault or a reset."""

    @abstractmethod
    def update(self, tick: Tick) -> JointCommand:
        """Return the motors' command for this tick."""
