"""The odometer, on a walker whose every step falls short or aside by one factor."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.poses import Pose, heading, with_foot
from surefoot.core.signals import Footstep, GaitStatus, Phase, Side
from surefoot.planning.footsteps.odometer import Odometer


def gain_after_a_walk(robot, factor, **changes):
    odometer, body, axis = Odometer(robot), 0j, heading(2.0)
    feet = Pose(0.1j * axis, 0, 2.0), Pose(-0.1j * axis, 0, 2.0)
    for count in range(80):
        side, body = Side(count % 2), body + axis * factor * odometer.gain * 0.4 * 0.5
        landing = Pose(body + (0.1j, -0.1j)[side] * axis, 0, 2.0)
        step = Footstep(side, landing, np.array([0.4, 0, 0]))
        status = replace(GaitStatus.standing(0.5 * count, feet), step=step, step_count=count)
        odometer.track(replace(status, phase=Phase.SINGLE_SUPPORT, **changes))
        feet = with_foot(feet, side, landing)
    return odometer.gain


@pytest.mark.parametrize("factor", [1, 0.9, 1.1, 0.95 + 0.08j])
def test_it_makes_up_for_steps_that_miss(robot, factor):
    assert gain_after_a_walk(robot, factor) == pytest.approx(1 / factor, abs=1e-3)


def test_it_stays_bounded_when_the_robot_is_held_back(robot):
    assert gain_after_a_walk(robot, 0.1) == pytest.approx(1.15)


def test_it_learns_nothing_from_stumbles(robot):
    assert gain_after_a_walk(robot, 0.9, stumbling=True) == 1
