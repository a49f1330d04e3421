"""The governor, on a walker whose DCM strays above one speed."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.poses import Pose
from surefoot.core.signals import Footstep, GaitStatus, Phase, Side
from surefoot.planning.footsteps.governor import Governor
from surefoot.planning.footsteps.run_governor import RunGovernor

TOP = 1.3


def speeds_of_a_walk(robot, command, limit, governor=None, **more):
    governor, feet, speeds = governor or Governor(robot, TOP), (Pose(0.1j), Pose(-0.1j)), []
    for count in range(60):
        velocity = governor.ease(np.array([command, 0, 0]))
        error = robot.leg_length * (0.02 + 0.5 * max(velocity[0] - limit, 0))
        step = Footstep(Side(count % 2), feet[count % 2], velocity)
        status = replace(GaitStatus.standing(0.5 * count, feet), step=step, step_count=count)
        governor.track(replace(status, phase=Phase.SINGLE_SUPPORT, dcm_error=error, **more))
        speeds.append(velocity[0])
    return speeds


def test_a_calm_walk_earns_the_top_speed_within_a_few_steps(robot):
    speeds = speeds_of_a_walk(robot, TOP, limit=2)
    assert speeds[0] < 0.75 * TOP
    assert speeds[8:] == pytest.approx([TOP] * 52)


@pytest.mark.parametrize("limit", [0.95, 1.05, 1.15])
def test_a_strained_walk_settles_near_what_the_robot_can_hold(robot, limit):
    speeds = speeds_of_a_walk(robot, TOP, limit)[20:]
    assert limit - 0.02 < min(speeds) <= max(speeds) < limit + 0.13


def test_a_computer_that_stalls_never_gets_the_last_of_the_speed(robot):
    speeds = speeds_of_a_walk(robot, TOP, limit=2, stalling=True)
    assert 0.85 * TOP < speeds[-1] <= max(speeds) < 0.87 * TOP


def test_a_run_that_has_skidded_is_tried_again_only_after_a_long_walk(robot):
    governor, still = RunGovernor(robot, 3.0), GaitStatus.standing(0.0, (Pose(), Pose()))
    step = Footstep(Side.LEFT, Pose(), np.array([2.0, 0, 0]), running=True)
    governor.track(replace(still, phase=Phase.FLIGHT, step=step, skid=0.25))
    governor.reset()
    assert governor.ceiling == pytest.approx(1.5)
    for count in range(1, 101):
        governor.track(replace(still, phase=Phase.DOUBLE_SUPPORT, step_count=count))
    assert 2 < governor.ceiling < 3


def test_a_moderate_pace_is_never_slowed(robot, caplog):
    assert speeds_of_a_walk(robot, 0.9, limit=0) == [0.9] * 60
    assert "strained" not in caplog.text


def test_a_walk_that_is_held_back_for_long_says_so_once(robot, caplog):
    speeds_of_a_walk(robot, TOP, limit=0)
    assert caplog.text.count("held to 0.94 m/s") == 1


def test_a_slow_walk_proves_nothing_of_a_fast_one(robot):
    speeds_of_a_walk(robot, 0.4, 2, governor := Governor(robot, TOP))
    assert governor.ceiling == Governor(robot, TOP).ceiling


def test_an_eased_walk_keeps_its_curve(robot):
    forward, left, turn = Governor(robot, TOP).ease(np.array([TOP, 0.13, 0.26]))
    assert forward < TOP
    assert (left / forward, turn / forward) == pytest.approx((0.1, 0.2))
