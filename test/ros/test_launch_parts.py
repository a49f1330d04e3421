"""What the launch files are made of, as far as it needs no launch."""

import sys
from xml.etree import ElementTree

import pytest

from surefoot import InputError
from surefoot_ros import gazebo
from surefoot_ros.graph import Graph

BRIDGE = ("ros2_control_bridge",)


def test_only_the_bridge_to_another_simulator_follows_that_ones_clock():
    real = Graph(bridge="ros2_control", simulated=False)
    external, emulated = Graph(bridge="ros2_control", external=True), Graph(bridge="ros2_control")
    assert [it.clock_of(BRIDGE) for it in (real, external, emulated)] == ["/clock", "sim/clock", ""]
    assert {real.clock_of(names) for names in real.processes if names != BRIDGE} == {"clock"}
    assert external.processes == real.processes


@pytest.mark.slow
def test_gazebo_gets_its_namespace_and_its_pace(tmp_path):
    files = gazebo.export(sys.executable, "reference", tmp_path, "/one/sim", "0.25")
    ros = ElementTree.parse(files.urdf).find("gazebo/plugin/ros")
    assert [each.text for each in ros] == ["/one/sim", "/clock:=/one/sim/clock"]
    assert ElementTree.parse(files.world).findtext(".//real_time_factor") == "0.25"
    assert files.controllers.is_file()
    for robot, factor, cause in (("reference", "nan", "above 0"), ("-g2", "1", "-g2")):
        with pytest.raises(InputError, match=cause):
            gazebo.export(sys.executable, robot, tmp_path, "/", factor)


def test_gazebo_keeps_to_this_computer_whatever_the_user_has_set(monkeypatch):
    monkeypatch.setenv("GZ_IP", "192.0.2.1")
    monkeypatch.setenv("GZ_RELAY", "192.0.2.2")
    assert {"GZ_IP": "127.0.0.1", "GZ_RELAY": ""}.items() <= gazebo.environment().items()
