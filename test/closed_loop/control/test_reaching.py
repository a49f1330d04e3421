"""Hand targets, on the true robot."""

import numpy as np
import pinocchio as pin
import pytest

import surefoot
from reaching import FIELD, standing, touches, true_hand, true_joint
from servo_robots import on_servos
from surefoot.tools.bench.hands import attempt
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.drive import Drive
from trial import load


@pytest.mark.parametrize("name", ["reference", "g1"])
@pytest.mark.parametrize("trial", ["hold", "path"])
def test_a_hand_keeps_to_its_target_in_a_squat_and_in_a_walk(name, trial):
    load(name)
    assert not attempt(Subject(name, FIELD), trial, 0).failure


def test_a_whole_pose_is_reached():
    drive, R = standing("g1"), pin.rpy.rpyToMatrix(0.6, -0.3, 0.2)
    drive.controller.move_hand("left", (0.3, 0.2, 0.9), R)
    drive.run(2)
    assert true_hand(drive).translation == pytest.approx((0.3, 0.2, 0.9), abs=0.005)
    assert np.linalg.norm(pin.log3(R.T @ true_hand(drive).rotation)) < 0.03


@pytest.mark.parametrize(("assist", "reaches"), [(True, True), (False, False)])
def test_the_knees_and_the_waist_help_to_a_low_target(assist, reaches):
    drive = standing(settings={"manipulation.assist": assist})
    drive.controller.move_hand("left", (0.35, 0.2, 0.4))
    drive.run(3)
    miss = np.linalg.norm(true_hand(drive).translation - (0.35, 0.2, 0.4))
    assert (miss < 0.015) == reaches
    assert drive.controller.manipulation.shortfalls[0] == pytest.approx(miss, abs=0.01)


@pytest.mark.parametrize(("step", "reaches"), [(True, True), (False, False)])
def test_the_robot_walks_up_to_a_far_target_only_if_allowed(step, reaches):
    drive = standing(settings={"manipulation.step": step})
    drive.controller.move_hand("left", (1.5, 0.6, 1.0))
    drive.run(8 if step else 3)
    assert (drive.controller.manipulation.shortfalls[0] < 0.01) == reaches
    assert (abs(drive.position) > 0.5) == step


@pytest.mark.parametrize("name", ["g1", "talos"])
def test_a_reach_for_the_floor_asks_no_more_of_the_waist_than_it_has(name):
    drive = standing(name, FIELD)
    for side, y in (("left", 0.2), ("right", -0.2)):
        drive.controller.move_hand(side, (0.35, y, 0.15))
    drive.run(4)
    assert drive.controller.mode == "standing"
    assert drive.controller.manipulation.posture[0] < -0.2


def test_a_stop_ends_the_approach_until_the_target_moves():
    drive = standing(settings={"manipulation.step": True})
    drive.controller.move_hand("left", (3.0, 0.3, 1.0))
    drive.run(2)
    assert drive.stop_and_stand()
    stopped = drive.position
    drive.run(2)
    assert 0.1 < abs(stopped) < 2
    assert abs(drive.position - stopped) < 0.02
    drive.controller.move_hand("left", (3.0, 0.6, 1.0))
    drive.run(2.5)
    assert abs(drive.position - stopped) > 0.2


@pytest.mark.parametrize("name", ["reference", "g1"])
def test_no_target_costs_balance_or_touches_the_body_or_leaves_the_arm_stuck(name):
    drive = standing(name, FIELD)
    leg, controller = drive.robot.leg_length, drive.controller
    for target in [(4, 0.3, 1.3), (0, 0, 1.3), (-0.7, -0.7, 1.4), (0, 0.4, 4), (0, 0, -1)]:
        controller.move_hand("left", leg * np.array(target))
        assert not touches(drive, 2.0), target
        assert controller.manipulation.shortfalls[0] > 0.01
    controller.move_hand("left", leg * np.array((0.45, 0.3, 1.3)))
    drive.run(8)
    assert controller.manipulation.shortfalls[0] < 0.005
    assert abs(drive.position) < 0.05


def test_a_standing_robot_does_not_push_itself_off_a_wall():
    drive = standing(scene={"boxes": [{"center": (0.6, 0), "size": (0.2, 2), "height": 2}]})
    drive.controller.move_hand("left", (0.9, 0.2, 1.1))
    drive.run(5)
    assert drive.controller.mode == "standing"
    assert abs(drive.position) < 0.06
    assert drive.controller.manipulation.shortfalls[0] > 0.3


@pytest.mark.parametrize("rate", [10, 500])
def test_a_stream_is_followed_with_no_lag_and_its_last_target_holds(rate):
    drive, errors = standing(), []

    def path(time):
        return np.array([0.35, 0.3 + 0.1 * np.sin(3 * time), 1.05])

    while (now := drive.sim.time) < 3:
        errors.append(np.linalg.norm(true_hand(drive).translation - path(now)) * (now > 1.5))
        drive.controller.move_hand("left", last := path(now))
        drive.run(1e-9, ticks=500 // rate)
    assert max(errors) < 0.02
    drive.run(1)
    assert true_hand(drive).translation == pytest.approx(last, abs=0.005)


def test_a_gesture_borrows_the_arm_and_gives_it_back():
    drive = standing()
    drive.controller.move_hand("right", (0.35, -0.25, 1.0))
    drive.run(1)
    drive.controller.play(drive.controller.rehearse("wave", cycles=1))
    drive.run(1.5)
    assert drive.controller.manipulation.shortfalls[1] > 0.2
    drive.run(6, lambda: not drive.controller.gesturing)
    drive.run(1.5)
    assert drive.controller.manipulation.shortfalls[1] < 0.005


def test_a_released_arm_goes_back_to_its_stance():
    drive = standing()
    drive.controller.move_hand("left", (0.3, 0.2, 0.5), frame="base")
    drive.run(1.5)
    drive.controller.release_hand("left")
    assert drive.run(4, lambda: not drive.controller.manipulation.active)
    assert true_joint(drive, "l_elbow") == pytest.approx(-0.25, abs=0.05)


def test_a_robot_on_servos_squats_and_reaches_but_refuses_to_grasp():
    drive = Drive(on_servos("stiff"), {}, 0)
    drive.controller.set_posture(height=-0.1)
    for side, y in (("left", 0.25), ("right", -0.25)):
        drive.controller.move_hand(side, (0.35, y, 0.9))
    drive.run(3)
    assert drive.truth.configuration[2] == pytest.approx(0.742, abs=0.015)
    assert true_hand(drive).translation == pytest.approx((0.35, 0.25, 0.9), abs=0.02)
    with pytest.raises(surefoot.InputError, match="torque motors"):
        drive.controller.grasp()
