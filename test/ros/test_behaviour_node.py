"""The shipped policy and a user's behaviour in the ROS 2 graph."""

import importlib
import io
import os

import pytest
from ruamel.yaml import YAML
from surefoot_msgs.msg import GaitStatus

import manual
import missions
from graphs import UNHURRIED, attached, new_namespace, nodes, place_of, running
from surefoot import simulate
from surefoot.core.errors import InputError
from surefoot_ros import CommandError
from surefoot_ros.graph import Graph
from trial import ROOT, needs

STAGES = ("state_estimator", "footstep_planner", "pattern_generator", "policy_controller")


@pytest.fixture(autouse=True)
def extras():
    needs("example-robot-data")
    needs("onnxruntime")


@pytest.mark.slow
def test_it_takes_cmd_vel_and_changes_controller_while_it_stands():
    namespace = new_namespace()
    flags = "--robot=g1", "--policy=g1", "--composed", f"--namespace={namespace}"
    settings = [f"--set={name}={value}" for name, value in UNHURRIED.items()]
    with (
        running("-m", "surefoot", "sim", *flags, *settings),
        attached(namespace) as (robot, probe),
    ):
        for learned in (True, False, True):
            robot.wait_until_standing()
            robot.use_policy(learned)
            probe.next(GaitStatus, "gait_status", lambda status, x=learned: status.learned == x)
            start = place_of(probe.after(0.5)).xy
            robot.walk(0.4, 0, 0, duration=2)
            assert abs(place_of(probe.truth()).xy - start) > 0.35
        robot.wait_until_standing()
        with pytest.raises(CommandError, match="its arms too"):
            robot.play("wave")
        robot.go_to(100, 0, 0, wait=False)
        probe.until(lambda: probe.after(0.5) and robot.mode == "walking")
        with pytest.raises(CommandError, match="stop it first"):
            robot.use_policy(False)


@pytest.mark.slow
def test_it_rises_and_walks_through_the_unitree_bridge(monkeypatch):
    pytest.importorskip("unitree_hg.msg")
    namespace, graph = new_namespace(), Graph(robot="g1", bridge="unitree", policy="g1")
    parameters = graph.parameters | {"pace.patience": 5.0, "sim.joint_damping": 0.03}
    with (
        nodes(namespace, [graph.plant], parameters),
        nodes(namespace, ["unitree_bridge"], parameters),
        nodes(namespace, [*STAGES, "telemetry"], parameters) as stages,
        attached(namespace) as (_, probe),
    ):
        missions.run_example("rehearsal", namespace, monkeypatch)
        assert probe.next(GaitStatus, "gait_status").learned
        assert 0.4 < place_of(probe.truth()).xy.real < 1
        missions.kill_and_see_holding(stages, probe)


@pytest.mark.slow
def test_the_documented_behaviour_takes_the_robot_and_gives_it_back(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(*manual.code("guides/behaviours.md", "python"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    namespace = new_namespace()
    flags = "--set=control.behaviours=mine:Freeze", "--composed", f"--namespace={namespace}"
    with running("-m", "surefoot", "sim", *flags), attached(namespace) as (robot, probe):
        robot.wait_until_standing()
        with pytest.raises(CommandError, match='did you mean "freeze"'):
            robot.switch_to("frieze")
        robot.switch_to("freeze")
        with pytest.raises(CommandError, match='the behaviour "freeze" has it'):
            robot.go_to(0.5, 0, 0)
        probe.next(GaitStatus, "gait_status", lambda status: not status.held_by)
        robot.switch_to("freeze")
        robot.switch_to("walking")  # which has to wait until the behaviour has let go
        robot.go_to(0.5, 0, 0)
        assert place_of(probe.truth()).xy == pytest.approx(0.5, abs=0.07)


@pytest.mark.slow
def test_simulate_gives_the_nodes_a_tuple_of_names_but_no_class(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "examples"), prepend=os.pathsep)
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.delenv("ROS_DOMAIN_ID")  # which the tests have claimed
    run = simulate(duration=0.5, composed=True, set={"whole_body.tasks": ("look_at:LookAt",)})
    assert not run.summary["fell"]
    YAML().dump({"name": "plain"}, written := io.StringIO())
    assert written.getvalue() == "name: plain\n"  # the nodes' file has every text in quotes
    own = importlib.import_module("look_at").LookAt
    with pytest.raises(InputError, match="name a class as module:Class"):
        simulate(duration=0.5, composed=True, set={"whole_body.tasks": (own,)})
