"""The first steps on a gantry, for a simulator that poses as a real robot."""

from surefoot_ros import Commander

with Commander() as robot:
    print(robot.mode)  # passive, and hanging
    robot.arm()
    robot.lower()  # on a real gantry, that is your job
    robot.wait_until_standing()
    robot.walk(0.2, 0.0, 0.0, duration=3)
    print(robot.mode, "at x {:.2f}, y {:.2f}, yaw {:.2f}".format(*robot.pose))
