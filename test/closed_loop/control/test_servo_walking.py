"""Walking on position servos, which report nothing but their angles."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

import surefoot
from servo_robots import on_servos, robot_file
from surefoot.cli import main
from surefoot.control.behaviours.reflexes import Rising
from surefoot.control.safety.statics import Statics
from surefoot.control.supervisor import Supervisor
from surefoot.control.tick import Tick
from surefoot.core.signals import Fault, JointCommand, sensors_at_rest
from surefoot.robot.config import Config
from trial import Trial, needs, simulator

FIELD = {"sim.preset": "field"}
SPEEDS = {"stiff": 0.5, "hobby": 0.2, "arms": 0.5, "ankles": 0.4}


def walk(trial, speed):
    trial.controller.walk(speed, 0, 0)
    trial.run(3)
    start = trial.truths[-1].com
    trial.run(3)  # by the CoM, since at a low rate a step takes longer than its time
    assert (trial.truths[-1].com - start)[0] / 3 == pytest.approx(speed, rel=0.1)
    trial.stop_and_stand()


def test_a_simulated_servo_heeds_only_its_target_and_gives_by_its_load():
    robot = on_servos("hobby")
    sim, knee = simulator(robot, angle_noise=0), robot.legs[0].knees[0]
    command = JointCommand.springs(0.0, robot.stance, 0.0, 0.0)
    sim.command(replace(command, torque=robot.torque_limits))
    sim.step(1.0)
    sample, torque = sim.sense(), sim.unwrapped.torques[knee]
    counts = sample.joint_positions * 4096 / (2 * np.pi)
    assert (len(sample.joint_velocities), len(sample.joint_torques)) == (0, 0)
    assert counts == pytest.approx(counts.round())
    sag = robot.stance[knee] - sample.joint_positions[knee]
    assert abs(torque) > 0.3
    assert sag == pytest.approx(torque / robot.servos.stiffness[knee], abs=0.002)


def test_a_simulated_servo_goes_no_faster_than_its_voltage_allows():
    robot = on_servos("hobby")
    sim, joint, speeds = simulator(robot), robot.arms[0][0], []
    sim.hoist(at_once=True)
    target = robot.stance.copy()
    target[joint] -= 1.5
    sim.command(JointCommand.springs(0.0, target, 0.0, 0.0))
    for _ in range(100):
        sim.step(0.002)
        speeds.append(-sim.unwrapped.sense().joint_velocities[joint])
    assert 0.9 < max(speeds) / (0.9625 * 12 / 2.19) < 1.02


@pytest.mark.parametrize(("kind", "stiffness"), [("hobby", 0.7), ("stiff", 1.3)])
def test_it_walks_in_the_field_with_a_wrong_stiffness_and_lost_samples(kind, stiffness):
    flaws = FIELD | {"sim.servo_stiffness": stiffness, "sim.drop_rate": 0.1}
    walk(Trial(on_servos(kind), flaws), SPEEDS[kind])


def test_slow_servos_lower_the_top_speed_to_one_that_they_can_walk(tmp_path):
    limits = 'limits:\n  "*": {effort: 6, velocity: 2.5}'
    robot = surefoot.Robot.load(robot_file(tmp_path, '"*": {mode: position}', 4, limits))
    top, usual = (Config.for_robot(it).planner.max_forward for it in (robot, on_servos("hobby")))
    assert top < 0.7 * usual
    walk(Trial(robot, FIELD), top)
    with pytest.raises(AssertionError):
        walk(Trial(robot, FIELD | {"planner.max_forward": usual}), usual)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("arms", {}),
        ("ankles", {}),
        ("hobby", {"control.period": 0.02}),
        ("hobby", {"control.period": 0.004}),
        ("stiff", {"control.period": 0.02}),
        ("hobby", {"sim.servo_feedback": True, "sim.foot_sensors": True}),
        ("stiff", {"sim.servo_feedback": True, "sim.servo_stiffness": 4}),
    ],
)
def test_it_walks_with_mixed_motors_at_other_rates_and_with_more_sensors(kind, settings):
    walk(Trial(on_servos(kind), settings), SPEEDS[kind])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["hobby", "stiff"])
def test_it_walks_on_rigid_ground_with_an_accelerometer_that_each_target_jolts(kind):
    needs("pybullet")
    trial = Trial(on_servos(kind), {"sim.plant": "pybullet"})
    trial.controller.walk(SPEEDS[kind], 0, 0)
    trial.run(6)
    assert trial.mean_velocity(4)[0] == pytest.approx(SPEEDS[kind], rel=0.1)


@pytest.mark.slow
def test_the_benchmark_tells_a_pass_from_a_failure(bench):
    flags = f"servos {on_servos('hobby').path} --seeds 1 --duration 4 --jobs 1 --json --only"
    (sound,) = bench(f"{flags} forward goal")["robots"].values()
    (limp,) = bench(f"{flags} forward --set sim.servo_stiffness=0.1", 1)["robots"].values()
    assert [each["passed"] for each in sound["trials"].values()] == [1, 1]
    assert limp["trials"]["forward"]["passed"] == 0


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "push"), [("hobby", 0.3), ("stiff", 0.4)])
def test_drawing_the_model_after_the_robot_catches_a_push(kind, push):
    def survives(settings):
        trial = Trial(on_servos(kind), settings, may_fall=True)
        trial.run(0.3)
        trial.sim.push(-1.5 * push, 0)
        trial.run(3)
        return not trial.truths[-1].fallen and not trial.controller.fault

    assert survives({})
    assert not survives({"balance.virtual_damping": 0, "balance.virtual_pull": 0})


@pytest.mark.parametrize("kind", ["hobby", "stiff"])
def test_an_emergency_stop_freezes_the_servos_and_a_fall_makes_them_yield(kind):
    trial = Trial(robot := on_servos(kind), may_fall=True)
    trial.run(0.5)
    trial.controller.emergency_stop()
    trial.run(1.5)
    frozen = trial.commands[-1].position
    assert frozen == pytest.approx(robot.stance, abs=0.03)
    assert not trial.truths[-1].fallen
    trial.sim.push(1.5, 0)
    trial.run(2)
    assert trial.truths[-1].fallen
    assert trial.commands[-1].position == pytest.approx(trial.last_sample.joint_positions)


@pytest.mark.parametrize("kind", ["hobby", "stiff"])
def test_arming_on_its_feet_and_bad_samples_move_no_target_abruptly(kind):
    trial = Trial(on_servos(kind), may_fall=True)
    trial.run(0.5)
    trial.controller.emergency_stop()
    trial.run(0.5)
    since = len(trial.commands)
    trial.controller.arm()
    trial.run_until(lambda: trial.controller.mode == "standing", within=4)
    trial.run(0.5)
    spoilt = replace(trial.last_sample, joint_positions=np.nan * trial.last_sample.joint_positions)
    held = trial.controller.tick(spoilt)
    targets = [command.position for command in (*trial.commands[since - 1 :], held)]
    assert (trial.controller.mode, trial.truths[-1].fallen) == ("holding", False)
    assert abs(np.diff(targets, axis=0)).max() < 0.04


@pytest.mark.slow
def test_hobby_servos_tell_a_hoist_and_the_robot_stands_again():
    trial = Trial(on_servos("hobby"), FIELD, may_fall=True)
    trial.run(0.5)
    trial.sim.hoist()
    trial.run_until(lambda: trial.controller.fault == "hoisted", within=4)
    trial.run(3)
    trial.sim.lower()
    trial.run_until(lambda: trial.controller.mode == "standing", within=8)
    trial.run(2)
    assert not trial.truths[-1].fallen


@pytest.mark.slow
def test_it_waves_while_it_walks():
    trial = Trial(robot := on_servos("hobby"))
    trial.controller.walk(0.1, 0, 0)
    trial.controller.play(trial.controller.rehearse("wave", cycles=1, duration=2))
    trial.run_until(lambda: not trial.controller.gesturing, within=10)
    arms = [truth.configuration[7:][np.hstack(robot.arms)] for truth in trial.truths]
    assert np.ptp(arms, axis=0).max() > 1
    assert trial.pose.xy.real > 0.2


@pytest.mark.slow
def test_identify_finds_the_servos_stiffness_and_delay(tmp_path, capsys):
    robot = on_servos("hobby")
    flaws = {"sim.servo_stiffness": 0.7, "sim.latency": 0.008, "sim.mass_scale": 1}
    surefoot.simulate(robot.path, velocity=(0.15, 0, 0), duration=8, out=tmp_path, set=flaws)
    assert main(["identify", str(tmp_path / "log.mcap"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    fitted, knee = surefoot.Robot.load(result["robot_file"]), robot.legs[0].knees[0]
    assert fitted.servos.stiffness[knee] == pytest.approx(0.7 * robot.servos.stiffness[knee], 0.1)
    assert fitted.dry_friction[knee] == pytest.approx(0.104, abs=0.06)
    assert result["found"]["latency"] == pytest.approx(0.018, abs=0.004)
    assert main(["walk", "--scenario", result["scenario"], "--out", str(tmp_path / "twin")]) == 0


def test_no_servo_is_sent_to_a_pose_that_it_was_never_seen_in():
    robot = on_servos("hobby")
    supervisor = Supervisor(robot, Config.for_robot(robot), standing=False)
    supervisor.trip(Fault.EMERGENCY_STOP, "emergency stop")
    assert not supervisor.can_command
    supervisor.admit(sensors_at_rest(sitting := robot.stance / 2))
    assert supervisor.can_command
    assert supervisor.reflex().position == pytest.approx(sitting)


def test_a_servo_is_not_sent_after_a_glitch_of_its_encoder():
    trial = Trial(robot := on_servos("hobby"))
    trial.run(0.1)
    sample, glitch = trial.sim.sense(), np.zeros(len(robot.stance))
    glitch[robot.legs[0].knees] = -2.0
    command = trial.controller.tick(replace(sample, joint_positions=robot.stance + glitch))
    assert trial.controller.fault == "joint_limit"
    assert command.position == pytest.approx(robot.stance, abs=0.02)


def test_a_stop_is_blamed_on_the_leg_that_passed_it_and_not_on_a_knocked_arm():
    trial = Trial(robot := on_servos("hobby"))
    trial.run(0.1)
    positions, knee, arm = robot.stance.copy(), robot.legs[0].knees[0], robot.arms[0][0]
    positions[[knee, arm]] = robot.stops[1][[knee, arm]] + (0.3, 0.6)
    trial.controller.tick(replace(trial.sim.sense(), joint_positions=positions))
    assert trial.controller.fault_reason.startswith(robot.joint_names[knee])


def test_an_arm_past_its_stop_keeps_the_robot_from_being_armed():
    trial = Trial(robot := on_servos("hobby"), may_fall=True)
    trial.run(0.2)
    trial.controller.emergency_stop()
    positions, arm = robot.stance.copy(), robot.arms[0][0]
    positions[arm] = robot.stops[1][arm] + 0.6
    trial.controller.tick(replace(trial.sim.sense(), joint_positions=positions))
    with pytest.raises(surefoot.InputError, match=robot.joint_names[arm]):
        trial.controller.arm()


def test_a_small_robots_swing_stays_stable_at_a_low_rate():
    config = Config.for_robot(on_servos("hobby"), {"control.period": 0.02})
    assert config.whole_body.swing_bandwidth * 0.02 == pytest.approx(0.6)


@pytest.mark.parametrize("period", [0.005, 0.02])
def test_the_rise_takes_its_time_at_any_rate(period):
    robot = on_servos("hobby")
    config = Config.for_robot(robot, {"control.period": period})
    rising = Rising(robot, config, Statics(robot))
    ticks = next(n for n in itertools.count() if rising.update(Tick(n * period)) and rising.done)
    assert ticks * period == pytest.approx(config.safety.rise_time, abs=1.5 * period)


@pytest.mark.slow
def test_a_missed_footfall_locks_no_foot_out_of_the_odometry(tmp_path):
    needs("example-robot-data")
    urdf = "package://example-robot-data/robots/icub_description/robots/icub_reduced.urdf"
    (path := tmp_path / "icub.yaml").write_text(
        f'urdf: {urdf}\nactuators: {{"*": {{mode: position}}}}'
    )
    trial = Trial(surefoot.Robot.load(path), FIELD | {"sim.servo_stiffness": 1.3}, 701)
    trial.controller.walk(trial.config.planner.max_forward, 0, 0)
    trial.run(7)
    assert np.mean([not any(state.contact) for state in trial.states]) < 0.02


@pytest.mark.slow
def test_each_step_is_aimed_level_though_the_odometry_sinks_into_soft_ground():
    trial, rises, down = Trial(on_servos("stiff"), FIELD | {"sim.sole_sink": 0.004}), [], True
    trial.controller.walk(0.5, 0, 0)
    while trial.sim.time < 5:
        trial.tick()
        target, was_down = trial.last_tick.target, down
        if (down := all(target.contact)) and not was_down:
            rises.append(abs(target.feet[0].z - target.feet[1].z))
    assert np.median(rises) < 1e-4


@pytest.mark.slow
def test_stiff_legs_that_yield_sag_three_times_as_far_under_an_unknown_weight():
    def height(give, mass):
        settings = {"whole_body.servo_give": give, "sim.mass_scale": mass}
        trial = Trial(on_servos("stiff"), settings)
        trial.run(1.5)
        return trial.truths[-1].com[2] - trial.truths[-1].feet[0].z

    soft, stiff = (height(give, 1.0) - height(give, 1.3) for give in (0.06, 0.0))
    assert soft == pytest.approx(3 * stiff, rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize("latency", [0.0, 0.02])
def test_stiff_servos_walk_with_another_delay_than_is_assumed(latency):
    walk(Trial(on_servos("stiff"), FIELD | {"sim.bus_delay": 0, "sim.latency": latency}), 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("stiffness", [0.7, 1.3])
def test_it_walks_at_the_same_height_whatever_the_true_stiffness_is(stiffness):
    def knee(stiffness):
        trial = Trial(robot := on_servos("hobby"), {"sim.servo_stiffness": stiffness})
        trial.controller.walk(0.1, 0, 0)
        trial.run(5)
        knees = [7 + leg.knees[0] for leg in robot.legs]
        return np.mean([truth.configuration[knees] for truth in trial.truths[-200:]])

    assert knee(stiffness) == pytest.approx(knee(1.0), abs=0.003)


@pytest.mark.slow
def test_narrow_soles_on_soft_ground_step_on_the_spot(tmp_path):
    feet = "".join(
        f"  {side}: {{link: {sole.link}, xyz: {sole.pose[:3, 3].tolist()}, size: [0.22, 0.08]}}\n"
        for side, sole in zip(("left", "right"), on_servos("stiff").soles, strict=True)
    )
    robot = surefoot.Robot.load(robot_file(tmp_path, '"*": {mode: position}', 75, f"feet:\n{feet}"))
    soft = {"sim.sole_sink": 0.004, "sim.foot_shapes": False, "gait.step_in_place": True}
    for seed in range(3):
        trial = Trial(robot, FIELD | soft, seed)
        trial.controller.walk(0, 0, 0)
        trial.run(6)
        assert abs(trial.mean_velocity(3.5)[1]) < 0.02
