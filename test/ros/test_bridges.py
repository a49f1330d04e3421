"""Walking through each hardware bridge, with the simulator posing as the robot."""

import itertools
import signal
import subprocess
import sys
from contextlib import contextmanager
from time import monotonic

import numpy as np
import psutil
import pytest
from mcap.reader import make_reader
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger
from surefoot_msgs.msg import JointCommand, SafetyStatus, State

import missions
from command import PATIENCE
from graphs import STAGES, attached, has_ended, new_namespace, nodes, place_of, time_of
from morphs import Morph
from servo_robots import on_servos
from surefoot.control.safety.statics import Statics
from surefoot.robot.model.gains import holding_gains
from surefoot_ros.bridges.ros2_control import onto_motors
from surefoot_ros.conversions import header
from surefoot_ros.graph import Graph
from surefoot_ros.qos import LATCHED
from trial import Trial, load

EFFORTS = "sim/effort_controller/commands"


@contextmanager
def posing(bridge, robot, parameters=None):
    """Yield a commander, a probe, and the processes of the robot, the bridge and the stages."""
    namespace, graph = new_namespace(), Graph(robot=robot, bridge=bridge)
    parameters = graph.parameters | (parameters or {})
    with (
        nodes(namespace, [graph.plant], parameters) as plant,
        nodes(namespace, [f"{bridge}_bridge"], parameters) as gate,
        nodes(namespace, STAGES, parameters) as stages,
        attached(namespace) as (commander, probe),
    ):
        yield commander, probe, plant, gate, stages


def hang_in_silence(robot, probe, kind, topic):
    with probe.hearing(kind, topic) as commands:
        truth = probe.after(0.5)
    assert (robot.mode, commands, truth.foot_forces.sum()) == ("passive", [], 0)


def rehearse(probe, monkeypatch):
    missions.run_example("rehearsal", probe.namespace, monkeypatch)
    truth = probe.truth()
    assert not truth.fallen
    assert 0.4 < place_of(truth).xy.real < 1


@pytest.mark.slow
def test_ros2_control_with_foot_sensors_and_its_own_joint_order(monkeypatch):
    parameters = {
        "command_joints": list(load("reference").joint_names[::-1]),
        "pace.patience": 5.0,
        "sim.foot_sensors": True,
        "left_wrench_topic": "left/wrench",
        "right_wrench_topic": "right/wrench",
    }
    with posing("ros2_control", "reference", parameters) as (robot, probe, _, gate, stages):
        hang_in_silence(robot, probe, Float64MultiArray, EFFORTS)
        rehearse(probe, monkeypatch)
        missions.stand_without_stages(stages, probe)
        with probe.hearing(Float64MultiArray, EFFORTS, 10) as efforts:
            probe.until(lambda: efforts)
            assert any(efforts[-1].data)
            gate.terminate()
            probe.until(lambda: not any(efforts[-1].data))  # the controller would keep any other


@pytest.mark.slow
def test_ros2_control_with_springs_in_the_drives_and_a_long_period(monkeypatch):
    parts = ("position", "velocity", "stiffness", "damping")
    parameters = {f"{part}_topic": f"{part}_controller/commands" for part in parts}
    parameters["control.period"] = 0.007
    with posing("ros2_control", "reference", parameters) as (_, probe, *_):
        rehearse(probe, monkeypatch)
        with probe.hearing(Float64MultiArray, "sim/stiffness_controller/commands") as gains:
            probe.until(lambda: gains)
            assert min(gains[-1].data) > 0


@pytest.mark.sweep
def test_ros2_control_with_extra_joints_and_no_efforts(monkeypatch):
    with posing("ros2_control", "talos", {"_report_efforts": False}) as (_, probe, *_):
        rehearse(probe, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["hobby", "arms"])
def test_ros2_control_drives_position_controllers(kind):
    robot, positions = on_servos(kind), "sim/position_controller/commands"
    with posing("ros2_control", str(robot.path)) as (commander, probe, *_):
        hang_in_silence(commander, probe, Float64MultiArray, positions)
        commander.arm()
        commander.lower()
        commander.wait_until_standing()
        commander.walk(0.15, 0, 0, duration=3)
        truth, targets = probe.truth(), probe.next(Float64MultiArray, positions).data
        efforts = probe.node.count_publishers(EFFORTS)
    assert (truth.fallen, efforts) == (False, kind == "arms")
    assert 0.2 < place_of(truth).xy.real < 0.6
    assert list(targets) == pytest.approx(robot.stance[robot.servos.joints], abs=0.25)


@pytest.mark.slow
def test_a_rival_on_the_position_topic_of_a_mixed_robot_is_noticed():
    robot, positions = on_servos("arms"), "sim/position_controller/commands"
    theirs = Float64MultiArray(data=robot.stance[robot.servos.joints].tolist())
    with posing("ros2_control", str(robot.path)) as (commander, probe, *_):
        commander.arm()
        commander.lower()
        commander.wait_until_standing()
        with probe.speaking(Float64MultiArray, positions) as command:
            status = probe.next(
                SafetyStatus,
                "safety",
                lambda status: "another program writes" in status.reason,
                lambda: command(theirs),
                qos=LATCHED,
            )
    assert "position_controller/commands" in status.reason


@pytest.mark.slow
def test_unitree(monkeypatch):
    LowCmd = pytest.importorskip("unitree_hg.msg").LowCmd
    # With no friction at all, limp wrists whip about too fast to be caught every time.
    parameters = {"pace.patience": 5.0, "sim.joint_damping": 0.03}
    with posing("unitree", "g1", parameters) as (robot, probe, _, _, stages):
        hang_in_silence(robot, probe, LowCmd, "sim/lowcmd")
        rehearse(probe, monkeypatch)
        assert time_of(probe.next(State, "state")) == pytest.approx(time_of(probe.truth()), abs=2)
        missions.stand_without_stages(stages, probe)
        robot.emergency_stop()
        motors = probe.next(LowCmd, "sim/lowcmd", lambda sent: not sent.motor_cmd[0].kp).motor_cmd
    gains = np.array([(motor.mode, motor.kp, motor.kd, motor.tau, motor.dq) for motor in motors])
    np.testing.assert_array_equal(gains, [(1, 0, 8, 0, 0)] * 29 + [(0, 0, 0, 0, 0)] * 6)


@contextmanager
def driving(robot, parameters=None):
    """The test plays the driver of a real robot, which is armed. `sample` sends its readings."""
    namespace, names = new_namespace(), list(robot.joint_names)
    wiring = {"command_joints": names, "safety.silence_timeout": 3.0} | (parameters or {})
    clock = f"ros2_control_bridge:/clock:=/{namespace}/clock"
    others = ["recorder"] * ("record" in wiring) + list(STAGES)
    with (
        nodes(namespace, ["ros2_control_bridge", *others], wiring, remap=clock) as process,
        attached(namespace, real=True) as (commander, probe),
        probe.speaking(Imu, "imu_sensor_broadcaster/imu") as say_imu,
        probe.speaking(JointState, "joint_states") as say_joints,
        probe.hearing(JointCommand, f"/real/{namespace}/joint_command", 100) as answers,
        probe.hearing(Float64MultiArray, "effort_controller/commands", 1000) as efforts,
    ):
        times = itertools.count(1.8e9, 0.002)
        standing = Statics(robot).torques(robot.stance, np.zeros(2)).tolist()

        def sample(frozen=False, moved=0.0, imu_lives=True, heard=answers):
            heard.clear()
            imu = Imu(header=header(time := next(times), robot.imu_link))
            imu.linear_acceleration.z = 9.81 if frozen else 9.81 + time % 0.01
            still = {"position": (robot.stance + moved).tolist(), "velocity": [0.0] * len(names)}
            if imu_lives:
                say_imu(imu)
            say_joints(JointState(header=imu.header, name=names, effort=standing, **still))
            deadline = monotonic() + 1
            probe.until(lambda: heard or monotonic() > deadline)
            return heard

        probe.until(sample)
        assert probe.call(Trigger, f"/real/{namespace}/arm", Trigger.Request()).success
        yield commander, probe, process, sample, efforts


def assert_springs(robot, sample, efforts, **how):
    """A sample may have two answers, so on a busy machine those to earlier ones queue up."""
    at_rest = [sample(heard=efforts, **how)[-1].data for _ in range(40)][-1]
    expected = pytest.approx(0.01 * holding_gains(robot).stiffness, abs=1e-6)
    for _ in range(400):
        pull = np.subtract(at_rest, sample(moved=0.01, heard=efforts, **how)[-1].data)
        if pull == expected:
            break
    assert pull == expected


@pytest.mark.essential
@pytest.mark.slow
def test_a_driver_that_freezes_or_falls_silent_is_noticed(robot, tmp_path):
    with driving(robot, {"record": tmp_path}) as (commander, probe, _, sample, efforts):
        for _ in range(130):
            sample(frozen=True)
        probe.until(lambda: commander.fault_reason)
        assert commander.fault_reason == "the IMU's readings are frozen"
        assert_springs(robot, sample, efforts, frozen=True, imu_lives=False)
        probe.until(lambda: not any(efforts[-1].data) and commander.mode == "damping")
    with next(tmp_path.glob("*.mcap")).open("rb") as log:
        statistics = make_reader(log).get_summary().statistics
    assert 0 < statistics.message_end_time - statistics.message_start_time < 5e9


@pytest.mark.slow
def test_in_simulated_time_neither_a_pause_nor_a_noiseless_imu_is_a_fault_but_silence_is(robot):
    with driving(robot, {"use_sim_time": True, "safety.silence_timeout": 2.0}) as driven:
        commander, probe, _, sample, efforts = driven
        with probe.speaking(Clock, "clock") as tick:

            def step():
                now = probe.until(lambda: sample(frozen=True))[-1].stamp
                tick(Clock(clock=now))
                return now

            for _ in range(140):
                now = step()
            paused_at = monotonic()
            probe.until(lambda: monotonic() > paused_at + 3)
            assert any(efforts[-1].data)
            step()
            assert commander.fault_reason == ""
            now.sec += 3
            probe.until(lambda: commander.fault_reason, lambda: tick(Clock(clock=now)))
        assert commander.fault_reason == "no new sample for 2 s"


@pytest.mark.slow
def test_the_clock_of_another_simulator_disables_no_watchdog(robot):
    with driving(robot, {"use_sim_time": True, "safety.silence_timeout": 2.0}) as driven:
        commander, probe, _, sample, _ = driven
        with probe.speaking(Clock, "clock") as tick:
            for _ in range(20):
                tick(Clock(clock=header(12.0).stamp))
                sample()
            probe.until(lambda: commander.fault_reason)
        assert commander.fault_reason == "no new sample for 2 s"


@pytest.mark.slow
def test_the_link_holds_a_standing_robot_after_its_bridge_until_told_to_end(robot):
    with driving(robot) as (_, probe, process, sample, efforts):
        for _ in range(30):
            sample()
        (link,) = process.children()
        process.send_signal(signal.SIGINT)
        probe.until(lambda: sample(heard=efforts) and efforts[-1].layout.dim)
        process.wait(PATIENCE)
        assert_springs(robot, sample, efforts)
        link.terminate()
        probe.until(lambda: not any(efforts[-1].data))
        probe.until(lambda: has_ended(link))


@pytest.mark.slow
def test_a_bridge_whose_link_dies_ends_and_says_so(robot):
    command = [sys.executable, "-m", "surefoot_ros", "ros2_control_bridge", "--ros-args"]
    command += ["-r", f"__ns:=/{new_namespace()}", "-p", f"command_joints:={[*robot.joint_names]}"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as bridge:
        assert any(line.endswith("active\n") for line in bridge.stderr)
        (link,) = bridge.children()
        link.kill()
        assert bridge.wait(PATIENCE) == 1
        assert "the process of the link to the robot ended" in bridge.stderr.read()


@pytest.mark.slow
def test_one_motor_drives_both_joints_of_a_rolling_knee(tmp_path):
    robot = Morph().with_rolling_knees(tagged=True).load(tmp_path)
    motors = [joint for joint, name in enumerate(robot.joint_names) if "knee_2" not in name]
    trial = Trial(robot)
    send = trial.sim.command

    def send_to_motors(command):
        command.torque = onto_motors(command.torque, robot.gears, motors)
        followers = [gear.follower for gear in robot.gears]
        command.stiffness[followers] = command.damping[followers] = 0
        send(command)

    trial.sim.command = send_to_motors
    trial.controller.walk(0.3, 0, 0)
    trial.run(3)
    assert trial.sim.data.actuator_force[robot.gears[0].follower] == 0
    assert trial.pose.xy.real > 0.5
