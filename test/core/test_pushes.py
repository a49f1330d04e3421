"""Pushes while stepping in place. Outward is toward the foot that swings, or is about to."""

import numpy as np
import pytest

from surefoot.sim.simulator import PUSH_TIME
from trial import FallError, Trial

PUSHES = {"forward": (0.6, 0), "back": (-0.6, 0), "outward": (0, 0.6), "inward": (0, -0.3)}


def push_and_recover(robot, direction, phase, step=2, settings=None):
    """`phase` is the share of a step from the lift-off of `step` to the start of the push."""
    trial = Trial(robot, {"gait.step_in_place": True} | (settings or {}))
    gait, (forward, outward) = trial.config.gait, PUSHES[direction]
    trial.controller.walk(0, 0, 0)
    trial.run_to_lift_off(step)
    side = trial.status.step.side
    if phase * gait.step_time + PUSH_TIME > (1 - gait.double_support) * gait.step_time:
        side = side.other  # this foot is down before the push is over
    trial.run(phase * gait.step_time)
    trial.sim.push(forward, side.sign * outward)
    trial.run(2)
    assert abs(trial.status.dcm - trial.states[-1].dcm) < 0.03
    return trial


@pytest.mark.parametrize(
    ("direction", "phase"), [("forward", 0.7), ("outward", 0.5), ("inward", 0.1)]
)
def test_survives_a_push(each_robot, direction, phase):
    assert not push_and_recover(each_robot, direction, phase).legs_touched


def test_a_long_step_back_leaves_the_knees_bent(each_robot):
    trial = push_and_recover(each_robot, "back", 0.7)
    positions = np.array([truth.configuration[7:] for truth in trial.truths])
    assert min(positions[:, leg.knees].min() for leg in each_robot.legs) > 0.3


def test_it_is_the_moved_step_that_saves_it(robot):
    with pytest.raises(FallError):
        push_and_recover(robot, "outward", 0.5, settings={"balance.adjust_steps": False})


@pytest.mark.sweep
@pytest.mark.parametrize("step", [2, 3])
@pytest.mark.parametrize("phase", np.arange(0, 1, 0.1).round(1))
@pytest.mark.parametrize("direction", PUSHES)
def test_survives_a_push_at_every_phase(each_robot, direction, phase, step):
    push_and_recover(each_robot, direction, phase, step)
