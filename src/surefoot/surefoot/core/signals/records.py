"""What is only logged and shown."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from surefoot.core.poses import Feet
from surefoot.core.signals.basics import Array, nothing


class EventKind(IntEnum):
    PUSH = 0
    FAULT = 1
    FALL = 2
    REFUSAL = 3
    DROPPED_GESTURE = 4
    SELF_CONTACT = 5
    BUMP = 6
    RESET = 7
    BEHAVIOUR = 8
    MANIPULATION = 9


@dataclass(slots=True, frozen=True)
class Event:
    """Something that the account of a run tells, with its time."""

    time: float
    kind: EventKind
    text: str

    @classmethod
    def push(cls, time: float, forward: float, leftward: float) -> "Event":
        return cls(time, EventKind.PUSH, f"{forward:g} m/s forward, {leftward:g} m/s leftward")

    @classmethod
    def fall(cls, time: float) -> "Event":
        return cls(time, EventKind.FALL, "the pelvis sank or tipped over")


@dataclass(slots=True, kw_only=True)
class GroundTruth:
    """The simulator's true state. It goes to the log and the metrics, never to the controller.

    A plant that keeps no counts gives NaN as `work`. Its contacts and bumps are then unknown too.
    """

    time: float
    configuration: Array
    com: Array
    feet: Feet
    foot_forces: Array
    work: float
    leg_contacts: int
    bumps: int
    fallen: bool
    objects: Array = field(default_factory=nothing)

    def count(self, name: Literal["leg_contacts", "bumps"]) -> int | None:
        return None if math.isnan(self.work) else getattr(self, name)


@dataclass(slots=True, frozen=True, kw_only=True)
class RobotEnergy:
    """The simulated robot's true energy balance [J]. Work and losses are sums since the start."""

    time: float
    kinetic: float
    potential: float
    motor_work: float
    external_work: float
    friction_loss: float
    contact_loss: float
    residual: float


@dataclass(slots=True, frozen=True, kw_only=True)
class ImpedanceEnergy:
    """The impedance layer's energy balance [J]: stored = injected + supplied − dissipated − given.

    The springs hold `stored`. Since the start, changes of their parameters have `injected` energy,
    constant forces and gravity compensation have `supplied` it, the dampers have `dissipated` it,
    and the joints were `given` it, at present with `power` [W]. The `tank` pays for changes, and
    `margin` = stored + tank is the most that the robot can still be given without a source.
    """

    time: float
    stored: float
    given: float
    dissipated: float
    supplied: float
    injected: float
    tank: float
    margin: float
    power: float
