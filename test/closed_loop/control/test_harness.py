"""From a harness to a walk, and holding a pose when the controller is late or gone."""

import numpy as np
import pytest

from trial import Trial, load

WAYS = {
    "tilted": {"on": "trunk", "pitch": 0.2, "roll": 0.1, "speed": 0.3},
    "dropped": {"on": "trunk", "pitch": -0.25, "roll": -0.15, "speed": 1.0},
    "off-centre": {"ahead": -0.3, "left": 0.3, "pitch": 0.1, "speed": 0.3},
    "elastic": {"on": "trunk", "stretch": 1.5, "pitch": -0.15, "speed": 0.4},
    "slow": {"on": "trunk", "stretch": 0.3, "roll": 0.1, "speed": 0.05},
}
QUICK = {("reference", "off-centre"), ("talos", "dropped"), ("g1", "tilted"), ("g1", "elastic")}


def set_down(trial):
    """Return the modes on the way."""
    modes = [trial.controller.mode]
    trial.sim.lower()
    while trial.sim.gantry.attached:
        trial.tick()
        modes += {trial.controller.mode} - {modes[-1]}
    trial.run_until(lambda: trial.controller.mode == "standing" and trial.status.settled, within=4)
    return modes


def assert_walks(trial):
    start = trial.pose.xy
    trial.controller.walk(0.3, 0, 0)
    trial.run(2)
    assert (trial.controller.mode, abs(trial.pose.xy - start) > 0.15) == ("walking", True)


def run_unanswered(trial, duration):
    """Run the supervisor alone, as a bridge does whose stages have died."""
    supervisor = trial.controller._supervisor
    for _ in range(round(duration / trial.sim.period)):
        supervisor.admit(trial.sim.sense())
        trial.sim.command(supervisor.reflex())
        trial.sim.step(trial.sim.period)


@pytest.mark.parametrize(
    ("name", "way"),
    [
        pytest.param(
            name, way, marks=pytest.mark.slow if (name, way) in QUICK else pytest.mark.sweep
        )
        for name in ("reference", "talos", "g1")
        for way in WAYS
    ],
)
def test_from_the_gantry_to_a_walk(name, way):
    gantry = {f"sim.gantry_{key}": value for key, value in WAYS[way].items()}
    trial = Trial(load(name), gantry, may_fall=True)
    trial.controller.emergency_stop()
    trial.sim.hoist(at_once=True)
    trial.run(0.5)
    trial.controller.arm()
    trial.run(2.5)
    assert set_down(trial) in (["rising"], ["rising", "standing"])
    assert_walks(trial)


@pytest.mark.slow
def test_a_robot_that_is_lifted_holds_its_stance_and_stands_again_when_set_down(robot):
    trial = Trial(robot, {"sim.gantry_speed": 0.3}, may_fall=True)
    trial.sim.hoist()
    trial.run(2.5)
    assert (trial.controller.mode, trial.controller.fault) == ("holding", "hoisted")
    assert trial.last_sample.joint_positions == pytest.approx(robot.stance, abs=0.1)
    assert set_down(trial)[:2] == ["holding", "rising"]
    assert_walks(trial)


def test_without_its_controller_it_stands_and_is_armed_again_without_a_drop(robot):
    trial = Trial(robot, may_fall=True)
    trial.run(0.3)
    run_unanswered(trial, 0.5)
    trial.sim.push(0.1, 0)
    run_unanswered(trial, 1.5)
    assert (trial.controller.mode, trial.controller.fault) == ("holding", "watchdog")
    trial.tick()
    trial.controller.arm()
    trial.run(0.5)
    assert trial.controller.mode == "standing"
    assert np.ptp([truth.com[2] for truth in trial.truths]) < 0.01


@pytest.mark.slow
def test_the_last_command_of_a_bridge_holds_a_loaded_robot_up(each_robot):
    trial = Trial(each_robot, {"sim.payload": 0.1})
    trial.run(1.5)
    trial.sim.command(trial.controller._supervisor.will())
    trial.sim.step(8)
    assert trial.sim.truth().com == pytest.approx(trial.truths[-1].com, abs=0.03)


def test_a_fall_ends_a_hold_in_damping(robot):
    trial = Trial(robot, may_fall=True)
    trial.tick()
    run_unanswered(trial, 0.3)
    trial.sim.push(1, 0)
    run_unanswered(trial, 1.2)
    assert trial.controller.mode == "falling"
    run_unanswered(trial, 5)
    assert trial.controller.mode == "damping"
    assert trial.controller.fault_reason == "no command for 0.25 s, and then the robot fell"


def test_a_stall_is_no_fault_whatever_the_first_sample_after_it_shows(robot):
    trial = Trial(robot)
    for _ in range(3):
        trial.run(0.05)
        trial.sim.step(0.2)
        jolted = trial.sim.sense()
        jolted.joint_torques = 0.01 * jolted.joint_torques
        jolted.imu_linear_acceleration[2] = -2.0
        trial.controller.tick(jolted)
        trial.sim.step(trial.sim.period)
    trial.run(0.3)
    assert trial.controller.mode == "standing"


def test_a_limp_robot_hangs_clear_of_the_ground(each_robot):
    sim = Trial(each_robot).sim
    sim.hoist(at_once=True)
    for _ in range(200):
        sim.step(0.01)
        assert sim.truth().foot_forces.sum() == pytest.approx(0, abs=1e-6)
