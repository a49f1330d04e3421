"""Policies that know nothing of Surefoot's clock, in closed loop."""

import numpy as np
import pytest

from command import run
from policy_cases import Marching, exported
from surefoot.plugins import Policy
from trial import ROOT, Trial, load


@pytest.fixture(scope="module")
def g1():
    return load("g1")


@pytest.mark.slow
def test_an_imported_one_and_a_class_walk_beside_our_controller(g1, capsys, tmp_path):
    network, deploy = exported(tmp_path, g1)
    flags = "--deploy", deploy, "--robot", "g1", "-o", (file := tmp_path / "mine.onnx")
    status, summary, _ = run(capsys, "import-policy", network, *flags, "--no-trial")
    assert (status, summary["observations"], summary["actions"]) == (0, 47, 12)
    flags = "--speed", 0.5, "--duration", 3, "--jobs", 1
    status, table, _ = run(capsys, "bench", "policies", "g1", file, "policy_cases:Marching", *flags)
    speeds = {name: own["0.5 m/s"]["speed"] for name, own in table["controllers"].items()}
    assert (status, speeds.pop("model-based")) == (0, pytest.approx(0.5, abs=0.02))
    assert speeds == pytest.approx({"mine.onnx": 0.5, "policy_cases:Marching": 0.5}, abs=0.1)


def test_one_that_never_stands_still_hands_over_and_takes_the_robot_back(g1):
    trial = Trial(g1, {"control.policy": Marching})
    controller = trial.controller
    trial.run(2)
    trial.run_until(lambda: not controller._locomotion.policy.busy, within=1)
    controller.use_policy(False)
    trial.run(1)
    trial.stop_and_stand()
    controller.use_policy()
    controller.walk(0.4, 0, 0)
    trial.run(4)
    assert trial.mean_velocity(2)[0] == pytest.approx(0.4, abs=0.12)


def test_one_that_raises_leaves_the_motors_holding(robot, caplog):
    class Failing(Policy):
        stiffness, damping = 500, 10

        def act(self, seen):
            return self.robot.stance + 0 / (seen.time < 0.1)

    trial = Trial(robot, {"control.policy": Failing}, may_fall=True)
    trial.run(2)
    assert (trial.controller.fault, trial.controller.mode) == ("policy", "holding")
    assert not trial.truths[-1].fallen
    assert caplog.text.count("ZeroDivisionError") == 1


def test_a_policy_that_stands_on_straight_knees_is_not_taken_to_hang(g1):
    class Locking(Policy):
        stiffness, damping = 500, 10

        def act(self, seen):
            joints = self.robot.stance.copy()
            joints[self.robot.leg_joints] *= max(1 - seen.time, 0)
            for leg in self.robot.legs:
                joints[leg.knees] += min(seen.time, 1) * leg.straight
            return joints

    trial = Trial(g1, {"control.policy": Locking})
    trial.run(3)
    assert not trial.controller.fault
    for leg in g1.legs:
        assert trial.truths[-1].configuration[7:][leg.knees] == pytest.approx(
            leg.straight, abs=0.03
        )


def test_a_stored_policy_keeps_its_own_arms_where_those_of_the_robot_hang(g1):
    elbow = 7 + g1.joint_names.index("left_elbow_joint")
    trial = Trial(g1, {"control.policy": str(ROOT / "test/formats/policy-1.onnx")})
    trial.run(2)
    angles = np.array([truth.configuration[elbow] for truth in trial.truths])
    assert (angles[0] > 1, abs(angles[-1]) < 0.1) == (True, True)
    assert abs(np.diff(angles)).max() < 0.025  # 2.5 rad/s
