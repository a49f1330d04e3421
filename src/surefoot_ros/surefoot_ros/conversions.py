"""Between poses and commands, and the standard ROS messages."""

import math

import geometry_msgs.msg as geometry
import numpy as np
import pinocchio as pin
from builtin_interfaces.msg import Time
from std_msgs.msg import Header
from transforms3d.euler import euler2quat

from surefoot.core.errors import InputError
from surefoot.core.poses import Pose, pose, yaw_of
from surefoot.io.messages import nanoseconds, seconds

ODOMETRY_FRAME, BASE_FRAME, FOOTPRINT_FRAME = "odom", "base_link", "base_footprint"


def header(time: float, frame: str = ODOMETRY_FRAME) -> Header:
    sec, nanosec = divmod(nanoseconds(time), 1_000_000_000)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame)


def from_stamp(stamp: Time) -> float:
    return seconds(stamp.sec, stamp.nanosec)


def to_twist(vx: float, vy: float, yaw_rate: float) -> geometry.Twist:
    twist = geometry.Twist()
    twist.linear.x, twist.linear.y, twist.angular.z = float(vx), float(vy), float(yaw_rate)
    return twist


def from_twist(twist: geometry.Twist) -> tuple[float, float, float]:
    return twist.linear.x, twist.linear.y, twist.angular.z


def to_pose(level: Pose) -> geometry.Pose:
    message = geometry.Pose()
    p, q = message.position, message.orientation
    p.x, p.y, p.z, yaw = map(float, level.flat())
    q.w, q.x, q.y, q.z = euler2quat(0.0, 0.0, yaw).tolist() if math.isfinite(yaw) else [yaw] * 4
    return message


def from_pose(message: geometry.Pose) -> Pose:
    return flattened(placement_of(message))


def placement_of(message: geometry.Pose) -> pin.SE3:
    p, q = message.position, message.orientation
    if not 0.5 < math.hypot(q.w, q.x, q.y, q.z) < 2:
        raise InputError("orientation: should be a unit quaternion")
    return pin.SE3(pin.Quaternion(q.w, q.x, q.y, q.z).normalized(), np.array([p.x, p.y, p.z]))


def flattened(T: pin.SE3) -> Pose:
    """Return the level frame with the same origin and heading."""
    x, y, z = T.translation.tolist()
    return pose(x, y, z, yaw_of(T.rotation))


def to_stamped(level: Pose, time: float = 0.0, frame: str = ODOMETRY_FRAME) -> geometry.PoseStamped:
    return geometry.PoseStamped(header=header(time, frame), pose=to_pose(level))
