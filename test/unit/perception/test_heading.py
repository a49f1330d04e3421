"""What the feet make of an IMU's yaw while the robot walks."""

import pytest

from servo_robots import on_servos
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


def test_on_servos_a_drift_is_learnt_in_a_long_stand_and_never_from_steps():
    robot, error, learnt = on_servos("stiff"), 0.0, []
    hold, forces = HeadingHold(robot), (robot.weight / 2, robot.weight / 2)
    for _ in range(2000):
        error += 0.002 * 0.01 + hold.update((error, error), forces, 0.01)
        learnt.append(hold.drift)
    assert (learnt[150], learnt[-1]) == (0, pytest.approx(0.002, rel=0.1))
    assert drift_learnt(robot, 0.0, (0.02, 0.02)) == 0


@pytest.mark.parametrize("twist", [0.02, 0.2])
def test_a_twisting_rope_is_not_taken_for_a_drift_on_servos_that_cannot_feel_it(twist):
    robot, yaw = on_servos("stiff"), 0.0
    hold, forces = HeadingHold(robot), (robot.weight / 2, robot.weight / 2)
    for tick in range(2000):
        yaw += twist * 0.01 * (tick > 300) + hold.update((yaw, yaw), forces, 0.01)
    assert abs(hold.drift) < 2e-4
