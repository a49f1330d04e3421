"""The admittance that is made of a servo's own error."""

import numpy as np
import pytest

from servo_robots import on_servos
from surefoot.control.whole_body.leg_compliance import LegCompliance
from surefoot.robot.config import Config


def settled(kind, sag=0.0, lag=0.0):
    """Return the offsets, for joints that sag by so much and lag by so long while a leg swings."""
    robot = on_servos(kind)
    config, rest = Config.for_robot(robot), np.zeros(len(robot.stance))
    legs, dt, offsets = LegCompliance(robot, config), config.control.period, rest
    for tick in range(800):
        velocities = rest + 3 * np.sin(10 * tick * dt) * bool(lag)
        legs.update(offsets + sag - lag * velocities, velocities, (True, not lag), dt)
        offsets = legs.added_to(rest)
    return offsets[robot.leg_sides >= 0], offsets[robot.leg_sides < 0]


def test_stiff_legs_become_three_times_as_soft_and_the_rest_stays():
    legs, others = settled("stiff", sag=0.005)
    assert legs + 0.005 == pytest.approx(0.015, rel=0.01)
    assert not others.any()


def test_a_joint_that_is_blocked_yields_no_further_than_at_its_torque_limit():
    assert settled("stiff", sag=1.0)[0] == pytest.approx(0.04, rel=0.01)


def test_soft_servos_are_left_as_they_are():
    assert not settled("hobby", sag=0.05)[0].any()


def test_a_lag_is_not_taken_for_a_load():
    assert abs(settled("stiff", lag=0.005)[0]).max() < 0.001
