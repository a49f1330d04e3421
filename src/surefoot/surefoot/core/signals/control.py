"""The loop of every tick: from the sensors to the motors."""

import math
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from operator import attrgetter
from typing import Annotated, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from surefoot.core.poses import Feet, Pitch, Pitches, Pose
from surefoot.core.signals.basics import GRAVITY, ZEROS, Array, Contact, Triple, Triples, nothing

# Messages hold flat arrays; the annotation gives the shape back.
Wrenches: TypeAlias = Annotated[Array | None, (2, 6)]
JointRows: TypeAlias = Annotated[Array | None, (4, -1)]
HandRows: TypeAlias = Annotated[Array | None, (2, -1)]
T = TypeVar("T", "State", "MotionTarget")


class Mode(IntEnum):
    PASSIVE = 0
    RISING = 1
    STANDING = 2
    WALKING = 3
    DAMPING = 4
    HOLDING = 5
    FALLING = 6
    GETTING_UP = 7
    LYING_DOWN = 8

    @property
    def balancing(self) -> bool:
        return self is Mode.STANDING or self is Mode.WALKING

    @property
    def on_the_floor(self) -> bool:
        """Whether the robot moves its limbs on its way to the floor, or up from it."""
        return self >= Mode.FALLING

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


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
    POLICY = 10
    SHUTDOWN = 11

    @property
    def label(self) -> str:
        return self.name.lower() if self else ""


@dataclass(slots=True, kw_only=True)
class Sensors:
    """One sample of all that the robot can sense. Joint vectors follow `Robot.joint_names`.

    The IMU follows REP-145: at rest it reads +g upward, and its yaw is arbitrary.
    Where `joint_torques` are left out, None or zero, the commanded ones stand in. Such
    `joint_velocities` are derived from the positions.
    `foot_wrenches` is 2 × 6: the ground's force and torque on each foot, in its sole's frame.
    """

    time: float
    joint_positions: Array
    joint_velocities: Array = field(default_factory=nothing)
    joint_torques: Array = field(default_factory=nothing)
    imu_orientation: Array
    imu_angular_velocity: Array
    imu_linear_acceleration: Array
    foot_wrenches: Wrenches = None


def sensors_at_rest(positions: Array) -> Sensors:
    """Return the sample of a level IMU and joints that do not move."""
    return Sensors(
        time=0.0,
        joint_positions=positions.copy(),
        joint_velocities=np.zeros(len(positions)),
        joint_torques=np.zeros(len(positions)),
        imu_orientation=np.array([0.0, 0.0, 0.0, 1.0]),
        imu_angular_velocity=np.zeros(3),
        imu_linear_acceleration=np.array([0.0, 0.0, GRAVITY]),
    )


@dataclass(slots=True, kw_only=True)
class JointCommand:
    """Motors apply torque + stiffness·(position − q) + damping·(velocity − v).
    `fallback` is empty unless the whole-body solve failed, and then gives the reason.

    `fault` is nonzero when the robot cannot be balanced.
    """

    _PUBLIC = (
        "time",
        "torque",
        "position",
        "velocity",
        "stiffness",
        "damping",
        "fallback",
        "springs",
    )
    ARRAYS = "torque", "position", "velocity", "stiffness", "damping"

    time: float
    torque: Array
    position: Array
    velocity: Array
    stiffness: Array
    damping: Array
    fallback: str = ""
    fault: Fault = Fault.NONE

    @classmethod
    def springs(
        cls, time: float, position: Array, stiffness: Array | float, damping: Array | float
    ) -> "JointCommand":
        """Return a command that holds a position. A gain is one number, or one for each joint."""
        rest = np.zeros(len(position))
        return cls(
            time=time,
            torque=rest,
            position=rest + position,
            velocity=rest.copy(),
            stiffness=rest + stiffness,
            damping=rest + damping,
        )

    def after(self, duration: float) -> "JointCommand":
        """Return it with its set-points moved on at their velocities."""
        return (
            replace(self, position=self.position + duration * self.velocity) if duration else self
        )

    def efforts(self, positions: Array, velocities: Array, lead: float) -> Array:
        """Return its torques, for motors that have no springs. A late spring feeds energy into its
        joint, so each is taken where that will be after `lead`. A failed reading gives no spring.
        """
        error = self.position - positions - lead * velocities
        error -= math.tau * np.rint(error / math.tau)  # an angle may have wrapped around
        springs = self.stiffness * error + self.damping * (self.velocity - velocities)
        return self.torque + np.where(np.isfinite(springs), springs, 0.0)


@dataclass(slots=True, frozen=True)
class SafetyStatus:
    """The supervisor's mode since `time`, and the fault that it has latched.

    A robot that balances and has a `reason` is halted: it comes to a stand, and takes no commands.
    """

    time: float
    mode: Mode
    fault: Fault = Fault.NONE
    reason: str = ""
    ready: bool = False


@dataclass(slots=True)
class State:
    """The estimated state, in the odometry frame. `com`, `dcm` and `zmp` are x + iy.
    `configuration` is the base's position and quaternion, then the joint positions. `velocity` is
    the base's linear and angular velocity in its own frame, then the joint velocities.
    `foot_forces` are vertical, and like `contact` they are (left, right).

    `payload` is the mass that the model lacks, and its moment ahead and left of the trunk's CoM.
    `energy` is kinetic, potential, and the motors' work since the start.
    """

    _PUBLIC = "time", "configuration", "velocity", "com", "dcm", "zmp", "foot_forces", "contact"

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
    hand_forces: Triples = ZEROS
    hand_torques: Triples = ZEROS


@dataclass(slots=True)
class MotionTarget:
    """What balance asks of the whole body for one tick, and the state that it starts from.

    The swing's velocity and acceleration are those of the first foot that is not in `contact`.
    In flight that is the left, and the right has those of the `second_swing`.
    It is `standing` only with no step in view. With a `fault`, nothing is asked.
    `com`, `dcm`, `com_height` and `com_climb` are the pendulum's, as balance takes it to be.
    `attitude`, `joints` and `hands` are what is asked of the body above the legs, if anything is.
    `running` goes from 0 to 1 as the arms and the trunk take up their part in a run.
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
    com: complex = 0j
    dcm: complex = 0j
    com_height: float = 0.0
    com_climb: float = 0.0
    fault: Fault = Fault.NONE
    attitude: Triples = ZEROS
    joints: JointRows = None
    hands: HandRows = None
    second_swing: Feet = Pose(), Pose()
    running: float = 0.0

    @property
    def shares(self) -> tuple[float, float]:
        """Each foot's rough share of the weight."""
        left, right = self.contact[0] * self.loads[0], self.contact[1] * self.loads[1]
        return (left / (left + right), right / (left + right)) if left or right else (0.0, 0.0)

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


_fields_of = {
    kind: attrgetter(*(each.name for each in fields(kind))) for kind in (State, MotionTarget)
}


def copy_of(signal: T) -> T:
    """Return a shallow copy, in a tenth of the time that `dataclasses.replace` takes."""
    return type(signal)(*_fields_of[type(signal)](signal))


@dataclass(slots=True, frozen=True)
class Effort:
    """The torques of virtual springs on the `driven` joints, and the gains that those feel."""

    driven: NDArray[np.bool_]
    torque: Array
    stiffness: Array
    damping: Array
