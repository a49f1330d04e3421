"""What the feet make of an IMU's yaw while the robot walks."""

import pytest

from surefoot.perception.estimation.heading import HeadingHold


def drift_learnt(robot, drift, twists):
    """Each foot in turn bears the robot for 0.5 s, and meanwhile truly turns by its twist."""
    hold, error, dt = HeadingHold(robot), 0.0, 0.01
    for step in range(80):
        side = step % 2
        forces = (robot.weight * (1 - side), robot.weight * side)
        for tick in range(50):
            yaw = error + twists[side] * tick / 50
            error += drift * dt + hold.update((yaw, yaw), forces, dt)
    return hold.drift


def test_a_drift_is_learnt_from_feet_that_keep_their_yaw(robot):
    assert drift_learnt(robot, 0.05, (0.0, 0.0)) == pytest.approx(0.05, abs=0.012)


def test_feet_that_twist_unlike_each_other_are_not_taken_for_a_drift(robot):
    assert drift_learnt(robot, 0.0, (-0.027, 0.005)) == 0
