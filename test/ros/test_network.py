"""Who can reach a real robot. Whatever is open runs only between two network namespaces."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from command import PATIENCE, run
from graphs import STAGES, nodes
from hosts import two_hosts
from surefoot.core.errors import InputError
from surefoot_ros import Commander, CommandError, cyclone
from surefoot_ros.cyclone import with_loopback
from surefoot_ros.network import localhost
from surefoot_ros.placement import place
from trial import ROOT


@pytest.fixture
def hosts():
    with two_hosts() as both:
        yield both


@contextmanager
def peer(start, *arguments):
    """Start one of peers.py, and yield a function that waits for what it found."""
    command = [*start, sys.executable, ROOT / "test/ros/peers.py", *arguments]
    paths = os.pathsep.join(
        [str(ROOT / "test/support"), *filter(None, [os.environ.get("PYTHONPATH")])]
    )
    environment = os.environ | {"PYTHONPATH": paths}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield lambda: json.loads(process.communicate(timeout=PATIENCE)[0].splitlines()[-1])
        finally:
            process.kill()


def real_bridge(start, namespace, robot, **parameters):
    parameters["command_joints"] = list(robot.joint_names)
    return nodes(namespace, ["ros2_control_bridge"], parameters, start)


@pytest.mark.essential
@pytest.mark.slow
def test_only_this_computer_reaches_a_real_robot_but_the_link_is_open(hosts, robot):
    """Both sides even know each other's address. The robot "open" is the control."""
    here, there = hosts
    knowing_there = [*here.enter, f"ROS_STATIC_PEERS={there.address}"]
    knowing_here = [*there.enter, f"ROS_STATIC_PEERS={here.address}"]
    with (
        real_bridge(knowing_there, "shut", robot),
        real_bridge(knowing_there, "open", robot, localhost=False),
        peer(knowing_here, "robot_and_stranger") as stranger,
        peer(here.enter, "operator") as operator,
    ):
        near, far = operator(), stranger()
    assert near["fault"] == "emergency_stop"
    assert "read-only" in near["parameter"]
    assert far["stopped"]
    link = ["effort_controller/commands", "imu_sensor_broadcaster/imu", "joint_states"]
    assert far["names"] == [f"/shut/{topic}" for topic in link]


@pytest.mark.slow
@pytest.mark.parametrize("computer", [0, pytest.param(1, marks=pytest.mark.sweep)])
def test_a_rehearsal_and_its_script_cannot_reach_even_an_opened_robot(hosts, robot, computer):
    start = hosts[computer].enter
    parameters = {"simulated": True}
    with (
        real_bridge(hosts[0].enter, "", robot, localhost=False),
        nodes("", ["sim_ros2_control"], parameters, start),
        nodes("", ["ros2_control_bridge", *STAGES], parameters, start),
    ):
        rehearsal = [*start, sys.executable, ROOT / "examples/rehearsal.py"]
        printed = subprocess.run(rehearsal, capture_output=True, text=True, check=True).stdout
        x = float(printed.partition("standing at x ")[2].partition(",")[0])
        assert 0.3 < x < 1.5  # the walk is 0.6 m long, from wherever the gantry left the odometry
        with peer(start, "script", "plain") as modes:
            assert modes() == ["damping", "passive"]
        with peer(start, "script", "real") as modes:  # the control
            assert modes() == ["damping", "damping"]


def test_nothing_simulated_may_take_the_real_namespace(capsys):
    with pytest.raises(CommandError, match="real=True"):
        Commander("real/robot_1")
    status, _, errors = run(capsys, "sim", "--namespace", "real")
    assert status == 2
    assert "/real is kept for real robots" in errors
    for names, words in [
        (["sim_bridge"], ["-r", "__ns:=/real"]),
        (["sim_unitree", "unitree_bridge"], []),
    ]:
        with pytest.raises(InputError, match="a simulator cannot be among a real robot's nodes"):
            place(names, ["--ros-args", *words])


@pytest.mark.parametrize(
    ("name", "words", "namespace", "confined"),
    [
        ("unitree_bridge", "", "/real", True),
        ("unitree_bridge", "-r __ns:=/lab/g1", "/real/lab/g1", True),
        ("unitree_bridge", "-r unitree_bridge:__ns:=/really", "/real/really", True),
        ("unitree_bridge", "-r __ns:=/real/g1 -p localhost:=off", "/real/g1", False),
        ("unitree_bridge", "-r __ns:=/g1 -p simulated:=True", "/g1", False),
        ("unitree_bridge", "-p simulated:=true -p simulated:=false", "/real", True),
        ("state_estimator", "-r __ns:=/real", "/real", True),
        ("state_estimator", "-r __ns:=/really", "/really", False),
    ],
)
def test_a_process_is_placed_by_its_arguments(name, words, namespace, confined):
    placed = place([name], ["--ros-args", *words.split()])
    first_rule = next(word for word in placed.arguments if "__ns:=" in word)
    assert (first_rule.partition(":=")[2], placed.confined) == (namespace, confined)


def test_a_parameter_file_counts_and_none_of_it_is_lost_by_the_move(tmp_path):
    def placed(text):
        (file := tmp_path / "parameters.yaml").write_text(text)
        return place(["unitree_bridge"], ["--ros-args", "--params-file", str(file)])

    assert not placed("/**: {ros__parameters: {localhost: false}}").confined
    assert not placed("real: {unitree_bridge: {ros__parameters: {localhost: no}}}").confined
    assert placed("/camera: {ros__parameters: {localhost: false}}").confined
    with pytest.raises(InputError, match=r"write /real/unitree_bridge or /\*\*"):
        placed("unitree_bridge: {ros__parameters: {safety.damping: 50}}")


def test_cyclone_gets_loopback_once_and_keeps_its_other_interface(tmp_path, monkeypatch):
    monkeypatch.setattr(cyclone, "_ROUTES", routes := tmp_path / "route")
    routes.write_text("Iface Destination\n")
    assert "autodetermine" not in with_loopback("")  # which would name loopback twice
    routes.write_text("Iface Destination\neth0 00000000\n")
    cable = '<General><Interfaces><NetworkInterface name="eth0"/></Interfaces></General>'
    (file := tmp_path / "cyclone.xml").write_text(cable)
    for setting in (cable, f"file://{file}", ""):
        both = with_loopback(setting)
        assert both.startswith(setting)
        assert (both.count('name="lo"'), "autodetermine" in both) == (1, not setting)
        assert with_loopback(both) == both


def test_cyclone_has_room_for_more_than_ten_processes_without_multicast():
    """The setting is that for Unitree's simulators, which names loopback already."""
    theirs = '<General><Interfaces><NetworkInterface name="lo"/></Interfaces></General>'
    both = with_loopback(theirs)
    assert (both.count('"lo"'), '<Peer address="127.0.0.1"/>' in both) == (1, True)
    assert with_loopback(both) == both
    for setting in (both, localhost()["CYCLONEDDS_URI"], cyclone.with_many_processes(theirs)):
        assert "<MaxAutoParticipantIndex>119" in setting
