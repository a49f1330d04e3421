"""The robot on one tick, as the tasks, the contacts and the constraints see it."""

from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.compiled import Flags, Matrix, Struct, entry
from surefoot.core.errors import PluginError, unknown
from surefoot.core.poses import Feet, Pitches, Pose
from surefoot.core.signals import GRAVITY, Array, Contact, Effort, MotionTarget, Triple
from surefoot.robot.model.dynamics import Dynamics
from surefoot.robot.model.gains import least_inertias
from surefoot.robot.model.kinematics import Frame, Kinematics, Motions
from surefoot.robot.model.payload_model import LadenTrunk
from surefoot.robot.model.robot import Robot
from surefoot.robot.model.vectors import store_column, store_rotation, unturned, vector

# The most rotor inertia that is counted on, over the bare link's. Were it not there after all, the
# QP's gains would be too high by that ratio, which is all that the motors' dampers can steady.
_ROTORS = 20.0


class JointMotion(NamedTuple):
    joints: list[int]
    accelerations: Array
    weight: float


@dataclass(frozen=True)
class Link:
    """A link's 4 × 4 `pose` in the odometry frame, and the motion of its origin along that frame's
    axes, linear and then angular: `velocity` is `jacobian`·v, and its rate `jacobian`·v̇ + `drift`.
    """

    pose: Array
    jacobian: Array
    drift: Array
    velocity: Array


class Wanted(NamedTuple):
    """What a `MotionTarget` asks for."""

    time: float
    vertical_acceleration: float
    ground_height: float
    zmp: complex
    feet: Feet
    swing_velocity: Pose
    swing_acceleration: Pose
    pitches: Pitches
    lean: complex
    contact: Contact
    loads: tuple[float, float]
    payload: Triple
    standing: bool


_wanted = attrgetter(*Wanted._fields)


class RobotState(Struct):
    """The estimated robot at `time` [s]. Joint vectors are in the order of `robot.joint_names`."""

    _PUBLIC = "time", "joint_positions", "joint_velocities", "link"

    time: float
    target: Wanted
    q: Array
    v: Array
    last: Array  # the last tick's x
    driven: Flags  # by springs
    nudge: Array  # [m/s²] that acts on every body like gravity, along the odometry frame's axes
    T_odom_base: Matrix
    kinematics: Kinematics
    soles: tuple[Frame, Frame]  # with their drifts as accelerations
    trunk: LadenTrunk
    M: Matrix
    h: Array
    contact_jacobian: Matrix
    dynamics: Matrix  # (b, τ), as rows
    _motions: Motions
    _dynamics: Dynamics
    _still: Array

    def __init__(self, robot: Robot, wrenches: int) -> None:
        self._model = model = robot.model
        self.effort: Effort | None = None
        self.gesture: JointMotion | None = None
        self.q, (self.v, self.h, self._still) = np.zeros(model.nq), np.zeros((3, model.nv))
        self.last = np.zeros(len(robot.stance) + wrenches)
        self.driven, self.T_odom_base = np.zeros(len(robot.stance), bool), np.eye(3, 4)
        self.nudge = np.zeros(3)
        self.kinematics, self.trunk = Kinematics(model), LadenTrunk(robot)
        self.soles = Frame(model, robot.sole_frames[0]), Frame(model, robot.sole_frames[1])
        self.M, self.contact_jacobian = (
            np.zeros((model.nv, model.nv)),
            np.zeros((wrenches, model.nv)),
        )
        self.dynamics = np.zeros((model.nv, model.nv + wrenches + 1))
        self._motions, self._dynamics = Motions(model), Dynamics(model)
        most = np.inf if robot.walks_on_servos else _ROTORS * least_inertias(robot, 0.0)
        self._dynamics.armature[6:] = np.minimum(robot.armature, most)
        self._links = {f.name: i for i, f in enumerate(model.frames) if f.type == pin.BODY}
        self._frames: dict[str, Frame] = {}

    def move(self, target: MotionTarget, effort: Effort | None = None) -> None:
        self.q[:], self.v[:] = target.configuration, target.velocity
        if effort or self.effort:
            self.driven[:], self.effort = effort.driven if effort else False, effort
        self._move(Wanted._make(_wanted(target)))

    @property
    def joint_positions(self) -> Array:
        return self.q[7:].copy()

    @property
    def joint_velocities(self) -> Array:
        return self.v[6:].copy()

    def link(self, name: str) -> Link:
        """Return the motion of the URDF's link of this name."""
        if name not in self._links:
            raise PluginError(f"whole_body.tasks: {unknown('link', str(name), self._links)}")
        if name not in self._frames:
            self._frames[name] = Frame(self._model, self._links[name])
        self.follow(frame := self._frames[name])
        pose, jacobian = np.vstack([frame.T, (0, 0, 0, 1)]), frame.jacobian.T.copy()
        return Link(pose, jacobian, frame.acceleration.copy(), frame.velocity.copy())

    @entry
    def follow(self, frame: Frame) -> None:
        frame.follow(self.kinematics, self._motions, self.T_odom_base)
        frame.differentiate(self.kinematics, self.T_odom_base)

    @entry
    def _move(self, target: Wanted) -> None:
        self.time, self.target = target.time, target
        kinematics, dynamics, T = self.kinematics, self._dynamics, self.T_odom_base
        store_rotation(T, self.q[3:])
        store_column(T, vector(self.q, 0), 3)
        kinematics.place(self.q[7:])
        self._motions.move(kinematics, self.v, self._still)
        mass, centre = self.trunk.carry(target.payload)
        dynamics.reweigh(self.trunk.body, mass, centre)
        dynamics.place(kinematics)
        up = unturned(T, (-self.nudge[0], -self.nudge[1], GRAVITY - self.nudge[2]))
        dynamics.inverse(self.h, kinematics, self._motions, up)
        dynamics.mass_matrix(self.M, kinematics)
        for sole in self.soles:
            self.follow(sole)
