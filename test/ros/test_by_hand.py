"""Driving by hand over ROS 2: a gamepad, the terminal, and the view in a browser."""

import json
import os
import pty
import subprocess
import sys

import pytest
from sensor_msgs.msg import Joy
from websockets.sync.client import connect

from browser import serving
from command import PATIENCE, run
from graphs import STAGES, attached, new_namespace, nodes, place_of
from trial import ROOT

pytestmark = pytest.mark.xdist_group("by hand")


@pytest.fixture(scope="module")
def graph():
    parameters = {
        "simulated": True,
        "pace.real_time": True,
        "balance.law": "own_classes:CapturePoint",
    }
    parameters["balance.capture_point.decay"] = 4.0
    with (
        pytest.MonkeyPatch.context() as patch,
        attached(namespace := new_namespace()) as (commander, probe),
    ):
        patch.setenv("PYTHONPATH", str(ROOT / "examples"), prepend=os.pathsep)
        with nodes(namespace, ["sim_bridge", *STAGES], parameters):
            yield commander, probe


@pytest.fixture
def standing(graph):
    graph[0].wait_until_standing()
    return *graph, place_of(graph[1].truth())


def test_a_gamepad_drives_only_while_its_dead_man_button_is_held(standing):
    robot, probe, start = standing
    with probe.speaking(Joy, "joy") as say:

        def pad(held):
            return lambda: say(Joy(axes=[0.0, 1.0, 0.0, 0.0], buttons=[0, 0, 0, 0, held]))

        probe.after(0.7, every=pad(0))
        assert robot.mode == "standing"
        probe.truth(lambda truth: (place_of(truth).xy - start.xy).real > 0.2, every=pad(1))
        probe.until(lambda: robot.mode == "standing", every=pad(0))


def test_the_nodes_take_the_parameters_of_a_plugin(graph):
    name = "balance.capture_point.decay"
    assert graph[1].set("balance_controller", name, 6).successful
    assert not graph[1].set("balance_controller", name, 31.0).successful


@pytest.mark.slow
def test_the_terminal_drives_while_a_key_repeats(standing):
    robot, probe, start = standing
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "surefoot", "teleop", "--namespace", probe.namespace]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE, text=True) as teleop:
        try:
            assert "Hold W S" in teleop.stdout.readline()
            turned = lambda truth: place_of(truth).yaw - start.yaw > 0.2  # noqa: E731
            probe.truth(turned, every=lambda: os.write(keyboard, b"\x1b[D"))
            probe.until(lambda: robot.mode == "standing")
        finally:
            teleop.terminate()
        assert "walking" in teleop.communicate(timeout=PATIENCE)[0]
    assert teleop.returncode == 0
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.slow
def test_the_view_finds_a_running_robot_and_stops_it_as_its_page_closes(standing):
    robot, probe, start = standing
    with serving("view", "--namespace", probe.namespace) as view:
        address = view.address.replace("http", "ws") + "/sticks"
        with connect(address, origin=view.address, proxy=None) as sticks:
            moved = lambda truth: abs(place_of(truth).xy - start.xy) > 0.1  # noqa: E731
            probe.truth(moved, every=lambda: sticks.send(json.dumps([-1, 0, 0])))
        probe.until(lambda: robot.mode == "standing")


def test_with_no_robot_the_view_says_how_to_start_one(capsys, monkeypatch):
    monkeypatch.setattr("surefoot_ros.remote._PATIENCE", 0.2)
    status, _, errors = run(capsys, "view", "--namespace", new_namespace())
    assert (status, errors.count("\n"), "`surefoot sim`" in errors) == (1, 1, True)
