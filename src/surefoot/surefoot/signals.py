"""What the stages pass to each other. Each `…/msg` of the same name documents the fields.

Units are SI. Positions are in the odometry frame, and points on the ground are x + iy. A foot's
pose is that of its sole's centre. Pairs are (left, right), and quaternions (x, y, z, w).
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot.poses import ANYWHERE, Feet, Pitch, Pitches, Pose, Room

GRAVITY = 9.81
HASTE = 3.0  # how much faster a robot that stumbles gets through a double support

Array: TypeAlias = NDArray[np.float64]
Points: TypeAlias = NDArray[np.complex128]
Heights: TypeAlias = NDArray[np.float32]
Marks: TypeAlias = NDArray[np.uint8]
Triple: TypeAlias = tuple[float, float, float]
Contact: TypeAlias = tuple[bool, bool]
# Messages hold flat arrays; the annotation gives the shape back.
Wrenches: TypeAlias = Annotated[Array | None, (2, 6)]


class Side(IntEnum):
    LEFT = 0
    RIGHT = 1

    @property
    def other(self) -> "Side":
        return _SIDES[1 - self]

    @property
    def sign(self) -> float:
        """The sign of y on this side of the body."""
        return 1.0 - 2.0 * self

    def outward(self, point: complex) -> complex:
        """Mirror a point so that y grows toward this side, or back again."""
        return point.conjugate() if self else point


_SIDES = tuple(Side)


class Mark(IntEnum):
    """What is known of a cell of the map."""

    UNSEEN = 0
    VAGUE = 1  # its height is too unsure to step on
    SURE = 2  # but not all around it
    UNFIT = 3  # an edge, too rough or too steep
    FIT = 4  # for the middle of a foot


class Phase(IntEnum):
    STAND = 0
    START = 1
    SINGLE_SUPPORT = 2
    DOUBLE_SUPPORT = 3
    STOP = 4


class Mode(IntEnum):
    PASSIVE = 0
    RISING = 1
    STANDING = 2
    WALKING = 3
    DAMPING = 4

    @property
    def balancing(self) -> bool:
        return self is Mode.STANDING or self is Mode.WALKING


class Fault(IntEnum):
    NONE = 0
    EMERGENCY_STOP = 1
    FALL = 2
    HOISTED = 3
    STALE_SENSORS = 4
    BAD_SENSORS = 5
    JOINT_LIMIT = 6
    SOLVER = 7
    WATCHDOG = 8
    MOTOR = 9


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
    `fault` is nonzero when the robot cannot be balanced.
    """

    time: float
    torque: Array
    position: Array
    velocity: Array
    stiffness: Array
    damping: Array
    fallback: str = ""
    fault: Fault = Fault.NONE


@dataclass(slots=True, frozen=True)
class SafetyStatus:
    """The supervisor's mode since `time`, and the fault that it has latched."""

    time: float
    mode: Mode
    fault: Fault = Fault.NONE
    reason: str = ""
    ready: bool = False


@dataclass(slots=True, kw_only=True)
class State:
    """The estimated state.

    `configuration` is the base's position and quaternion, then the joint positions. `velocity` is
    the base's linear and angular velocity in its own frame, then the joint velocities.
    `payload` is the mass that the model lacks, and its moment ahead and left of the trunk's CoM.
    `energy` is kinetic, potential, and the motors' work since the start.
    """

    time: float
    configuration: Array
    velocity: Array
    com: complex
    com_velocity: complex
    com_height: float
    com_climb: float
    zmp: complex
    dcm: complex
    feet: Feet
    foot_forces: tuple[float, float]
    contact: Contact
    payload: Triple = 0.0, 0.0, 0.0
    energy: Triple = 0.0, 0.0, 0.0


@dataclass(slots=True, frozen=True)
class Cloud:
    """A depth sensor's points as rows, in the frame of a link. They need not be finite."""

    time: float
    link: str
    points: Array


@dataclass(slots=True, frozen=True)
class TerrainMap:
    """A square grid, indexed by x and then y. `origin` is the corner of the first cell.

    `heights` are NaN where nothing was seen, and `marks` are values of `Mark`.
    """

    time: float
    origin: complex
    resolution: float
    heights: Heights
    marks: Marks


@dataclass(slots=True, frozen=True)
class Walls:
    """A grid of occupied cells, indexed by x and then y, from the corner and axes of `origin`."""

    origin: Pose
    resolution: float
    occupied: NDArray[np.bool_]


@dataclass(slots=True, frozen=True)
class Footstep:
    """Where a foot lands, and the walking velocity (vx, vy, yaw rate) that put it there.

    `care` goes from 0 on level ground to 1 on uneven. The step takes `stretch` times as long as
    usual. `edges` are the heights that the foot clears before it moves on, and before it comes
    down. A foothold on the map has a `room`, and the others lie on the ground that the feet feel.
    """

    side: Side
    pose: Pose
    velocity: Array
    care: float = 0.0
    stretch: float = 1.0
    edges: tuple[float, float] = 0.0, 0.0
    room: Room = ANYWHERE

    @property
    def mapped(self) -> bool:
        return self.room != ANYWHERE


@dataclass(slots=True, frozen=True, kw_only=True)
class GaitStatus:
    """Where the gait is. It holds all that a new plan needs in order to carry on smoothly."""

    time: float
    phase: Phase
    remaining: float
    step_count: int
    step: Footstep
    feet: Feet
    com: complex
    dcm: complex
    zmp: complex
    dcm_error: complex
    stumbling: bool
    settled: bool
    unevenness: float = 0.0


@dataclass(slots=True, frozen=True)
class FootstepPlan:
    """The steps that follow `origin`. The last one leaves the feet side by side."""

    origin: GaitStatus
    steps: tuple[Footstep, ...]


@dataclass(slots=True, frozen=True)
class Span:
    """One phase of a pattern. The ZMP moves between the two `support`s: 0 left sole, 1 right.

    `capture` is where the DCM ends, seen from the step, if no later step is to be changed.
    """

    phase: Phase
    start: float
    end: float
    step: Footstep
    feet: Feet
    support: tuple[float, float]
    capture: complex = 0j


@dataclass(slots=True, frozen=True, kw_only=True)
class Pattern:
    """A horizon of walking from `origin` to a stable stand, sampled every `period`."""

    origin: GaitStatus
    spans: tuple[Span, ...]
    period: float
    com: Points
    dcm: Points
    zmp: Points


@dataclass(slots=True, kw_only=True)
class Swing:
    """The step in the air, for balance to adjust. `motion` is pose, velocity and acceleration.

    `planned` and `dcm_at_touchdown` are as in the pattern. Moving the landing by Δ asks for
    a DCM at touchdown that lies `leverage`·Δ further on. `moved` says whether the landing has left
    its planned spot, and `hurried` is the time already cut from a usual swing. The landing stays
    within its `room`, and a foot that is `clearing` an edge cannot be hurried.
    """

    side: Side
    motion: tuple[Pose, Pose, Pose]
    planned: Pose
    dcm_at_touchdown: complex
    leverage: float
    remaining: float
    moved: bool
    hurried: float
    room: Room = ANYWHERE
    clearing: bool = False


@dataclass(slots=True, kw_only=True)
class Reference:
    """The pattern at one instant, fitted to the `footholds`: where each foot is or will land.

    It is `standing` also while it starts and stops, and `idle` only between those. `com_height` is
    the CoM's z, with its velocity and acceleration. `loads` is the share of the weight that each
    foot may bear; 1 is no limit. It is `careful` around a slow step over an edge.
    """

    com: complex
    dcm: complex
    zmp: complex
    standing: bool
    idle: bool
    careful: bool
    ground_height: float
    com_height: tuple[float, float, float]
    footholds: Feet
    pitches: Pitches
    loads: tuple[float, float]
    swing: Swing | None


@dataclass(slots=True, frozen=True)
class StepAdjustment:
    """Put the swinging foot down at `landing`, `remaining` seconds from now."""

    landing: complex
    remaining: float


@dataclass(slots=True, kw_only=True)
class MotionTarget:
    """What balance asks of the whole body for one tick, and the state that it starts from.

    The swing's velocity and acceleration are those of the foot that is not in `contact`.
    It is `standing` only with no step in view. With a `fault`, nothing is asked.
    """

    time: float
    configuration: Array
    velocity: Array
    vertical_acceleration: float
    ground_height: float
    zmp: complex
    zmp_reference: complex
    feet: Feet
    swing_velocity: Pose
    swing_acceleration: Pose
    pitches: Pitches
    lean: complex
    contact: Contact
    loads: tuple[float, float]
    payload: Triple = 0.0, 0.0, 0.0
    standing: bool = False
    fault: Fault = Fault.NONE

    @classmethod
    def at_rest(cls, time: float, q: Array, v: Array, contact: Contact) -> "MotionTarget":
        """Return a target with this state and nothing else."""
        return cls(
            time=time,
            configuration=q,
            velocity=v,
            vertical_acceleration=0.0,
            ground_height=0.0,
            zmp=0j,
            zmp_reference=0j,
            feet=(Pose(), Pose()),
            swing_velocity=Pose(),
            swing_acceleration=Pose(),
            pitches=(Pitch(), Pitch()),
            lean=0j,
            contact=contact,
            loads=(1.0, 1.0),
        )


@dataclass(slots=True, frozen=True)
class Effort:
    """The torques of virtual springs on the `driven` joints, and the gains that those feel."""

    driven: NDArray[np.bool_]
    torque: Array
    stiffness: Array
    damping: Array


@dataclass(slots=True, kw_only=True)
class GroundTruth:
    """The simulator's true state. It goes to the log and the metrics, never to the controller."""

    time: float
    configuration: Array
    com: Array
    feet: Feet
    foot_forces: Array
    work: float
    leg_contacts: int
    bumps: int
    fallen: bool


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


Signal: TypeAlias = (
    Sensors
    | State
    | GaitStatus
    | FootstepPlan
    | Pattern
    | MotionTarget
    | JointCommand
    | SafetyStatus
    | GroundTruth
    | RobotEnergy
    | ImpedanceEnergy
    | TerrainMap
)
