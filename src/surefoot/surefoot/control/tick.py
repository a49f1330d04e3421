"""What happened in one tick."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.core import signals


@dataclass(slots=True)
class Tick:
    """What happened at `time`. The motors get `command`.
    `sensors` is the sample after its repairs, and `state` the estimate. Both are None if the sample
    was bad, a repeat or out of order. A behaviour gets the tick with these two, and no command yet.

    The stages fill in the rest in turn, each only if it has something new to tell.
    """

    _PUBLIC = "time", "sensors", "state", "command"

    time: float
    sensors: signals.Sensors | None = None
    state: signals.State | None = None
    target: signals.MotionTarget | None = None
    gait_status: signals.GaitStatus | None = None
    plan: signals.FootstepPlan | None = None
    pattern: signals.Pattern | None = None
    terrain: signals.TerrainMap | None = None
    energy: signals.ImpedanceEnergy | None = None
    gestures: list[signals.GestureStatus] = field(default_factory=list)
    commands: Sequence[signals.ManipulationCommand] = ()  # that were taken before this tick
    manipulation: list[signals.ManipulationStatus] = field(default_factory=list)
    events: list[signals.Event] = field(default_factory=list)
    safety: signals.SafetyStatus | None = None
    command: signals.JointCommand = field(init=False)

    def trace(self) -> list[signals.Signal]:
        """Return the signals that lie between the sensors and the command."""
        planning = self.gait_status, self.plan, self.pattern, self.terrain
        told: list[signals.Signal] = [*self.events, *self.gestures, *self.manipulation]
        found = self.state, self.target, *planning, self.energy, *told, self.safety
        return [signal for signal in found if signal]
