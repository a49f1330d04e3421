"""Pushes while stepping in place. Outward is toward the foot that swings, or is about to."""

from functools import partial

import numpy as np
import pytest

from surefoot.sim.plant import PUSH_TIME
from trial import FallError, Trial, load

DIRECTIONS = {"forward": 1, "back": -1, "outward": 1j, "inward": -1j}


def push_and_recover(robot, direction, size, phase, step=2, settings=None, speed=0):
    """`phase` is the share of a step from the lift-off of `step` to the start of the push."""
    trial = Trial(robot, {"gait.step_in_place": True} | (settings or {}))
    gait = trial.config.gait
    trial.controller.walk(speed, 0, 0)
    trial.run_to_lift_off(step)
    side = trial.status.step.side
    if phase * gait.step_time + PUSH_TIME > (1 - gait.double_support) * gait.step_time:
        side = side.other  # this foot is down before the push is over
    trial.run(phase * gait.step_time)
    push = side.outward(size * complex(DIRECTIONS[direction]))
    trial.sim.push(push.real, push.imag)
    trial.run(3.6 if speed else 2)
    assert abs(trial.status.dcm_error) < 0.03
    return trial


def push_standing(robot, push, settings=None):
    trial = Trial(robot, settings)
    trial.run(0.1)
    trial.sim.push(push.real, push.imag)
    trial.run(0.5)
    trial.stop_and_stand()
    return trial


def test_a_long_step_back_leaves_the_knees_bent(each_robot):
    trial = push_and_recover(each_robot, "back", 0.8, 0.7)
    positions = np.array([truth.configuration[7:] for truth in trial.truths])
    assert min(positions[:, leg.knees].min() for leg in each_robot.legs) > 0.22
    assert not trial.legs_touched


def test_it_is_the_moved_step_that_saves_it(robot):
    with pytest.raises(FallError):
        push_and_recover(robot, "outward", 0.6, 0.5, settings={"balance.adjust_steps": False})


def test_a_step_across_saves_a_brisk_walk():
    push = partial(push_and_recover, load("g1"), "inward", 1.1, 0.5, step=6, speed=0.8)
    push()
    with pytest.raises(FallError):
        push(settings={"balance.cross_over": False})


@pytest.mark.parametrize(("size", "phase"), [(0.85, 0.45), (0.75, 0.5)])
def test_a_lengthened_step_crouches_out_of_a_tall_walk(size, phase):
    push_and_recover(load("talos"), "forward", size, phase, step=6, speed=0.6)


@pytest.mark.parametrize("push", [0.7, -0.5 + 0.5j, -0.7j])
def test_a_standing_robot_steps_and_stands_again(each_robot, push):
    trial = push_standing(each_robot, complex(push))
    assert 0 < trial.status.step_count < 8
    assert trial.controller.mode == "standing"


@pytest.mark.parametrize("generator", ["dcm", "preview"])
def test_so_it_does_with_the_other_generators(robot, generator):
    assert push_standing(robot, 0.5 + 0.5j, {"pattern.generator": generator}).status.step_count > 0


def test_a_standing_robot_takes_no_step_that_it_can_do_without(robot):
    assert push_standing(robot, 0.22 + 0.2j).status.step_count == 0


def test_hips_and_arms_bring_the_dcm_back_sooner():
    def dcm_after_a_push(lean):
        trial = Trial(load("g1"), {"balance.adjust_steps": False, "balance.max_lean": lean})
        trial.run(0.1)
        trial.sim.push(0, 0.63)
        trial.run(0.6)
        return trial.states[-1].dcm.imag

    assert dcm_after_a_push(0.25) < dcm_after_a_push(0) - 0.01


def test_a_push_too_large_ends_in_a_detected_fall_and_damping(robot):
    trial = Trial(robot, may_fall=True)
    trial.run(0.1)
    trial.sim.push(1.8, 1.8)
    trial.run_until(lambda: trial.controller.fault_reason, within=2)
    assert (trial.controller.fault, trial.truths[-1].fallen) == ("fall", False)
    trial.run_until_limp()
    command = trial.commands[-1]
    assert (trial.controller.mode, trial.truths[-1].fallen) == ("damping", True)
    assert not np.any([command.torque, command.stiffness])
    assert command.damping.min() > 0
