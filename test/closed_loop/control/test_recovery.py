"""Falling, getting up and lying down, judged by the simulator's true state."""

import json
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import surefoot
from command import run
from morphs import Morph
from servo_robots import robot_file
from surefoot.core.poses import midpoint
from surefoot.tools.bench.recovery import attempt, endure, land, limp_landing
from surefoot.tools.bench.subject import Subject
from surefoot.tools.recovery.audition import rise
from surefoot.tools.runs.drive import Drive
from trial import load

FIELD = {"sim.preset": "field"}
TURNS = {"front": ("y", 90), "back": ("y", -90), "left": ("x", -90), "right": ("x", 90)}


def lying(side, name="reference", settings=FIELD, scene="flat", wait=1.0, seed=0):
    """Return a robot that was on the floor before its controller started."""
    drive = Drive(load(name), settings, seed, scene)
    plant = drive.sim.unwrapped
    turn = np.roll(Rotation.from_euler(*TURNS[side], degrees=True).as_quat(), 1)
    plant.data.qpos[2:7] = 0.3 * drive.robot.leg_length, *turn
    for _ in range(500):
        mujoco.mj_step(plant.model, plant.data)
    drive.run_until(wait, lambda: False)
    return drive


def becomes(drive, *modes, within=60):
    drive.run_until(within, lambda: drive.controller.mode in modes)
    return drive.controller.mode


def felled(settings=FIELD, push=(-3.0, 0.5)):
    drive = Drive(load("reference"), settings, 0)
    drive.run(0.5)
    drive.sim.push(*push)
    assert drive.run_until(3, lambda: drive.controller.fault)
    return drive


@pytest.mark.parametrize("side", TURNS)
def test_it_knows_how_it_lies_and_gets_up_from_there(side):
    drive = Drive(load("reference"), {}, 0)
    sample = drive.sim.sense()
    turn = Rotation.from_euler("z", 2.0) * Rotation.from_euler(*TURNS[side], degrees=True)
    drive.controller.tick(replace(sample, imu_orientation=turn.as_quat()))
    assert drive.controller.lying == side

    drive = lying(side)
    assert (drive.controller.mode, drive.controller.fault) == ("damping", "fall")
    drive.controller.get_up()
    assert becomes(drive, "standing", "damping") == "standing"
    assert (drive.controller.fault, drive.controller.lying) == ("", "")
    drive.controller.walk(0.3, 0, 0)
    drive.run(2)


@pytest.mark.parametrize("side", ["back", "front"])
def test_g1_mostly_stands_within_six_seconds(side):
    stands = []
    for seed in range(3):
        drive = lying(side, "g1", seed=seed)
        drive.controller.get_up()
        mode = becomes(drive, "standing", "falling", within=6)
        stands.append(mode == "standing" and not drive.true_state().fallen)
    assert sum(stands) >= 2


def test_it_may_be_told_before_the_first_sample():
    drive = lying("back", wait=0)
    drive.controller.get_up()
    drive.step()
    assert becomes(drive, "standing", "damping") == "standing"
    assert not drive.true_state().fallen


def test_a_word_to_a_standing_robot_is_not_kept_for_a_later_fall():
    drive = Drive(load("reference"), {}, 0)
    drive.controller.get_up()
    drive.run(0.5)
    drive.controller.get_up()
    drive.sim.push(-3.0, 0.5)
    assert becomes(drive, "damping", "getting_up") == "damping"


def test_a_fall_ends_limp_and_the_robot_stays_down():
    drive = felled()
    assert (drive.controller.mode, drive.controller.fault) == ("falling", "fall")
    assert becomes(drive, "damping") == "damping"
    assert not drive.step().stiffness.any()
    assert becomes(drive, "getting_up", within=1) == "damping"


def test_bracing_spares_the_head_and_the_trunk():
    pushes = (-3, 0.5), (3, 0), (0, 3), (-2, -2)
    braced = [land(felled(FIELD, push)) for push in pushes]
    limp = [land(felled(FIELD | {"recovery.brace": False}, push)) for push in pushes]
    assert sum(each.force for each in braced) < 0.4 * sum(each.force for each in limp)
    assert not any(each.head_touched for each in braced)


@pytest.mark.parametrize("name", ["reference", "g1"])
def test_after_a_fall_on_its_front_the_head_is_clear_and_no_joint_snaps(name):
    drive = Drive(load(name), FIELD, 0)
    drive.run(0.5)
    drive.sim.push(3.0, 0)
    assert drive.run_until(3, lambda: drive.controller.fault)
    assert not land(drive).head_touched
    assert drive.controller.lying == "front"
    assert rise(drive).speed < 1
    assert drive.controller.mode == "standing"


@pytest.mark.parametrize(("joint", "mode"), [("l_ankle_roll", "falling"), ("l_elbow", "damping")])
def test_a_walking_robot_braces_only_if_the_joint_past_its_stop_is_in_a_leg(joint, mode):
    drive = Drive(robot := load("reference"), {}, 0)
    drive.controller.walk(0.3, 0, 0)
    drive.run(1.5)
    sample, index = drive.sim.sense(), robot.joint_names.index(joint)
    sample.joint_positions[index] = robot.stops[1, index] + 0.15
    drive.controller.tick(sample)
    assert drive.controller.mode == mode


def test_a_robot_with_no_file_braces_too_and_says_how_to_get_one(tmp_path):
    drive = Drive(Morph().scaled(40).load(tmp_path), {}, 0)
    drive.run(0.5)
    drive.sim.push(3.0, 0)
    assert becomes(drive, "falling", "damping") == "falling"
    assert becomes(drive, "damping") == "damping"
    with pytest.raises(surefoot.InputError, match="surefoot get-up"):
        drive.controller.get_up()
    assert drive.controller.mode == "damping"


def test_it_never_gets_up_out_of_an_emergency_stop():
    drive = felled(FIELD | {"recovery.automatic": True})
    assert becomes(drive, "getting_up") == "getting_up"
    drive.controller.emergency_stop()
    assert not drive.step().stiffness.any()
    with pytest.raises(surefoot.InputError, match="emergency stop"):
        drive.controller.get_up()
    drive.run_until(1, lambda: False)
    drive.controller.release_stop()
    assert becomes(drive, "getting_up", "falling", within=2) == "damping"
    drive.controller.get_up()
    assert becomes(drive, "standing", "damping") == "standing"


def test_a_wrong_imu_sets_off_no_motion_on_the_floor():
    drive = Drive(load("reference"), {}, 0)
    drive.controller.get_up()
    for tick in range(300):
        sample = replace(drive.sim.sense(), time=0.002 * tick, imu_orientation=np.eye(4)[0])
        assert not drive.controller.tick(sample).stiffness.any()
    assert drive.controller.mode == "damping"
    assert "IMU" in drive.controller.fault_reason


def test_a_robot_that_falls_is_not_armed():
    with pytest.raises(surefoot.InputError, match="it is falling"):
        felled().controller.arm()


def test_a_robot_that_is_hoisted_while_it_still_braces_can_be_armed():
    drive = felled({}, (4, 0))
    drive.run_until(0.7, lambda: False)
    drive.sim.hoist()
    assert becomes(drive, "damping", within=3.3) == "falling"
    drive.controller.arm()
    assert becomes(drive, "damping", within=3) == "rising"


def test_a_failed_try_is_noticed_and_followed_by_another():
    drive = lying("back")
    drive.controller.get_up()
    assert drive.run_until(20, lambda: drive.true_state().com[2] > 0.6 * drive.robot.com_height)
    drive.sim.push(0, 1.5)
    assert becomes(drive, "falling", "standing") == "falling"
    assert becomes(drive, "standing", "damping") == "standing"


def test_with_no_room_it_says_why_and_lies_still():
    lid = {"center": [-3, 0], "size": [1, 1], "height": 0.1}
    drive = lying("back", settings=FIELD | {"recovery.tries": 2}, scene={"boxes": [lid]})
    plant = drive.sim.unwrapped
    plant.model.geom_pos[1], plant.model.geom_size[1] = (0, 0, 0.65), (3, 3, 0.1)
    plant.model.geom_rbound[1], plant.model.geom_aabb[1] = 5, (0, 0, 0, 3, 3, 0.1)
    plant.model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE
    drive.controller.get_up()
    assert becomes(drive, "standing", "damping") == "damping"
    assert "could not get up in 2 tries" in drive.controller.fault_reason
    assert not drive.step().stiffness.any()


def test_the_odometry_never_jumps_and_the_goal_is_taken_up_again():
    drive, places = Drive(load("reference"), FIELD | {"recovery.automatic": True}, 0), []
    drive.watch = lambda _, tick: places.append((tick.time, *tick.state.configuration[:3]))
    drive.controller.go_to(1.5, 0, 0)
    drive.run(1.5)
    drive.sim.push(-3.6, 0.5)
    assert becomes(drive, "getting_up") == "getting_up"
    assert drive.run_until(60, lambda: drive.controller.arrived)
    steps = np.diff(places, axis=0)
    assert (np.linalg.norm(steps[:, 1:], axis=1) < 0.01 + 5 * steps[:, 0]).all()
    assert abs(midpoint(drive.true_state().feet).xy - 1.5) < 1  # it slid a long way
    assert abs(midpoint(drive.tick.state.feet).z) < 0.05


@pytest.mark.parametrize("name", ["reference", "g1"])
def test_it_lies_down_gently_and_starts_from_the_floor_again(name):
    drive = Drive(load(name), FIELD, 0)
    drive.run(0.5)
    drive.controller.lie_down()
    landing = land(drive)
    assert landing.force < 3.5  # a limp fall has 10
    assert not landing.head_touched
    assert becomes(drive, "passive", "damping") == "passive"
    assert drive.true_state().fallen
    assert not drive.controller.fault
    drive.controller.get_up()
    assert becomes(drive, "standing", "damping") == "standing"


def test_it_does_not_lie_down_in_a_walk_or_with_its_hands_busy():
    drive = Drive(load("reference"), {}, 0)
    drive.run(0.1)
    drive.controller.set_posture(height=-0.05)
    drive.run(0.1)
    with pytest.raises(surefoot.InputError, match="release it first"):
        drive.controller.lie_down()
    drive.controller.walk(0.3, 0, 0)
    drive.run(1)
    with pytest.raises(surefoot.InputError, match="it is walking"):
        drive.controller.lie_down()


def test_a_scenario_falls_gets_up_and_lies_down(capsys, tmp_path):
    orders = [{"time": 5, "get_up": True}, {"time": 16, "lie_down": True}]
    scenario = {"duration": 17, "orders": orders, "pushes": [{"time": 0.5, "forward": -3}]}
    (path := tmp_path / "floor.yaml").write_text(json.dumps(scenario))
    _, summary, _ = run(capsys, "walk", "--scenario", path, "--out", tmp_path / "run")
    told = [event["text"] for event in summary["events"] if event["kind"] == "behaviour"]
    assert told == ["the robot got up", "the robot lay down"]
    assert [event["kind"] for event in summary["events"]].count("fall") == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["reference", "g1"])
def test_random_falls_are_softened_and_got_up_from(name):
    load(name)
    subject = Subject(name, FIELD)
    outcomes = [attempt(subject, seed) for seed in range(6)]
    assert [each.failure for each in outcomes] == [""] * 6
    limp = sum(limp_landing(subject, seed).force for seed in range(6))
    assert sum(each.landing.force for each in outcomes) < 0.5 * limp


@pytest.mark.slow
def test_it_gets_up_in_pybullet():
    pytest.importorskip("pybullet")
    subject = Subject("reference", FIELD | {"sim.plant": "pybullet"})
    assert [attempt(subject, seed).failure for seed in range(2)] == ["", ""]


@pytest.mark.slow
def test_two_minutes_of_commands_and_falls_need_no_help():
    assert endure(Subject("reference", FIELD), 2) == (2, "")


@pytest.mark.slow
def test_the_search_gets_a_new_robot_on_servos_up(capsys, tmp_path):
    path = robot_file(tmp_path, '"*": {model: MX-106}', 4)
    run(capsys, "get-up", path, "--effort", 0.11)
    outcomes = [attempt(Subject(str(path), FIELD), seed) for seed in range(4)]
    assert [each.failure for each in outcomes] == [""] * 4
