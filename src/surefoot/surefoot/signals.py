"""What the stages pass to each other. Each `…/msg` of the same name documents the fields.

Units are SI. Positions are in the odometry frame. A foot pose is (x, y, z, yaw) of the sole's
centre, and whatever comes in pairs is (left, right). Quaternions are (x, y, z, w).
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

GRAVITY = 9.81

Array: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
# Messages hold flat arrays; the annotation gives the shape back.
Feet: TypeAlias = Annotated[Array, (2, 4)]
Wrenches: TypeAlias = Annotated[Array | None, (2, 6)]
Samples: TypeAlias = Annotated[Array, (-1, 2)]


class Side(IntEnum):
    LEFT = 0
    RIGHT = 1

    @property
    def other(self) -> "Side":
        return Side.RIGHT if self is Side.LEFT else Side.LEFT

    @property
    def sign(self) -> float:
        """The sign of y on this side of the body."""
        return 1.0 if self is Side.LEFT else -1.0


class Phase(IntEnum):
    STAND = 0
    START = 1
    SINGLE_SUPPORT = 2
    DOUBLE_SUPPORT = 3
    STOP = 4


@dataclass(slots=True, kw_only=True)
class Sensors:
    """One sample of all that the robot can sense. Joint vectors follow `Robot.joint_names`.

    The IMU follows REP-145: at rest it reads +g upward, and its yaw is arbitrary.
    `foot_wrenches` is 2 × 6: the ground's force and torque on each foot, in its sole's frame.
    """

    time: float
    joint_positions: Array
    joint_velocities: Array
    joint_torques: Array
    imu_orientation: Array
    imu_angular_velocity: Array
    imu_linear_acceleration: Array
    foot_wrenches: Wrenches = None


@dataclass(slots=True, kw_only=True)
class JointCommand:
    """Motors apply torque + stiffness·(position − q) + damping·(velocity − v).

    `fallback` is empty unless the whole-body solve failed, and then gives the reason.
    """

    time: float
    torque: Array
    position: Array
    velocity: Array
    stiffness: Array
    damping: Array
    fallback: str = ""


@dataclass(slots=True, kw_only=True)
class State:
    """The estimated state. The base's velocities are in its own frame."""

    time: float
    base_position: Array
    base_orientation: Array
    base_linear_velocity: Array
    base_angular_velocity: Array
    joint_positions: Array
    joint_velocities: Array
    com: Array
    com_velocity: Array
    zmp: Array
    dcm: Array
    feet: Feet
    foot_forces: Array
    contact: Flags


@dataclass(slots=True, frozen=True)
class Footstep:
    """Where a foot lands, and the walking velocity (vx, vy, yaw rate) that put it there."""

    side: Side
    pose: Array
    velocity: Array


@dataclass(slots=True, frozen=True, kw_only=True)
class GaitStatus:
    """Where the gait is. It holds all that a new plan needs in order to carry on smoothly."""

    time: float
    phase: Phase
    remaining: float
    step_count: int
    step: Footstep
    feet: Feet
    com: Array
    dcm: Array
    zmp: Array
    settled: bool


@dataclass(slots=True, frozen=True)
class FootstepPlan:
    """The steps that follow `origin`. The last one leaves the feet side by side."""

    origin: GaitStatus
    steps: tuple[Footstep, ...]


@dataclass(slots=True, frozen=True)
class Span:
    """One phase of a pattern. The ZMP moves between the two `support`s: 0 left sole, 1 right."""

    phase: Phase
    start: float
    end: float
    step: Footstep
    feet: Feet
    support: Array


@dataclass(slots=True, frozen=True, kw_only=True)
class Pattern:
    """A horizon of walking from `origin` to a stable stand, sampled every `period`."""

    origin: GaitStatus
    spans: tuple[Span, ...]
    period: float
    com: Samples
    dcm: Samples
    zmp: Samples


@dataclass(slots=True, kw_only=True)
class Swing:
    """The step in the air, for balance to adjust.

    `planned` and `dcm_at_touchdown` are as in the pattern. Moving the landing by Δ asks for
    a DCM at touchdown that lies `leverage`·Δ further on. `moved` says whether the landing has left
    its planned spot, and `hurried` is the time already cut.
    """

    side: Side
    planned: Array
    dcm_at_touchdown: Array
    leverage: float
    remaining: float
    moved: bool
    hurried: float


@dataclass(slots=True, kw_only=True)
class Reference:
    """The pattern at one instant, fitted to the `footholds`: where each foot is or will land."""

    com: Array
    dcm: Array
    zmp: Array
    ground_height: float
    footholds: Feet
    feet: Feet
    foot_velocities: Feet
    foot_accelerations: Feet
    contact: Flags
    swing: Swing | None


@dataclass(slots=True, frozen=True)
class StepAdjustment:
    """Put the swinging foot down at `landing` (x, y), `remaining` seconds from now."""

    landing: Array
    remaining: float


@dataclass(slots=True, kw_only=True)
class MotionTarget:
    """What balance asks of the whole body for one tick."""

    time: float
    vertical_acceleration: float
    zmp: Array
    zmp_reference: Array
    feet: Feet
    foot_velocities: Feet
    foot_accelerations: Feet
    contact: Flags


@dataclass(slots=True, kw_only=True)
class GroundTruth:
    """The simulator's true state. It goes to the log and the metrics, never to the controller."""

    time: float
    base_position: Array
    base_orientation: Array
    joint_positions: Array
    com: Array
    feet: Feet
    foot_forces: Array
    work: float
    leg_contacts: int
    fallen: bool


Signal: TypeAlias = (
    Sensors
    | State
    | GaitStatus
    | FootstepPlan
    | Pattern
    | MotionTarget
    | JointCommand
    | GroundTruth
)
