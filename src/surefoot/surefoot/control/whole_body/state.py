"""The robot on one tick, as the tasks, the contacts and the constraints see it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from surefoot.core.errors import PluginError, unknown
from surefoot.core.signals import Array, Effort, MotionTarget
from surefoot.robot.model.gains import least_inertias
from surefoot.robot.model.payload_model import PayloadModel
from surefoot.robot.model.robot import Robot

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


class RobotState:
    """The estimated robot at `time` [s]. Joint vectors are in the order of `robot.joint_names`."""

    _PUBLIC = "time", "joint_positions", "joint_velocities", "link"

    time: float
    target: MotionTarget
    effort: Effort | None = None
    gesture: JointMotion | None = None

    def __init__(self, robot: Robot, wrenches: int) -> None:
        model, self.payload, self.data = robot.model, PayloadModel(robot), robot.model.createData()
        rotors = self.payload.model.armature[6:]
        self.payload.model.armature[6:] = np.minimum(rotors, _ROTORS * least_inertias(robot, 0.0))
        self._links = {f.name: i for i, f in enumerate(model.frames) if f.type == pin.BODY}
        # The kernels get only arrays of our own, whose types never call for compiling anew.
        self.q, self.v = np.zeros(model.nq), np.zeros(model.nv)
        self.joints = self.q[7:], self.v[6:]
        self.last = np.zeros(len(robot.stance) + wrenches)  # the last tick's x
        self.contact_jacobian = np.zeros((wrenches, model.nv))
        self.dynamics = np.zeros((model.nv, model.nv + wrenches + 1))  # (b, τ), as rows

    def move(self, target: MotionTarget) -> None:
        self.time, self.target = target.time, target
        self.q[:], self.v[:] = target.configuration, target.velocity
        self.payload.carry(target.payload)
        pin.computeAllTerms(self.payload.model, self.data, self.q, self.v)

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
        pose, jacobian, drift, v = self.frame(self._links[name])
        return Link(pose, jacobian, drift.copy(), jacobian @ v)

    def frame(self, index: int) -> tuple[Array, Array, Array, Array]:
        """Return a Pinocchio frame's pose, Jacobian and drift as in a `Link`, and v."""
        model, data, aligned = self.payload.model, self.data, pin.LOCAL_WORLD_ALIGNED
        pose = pin.updateFramePlacement(model, data, index).homogeneous
        drift = pin.getFrameClassicalAcceleration(model, data, index, aligned).vector
        return pose, pin.getFrameJacobian(model, data, index, aligned), drift, self.v
