"""The zeros of the legs' joints, from poses in which both soles lie flat on a level floor."""

import math
from collections.abc import Sequence

import numpy as np
import pinocchio as pin
from scipy.optimize import least_squares

from surefoot.core.errors import InputError
from surefoot.core.signals import Array
from surefoot.robot.model.multibody import link_frame
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import Robot

# Standard deviations [rad].
_BY_EYE, _MOUNT, _FLAT = 0.05, 0.01, 0.004  # of a zero, the IMU's tilt, and a sole on the floor
_MOST_LEFT = 0.03  # [rad] by which a sole may still seem to tilt


def fit_leg_zeros(robot: Robot, angles: Sequence[Array], orientations: Sequence[Array]) -> Array:
    """Return by how much each joint reads too high.

    The IMU gives the vertical. By that, both soles have to be level, and at one height. What this
    leaves open, such as the hips' yaw, stays near zero.
    """
    legs, imu = robot.leg_joints, link_frame(robot.model, robot.imu_link)
    posture = Posture(robot.model)

    def misfits(x: Array) -> Array:
        rows = []
        for q, orientation in zip(angles, orientations, strict=True):
            posture.move(list(range(len(q))), q - np.bincount(legs, x[3:], len(q)))
            R_base_imu = (posture.data.oMi[imu.parentJoint] * imu.placement).rotation
            R_world_imu = pin.Quaternion(orientation).normalized().matrix()
            up = R_base_imu @ pin.exp3(x[:3]) @ R_world_imu[2]
            left, right = (posture.frame(sole).copy() for sole in robot.sole_frames)
            rise = up @ (left.translation - right.translation) / robot.stance_width
            rows.append([*(up @ left.rotation)[:2], *(up @ right.rotation)[:2], rise])
        return np.array(rows)

    doubts = np.r_[[_MOUNT] * 3, [_BY_EYE] * len(legs)]
    fit = least_squares(lambda x: np.r_[misfits(x).ravel() / _FLAT, x / doubts], 0 * doubts)
    if (left := abs(misfits(fit.x)).max(axis=1)).max() > _MOST_LEFT:
        raise InputError(
            f"in stance {left.argmax() + 1}, the soles seem {math.degrees(left.max()):.1f}° off "
            "the floor, whatever the zeros; keep both flat, and check the IMU's link"
        )
    return np.bincount(legs, fit.x[3:], len(robot.stance)).astype(float)
