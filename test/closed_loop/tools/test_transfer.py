"""The benchmarks of other worlds and of the field."""

import json
import sys

import numpy as np
import pytest

from makers_models import makers_spec, written
from surefoot.cli.transfer import outcome_table
from surefoot.tools.bench import transfer
from surefoot.tools.bench.field import random_commands
from surefoot.tools.bench.subject import Subject

DOOMED = "--set sim.latency=0.2 --set sim.delay=50"  # the robot sinks before a command comes


@pytest.mark.slow
def test_transfer_walks_in_a_makers_model(robot, bench, tmp_path, monkeypatch):
    chosen = transfer.trials(Subject("reference"))
    few = {name: chosen[name] for name in ("slow", "turn")}
    monkeypatch.setattr("surefoot.cli.transfer.trials", lambda _: few)
    spec = makers_spec(robot, floor=-0.5)
    spec.option.timestep = 0.001
    model = written(spec, tmp_path)
    result = bench(f"transfer reference --sim mujoco --model {model} --duration 3 --json")
    worlds = result["robots"]["reference"]["worlds"]
    assert list(worlds) == ["mujoco", "model"]
    for name, trial in few.items():
        for walks in worlds.values():
            assert walks[name]["speed"] == pytest.approx(trial.speed, rel=0.15)


def test_transfer_fails_on_a_fall_and_says_how_to_install_a_world(bench, monkeypatch, tmp_path):
    monkeypatch.setenv("SUREFOOT_GAZEBO", str(tmp_path))
    monkeypatch.setitem(sys.modules, "pybullet", None)
    monkeypatch.setattr("surefoot.cli.transfer.trials", lambda _: {"slow": transfer.Trial(0.3)})
    lines = bench(f"transfer reference {DOOMED} --out here", status=1).out.splitlines()
    assert lines[0].split() == ["reference's", "walk", "commanded", "mujoco", "field"]
    assert lines[1].split() == ["slow", "0.30", "m/s", "fell", "fell"]
    result = json.loads((tmp_path / "here/transfer.json").read_text())
    assert "micromamba create" in result["missing"]["gazebo"] in lines[-1]
    assert "pip install" in result["missing"]["pybullet"] in lines[-2]
    assert "micromamba create" in bench("transfer reference --sim gazebo", status=2).err


def test_field_lists_the_seeds_that_fell(bench):
    result = bench(f"field reference --seed 5 --seeds 2 {DOOMED} --json", status=1)
    falls = result["robots"]["reference"]
    assert (falls["falls"], [each["seed"] for each in falls["failures"]]) == (2, [5, 6])


def test_random_commands_span_the_top_speeds(config):
    planner = config.planner
    commands = random_commands(planner, 2000, seed=1)
    assert commands == random_commands(planner, 2000, seed=1) != random_commands(planner, 2000, 2)
    velocities = np.array([command.velocity for command in commands if not command.stop])
    across = planner.max_sideways, planner.max_yaw_rate
    for shares in (
        velocities.max(axis=0) / (planner.max_forward, *across),
        -velocities.min(axis=0) / (planner.max_backward, *across),
    ):
        assert 0.95 < shares.min() <= shares.max() <= 1
    assert 0.1 < 1 - len(velocities) / len(commands) < 0.2


def test_a_policy_with_its_robots_name_has_a_column_of_its_own():
    outcomes = {"g1": {"ahead": transfer.Outcome(0.4, 0.2, False, None)}}
    _, row = outcome_table("g1", {"ahead": transfer.Trial(0.4)}, outcomes).splitlines()
    assert row.split() == ["ahead", "0.40", "m/s", "0.20", "(50%)"]
