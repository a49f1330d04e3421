"""Robots of other builds walk from their URDF alone, and the check-up knows their limits."""

import re

import numpy as np
import pytest

from morphs import Morph
from surefoot.robot.config import Config, usual_defaults
from surefoot.robot.model.robot import load_quietly
from surefoot.robot.model.stride import Stride, rehearse
from surefoot.tools.porting.checkup import check_up
from surefoot.tools.porting.trial import run_trial
from trial import Trial, load

ARMS = "shoulder", "elbow", "wrist"
BLADE = 'xyz="0.03 0 -0.07" rpy="0 1.5708 0"', '<cylinder radius="0.01" length="0.24"/>'
BUILDS = {
    "3 kg, scrambled": lambda: Morph(1).scaled(3).scrambled(),
    "180 kg, scrambled": lambda: Morph(2).scaled(180).scrambled(),
    "no ankle roll, wide feet": lambda: Morph().fixed("ankle_roll", *ARMS),
    "no ankle roll, line feet": lambda: Morph().fixed("ankle_roll", *ARMS).shod(BLADE),
    "no ankle roll, wide hips": lambda: (
        Morph().fixed("ankle_roll", *ARMS).straddling(0.7).with_light_limbs(0.15)
    ),
    "rolling knees, rooted in the chest": lambda: (
        Morph().with_rolling_knees(True).rooted_in_the_chest()
    ),
    "weak ankles, slow knees": lambda: (
        Morph().limited("ankle", effort=30).limited("knee", velocity=2.5)
    ),
}


def findings(robot):
    return check_up(robot, Config.for_robot(robot))


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.slow
def test_it_stands_walks_turns_around_and_stops(tmp_path, build):
    result = run_trial(BUILDS[build]().load(tmp_path), {}, duration=4, seed=0)
    assert (result.failure, result.leg_contacts) == ("", 0)
    assert result.speed == pytest.approx(result.ordered_speed, rel=0.1)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(12))
def test_any_scrambled_robot_passes_the_whole_trial(tmp_path, seed):
    robot = Morph(seed).scaled(3 * 60 ** (seed / 11)).scrambled().load(tmp_path)
    assert not run_trial(robot, {}, duration=30, seed=seed).failure


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name", ["talos_reduced", "g1_29dof_rev_1_0", "romeo_small", "icub_reduced"]
)
def test_the_example_robots_pass_the_whole_trial(name):
    (path,) = load("g1").urdf_path.parents[2].glob(f"*/*/{name}.urdf")
    assert not run_trial(load_quietly(path), {}, duration=30, seed=0).failure


def test_a_wide_robot_with_no_ankle_roll_steps_quickly_enough_not_to_rock(tmp_path):
    wide = BUILDS["no ankle roll, wide hips"]().load(tmp_path)

    def rocking(settings):
        """Return the range of the left sole's roll while it bears the robot."""
        trial, rolls = Trial(wide, settings), []
        trial.controller.walk(wide.walking_speed, 0, 0)
        trial.run(1.5)
        while trial.sim.time < 3:
            trial.tick()
            if trial.truths[-1].foot_forces[0] > wide.weight / 2:
                rolls.append(trial.sim.data.site("LEFT").xmat[7])
        return np.ptp(rolls)

    assert rocking({}) < 0.75 * rocking({"gait.step_time": usual_defaults(wide)["gait.step_time"]})


@pytest.mark.slow
def test_a_wide_robot_with_no_ankle_roll_stays_up_in_its_fastest_turn(tmp_path):
    wide = BUILDS["no ankle roll, wide hips"]().load(tmp_path)
    trial = Trial(wide)
    rate = trial.config.planner.max_yaw_rate
    assert rate < usual_defaults(wide)["planner.max_yaw_rate"]
    trial.controller.walk(0, 0, rate)
    trial.run(5)
    assert trial.mean_velocity(3)[2] == pytest.approx(rate, rel=0.2)


def test_a_robot_that_is_too_weak_fails_and_the_check_up_says_where(tmp_path):
    weak = Morph().limited("l_knee", effort=10).load(tmp_path)
    assert run_trial(weak, {}, duration=4, seed=0).failure
    need = re.fullmatch(
        r"left knee needs (\S+) N·m in single support and has 10 \(l_knee\)", findings(weak)[0]
    )
    assert 35 < float(need[1]) < 100


def test_the_rehearsal_foretells_what_the_simulator_needs(robot):
    trial, samples = Trial(robot), []
    trial.controller.walk(0.4, 0, 0)
    trial.run(2.5)
    for _ in range(round(2 * trial.config.gait.step_time / trial.controller.period)):
        trial.tick()
        samples.append((trial.sim.data.actuator_force.copy(), trial.sim.data.qvel[6:].copy()))
    torque, speed = np.percentile(np.abs(samples), 98, axis=0)
    gait = trial.config.gait
    needs = rehearse(robot, Stride.of(gait)._replace(vx=0.4))
    roll, pitch, knee, ankle = robot.legs[0].joints[1:5]
    assert 1 < needs.torque[roll] / torque[roll] < 1.25
    assert 1 < needs.torque[knee] / torque[knee] < 1.65  # a straight knee bears little
    np.testing.assert_allclose(needs.speed[[pitch, knee]], speed[[pitch, knee]], rtol=0.2)
    assert needs.speed[ankle] == pytest.approx(speed[ankle], rel=0.25)
