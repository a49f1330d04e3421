"""All that a policy's network takes for granted. Its file carries this along."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from surefoot.core.errors import InputError, some
from surefoot.core.parameters import Schema
from surefoot.core.signals import GRAVITY
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.stance import Stance

INTERFACE_KEY = "surefoot"  # in a file's metadata
_LIKE_STANCE = 0.1  # [rad]
Positive = Annotated[float, Field(gt=0, le=1e5)]
NotPositive = Annotated[float, Field(ge=-1e5, le=0)]
Layout = tuple[tuple[str, int], ...]


def layout(driven: int) -> Layout:
    """Return the parts of an observation in their order, each with its size."""
    return (
        ("gravity", 3),
        ("angular_velocity", 3),
        ("joint_positions", driven),
        ("joint_velocities", driven),
        ("last_action", driven),
        ("order", 3),
        ("clock", 3),
    )


class Interface(Schema):
    """A `driven` joint's target is stance + reach·action. The others hold the `stance` that it has.

    Joint vectors follow `joints`. A command lies within `lowest` and `highest`, as (vx, vy, yaw
    rate), and takes `ramp_time` from rest to there. `training` tells how it was made.
    """

    version: Literal[1] = 1
    robot: str
    mass: Positive
    hip_height: Positive
    joints: tuple[str, ...]
    driven: tuple[str, ...]
    stance: tuple[float, ...]
    stiffness: tuple[Positive, ...]
    damping: tuple[Positive, ...]
    reach: Annotated[float, Field(gt=0, le=math.pi)]
    rate: Annotated[float, Field(ge=10, le=200)]
    step_time: Annotated[float, Field(ge=0.1, le=2)]
    ramp_time: Positive
    lowest: tuple[NotPositive, NotPositive, NotPositive]
    highest: tuple[Positive, Positive, Positive]
    observations: Layout
    training: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _consistent(self) -> "Interface":
        if {len(self.stance), len(self.stiffness), len(self.damping)} != {len(self.joints)}:
            raise ValueError("stance, stiffness and damping should have a value for each joint")
        if not 0 < len(set(self.driven) & set(self.joints)) == len(self.driven):
            raise ValueError("the driven joints should be among the joints, each once")
        if self.observations != (known := layout(len(self.driven))):
            theirs, ours = (", ".join(f"{k} {n}" for k, n in x) for x in (self.observations, known))
            raise ValueError(f"it observes {theirs:.200}, but Surefoot gives {ours}")
        return self

    @property
    def size(self) -> int:
        return sum(size for _, size in self.observations)

    def check(self, robot: Robot, source: str) -> None:
        """Refuse a robot that is not the one it was trained for."""
        if sorted(self.joints) != sorted(robot.joint_names):
            difference = "its joints"
        elif not robot.resembles(self.mass, self.hip_height):
            difference = f"size or mass ({self.mass:.3g} kg, not {robot.weight / GRAVITY:.3g})"
        elif moved := min((self._off(robot, s) for s in (robot.standing, robot.crouch)), key=len):
            difference = f"the stance of {some(moved)}"
        else:
            return
        raise InputError(
            f"{source}: is a policy for {self.robot:.60}, which differs from {robot.name} in "
            f"{difference}; name that robot with --robot, or make one with `surefoot train`"
        )

    def _off(self, robot: Robot, stance: Stance) -> list[str]:
        """Return the driven joints that stand elsewhere than in that stance."""
        return [
            name
            for name, angle in zip(self.joints, self.stance, strict=True)
            if name in self.driven
            and abs(angle - stance.joints[robot.joint_names.index(name)]) > _LIKE_STANCE
        ]
