"""Walks in PyBullet and in Gazebo, judged by the true state."""

import pytest

from command import walk
from engine_cases import each_engine, each_engine_slowly
from trial import Trial, load


@each_engine
def test_the_command_walks_through_a_push_and_prints_only_its_summary(engine, tmp_path):
    flags = "--sim", engine, "--velocity", 0.4, 0, 0, "--duration", 4, "--push", 1, 0, 0.2
    status, summary, errors = walk(tmp_path, *flags)
    assert (status, [event["kind"] for event in summary["events"]]) == (0, ["push"])
    assert summary["mean_velocity"][0] == pytest.approx(0.4, rel=0.1)
    assert (summary["leg_contacts"], summary["bumps"]) == (0, 0)
    assert engine not in errors.casefold()


@each_engine_slowly
@pytest.mark.parametrize(("name", "speed"), [("reference", 1.3), ("talos", 1.1), ("g1", 1.0)])
def test_each_robot_holds_a_fast_walk(engine, name, speed):
    trial = Trial(load(name), {"sim.plant": engine})
    trial.controller.walk(speed, 0, 0)
    trial.run(7)
    assert trial.mean_velocity(strides=2)[0] == pytest.approx(speed, rel=0.05)
