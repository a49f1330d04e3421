"""Policies' files, and the shipped one in closed loop under the standard conditions."""

import math

import numpy as np
import pytest

from command import run
from policy_cases import SHIPPED, edited, trained
from surefoot.core.errors import InputError
from surefoot.core.poses import pose
from surefoot.core.signals import Side
from surefoot.planning.footsteps.route import Route
from surefoot.robot.model.gains import holding_gains
from surefoot.tools.bench.push import Case, survives
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.scenario import read_scenario
from trial import ROOT, Trial, load

LEARNED = {"control.policy": "g1"}


@pytest.fixture(scope="module")
def g1():
    return load("g1")


@pytest.mark.parametrize("command", [(0.8, 0, 0), (-0.3, 0, 0), (0, 0.2, 0), (0, 0, -0.5)], ids=str)
def test_it_tracks_a_command_in_alternating_steps_and_stands_again(g1, command):
    trial = Trial(g1, LEARNED)
    trial.controller.walk(*command)
    trial.run(5.5)
    assert trial.mean_velocity(3) == pytest.approx(command, abs=0.15)
    forces = np.array([truth.foot_forces for truth in trial.last(3)]) / g1.weight
    lifts = np.array([truth.feet[0].z - truth.feet[1].z for truth in trial.last(3)])
    assert forces.sum(axis=1).min() > 0.2  # no hopping
    raised = np.sign(lifts[abs(lifts) > 0.035])
    assert np.count_nonzero(np.diff(raised)) in (7, 8, 9)  # of 8.3 steps
    trial.stop_and_stand()
    assert (trial.controller.mode, trial.legs_touched) == ("standing", False)


def test_a_stored_policy_does_not_straighten_its_knees_on_its_way_down_to_the_crouch(g1):
    trial = Trial(g1, {"control.policy": str(ROOT / "test/formats/policy-1.onnx")})
    knees = [leg.knees[0] for leg in g1.legs]
    trial.controller.walk(0, 0.15, 0)
    trial.run(1.5)
    least = np.min([truth.configuration[7:][knees] for truth in trial.truths], axis=0)
    assert least == pytest.approx(g1.stance[knees], abs=0.12)


@pytest.mark.parametrize("push", [(0.5, 0), (-0.5, 0), (0, 0.5)], ids=str)
@pytest.mark.slow
def test_it_stands_still_and_steps_out_of_a_push(g1, push):
    trial = Trial(g1, LEARNED)
    trial.run(4.5)
    assert (trial.status.step_count, trial.status.settled) == (0, True)
    trial.sim.push(*push)
    trial.run(0.5)
    assert trial.status.step_count or push[1]  # a wide stance may do without
    trial.stop_and_stand()


@pytest.mark.usefixtures("g1")
@pytest.mark.parametrize(("settings", "stands"), [({}, True), ({"control.policy_haste": 1}, False)])
@pytest.mark.slow
def test_it_hurries_its_step_when_pushed_toward_the_standing_foot(settings, stands):
    assert survives(Subject("g1", LEARNED | settings), Case("inward", 0.8), 0.7) == stands


def test_it_walks_under_the_harsh_preset(g1):
    trial = Trial(g1, LEARNED | {"sim.preset": "harsh"})
    trial.controller.walk(0.4, 0, 0)
    trial.run(6)
    assert trial.mean_velocity(3) == pytest.approx((0.4, 0, 0), abs=0.15)


def test_it_reaches_a_goal_but_takes_no_footsteps_or_gestures(g1):
    trial = Trial(g1, LEARNED)
    controller = trial.controller
    controller.go_to(1, 0.5, 1)
    trial.run_until(lambda: controller.arrived, within=15)
    assert abs(trial.pose.xy - (1 + 0.5j)) < 0.12
    assert trial.pose.yaw == pytest.approx(1, abs=0.1)
    with pytest.raises(InputError, match="its arms too"):
        controller.play(controller.rehearse("wave", cycles=1))
    controller._planner.follow(Route(g1, trial.config, [(Side.LEFT, pose(0.1, 0.12, 0, 0))], True))
    trial.run(0.1)
    assert "places its own feet" in controller.refusal


def test_with_no_more_plans_it_comes_to_a_stand(g1, monkeypatch):
    trial = Trial(g1, LEARNED)
    trial.controller.walk(0.6, 0, 0)
    trial.run(2)
    monkeypatch.setattr(trial.controller._planner, "begin", lambda status: None)
    trial.run_until(lambda: trial.status.settled, within=8)


def test_it_changes_controller_smoothly_and_only_while_it_stands(g1):
    trial = Trial(g1, LEARNED)
    controller = trial.controller
    for learned in (False, True, False):
        controller.walk(0.3, 0, 0)
        start = trial.pose.xy
        trial.run(2)
        assert abs(trial.pose.xy - start) > 0.25
        with pytest.raises(InputError, match="stop it first"):
            controller.use_policy(learned)
        trial.stop_and_stand()
        controller.use_policy(learned)
        trial.run(1)
        forces = np.array([truth.foot_forces for truth in trial.last(1)]) / g1.weight
        assert abs(forces - 0.5).max() < 0.2
        assert (controller.using_policy, trial.status.learned) == (learned, learned)
        holding = holding_gains(g1).stiffness
        assert np.allclose(trial.commands[-1].stiffness, holding) != learned


def test_it_does_not_change_controller_as_it_sets_off_or_waves(g1):
    trial = Trial(g1, LEARNED)
    controller = trial.controller
    controller.walk(0.3, 0, 0)
    trial.run_until(lambda: trial.last_tick.plan, within=0.06)
    assert controller.mode == "standing"
    with pytest.raises(InputError, match="stop it first"):
        controller.use_policy(False)
    trial.run(0.1)
    trial.stop_and_stand()
    controller.use_policy(False)
    controller.play(controller.rehearse("wave", cycles=1))
    with pytest.raises(InputError, match="a gesture is under way"):
        controller.use_policy()


@pytest.mark.slow
def test_after_a_fault_it_rises_and_the_policy_takes_over_again(g1):
    trial = Trial(g1, LEARNED, may_fall=True)
    controller = trial.controller
    controller.walk(0.3, 0, 0)
    trial.run(1)
    trial.sim.hoist()
    trial.run(4)
    assert (controller.mode, controller.using_policy) == ("holding", False)
    controller.arm()
    trial.run(2.5)
    trial.sim.lower()
    trial.run_until(lambda: controller.using_policy and trial.status.settled, within=15)
    controller.walk(0.3, 0, 0)
    trial.run(3)
    assert (controller.mode, trial.pose.xy.real > 0.6) == ("walking", True)


def test_when_time_goes_back_it_starts_anew(g1):
    trial = Trial(g1, LEARNED)
    trial.controller.walk(0.5, 0, 0)
    trial.run(1.5)
    trial.sim.reset()
    trial.truths = [trial.sim.truth()]
    trial.run(4.5)
    assert (trial.status.step_count, trial.status.settled) == (0, True)


def test_an_action_that_is_not_finite_is_a_fault(g1, tmp_path):
    file = edited(tmp_path / "nan.onnx", lambda bias: bias * np.float32(math.nan))
    trial = Trial(g1, {"control.policy": str(file)}, may_fall=True)
    trial.tick()
    assert trial.controller.fault_reason == "the policy's action is missing or not finite"
    assert trial.controller.mode == "holding"
    assert np.isfinite(trial.commands[-1].position).all()


def test_joints_go_by_name(g1, tmp_path):
    interface = trained("g1", g1).interface
    backward = {
        k: getattr(interface, k)[::-1] for k in ("joints", "stance", "stiffness", "damping")
    }
    trials = [
        Trial(g1, {"control.policy": str(p)})
        for p in (SHIPPED, edited(tmp_path / "b.onnx", **backward))
    ]
    for trial in trials:
        trial.run(0.1)
    np.testing.assert_array_equal(*(trial.truths[-1].configuration for trial in trials))


@pytest.mark.slow
def test_its_log_replays_and_shows_another_policy(g1, capsys, tmp_path):
    flags = "--robot", "g1", "--policy", "g1", "--duration", 2, "--out", tmp_path
    status, summary, _ = run(capsys, "walk", *flags)
    assert (status, summary["steps"] > 2) == (0, True)
    assert run(capsys, "replay", summary["log"])[1]["first_difference"] is None
    other = edited(tmp_path / "other.onnx", lambda bias: bias / 2)
    replayed = run(capsys, "replay", summary["log"], "--set", f"control.policy={other}")[1]
    assert replayed["first_difference"] == 0


@pytest.mark.slow
def test_its_log_is_compared_and_identified(capsys, tmp_path):
    logs = [
        run(capsys, "walk", "--robot=g1", "--duration=4", "--out", tmp_path / name, *flags)[1][
            "log"
        ]
        for name, flags in (("modelled", ()), ("learned", ("--policy=g1", "--set=sim.delay=3")))
    ]
    status, compared, _ = run(capsys, "compare", *logs)
    assert (status, "sway" in compared["figures"], "dcm_error" in compared["figures"]) == (
        0,
        True,
        False,
    )
    fitted = run(capsys, "identify", logs[1], "--out", tmp_path)[1]["settings"]
    assert (fitted["sim.delay"], fitted["sim.torque_bandwidth"]) == (3, 0)
    orders = read_scenario(tmp_path / "twin.yaml").orders  # which know nothing of the trim
    assert not any(order.velocity[1] or order.velocity[2] for order in orders)
