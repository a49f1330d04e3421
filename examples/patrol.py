"""Walk round a square, and say how far there is to go."""

import math

from surefoot_ros import Commander

CORNERS = [(0.6, 0.0), (0.6, 0.6), (0.0, 0.6), (0.0, 0.0)]

with Commander() as robot:
    robot.wait_until_standing()
    for index, (x, y) in enumerate(CORNERS):
        goal = robot.go_to(x, y, (index + 1) * math.pi / 2, wait=False)
        for feedback in goal.updates():
            print(f"{feedback.distance_remaining:.2f} m to corner {index + 1}", end="\r")
    print("\nback at x {:.2f}, y {:.2f}, yaw {:.2f}".format(*robot.pose))
