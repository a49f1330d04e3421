"""The task of docs/guides/tasks.md, which points the head."""

import importlib

import numpy as np
import pinocchio as pin
import pytest

import manual
from command import run
from trial import ROOT, Trial, load


@pytest.fixture(autouse=True)
def look_at(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return importlib.import_module("look_at").LookAt


@pytest.mark.parametrize(
    ("name", "link"), [("reference", "head"), ("talos", "head_2_link"), ("g1", "head_link")]
)
def test_the_head_stays_on_the_spot_in_a_walk(look_at, name, link):
    robot = load(name)

    def misses(tasks):
        trial, data = Trial(robot, {"whole_body.tasks": tasks}), robot.model.createData()
        trial.controller.walk(0.2, 0, 0)
        trial.run(2.5)
        assert trial.pose.xy.real > 0.2
        for truth in trial.last(1.5):
            pin.framesForwardKinematics(robot.model, data, truth.configuration)
            x, y, z = data.oMf[robot.model.getFrameId(link)].actInv(np.array(look_at.spot))
            yield np.degrees(np.arctan2(np.hypot(y, z), x))

    assert max(misses(type("Own", (look_at,), {"link": link}))) < 1
    assert min(misses("")) > 25


def test_the_documented_task_of_one_joint_nods(robot):
    assert manual.code("guides/tasks.md", "python")[0] in (ROOT / "examples/look_at.py").read_text()
    trial = Trial(robot, {"whole_body.tasks": manual.example("tasks.md")["Nod"]})
    trial.run(0.65)
    angle = trial.truths[-1].configuration[7 + robot.joint_names.index("neck_pitch")]
    assert angle == pytest.approx(0.3, abs=0.02)


def test_the_example_runs_by_its_name(capsys, tmp_path):
    walk = "walk", "--duration", 1, "--set", "whole_body.tasks=look_at:LookAt", "--out"
    assert run(capsys, *walk, tmp_path / "a")[0] == 0
    status, _, errors = run(capsys, *walk, tmp_path / "b", "--robot", "g1")
    assert status == 2
    assert 'no link "head"; did you mean "head_link"?' in errors
