"""The tree of frames, by REP-105 and REP-120."""

import numpy as np
import pinocchio as pin

from surefoot.core.poses import midpoint, yaw_of
from surefoot.core.signals import Array, State
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.robot import Robot
from surefoot_ros.conversions import BASE_FRAME, FOOTPRINT_FRAME, ODOMETRY_FRAME
from surefoot_ros.tf_wire import Transform

_SOLE_FRAMES = "l_sole", "r_sole"


class Frames:
    """odom → base_link → base_footprint, and l_sole and r_sole, wherever the URDF lacks them.

    With `links`, also the URDF's own tree, as robot_state_publisher would give it.
    """

    def __init__(self, robot: Robot, links: bool) -> None:
        self._robot, self._data, urdf = robot, robot.model.createData(), robot.urdf
        self.base = urdf.root_link if BASE_FRAME in urdf.links else BASE_FRAME
        ends = {name: (joint.parent, joint.child) for name, joint in urdf.joints.items()}
        self._moving = [ends[joint] for joint in robot.joint_names] * links
        self._fixed = [ends[joint] for joint in ends if joint not in robot.joint_names] * links
        self._links = {link: link_frame(robot.model, link) for link in urdf.links}
        # The controller's own base has x forward and z up, which a URDF's root need not.
        self._T_own_root = self._links[urdf.root_link].placement
        self._T_own_base = self._T_own_root if self.base == urdf.root_link else pin.SE3.Identity()

    def odometry(self, state: State) -> tuple[Array, Array]:
        """Return the pose of `base` as x, y, z and a quaternion, and its twist in its own frame."""
        T_odom_base = pin.XYZQUATToSE3(state.configuration[:7]) * self._T_own_base
        twist = self._T_own_base.actInv(pin.Motion(state.velocity[:6]))
        return pin.SE3ToXYZQUAT(T_odom_base), twist.vector

    def twist_covariance(self, of_own_base: Array) -> Array:
        """Return it for the twist of `base`."""
        moved = self._T_own_base.actionInverse
        return moved @ of_own_base @ moved.T

    def fixed(self) -> list[Transform]:
        robot = self._robot
        pin.forwardKinematics(robot.model, self._data, pin.neutral(robot.model))
        transforms = [self._joint(0.0, *ends) for ends in self._fixed]
        if self.base != robot.urdf.root_link:
            transforms.append(_transform(0.0, self.base, robot.urdf.root_link, self._T_own_root))
        for name, sole in zip(_SOLE_FRAMES, robot.soles, strict=True):
            if name not in robot.urdf.links:
                transforms.append(_transform(0.0, sole.link, name, pin.SE3(sole.pose)))
        return transforms

    def moving(self, state: State) -> list[Transform]:
        pin.forwardKinematics(self._robot.model, self._data, state.configuration)
        T_odom_base = self._data.oMi[1] * self._T_own_base
        transforms = [_transform(state.time, ODOMETRY_FRAME, self.base, T_odom_base)]
        if FOOTPRINT_FRAME not in self._links:
            xy, z = midpoint(state.feet).xy, min(foot.z for foot in state.feet)
            level = pin.rpy.rpyToMatrix(0.0, 0.0, yaw_of(self._data.oMi[1].rotation))
            T_base_footprint = T_odom_base.actInv(pin.SE3(level, np.array([xy.real, xy.imag, z])))
            transforms.append(_transform(state.time, self.base, FOOTPRINT_FRAME, T_base_footprint))
        return transforms + [self._joint(state.time, *ends) for ends in self._moving]

    def _joint(self, time: float, parent: str, child: str) -> Transform:
        T_odom_parent, T_odom_child = (
            self._data.oMi[frame.parentJoint] * frame.placement
            for frame in (self._links[parent], self._links[child])
        )
        return _transform(time, parent, child, T_odom_parent.actInv(T_odom_child))


def _transform(time: float, parent: str, child: str, T_parent_child: pin.SE3) -> Transform:
    return Transform(time, parent, child, pin.SE3ToXYZQUAT(T_parent_child))
