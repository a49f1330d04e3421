"""What happens in a run: the robot, its commands, gestures and targets, and any pushes."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

from pydantic import AfterValidator, Field, field_validator, model_validator

from surefoot.core.errors import InputError, unknown
from surefoot.core.files import read_yaml
from surefoot.core.parameters import Schema, flatten, rooted, validate
from surefoot.planning.gestures.rendition import Rendition
from surefoot.sim.scenes.courses import SCENES
from surefoot.sim.scenes.scene import SceneFile
from surefoot.tools.runs.targets import MAX_DURATION, Target, Time

MAX_GESTURES, MAX_TARGETS = 200, 10_000
_DETOURS = 3, 15  # how much longer than at top speed a way may take: on flat ground, and in a scene


def _in_radians(yaw: float) -> float:
    if abs(yaw) > 6.3:
        raise ValueError("should be a yaw in radians within ±2π (90° is 1.571)")
    return yaw


Distance = Annotated[float, Field(ge=-1000, le=1000)]
Jolt = Annotated[float, Field(ge=-10, le=10)]


class Steerable(Protocol):
    def walk(self, vx: float, vy: float, yaw_rate: float) -> None: ...
    def go_to(self, x: float, y: float, yaw: float) -> None: ...
    def stop(self) -> None: ...


class Commandable(Steerable, Protocol):
    def get_up(self) -> None: ...
    def lie_down(self) -> None: ...


class Command(Schema):
    time: Time = 0
    velocity: tuple[float, float, float] | None = None
    goal: tuple[Distance, Distance, Annotated[float, AfterValidator(_in_radians)]] | None = None
    stop: bool = False
    get_up: bool = False
    lie_down: bool = False

    @model_validator(mode="after")
    def _one_kind(self) -> "Command":
        ways = (self.velocity is not None) + (self.goal is not None)
        if ways + self.stop + self.get_up + self.lie_down != 1:
            raise ValueError("should have exactly one of velocity, goal, stop, get_up and lie_down")
        return self

    @property
    def moves(self) -> bool:
        return self.goal is not None or any(self.velocity or ())

    def give(self, controller: Commandable) -> None:
        if self.get_up:
            controller.get_up()
        elif self.lie_down:
            controller.lie_down()
        else:
            self.steer(controller)

    def steer(self, controller: Steerable) -> None:
        if self.velocity is not None:
            controller.walk(*self.velocity)
        elif self.goal is not None:
            controller.go_to(*self.goal)
        else:
            controller.stop()


class Push(Schema):
    """A change of velocity [m/s]."""

    time: Time
    forward: Jolt = 0
    leftward: Jolt = 0


class Cue(Rendition):
    time: Time = 0
    primitive: str


class Scenario(Schema):
    version: Literal[1] = 1
    robot: str = "reference"
    scene: SceneFile | str = "flat"
    duration: Annotated[float, Field(ge=0.01, le=MAX_DURATION)] | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    orders: tuple[Command, ...] = ()
    pushes: tuple[Push, ...] = ()
    gestures: Annotated[tuple[Cue, ...], Field(max_length=MAX_GESTURES)] = ()
    targets: Annotated[tuple[Target, ...], Field(max_length=MAX_TARGETS)] = ()
    settings: dict[str, Any] = Field(default_factory=dict)

    @field_validator("scene", mode="before")
    @classmethod
    def _known(cls, scene: Any) -> SceneFile | str:
        if not isinstance(scene, str):
            return validate(SceneFile, scene, "")
        if Path(scene).suffix.casefold() in (".yaml", ".yml"):
            return scene
        if scene.casefold() not in SCENES:
            raise InputError(unknown("scene", scene, SCENES))
        return scene.casefold()

    @field_validator("orders", "pushes", "gestures", "targets")
    @classmethod
    def _by_time(cls, events: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(sorted(events, key=lambda event: event.time))

    @field_validator("settings")
    @classmethod
    def _flat(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return flatten(settings)

    @property
    def goal(self) -> tuple[float, float, float] | None:
        """The goal of the last command, at which the run ends."""
        return self.orders[-1].goal if self.orders else None

    @property
    def uses_the_floor(self) -> bool:
        return any(command.get_up or command.lie_down for command in self.orders)

    @property
    def all_settings(self) -> dict[str, Any]:
        """In a scene the robot keeps to its map, unless the settings say otherwise.

        A policy walks blind.
        """
        blind = self.scene == "flat" or self.settings.get("control.policy")
        return ({} if blind else {"terrain.use_map": True}) | self.settings

    @property
    def last_times(self) -> dict[str, float]:
        """The times of the last command, push, gesture and target, of those that it has."""
        timed: dict[str, Sequence[Command | Push | Cue | Target]]
        timed = {"command": self.orders, "push": self.pushes, "gesture": self.gestures}
        timed["target"] = self.targets
        return {name: events[-1].time for name, events in timed.items() if events}

    @property
    def last_event(self) -> float:
        return max(self.last_times.values(), default=0.0)

    @property
    def targets_end(self) -> float:
        return max((target.end for target in self.targets), default=0.0)

    def time_limit(self, top_speed: float) -> float:
        """Return the duration, or else a generous one."""
        if self.duration is not None:
            return self.duration
        if self.goal is None:
            return max(self.last_event + 10, self.targets_end)
        way = _DETOURS[self.scene != "flat"] * math.hypot(*self.goal[:2])
        return max(2 * self.last_event + 30 + way / top_speed, self.targets_end)

    def rooted(self, folder: Path) -> "Scenario":
        """Return it with its relative paths starting at a folder."""

        def located(name: str) -> str:
            return str(folder / name) if Path(name).suffix else name

        scene = located(self.scene) if isinstance(self.scene, str) else self.scene
        cues = [
            cue.model_copy(update={"primitive": located(cue.primitive)}) for cue in self.gestures
        ]
        if isinstance(scene, SceneFile):
            images = (
                each.model_copy(update={"file": str(folder / each.file)}) for each in scene.images
            )
            scene = scene.model_copy(update={"images": tuple(images)})
        changes = {"robot": located(self.robot), "scene": scene, "gestures": tuple(cues)}
        return self.model_copy(update=changes | {"settings": rooted(self.settings, folder)})


def read_scene(path: Path) -> SceneFile | str:
    """Return the scene of a scenario's file, or of a file that holds nothing but a scene."""
    content = read_yaml(path)
    if "scene" not in (keys := {str(key).casefold() for key in content}):
        if keys <= Scenario.model_fields.keys():
            raise InputError(f"{path}: holds no scene")
        content = {"scene": content}
    scenario = validate(Scenario, content, str(path)).rooted(path.parent)
    if isinstance(scenario.scene, str) and scenario.scene not in SCENES:
        raise InputError(f"{path}: scene: names yet another file; give that one")
    return scenario.scene


def read_scenario(path: Path) -> Scenario:
    return validate(Scenario, read_yaml(path), str(path)).rooted(path.parent)
