"""The little that a plant asks of a rigid-body engine."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pinocchio as pin

from surefoot.core.compiled import Flags
from surefoot.core.signals import Array
from surefoot.robot.model.body import Gear
from surefoot.sim.rigid.description import Collider, RigidBody


class World(NamedTuple):
    """A robot on a level floor at the height `floor` [m]. `step` is the physics step [s].

    Bodies go by their index in `bodies`. `model` has the same bodies, with no rotor inertia.
    `servos` marks the joints whose viscous friction is mostly a servo's damping.
    """

    bodies: list[RigidBody]
    model: pin.Model
    feet: tuple[int, int]
    gears: Sequence[Gear]
    floor: float
    scenery: list[Collider]
    friction: float
    step: float
    servos: Flags


class Engine(ABC):
    """Configurations and velocities are Pinocchio's: the base's twist is in its own frame."""

    damps_servos = False  # implicitly, against contacts too

    def __init__(self, world: World) -> None:
        self.world = world

    @staticmethod
    @abstractmethod
    def require() -> None:
        """Raise an InputError with the command that installs the engine, if it is missing."""

    @abstractmethod
    def place(self, configuration: Array) -> None:
        """Put the robot at rest, and forget all that went before."""

    @abstractmethod
    def advance(self, torques: Array, wrenches: Mapping[int, Array]) -> tuple[Array, Array]:
        """Take one physics step, and return the configuration and the velocity after it.

        A wrench on a body is a force through its CoM and a torque, along world axes.
        """

    @abstractmethod
    def foot_forces(self) -> Array:
        """Return the vertical force of the ground on each foot in the last step [N]."""

    @abstractmethod
    def touches(self) -> set[tuple[int, int | None]]:
        """Return the pairs of bodies that touch. None, as the second, is the scene."""
