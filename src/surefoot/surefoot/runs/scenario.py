"""What happens in a run: the robot, its orders, and the pushes that it gets."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from surefoot.files import read_yaml
from surefoot.schema import Schema, flatten, validate

MAX_DURATION = 86_400  # [s]


def _in_radians(yaw: float) -> float:
    if abs(yaw) > 6.3:
        raise ValueError("should be a yaw in radians within ±2π (90° is 1.571)")
    return yaw


Time = Annotated[float, Field(ge=0, le=MAX_DURATION)]
Distance = Annotated[float, Field(ge=-1000, le=1000)]
Jolt = Annotated[float, Field(ge=-10, le=10)]


class Order(Schema):
    time: Time = 0
    velocity: tuple[float, float, float] | None = None
    goal: tuple[Distance, Distance, Annotated[float, AfterValidator(_in_radians)]] | None = None
    stop: bool = False

    @model_validator(mode="after")
    def _one_kind(self) -> "Order":
        if (self.velocity is not None) + (self.goal is not None) + self.stop != 1:
            raise ValueError("should have exactly one of velocity, goal and stop")
        return self


class Push(Schema):
    time: Time
    velocity: tuple[Jolt, Jolt]


class Scenario(Schema):
    version: Literal[1] = 1
    robot: str = "reference"
    scene: Literal["flat"] = "flat"
    duration: Annotated[float, Field(ge=0.01, le=MAX_DURATION)] | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    orders: tuple[Order, ...] = ()
    pushes: tuple[Push, ...] = ()
    settings: dict[str, Any] = Field(default_factory=dict)

    @field_validator("orders", "pushes")
    @classmethod
    def _by_time(cls, events: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(sorted(events, key=lambda event: event.time))

    @field_validator("settings")
    @classmethod
    def _flat(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return flatten(settings)

    @property
    def goal(self) -> tuple[float, float, float] | None:
        """The goal of the last order, at which the run ends."""
        return self.orders[-1].goal if self.orders else None

    @property
    def last_event(self) -> float:
        return max((event.time for event in self.orders[-1:] + self.pushes[-1:]), default=0.0)

    def time_limit(self, top_speed: float) -> float:
        """Return the duration, or else a generous one."""
        if self.duration is not None:
            return self.duration
        if self.goal is None:
            return self.last_event + 10
        return 2 * self.last_event + 30 + 3 * math.hypot(*self.goal[:2]) / top_speed


def read_scenario(path: Path) -> Scenario:
    """Read a scenario file. A path to a robot starts at that file's folder."""
    scenario = validate(Scenario, read_yaml(path), str(path))
    if Path(scenario.robot).suffix:
        return scenario.model_copy(update={"robot": str(path.parent / scenario.robot)})
    return scenario
