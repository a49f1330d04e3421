"""Sensors and clocks as drivers really report them, in closed loop."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surefoot
from surefoot.control.safety.clock import Arrival, SampleClock
from trial import REFERENCE_URDF, Trial, load, misreport


def hanging(robot, **changes):
    trial = misreport(Trial(robot, may_fall=True), **changes)
    trial.controller.emergency_stop()
    trial.sim.hoist(at_once=True)
    trial.run(0.3)
    return trial


@pytest.mark.parametrize(
    "efforts", [np.zeros_like, lambda _: None, lambda tau: tau * (np.arange(len(tau)) % 2)]
)
@pytest.mark.first_case
def test_without_efforts_it_walks_on_the_commanded_torques(robot, efforts):
    trial = misreport(Trial(robot), joint_torques=efforts)
    trial.controller.walk(0.4, 0, 0)
    trial.run(4)
    assert trial.mean_velocity(strides=2)[0] == pytest.approx(0.4, rel=0.05)


def test_efforts_may_be_left_out(robot):
    fields = {"imu_angular_velocity": [0, 0, 0], "imu_linear_acceleration": [0, 0, 9.81]}
    sample = surefoot.Sensors(
        time=0.0,
        joint_positions=robot.stance,
        joint_velocities=0 * robot.stance,
        imu_orientation=[0, 0, 0, 1],
        **fields,
    )
    assert surefoot.Controller(robot).tick(sample).torque.any()


AT_REST = [
    ({"imu_linear_acceleration": lambda a: a / 9.81}, "IMU's accelerometer .* is it in g"),
    ({"imu_linear_acceleration": lambda a: a * 1000 / 9.81}, "IMU's accelerometer reads"),
    ({"imu_linear_acceleration": lambda a: a - (0, 0, 9.81)}, "IMU's accel.* gravity left in"),
    ({"imu_linear_acceleration": np.negative}, "IMU's accelerometer and orientation .* 1[678].°"),
    ({"imu_linear_acceleration": lambda a: np.roll(a, 1)}, "IMU's accelerometer and orientation"),
    ({"imu_orientation": lambda q: np.roll(q, 1)}, "IMU.* quaternion as x, y, z, w"),
    ({"joint_positions": np.degrees}, "in degrees"),
]
GYROSCOPES = [
    ({"imu_angular_velocity": np.degrees}, "IMU's gyroscope .* °/s"),
    ({"imu_angular_velocity": np.negative}, "IMU's gyroscope .* sign"),
]
EFFORTS = [
    ({"joint_torques": np.negative}, "efforts read -"),
    ({"joint_torques": lambda tau: tau / 10}, r"efforts read 0\.[01]"),
]


@pytest.mark.parametrize(("changes", "named"), AT_REST)
def test_a_sensor_that_is_wrong_at_rest_is_named_and_nothing_is_armed(robot, changes, named):
    trial = hanging(robot, **changes)
    with pytest.raises(surefoot.InputError, match=f"cannot arm: .*{named}"):
        trial.controller.arm()


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        *GYROSCOPES,
        *EFFORTS,
        ({"imu_angular_velocity": np.zeros_like}, "IMU's gyroscope reads zero"),
    ],
)
@pytest.mark.slow
def test_one_that_is_wrong_on_the_move_ends_the_rise_before_it_balances(robot, changes, named):
    trial = hanging(robot, **changes)

    def rise():
        trial.controller.arm()
        trial.sim.lower()
        trial.run_until(lambda: trial.controller.mode != "rising", within=5)
        raise surefoot.InputError(trial.controller.fault_reason)

    with pytest.raises(surefoot.InputError, match=named):
        rise()


@pytest.mark.slow
def test_an_offset_in_the_efforts_is_not_taken_for_a_wrong_sign():
    robot = load("g1")
    offset = 10.0 * np.char.endswith(robot.joint_names, "hip_pitch_joint")
    trial = hanging(robot, joint_torques=lambda tau: tau + offset)
    trial.controller.arm()
    trial.run(2.2)
    assert trial.controller.mode == "rising"


@pytest.mark.parametrize(("changes", "named"), [*AT_REST, *GYROSCOPES])
def test_a_robot_that_starts_on_its_feet_has_a_fault_that_names_the_sensor(robot, changes, named):
    trial = misreport(Trial(robot, may_fall=True), **changes)
    trial.controller.walk(0.4, 0, 0)
    trial.run(1.5)
    trial.sim.push(0, 1.5)  # it can walk on a reversed gyroscope, but not catch itself
    trial.run_until(lambda: trial.controller.fault, within=3)
    assert re.search(named, trial.controller.fault_reason)


@pytest.mark.parametrize(("changes", "named"), EFFORTS)
def test_one_that_starts_with_wrong_efforts_names_them_and_walks_without(
    robot, changes, named, caplog
):
    trial = misreport(Trial(robot), **changes)
    trial.controller.walk(0.4, 0, 0)
    trial.run(4)
    assert trial.mean_velocity(strides=2)[0] == pytest.approx(0.4, rel=0.05)
    assert len(re.findall(named, caplog.text)) == 1


@pytest.mark.parametrize("push", [(2.5, 0), (0, -4)])
def test_sound_sensors_are_not_blamed_for_a_fall_at_the_very_start(each_robot, push):
    trial = Trial(each_robot, {"sim.preset": "harsh"}, may_fall=True)
    trial.sim.push(*push)
    trial.run(0.4)
    assert trial.controller.fault in ("", "fall", "joint_limit")


@pytest.fixture(scope="module")
def endless_neck(tmp_path_factory):
    path, joint = tmp_path_factory.mktemp("neck") / "neck.urdf", '<joint name="neck_yaw" type='
    path.write_text(
        REFERENCE_URDF.read_text().replace(f'{joint}"revolute"', f'{joint}"continuous"')
    )
    robot = surefoot.Robot.load(path)
    assert robot.urdf.joints["neck_yaw"].kind == "continuous"
    return robot


def test_angles_that_wrap_give_the_same_walk(endless_neck):
    trials = Trial(endless_neck), Trial(endless_neck)
    misreport(trials[1], joint_positions=lambda q: q % math.tau)
    for trial in trials:
        trial.controller.walk(0.3, 0, 0)
        trial.run(1.5)
    np.testing.assert_allclose(*(each.sim.data.qpos for each in trials), atol=0.01)


def test_a_motor_that_wraps_gets_no_spring_of_its_own(endless_neck):
    """Its next reading may be a whole turn away from the one that the command answers."""
    neck = endless_neck.joint_names.index("neck_yaw")
    turn = math.tau * (np.arange(len(endless_neck.stance)) == neck)
    trial = hanging(endless_neck, joint_positions=lambda q: np.where(turn, q % math.tau, q))
    trial.sim.data.qpos[7 + neck] = -0.3
    trial.tick()
    trial.controller.arm()
    trial.run(2.1)
    assert not any(command.stiffness[neck] for command in trial.commands)
    assert trial.controller.mode == "rising"
    assert trial.sim.data.qpos[7 + neck] == pytest.approx(0, abs=0.01)


def test_samples_that_are_out_of_order_change_nothing(robot):
    trials = Trial(robot), Trial(robot)
    for trial in trials:
        trial.controller.go_to(0.4, 0, 0)
        trial.run(0.2)
    for early in ([0.003], [0.02], [0.06, 0.058, 0.056], [0.5], [None], [1e3]):
        for trial in trials:
            trial.run(0.3)
        for by in early:  # with None it is stamped zero
            late = replace(trial.last_sample, time=0.0 if by is None else trial.sim.time - by)
            assert trial.controller.tick(late) is trial.commands[-1]
    trials[0].run_until(lambda: trials[0].controller.arrived, within=5)
    trials[1].run_until(lambda: trials[1].controller.arrived, within=5)
    assert trials[0].pose == trials[1].pose
    assert abs(trials[1].pose.xy - 0.4) < 0.04


@pytest.mark.parametrize("command", ["walk", "go_to"])
def test_a_clock_that_runs_on_from_an_earlier_time_clears_the_command_with_the_odometry(
    robot, command
):
    trial, back = Trial(robot), [0.0]
    misreport(trial, time=lambda time: time - back[0])
    getattr(trial.controller, command)(0.3, 0, 0)
    trial.run(0.1)
    back[0] = 0.07
    trial.run(1.5)
    assert (trial.controller.mode, trial.controller.arrived) == ("standing", False)
    assert abs(trial.pose.xy) < 0.005


def test_a_stamp_from_the_future_is_a_fault_that_does_not_clear_itself(robot):
    trial = Trial(robot, may_fall=True)
    trial.run(0.1)
    trial.controller.tick(replace(trial.last_sample, time=0.3))
    trial.run(0.1)
    assert trial.controller.fault == "stale_sensors"


def test_a_reset_to_before_the_first_sample_counts_at_once(robot):
    trial = Trial(robot)
    trial.sim.unwrapped.time = 0.1
    trial.controller.tick(trial.sim.sense())
    trial.sim.reset()
    trial.tick()
    trial.controller.walk(0.3, 0, 0)
    trial.run(0.2)
    assert trial.controller.mode == "walking"


@given(st.lists(st.integers(0, 2000), min_size=1, max_size=40))
def test_time_never_goes_back_a_little_and_a_lone_stamp_resets_only_to_the_start(ticks):
    clock = SampleClock(0.002)
    for index, tick in enumerate(ticks):
        before, arrival = clock.time, clock.take(0.002 * tick)
        if arrival is Arrival.RESET:
            assert clock.time < before - 0.04
            run = ticks[max(index - 9, 0) : index + 1]
            assert tick <= ticks[0] or (len(run) == 10 and run == sorted(run))
        else:
            assert clock.time == max(0.002 * tick, before or 0)
