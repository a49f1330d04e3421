"""A policy from elsewhere, run by the description that `import-policy` gave its file."""

import math
from collections import deque
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from surefoot.control.policy.base import Observation, Policy
from surefoot.control.policy.interface import NotPositive, Positive
from surefoot.control.policy.network import Network
from surefoot.core.errors import InputError, some
from surefoot.core.files import parse_json
from surefoot.core.parameters import Schema, validate
from surefoot.core.signals import GRAVITY, Array
from surefoot.robot.model.robot import Robot

IMPORTED_KEY = "surefoot_imported"
MAX_HISTORY = 200
# What can be observed, and how many numbers that is, unless it has one for each joint.
SIZES = {
    "gravity": 3,
    "angular_velocity": 3,
    "linear_velocity": 3,
    "command": 3,
    "clock": 2,
    "joint_positions": None,
    "joint_offsets": None,
    "joint_velocities": None,
    "last_action": None,
}
NotNegative = Annotated[float, Field(ge=0, le=1e5)]
Range = tuple[float, float]


class Term(Schema):
    """One part of the observation: clipped, then scaled, and kept for `history` turns.

    `joint_offsets` are positions less the rest pose. A `clock` is the sine and cosine of a phase
    that goes round once in its `period`.
    """

    name: str
    scale: tuple[float, ...]
    joints: tuple[str, ...] = ()
    clip: Range | None = None
    scale_first: bool = False
    history: Annotated[int, Field(ge=1, le=MAX_HISTORY)] = 1
    period: Annotated[float, Field(ge=0.05, le=100)] = 1


class Description(Schema):
    """A `driven` joint's target is offset + scale·action, within its `clip`. The others rest.

    `rest`, `stiffness` and `damping` follow `joints`. The history is laid out term after term, each
    with its oldest turn first, or else `by_turn`.
    """

    version: Literal[1] = 1
    robot: str
    mass: Positive
    hip_height: Positive
    rate: float
    joints: tuple[str, ...]
    rest: tuple[float, ...]
    stiffness: tuple[Positive, ...]
    damping: tuple[Positive, ...]
    driven: tuple[str, ...]
    offset: tuple[float, ...]
    scale: tuple[float, ...]
    clip: tuple[Range, ...] | None = None
    lowest: tuple[NotPositive, NotPositive, NotPositive]
    highest: tuple[NotNegative, NotNegative, NotNegative]
    observations: Annotated[tuple[Term, ...], Field(min_length=1, max_length=100)]
    by_turn: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> "Description":
        if {len(self.rest), len(self.stiffness), len(self.damping)} != {len(self.joints)}:
            raise ValueError("rest, stiffness and damping should have a value for each joint")
        if {len(self.offset), len(self.scale), len(self.clip or self.scale)} != {len(self.driven)}:
            raise ValueError("offset, scale and clip should have a value for each driven joint")
        if self.by_turn and len({term.history for term in self.observations}) > 1:
            raise ValueError("a history that is laid out by turn should be equally long throughout")
        for term in self.observations:
            if term.name not in SIZES or len(term.scale) != (SIZES[term.name] or len(term.joints)):
                raise ValueError(f"{term.name:.60} cannot be observed as {len(term.scale)} numbers")
            among = self.driven if term.name == "last_action" else self.joints
            if not {*term.joints} <= {*among} or not {*self.driven} <= {*self.joints}:
                raise ValueError("the observed and the driven joints should be among the joints")
        return self

    @property
    def size(self) -> int:
        return sum(len(term.scale) * term.history for term in self.observations)

    def check(self, robot: Robot, source: str) -> None:
        """Refuse a robot that is not the one it was imported for."""
        if missing := [name for name in self.joints if name not in robot.joint_names]:
            difference = f"lacks {some(missing)}"
        elif not robot.resembles(self.mass, self.hip_height):
            difference = f"differs in size or mass ({robot.weight / GRAVITY:.3g} kg)"
        else:
            return
        raise InputError(
            f"{source}: is a policy for {self.robot:.60}, and {robot.name} {difference}; "
            "name its robot with --robot, or import it again"
        )


class ImportedPolicy(Policy):
    def __init__(self, robot: Robot, period: float, network: Network) -> None:
        super().__init__(robot, period)
        source = network.source
        own = validate(Description, parse_json(network.metadata[IMPORTED_KEY], source), source)
        network.check_seal()
        own.check(robot, source)
        network.check_sizes(own.size, len(own.driven))
        self._network, self._own, self._rest = network, own, np.array(own.rest)
        self.rate, self.joints = own.rate, own.joints
        self.stiffness, self.damping = own.stiffness, own.damping
        self.lowest, self.highest = own.lowest, own.highest
        self._driven = [own.joints.index(name) for name in own.driven]
        self._picks = [
            [*map((own.driven if term.name == "last_action" else own.joints).index, term.joints)]
            for term in own.observations
        ]

    def reset(self) -> None:
        self._action, self._turn = np.zeros(len(self._driven)), 0
        self._histories = [deque[Array](maxlen=term.history) for term in self._own.observations]

    def act(self, observation: Observation) -> Array:
        own, self._turn = self._own, self._turn + 1
        for term, picks, history in zip(
            own.observations, self._picks, self._histories, strict=True
        ):
            values = self._observe(term, observation)
            values = _conditioned(values[picks] if picks else values, term)
            history.extend([values] * (1 if history else term.history))
        parts = zip(*self._histories, strict=True) if own.by_turn else self._histories
        seen = np.concatenate([values for part in parts for values in part], dtype=np.float32)
        self._action = self._network.act(seen).astype(float)
        targets, aimed = self._rest.copy(), own.offset + own.scale * self._action
        targets[self._driven] = np.clip(aimed, *np.transpose(own.clip)) if own.clip else aimed
        return targets

    def _observe(self, term: Term, observation: Observation) -> Array:
        if term.name == "last_action":
            return self._action
        if term.name == "joint_offsets":
            return observation.joint_positions - self._rest
        if term.name == "clock":
            angle = math.tau * self._turn / (self.rate * term.period)
            return np.array([math.sin(angle), math.cos(angle)])
        return getattr(observation, term.name)


def _conditioned(values: Array, term: Term) -> Array:
    if not term.clip:
        return values * term.scale
    if term.scale_first:
        return np.clip(values * term.scale, *term.clip)
    return np.clip(values, *term.clip) * term.scale
