"""Put each foot on a spot of its own."""

from surefoot_ros import Commander

STONES = [
    ("left", 0.15, 0.12, 0.0),
    ("right", 0.35, -0.10, 0.0),
    ("left", 0.50, 0.18, 0.2),
    ("right", 0.75, -0.03, 0.2),
]

with Commander() as robot:
    robot.wait_until_standing()
    robot.follow_footsteps(STONES, frame="base_footprint")
    print("across, at x {:.2f}, y {:.2f}, yaw {:.2f}".format(*robot.pose))
