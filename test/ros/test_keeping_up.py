"""Keeping up with a robot: priority, calls in place of messages, and `bench realtime`."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from command import PATIENCE
from graphs import STAGES, attached, new_namespace, nodes
from surefoot.core.signals import JointCommand
from surefoot_ros import system
from surefoot_ros.nodes.streams import Stream


@pytest.mark.parametrize(("listed", "cores"), [("\n", set()), ("1,4-6\n", {1, 4, 5, 6})])
def test_isolated_cores_are_read_as_the_kernel_lists_them(tmp_path, listed, cores):
    (tmp_path / "isolated").write_text(listed)
    assert system.isolated_cores(tmp_path / "isolated") == cores


def test_what_is_refused_gets_one_line_of_advice():
    program = (
        "import os, resource\n"
        "from surefoot_ros.system import Urgency, claim\n"
        "for limit in (resource.RLIMIT_RTPRIO, resource.RLIMIT_MEMLOCK):\n"
        "    resource.setrlimit(limit, (0, 0))\n"
        "if not os.getuid(): os.setuid(65534)\n"
        "print(claim(Urgency.BRIDGE))"
    )
    (line,) = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert all(word in line for word in ("rtprio", "memlock", "limits.conf"))


def test_what_is_permitted_is_taken():
    if subprocess.run(["chrt", "--rr", "50", "true"], check=False).returncode:
        pytest.skip("real-time priority is not permitted here")
    program = (
        "import os; from surefoot_ros.system import Urgency, claim; claim(Urgency.BRIDGE); "
        "print(os.sched_getscheduler(0), os.sched_getparam(0).sched_priority)"
    )
    taken = subprocess.check_output([sys.executable, "-c", program]).split()
    assert list(map(int, taken)) == [os.SCHED_RR, 46]


@pytest.mark.slow
def test_a_simulator_in_lockstep_that_is_started_by_hand_starves_no_other_program():
    with (
        nodes(namespace := new_namespace(), ["sim_bridge", *STAGES]) as process,
        attached(namespace) as (robot, _),
    ):
        robot.wait_until_standing()
        assert os.sched_getscheduler(process.pid) == os.SCHED_OTHER


@pytest.mark.parametrize(("subscriptions", "published"), [(1, 0), (2, 1)])
def test_a_composed_stream_is_published_only_for_others(robot, subscriptions, published):
    stream, called, sent = Stream(), [], []
    stream.calls.append(called.append)
    publisher = SimpleNamespace(publish=sent.append, get_subscription_count=lambda: subscriptions)
    stream.send(publisher, command := JointCommand.springs(1.0, robot.stance, 1.0, 1.0))
    assert (called, len(sent)) == ([command], published)
    assert all(map(stream.is_echo, sent))


@pytest.mark.slow
def test_bench_realtime_gives_a_verdict_that_follows_from_its_figures(tmp_path, monkeypatch):
    """Which verdict is right depends on the machine."""
    monkeypatch.delenv("ROS_DOMAIN_ID")
    flags = "--bridge=sim", "--duration=4", "--cores=1", "--json", "--set=control.period=0.01"
    done = subprocess.run(
        [sys.executable, "-m", "surefoot", "bench", "realtime", *flags],
        stdout=subprocess.PIPE,
        cwd=tmp_path,
        timeout=3 * PATIENCE,
        check=False,
    )
    result = json.loads(done.stdout)["robots"]["reference"]
    assert (done.returncode, result["cores"]) == (not result["can_run"], 1)
    assert result["can_run"] == (result["completed"] == 1 and result["margin"] >= 1)
    if result["completed"]:
        assert result["margin"] == pytest.approx(1e4 / result["latency_us_median"])
        assert result["speeds"][0] > 0.5 * result["speed"]
    else:
        assert result["failure"]
