"""Straight knees, and the work that they and the push-off spare."""

import numpy as np
import pytest

from reaching import true_angles
from surefoot.core.signals import Side
from surefoot.tools.bench.angles import leg_angles
from surefoot.tools.bench.speed import walk_at
from surefoot.tools.bench.subject import Subject
from trial import REFERENCE_URDF, Trial, load


def knee(trial):
    return leg_angles(trial.drive.robot, trial.truths[-1].configuration[7:])[1]


# The costs are 70%, 70% and 80% of those that 0.1.0 has at this speed.
@pytest.mark.parametrize(
    ("name", "most_knee", "most_cost"),
    [("reference", 25, 0.406), ("g1", 25, 0.483), ("talos", 30, 0.408)],
)
def test_at_a_metre_a_second_the_knee_is_straight_and_the_work_is_low(name, most_knee, most_cost):
    load(name)
    walk = walk_at(Subject(name), 1.0, duration=3)
    assert not walk.failure
    assert walk.knee_angle < most_knee
    assert walk.cost_of_transport < most_cost


def test_it_stands_tall_before_and_after_a_walk(each_robot):
    trial = Trial(each_robot)
    trial.run(0.5)
    assert 15 < knee(trial) < 25
    assert trial.sway(0.5) < 0.003
    trial.controller.walk(0.3, 0, 0)
    trial.run(2)
    trial.stop_and_stand()
    assert 15 < knee(trial) < 25


def test_a_bend_that_the_robot_file_gives_holds_in_a_walk(tmp_path):
    (path := tmp_path / "bent.yaml").write_text(
        f"urdf: {REFERENCE_URDF}\nstance: {{knee_bend: 0.8}}\n"
    )
    assert walk_at(Subject(str(path)), 0.25, duration=3).knee_angle > np.degrees(0.7)


def test_the_heel_rises_before_the_other_foot_lands(robot):
    trial, heels = Trial(robot), []
    trial.controller.walk(1.0, 0, 0)
    trial.run(3)
    for _ in range(3):
        trial.run_until(lambda: trial.sim.truth().foot_forces[Side.RIGHT] == 0, within=1)
        trial.run(0.2)
        trial.run_until(lambda: trial.sim.truth().foot_forces[Side.RIGHT] > 0, within=1)
        heels.append(true_angles(trial.drive, robot.soles[Side.LEFT].link)[1])
        trial.run(0.2)
    assert np.min(heels) > 0.05


def test_the_knees_bend_for_a_push_and_straighten_again(robot):
    trial = Trial(robot)
    trial.controller.walk(0.15, 0, 0)
    trial.run(1.5)
    tall = trial.truths[-1].com[2]
    trial.sim.push(0, 0.5)
    trial.run(0.6)
    assert trial.truths[-1].com[2] < tall - 0.025
    trial.run(5)
    assert trial.truths[-1].com[2] == pytest.approx(tall, abs=0.01)


def test_it_marks_time_in_the_crouch(robot):
    trial = Trial(robot, {"gait.step_in_place": True})
    trial.controller.walk(0, 0, 0)
    trial.run(3)
    assert trial.truths[-1].com[2] == pytest.approx(robot.com_height, abs=0.012)
