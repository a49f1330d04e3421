"""Targets and scripts in a run, its account and its replay."""

import json

import pytest

import surefoot
from surefoot.cli import main

SCENARIO = """
duration: 2.5
targets:
  - {time: 0.2, Posture: {height: -0.1}}
  - {time: 0.2, hand: LEFT, position: [0.35, 0.25, 0.9]}
  - {time: 0.5, trajectory: {joints: [neck_yaw], times: [1], positions: [[0.5]]}}
"""


def replayed(log, capsys):
    main(["replay", str(log), "--json"])
    return json.loads(capsys.readouterr().out)


def test_a_scenario_gives_its_targets_and_its_log_replays_them(tmp_path, capsys):
    (file := tmp_path / "reach.yaml").write_text(SCENARIO)
    run = surefoot.simulate(scenario=file, out=tmp_path)
    status = run.log["manipulation_status"]
    assert status["posture"][-1, 0] == pytest.approx(-0.1, abs=0.01)
    assert status["positions"][-1, :3] == pytest.approx((0.35, 0.25, 0.9), abs=0.005)
    assert replayed(tmp_path / "log.mcap", capsys)["first_difference"] is None


def test_a_target_that_cannot_be_followed_is_refused_before_the_run(tmp_path, complaint):
    (file := tmp_path / "leg.yaml").write_text(SCENARIO.replace("neck_yaw", "l_knee"))
    assert 'the target at 0.5 s: trajectory: "l_knee" is in a leg' in complaint(
        f"--scenario={file}"
    )


def test_a_script_ends_its_run_and_a_failed_grasp_is_in_the_account():
    def script(robot):
        robot.move_hand("left", (0.35, 0.1, 1))
        robot.move_hand("right", (0.35, -0.1, 1))
        yield 1.0
        robot.grasp()
        yield lambda: robot.manipulation.grip == "open"
        yield 0.2

    summary = surefoot.simulate(script=script).summary
    assert [each["text"] for each in summary["events"]] == ["the hands found nothing between them"]
    assert 1.5 < summary["duration"] < 3
    assert not summary["steps"]


def test_a_run_to_a_goal_lasts_until_its_last_trajectory_is_over(tmp_path):
    path = "{joints: [neck_yaw], times: [5], positions: [[0.5]]}"
    (file := tmp_path / "late.yaml").write_text(f"targets: [{{time: 1, trajectory: {path}}}]")
    assert surefoot.simulate(scenario=file, goal=(0.1, 0, 0)).summary["duration"] > 6
