"""`surefoot walk --ros`: real nodes, in their own processes, over real DDS on loopback."""

import math
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from mcap.reader import make_reader

from command import PATIENCE, finish, started, wait_for, wait_until_walking, walk
from graphs import attached, new_namespace, running
from surefoot.core.signals import Pattern
from surefoot.io.log.reader import read_recording
from surefoot.io.messages import decode
from surefoot.io.topics import TOPICS
from surefoot_ros.graph import Graph


def graph(out, *arguments):
    """It has to keep to loopback by itself, so it gets none of the tests' ROS settings."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ROS_", "FAST"))}
    patience = "--set", f"pace.patience={PATIENCE}"
    return started(out, "--ros", *patience, *arguments, environment=environment)


def nodes_of(process):
    nodes = {child.cmdline()[3]: child for child in process.children()}
    composed = "--composed" in process.cmdline()
    assert nodes.keys() == {names[0] for names in Graph(composed=composed).processes}
    return nodes


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_walks_to_a_goal_on_loopback_within_its_memory(tmp_path):
    with graph(tmp_path, "--goal", 2, 1, math.pi / 2) as process:
        wait_until_walking(tmp_path)
        nodes = nodes_of(process).values()
        assert max(each.memory_info().rss for each in (process, *nodes)) < 400e6
        # Higher ports only send.
        sockets = [
            s.laddr for node in nodes for s in node.net_connections() if s.laddr.port < 32768
        ]
        assert {address.ip for address in sockets} == {"127.0.0.1"}
        shared = {Path(m.path) for n in nodes for m in n.memory_maps() if "shm/fastdds" in m.path}
        status, summary, _ = finish(process)
    assert (status, summary["arrived"], summary["fell"]) == (0, True, False)
    x, y, _, yaw = summary["final_pose"]
    assert math.hypot(x - 2, y - 1) < 0.1
    assert abs(yaw - math.pi / 2) < math.radians(5)
    assert all(map(is_gone, nodes))
    assert not [path for path in shared if path.exists() and "port" not in path.name]


@pytest.mark.sweep
def test_a_stalled_planner_changes_nothing(tmp_path):
    """The settings reach the nodes too, and a stop is no mere zero velocity."""
    scenario = tmp_path / "march.yaml"
    scenario.write_text(
        "robot: g1\nduration: 4\nsettings: {gait: {step_in_place: true, step_time: 0.33}}\n"
        "orders: [{velocity: [0, 0, 0]}, {time: 2.7, stop: true}]"
    )
    with graph(tmp_path, "--composed", "--scenario", scenario) as process:
        wait_until_walking(tmp_path)
        planner = nodes_of(process)["footstep_planner"]
        planner.suspend()
        time.sleep(3)  # the stall itself
        planner.resume()
        status, summary, _ = finish(process)
    assert status == 0
    assert summary["steps"] == walk(tmp_path, "--scenario", scenario)[1]["steps"] == 8


@pytest.mark.slow
def test_composed_a_fall_is_noticed_and_ends_the_graph(tmp_path):
    with graph(tmp_path, "--composed", "--push", 0, 4, 0, "--set=sim.drop_rate=0.05") as process:
        status, summary, _ = finish(process)
    assert (status, summary["fell"]) == (1, True)
    # So hard a push may drive a joint through its stop first.
    assert re.fullmatch("the robot fell|.* past its limit", summary["fault_reason"])


@pytest.mark.slow
def test_free_running_the_robots_time_does_not_wait(tmp_path):
    with graph(tmp_path, "--composed", "--duration=1000", "--set=pace.lockstep=false") as process:
        # On a busy machine it stalls by itself, and then leaves only a short log.
        wait_until_walking(tmp_path, size=100_000)
        (fast,) = (child for child in process.children() if "sim_bridge" in child.cmdline())
        fast.suspend()
        time.sleep(1.0)  # the stall itself, far beyond `safety.command_timeout`
        fast.resume()
        status, summary, _ = finish(process)
    assert (status, summary["fault"]) == (1, "watchdog")


@pytest.mark.slow
def test_another_node_drives_it_with_ordinary_messages_and_ctrl_c_ends_it(tmp_path):
    (tmp_path / "idle.yaml").write_text("duration: 1000")
    with graph(tmp_path, "--composed", "--scenario", tmp_path / "idle.yaml") as process:
        domain = re.search(r"ROS_DOMAIN_ID=(\d+)", process.stderr.readline())[1]
        wait_until_walking(tmp_path)
        nodes = nodes_of(process)
        driver = [sys.executable, Path(__file__).with_name("drive_backward.py")]
        environment = os.environ | {"ROS_DOMAIN_ID": domain}
        subprocess.run(driver, env=environment, check=True, timeout=PATIENCE)
        process.send_signal(signal.SIGINT)
        status, summary, _ = finish(process)
    assert (status, summary["fell"]) == (130, False)
    assert summary["final_pose"][0] < -0.1
    assert all(map(is_gone, nodes.values()))


@pytest.mark.parametrize("victim", ["balance_controller", "sim_bridge"])
@pytest.mark.first_case
@pytest.mark.slow
def test_a_node_that_crashes_is_named_and_the_log_is_kept(tmp_path, victim):
    with graph(tmp_path, "--duration", 1000, "--set", "pace.patience=5") as process:
        wait_until_walking(tmp_path)
        nodes = nodes_of(process)
        nodes[victim].kill()
        status, summary, errors = finish(process)
    assert status == 1
    assert errors.endswith(f"the node {victim} ended with SIGKILL\n")
    assert summary["duration"] > 0.2
    assert all(map(is_gone, nodes.values()))


@pytest.mark.slow
def test_the_nodes_end_when_their_parent_is_killed(tmp_path):
    with graph(tmp_path, "--composed", "--duration", 1000) as process:
        wait_until_walking(tmp_path)
        nodes = nodes_of(process)
        process.kill()
        wait_for(lambda: all(map(is_gone, nodes.values())))
    assert read_recording(tmp_path / "log.mcap").outcome is not None


@pytest.mark.slow
def test_sim_takes_a_parameter_file_and_records(tmp_path):
    file, namespace = tmp_path / "quick.yaml", new_namespace()
    file.write_text("/**:\n  ros__parameters:\n    gait: {step_time: 0.4}\n    pace.patience: 300")
    flags = (
        "--namespace",
        namespace,
        "--params-file",
        file,
        "--record",
        tmp_path / "2026",
        "--composed",
    )
    with running("-m", "surefoot", "sim", *flags), attached(namespace) as (robot, probe):
        robot.wait_until_standing()
        wait_for(lambda: list(tmp_path.glob("2026/*.mcap")))
        probe.after(0.5)
        robot.go_to(0.3, 0, 0)
    (path,) = tmp_path.glob("2026/*.mcap")
    with path.open("rb") as log:
        messages = [(channel.topic, m.data) for _, channel, m in make_reader(log).iter_messages()]
    assert {topic for topic, _ in messages} == {f"/{topic}" for topic in TOPICS.values()} - {
        "/terrain_map",
        "/impedance_energy",
        "/gesture",
        "/gesture_status",
        "/manipulation_command",
        "/manipulation_status",
        "/events",
    }
    pattern = decode(Pattern, next(data for topic, data in messages if topic == "/pattern"))
    assert pattern.phases[2].end - pattern.phases[1].start == pytest.approx(0.4)


@pytest.mark.slow
def test_a_scenario_lies_down_and_gets_up(tmp_path):
    scenario = tmp_path / "rest.yaml"
    scenario.write_text(
        "duration: 24\norders: [{time: 1, lie_down: true}, {time: 13, get_up: true}]"
    )
    with graph(tmp_path, "--composed", "--scenario", scenario) as process:
        status, summary, _ = finish(process)
    fallen = read_recording(Path(summary["log"])).motion["fallen"]
    assert (status, fallen.any(), fallen[-1]) == (0, True, False)
    assert (summary["steps"], summary["cost_of_transport"]) == (0, None)
    assert summary["mean_velocity"] == pytest.approx((0, 0, 0), abs=0.02)


@pytest.mark.sweep
def test_free_running_it_walks_a_minute_with_lost_samples(tmp_path):
    """This needs a quiet machine, so run it alone."""
    settings = "--set=pace.lockstep=false", "--set=sim.drop_rate=0.01"
    with graph(tmp_path, "--composed", "--velocity", 0.4, 0, 0, "--duration=60", *settings) as run:
        status, summary, _ = finish(run)
    assert (status, summary["duration"]) == (0, 60)
    assert summary["mean_velocity"][0] == pytest.approx(0.4, rel=0.02)


@pytest.mark.slow
def test_a_users_law_runs_in_its_node_and_a_bad_answer_ends_the_run(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "from surefoot.plugins import BalanceLaw\nclass Law(BalanceLaw):\n  zmp = lambda *_: 'here'"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with graph(tmp_path, "--composed", "--set", "balance.law=mine:Law") as process:
        status, _, errors = finish(process)
    assert status == 2
    assert "Law: should return a finite point x + iy, not 'here'" in errors
