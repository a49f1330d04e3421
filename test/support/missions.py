"""What several tests put a robot through, the launch tests among them."""

import math
import runpy
import statistics
from functools import partial

import pytest
from surefoot_msgs.msg import SafetyStatus, Sensors

import surefoot_ros
from command import PATIENCE
from graphs import place_of, time_of
from surefoot.core.signals import Mode
from surefoot_ros.qos import LATCHED
from trial import ROOT, WATCHDOG_TIME


def stand(robot, probe):
    robot.wait_until_standing()
    before, after = probe.truth(), probe.after(1.0)
    assert (robot.mode, after.fallen) == ("standing", False)
    assert after.com == pytest.approx(before.com, abs=0.005)


def walk_to_a_goal(robot, probe):
    robot.wait_until_standing()
    updates = robot.go_to(0.6, 0.2, 0.5, wait=False).updates()
    distances = [feedback.distance_remaining for feedback in updates]
    assert distances[0] > 0.3
    assert distances[-1] < 0.04
    place = place_of(probe.truth())
    assert abs(place.xy - (0.6 + 0.2j)) < 0.05
    assert abs(place.yaw - 0.5) < math.radians(5)


def cancel(robot, probe):
    robot.wait_until_standing()
    start = place_of(probe.truth())
    goal = robot.go_to(1000, 0, 0, frame="base_footprint", wait=False)
    next(feedback for feedback in goal.updates() if feedback.distance_remaining < 999.8)
    goal.cancel()
    assert robot.mode == "standing"
    stopped = place_of(probe.truth())
    assert abs(stopped.xy - start.xy) > 0.2
    assert abs(place_of(probe.after(1.0)).xy - stopped.xy) < 0.005


def kill_and_see_holding(process, probe):
    """The watchdog counts from the last command's stamp."""
    with probe.hearing(Sensors, "sensors", 10_000) as samples:
        probe.until(lambda: samples)
        process.kill()
        fault = probe.next(SafetyStatus, "safety", lambda status: status.fault, qos=LATCHED)
    assert (fault.mode, fault.fault) == (Mode.HOLDING, SafetyStatus.WATCHDOG)
    # Lockstep repeats the sample during which the process died. Its answer may still have reached
    # the bridge, since a kill can come between the deliveries of one message.
    died_at = statistics.mode(map(time_of, samples))
    assert time_of(fault) - died_at == pytest.approx(WATCHDOG_TIME, abs=0.01)


def stand_without_stages(process, probe):
    before = probe.truth()
    kill_and_see_holding(process, probe)
    assert probe.after(2.0).com == pytest.approx(before.com, abs=0.02)


def run_example(name, namespace, monkeypatch):
    in_namespace = partial(surefoot_ros.Commander, namespace, timeout=PATIENCE)
    monkeypatch.setattr(surefoot_ros, "Commander", in_namespace)
    runpy.run_path(str(ROOT / f"examples/{name}.py"))
