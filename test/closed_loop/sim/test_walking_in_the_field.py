"""Sensors, motors and computers as they are on real robots."""

import math

import numpy as np
import pytest

from trial import Trial, load, misreport


def speed_of(trial, order, duration=4):
    trial.controller.walk(order, 0, 0)
    trial.run(duration)
    return trial.mean_velocity(strides=2)[0]


@pytest.mark.slow
def test_it_walks_with_a_knee_whose_torque_reads_high():
    g1 = load("g1")
    offset = 14.0 * (np.array(g1.joint_names) == "left_knee_joint")
    assert offset.any()
    trial = misreport(Trial(g1), joint_torques=lambda torques: torques + offset)
    assert speed_of(trial, 0.4) == pytest.approx(0.4, rel=0.05)


def test_the_feet_hold_the_heading_of_an_imu_that_drifts(robot):
    trial = Trial(robot, {"sim.imu_yaw_drift": math.radians(2)})
    trial.run(5)
    for _, _, z, w in trial.truths[-1].configuration[3:7], trial.states[-1].configuration[3:7]:
        assert abs(2 * math.atan2(z, w)) < math.radians(0.5)
    assert abs(2 * math.asin(trial.last_sample.imu_orientation[2])) > math.radians(9)


@pytest.mark.slow
def test_it_walks_as_ordered_on_coarse_encoders(each_robot):
    trial = Trial(each_robot, {"sim.encoder_bits": 12})
    assert speed_of(trial, 0.4) == pytest.approx(0.4, rel=0.05)
    torques = abs(np.array([command.torque for command in trial.commands]))
    assert np.mean(torques > 0.99 * each_robot.torque_limits) < 0.002


def test_it_walks_without_the_joints_velocities(robot):
    trial = misreport(Trial(robot), joint_velocities=lambda _: None)
    assert speed_of(trial, 0.4) == pytest.approx(0.4, rel=0.05)


@pytest.mark.slow
def test_it_leans_against_a_steady_pull_and_stays_up_when_that_lets_go(robot):
    trial = Trial(robot)
    trial.run(0.5)
    for share in np.minimum(np.arange(70) / 20, 1):
        trial.sim.push(0, share * 0.12 * 9.81 * 0.1)
        trial.run(0.1)
    lean = trial.pose.xy.imag - trial.truths[-1].com[1]
    assert lean == pytest.approx(0.12 * robot.com_height, rel=0.1)
    assert trial.sway(1) < 0.003
    trial.run(2)
    trial.stop_and_stand()


@pytest.mark.slow
def test_it_walks_with_no_rotor_inertia_on_springs_that_are_sampled(each_robot):
    trial = Trial(each_robot, {"sim.rotor_inertia": 0, "sim.servo_period": 0.002})
    assert speed_of(trial, 0.4) == pytest.approx(0.4, rel=0.1)
    trial.stop_and_stand()


@pytest.mark.slow
def test_it_walks_through_stalls_of_a_tenth_of_a_second(each_robot):
    trial = Trial(each_robot, {"sim.stall": 0.1})
    assert speed_of(trial, 0.4, 6) == pytest.approx(0.4, rel=0.15)
    times = [command.time for command in trial.commands if command]
    assert np.sum(np.diff(times) > 0.099) >= 3


@pytest.mark.slow
def test_it_walks_and_stops_under_the_field_preset(each_robot):
    trial, pace = Trial(each_robot, {"sim.preset": "field"}), each_robot.walking_speed
    assert speed_of(trial, pace, 6) == pytest.approx(pace, rel=0.15)
    trial.controller.stop()
    trial.run_until(lambda: trial.controller.mode == "standing", within=5)


@pytest.mark.parametrize("seed", [0, 30])
def test_it_stands_under_the_field_preset_without_a_rattle(each_robot, seed):
    trial = Trial(each_robot, {"sim.preset": "field", "sim.stall": 0}, seed)
    trial.run(1.5)
    states = [state for state in trial.states if state.time > 0.7]
    assert np.std([state.com_velocity for state in states]) < 0.015
