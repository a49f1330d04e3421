"""Between orders and the standard ROS messages."""

from geometry_msgs.msg import PoseStamped, Twist
from transforms3d.euler import euler2quat, quat2euler

from surefoot.errors import InputError

ODOMETRY_FRAME = "odom"


def to_twist(vx: float, vy: float, yaw_rate: float) -> Twist:
    twist = Twist()
    twist.linear.x, twist.linear.y, twist.angular.z = float(vx), float(vy), float(yaw_rate)
    return twist


def from_twist(twist: Twist) -> tuple[float, float, float]:
    return twist.linear.x, twist.linear.y, twist.angular.z


def to_goal(x: float, y: float, yaw: float) -> PoseStamped:
    goal = PoseStamped()
    goal.header.frame_id = ODOMETRY_FRAME
    goal.pose.position.x, goal.pose.position.y = float(x), float(y)
    q = goal.pose.orientation
    q.w, q.x, q.y, q.z = euler2quat(0.0, 0.0, yaw).tolist()
    return goal


def from_goal(goal: PoseStamped) -> tuple[float, float, float]:
    if goal.header.frame_id not in ("", ODOMETRY_FRAME):
        raise InputError(f'goal: should be in "{ODOMETRY_FRAME}", not "{goal.header.frame_id}"')
    q = goal.pose.orientation
    return goal.pose.position.x, goal.pose.position.y, quat2euler((q.w, q.x, q.y, q.z))[2]
