"""Walk to a spot and back, and say how far there is to go."""

import math

from surefoot_ros import Commander

POSES = [(1.0, 0.3, math.pi / 4), (0.0, 0.0, 0.0)]

with Commander() as robot:
    robot.wait_until_standing()
    for x, y, yaw in POSES:
        goal = robot.go_to(x, y, yaw, wait=False)
        for feedback in goal.updates():
            print(f"{feedback.distance_remaining:.2f} m to go", end="\r")
    print("\nback at x {:.2f}, y {:.2f}, yaw {:.2f}".format(*robot.pose))
