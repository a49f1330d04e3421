"""Walking through each hardware bridge, with the simulator posing as the robot."""

from contextlib import contextmanager

import numpy as np
import pytest
from std_msgs.msg import Float64MultiArray

import missions
from graphs import STAGES, attached, new_namespace, nodes, place_of
from surefoot_ros.graph import Graph
from trial import load

EFFORTS = "effort_controller/commands"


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


@pytest.mark.essential
def test_ros2_control_with_foot_sensors_and_its_own_joint_order(monkeypatch):
    parameters = {
        "command_joints": list(load("reference").joint_names[::-1]),
        "sim.foot_sensors": True,
        "left_wrench_topic": "left/wrench",
        "right_wrench_topic": "right/wrench",
    }
    with posing("ros2_control", "reference", parameters) as (robot, probe, _, gate, _):
        hang_in_silence(robot, probe, Float64MultiArray, EFFORTS)
        rehearse(probe, monkeypatch)
        with probe.hearing(Float64MultiArray, EFFORTS, 10) as efforts:
            probe.until(lambda: efforts)
            assert max(map(abs, efforts[-1].data)) > 10
            gate.terminate()
            probe.until(lambda: not any(efforts[-1].data))  # the controller would keep any other


def test_ros2_control_with_extra_joints_and_no_efforts(monkeypatch):
    parameters = {"report_efforts": False, "pace.patience": 5.0}
    with posing("ros2_control", "talos", parameters) as (robot, probe, _, _, stages):
        rehearse(probe, monkeypatch)
        stages.kill()
        assert probe.truth(lambda truth: truth.fallen)
        assert robot.fault == "no command for 0.015 s"


def test_unitree(monkeypatch):
    LowCmd = pytest.importorskip("unitree_hg.msg").LowCmd
    with posing("unitree", "g1", {"silence_timeout": 5.0}) as (robot, probe, plant, _, _):
        hang_in_silence(robot, probe, LowCmd, "lowcmd")
        rehearse(probe, monkeypatch)
        plant.kill()
        probe.until(lambda: robot.mode == "damping")
        assert robot.fault == "no new sample for 5 s"
        motors = probe.next(LowCmd, "lowcmd", lambda cmd: cmd.motor_cmd[0].tau == 0).motor_cmd
    gains = np.array([(motor.mode, motor.kp, motor.kd, motor.tau, motor.dq) for motor in motors])
    np.testing.assert_array_equal(gains, [(1, 0, 8, 0, 0)] * 29 + [(0, 0, 0, 0, 0)] * 6)
