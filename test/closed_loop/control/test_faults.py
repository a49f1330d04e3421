"""The modes and the faults, in closed loop."""

import math
import re
from dataclasses import replace

import mujoco
import numpy as np
import pytest

import surefoot
from surefoot.control.supervisor import Supervisor
from surefoot.control.whole_body.qp import SolveError
from surefoot.core.signals import Fault
from trial import WATCHDOG_TIME, Trial


def walking(robot, settings=None):
    trial = Trial(robot, settings, may_fall=True)
    trial.controller.walk(0.3, 0, 0)
    trial.run(1.2)
    assert trial.controller.mode == "walking"
    return trial


def assert_damping(command):
    assert not np.any([command.torque, command.stiffness, command.velocity])
    assert (command.damping > 0).all()


def assert_holding(command):
    assert (command.stiffness > 0).all()
    assert command.torque.any()
    assert not command.velocity.any()


def set_back_on_its_feet(trial):
    """Return the motors' torques on the way."""
    trial.sim.hoist()
    trial.run(4)
    trial.controller.arm()
    torques = []
    for tick in range(2500):
        if tick == 1100:
            assert trial.controller.mode == "rising"
            trial.sim.lower()
        trial.tick()
        assert tick > 0 or trial.commands[-1].stiffness.max() < 0.1  # the gains ramp in
        torques.append(trial.sim.data.actuator_force.copy())
    trial.run_until(lambda: not trial.sim.gantry.attached, within=2)
    assert (trial.controller.mode, trial.sim.gantry.attached) == ("standing", False)
    return np.array(torques)


def test_rearmed_after_a_fall_it_stands_and_the_old_plan_is_gone(each_robot):
    trial = walking(each_robot)
    trial.sim.push(3, 0)
    trial.run_until(lambda: trial.controller.fault_reason, within=0.5)
    # So hard a push may drive a joint through its stop first.
    assert re.fullmatch("the robot fell|.* past its limit", trial.controller.fault_reason)
    assert not trial.truths[-1].fallen
    trial.controller.walk(0.3, 0, 0)
    trial.run_until_limp()
    assert_damping(trial.commands[-1])
    assert trial.truths[-1].com[2] > 0  # it lies on the ground, not in it
    with pytest.raises(surefoot.InputError, match="not upright"):
        trial.controller.arm()

    torques = set_back_on_its_feet(trial) / each_robot.torque_limits
    assert abs(np.diff(torques, axis=0)).max() < 0.15
    trial.run_until(lambda: trial.status.settled, within=2)
    assert trial.status.step_count == 0
    start = trial.pose
    trial.controller.walk(0.3, 0, 0)
    trial.run(2)
    assert abs(trial.pose.xy - start.xy) > 0.15


def test_hoisted_while_walking_it_stops_stepping(each_robot):
    trial = walking(each_robot)
    trial.sim.hoist()
    trial.run_until(lambda: trial.controller.fault_reason, within=0.3)
    assert trial.controller.fault_reason == "the feet no longer bear the robot"
    trial.run(3)
    assert abs(trial.sim.data.qvel[6:]).max() < 0.5


def test_the_odometry_of_a_hanging_robot_stays_put(robot):
    trial = walking(robot)
    trial.sim.hoist()
    trial.run(1)
    before = trial.states[-1].com
    for _ in range(2000):
        sensors = trial.sim.sense()
        sensors.imu_linear_acceleration[0] += 0.2  # a bias, which alone would make 1.6 m
        trial.sim.command(trial.controller.tick(sensors))
        trial.sim.step(trial.sim.period)
    assert abs(trial.last_tick.state.com - before) < 0.2


def test_a_joint_just_past_its_limit_is_brought_back_but_one_far_past_is_a_fault(robot):
    joint = robot.joint_names.index("neck_yaw")
    limit = robot.model.upperPositionLimit[7 + joint]
    for excess, fault in ((0.05, ""), (0.3, "neck_yaw is 0.30 rad past its limit")):
        trial = Trial(robot, may_fall=True)
        trial.sim.model.jnt_limited[1 + joint] = False  # so that only the controller can do it
        trial.sim.data.qpos[7 + joint] = limit + excess
        mujoco.mj_forward(trial.sim.model, trial.sim.data)
        trial.run(0.3)
        assert trial.controller.fault_reason == fault
        assert (trial.sim.data.qpos[7 + joint] < limit) == (not fault)
        assert not any(command.fallback for command in trial.commands)


def test_a_failed_solve_has_a_fallback_and_a_run_of_them_is_a_fault(robot, caplog):
    def infeasible(qp):
        raise SolveError("infeasible")

    trial = walking(robot)
    whole_body = trial.controller._whole_body.controller
    solver, whole_body._solver = whole_body._solver, infeasible
    trial.run(0.02)
    assert trial.commands[-1].fallback == "infeasible; holding the last command"
    assert "infeasible" in caplog.text
    whole_body._solver = solver
    trial.run(1)
    assert trial.controller.mode == "walking"
    whole_body._solver = infeasible
    trial.run(0.11)
    assert "QP keeps failing: infeasible" in trial.controller.fault_reason
    assert_holding(trial.commands[-1])


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"imu_angular_velocity": [0, math.nan, 0]}, "imu_angular_velocity: should be finite"),
        ({"joint_velocities": np.full(28, 1e200)}, "joint_velocities: should be finite"),
        ({"imu_orientation": np.zeros(4)}, "unit quaternion"),
        ({"time": math.inf}, "time: should be finite"),
        ({"time": 0.4}, "no new sample for 0.302 s"),
    ],
)
def test_a_bad_or_late_sample_is_a_fault_that_latches(robot, change, fault):
    trial = Trial(robot, may_fall=True)
    trial.run(0.1)
    assert_holding(trial.controller.tick(replace(trial.sim.sense(), **change)))
    trial.sim.unwrapped.time = 0.402 if "time" in change else trial.sim.time
    assert_holding(trial.controller.tick(trial.sim.sense()))
    assert fault in trial.controller.fault_reason


def test_a_sample_that_is_stuck_is_borne_briefly(robot):
    trial = Trial(robot)
    trial.run(0.1)
    sensors = trial.sim.sense()
    commands = [trial.controller.tick(sensors) for _ in range(130)]
    np.testing.assert_array_equal(commands[120].torque, commands[0].torque)
    assert (trial.controller.mode, trial.controller.fault) == ("holding", "stale_sensors")


@pytest.mark.parametrize("change", [{"joint_positions": [0.0] * 3}, {"foot_wrenches": np.zeros(6)}])
def test_a_sample_of_the_wrong_size_is_refused_and_leaves_no_trace(robot, change):
    trial, control = Trial(robot), Trial(robot)
    sample = replace(Trial(robot).sim.sense(), **change)
    trial.run(0.1)
    with pytest.raises(surefoot.InputError, match=f"{next(iter(change))}: needs shape"):
        trial.controller.tick(sample)
    trial.run(0.1)
    control.run(0.2)
    np.testing.assert_array_equal(trial.commands[-1].torque, control.commands[-1].torque)


@pytest.mark.parametrize("fallen", [False, True])
def test_when_time_goes_back_it_starts_anew(robot, fallen):
    trial = walking(robot)
    trial.sim.push(3 * fallen, 0)
    trial.run(0.7)
    assert bool(trial.controller.fault_reason) == fallen
    trial.sim.reset()
    trial.truths = [trial.sim.truth()]
    trial.run(1)
    assert (trial.controller.mode, trial.status.step_count) == ("standing", 0)
    trial.controller.go_to(0.2, 0, 0)
    trial.run_until(lambda: trial.controller.arrived, within=6)
    assert abs(trial.pose.xy - 0.2) < 0.04


def test_an_emergency_stop_outlasts_even_that(robot):
    trial = walking(robot)
    trial.controller.emergency_stop()
    trial.sim.reset()
    trial.tick()
    assert_damping(trial.commands[-1])


def test_a_walk_bears_lost_samples(robot):
    trial = Trial(robot, {"sim.drop_rate": 0.1})
    trial.controller.walk(0.4, 0, 0)
    trial.run(5)
    assert sum(command is None for command in trial.commands) == pytest.approx(250, rel=0.2)
    assert trial.mean_velocity(strides=2)[0] == pytest.approx(0.4, rel=0.05)


def test_the_watchdog_counts_from_the_last_command(robot, config):
    trial, supervisor = Trial(robot), Supervisor(robot, config, standing=True)
    for tick in range(140):
        supervisor.admit(trial.sim.sense())
        trial.tick()
        if tick <= 5:
            supervisor.filter(trial.commands[-1])
    assert supervisor.status.fault is Fault.WATCHDOG
    assert supervisor.status.time == pytest.approx(
        trial.commands[5].time + WATCHDOG_TIME, abs=0.003
    )
