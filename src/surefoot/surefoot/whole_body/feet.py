"""What the whole-body QP asks of one foot, on the ground or in the air."""

import math

import numpy as np
import pinocchio as pin

from surefoot.config import WholeBodyConfig
from surefoot.model.robot import Robot
from surefoot.signals import Array, MotionTarget, Side

_CONTACT_DAMPING = 40.0  # [1/s] brings a foot in contact to rest
_ROCKER_BANDWIDTH = 70.0
_LIGHTEST = 0.2
_TIPPED = 0.01  # [rad] of roll, at which a foot has only its edge on the ground
_LOCAL = pin.LOCAL


class FootTask:
    """Each method returns J and the goal in J·a = goal, given kinematics with zero acceleration."""

    def __init__(self, robot: Robot, config: WholeBodyConfig, data: pin.Data, side: Side) -> None:
        self._model, self._data, self._side = robot.model, data, side
        self._frame, self._bandwidth = robot.sole_frames[side], config.swing_bandwidth
        sole = robot.model.frames[self._frame]
        self._joint, self._T_joint_sole = sole.parentJoint, sole.placement.copy()
        self._toe = robot.soles[side].size[0] / 2
        # Without ankle roll, a foot rolls with its leg, and stands on its lower edge.
        self._edge = abs(robot.tread.offset.imag)

    def standing(self, target: MotionTarget) -> tuple[Array, Array, pin.SE3]:
        """Rest on the contact patch, and pitch about it. Also return the patch's pose.

        The patch's frame is level, and J is that of the foot's point at its centre.
        """
        model, data, pitch = self._model, self._data, target.pitches[self._side]
        T_odom_patch = pin.updateFramePlacement(model, data, self._frame)
        grip = max(target.loads[self._side], _LIGHTEST)
        damping = grip * _CONTACT_DAMPING
        if not (pitch.angle or self._edge):
            J = pin.getFrameJacobian(model, data, self._frame, _LOCAL)
            drift = pin.getFrameClassicalAcceleration(model, data, self._frame).vector
            return J, -damping * J.dot(target.velocity) - drift, T_odom_patch
        nose, rise, _ = T_odom_patch.rotation[2].tolist()
        centre = self._toe * pitch.edge, -self._edge * min(max(rise / _TIPPED, -1), 1), 0.0
        T_sole_patch = pin.SE3(pin.rpy.rpyToMatrix(0.0, -pitch.angle, 0.0), np.array(centre))
        T_joint_patch = self._T_joint_sole * T_sole_patch
        J = pin.getFrameJacobian(model, data, self._joint, T_joint_patch, _LOCAL)
        drift = pin.getFrameClassicalAcceleration(model, data, self._joint, T_joint_patch, _LOCAL)
        twist, k = J.dot(target.velocity), grip * _ROCKER_BANDWIDTH * abs(pitch.edge)
        goal = -damping * twist - drift.vector
        error = pitch.angle + math.asin(min(max(nose, -1), 1))
        goal[4] += pitch.acceleration + damping * pitch.rate
        goal[4] += k * (k * error + 1.5 * (pitch.rate - twist[4]))
        return J, goal, T_odom_patch * T_sole_patch

    def swinging(self, target: MotionTarget) -> tuple[Array, Array]:
        """Follow the path, critically damped, in the sole's frame."""
        model, data, k, side = self._model, self._data, self._bandwidth, self._side
        T_odom_sole = pin.updateFramePlacement(model, data, self._frame)
        J = pin.getFrameJacobian(model, data, self._frame, _LOCAL)
        drift = pin.getFrameClassicalAcceleration(model, data, self._frame).vector
        pose, velocity, ahead = target.feet[side], target.swing_velocity, target.swing_acceleration
        pitch, R, (x, y, z) = (
            target.pitches[side],
            T_odom_sole.rotation,
            T_odom_sole.translation.tolist(),
        )
        level = ahead.xy + 2 * k * velocity.xy + k * k * (pose.xy - complex(x, y))
        upward = ahead.z + 2 * k * velocity.z + k * k * (pose.z - z)
        turning, pitching = (
            ahead.yaw + 2 * k * velocity.yaw,
            pitch.acceleration + 2 * k * pitch.rate,
        )
        angular = -math.sin(pose.yaw) * pitching, math.cos(pose.yaw) * pitching, turning
        goal = np.array([(level.real, level.imag, upward), angular]).dot(R)
        goal[1] += k * k * pin.log3(R.T.dot(pin.rpy.rpyToMatrix(0.0, pitch.angle, pose.yaw)))
        return J, goal.ravel() - 2 * k * J.dot(target.velocity) - drift
