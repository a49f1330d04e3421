"""Nodes that die, start late, or share a domain with another robot's."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from surefoot_msgs.msg import GaitStatus, Pattern

import missions
from graphs import STAGES, attached, new_namespace, nodes, place_of, running, time_of
from surefoot_ros import CommandError
from surefoot_ros.qos import LATCHED

ALL = ("sim_bridge", *STAGES)


@contextmanager
def in_mid_step(victim):
    """Yield the victim's process while the robot walks. Another process has all other nodes."""
    namespace, patience = new_namespace(), {"pace.patience": 5.0}
    with (
        nodes(namespace, [name for name in ALL if name != victim], patience),
        nodes(namespace, [victim]) as process,
        attached(namespace) as (robot, probe),
    ):
        robot.wait_until_standing()
        goal = robot.go_to(500, 0, 0, wait=False)
        next(each for each in goal.updates() if each.distance_remaining < 499.7)
        probe.truth(lambda truth: min(truth.foot_forces) == 0)
        yield process, robot, probe, goal


@pytest.mark.parametrize("victim", ["footstep_planner", "pattern_generator"])
@pytest.mark.first_case
@pytest.mark.slow
def test_without_plans_the_robot_comes_to_a_stand(victim):
    with in_mid_step(victim) as (process, robot, probe, goal):
        process.kill()
        probe.next(GaitStatus, "gait_status", lambda status: status.settled, qos=LATCHED)
        before, after = probe.truth(), probe.after(0.5)
        assert (robot.mode, after.fallen) == ("standing", False)
        assert after.com == pytest.approx(before.com, abs=0.005)
        if victim == "pattern_generator":
            with pytest.raises(CommandError, match="no pattern came"):
                goal.wait()
            with nodes(probe.namespace, [victim]):  # it finds the last plan, whose command is gone
                probe.next(Pattern, "pattern", qos=LATCHED)
                assert probe.after(1.0).com == pytest.approx(before.com, abs=0.005)


@pytest.mark.parametrize(
    "victim", ["state_estimator", "balance_controller", "whole_body_controller"]
)
@pytest.mark.first_case
@pytest.mark.slow
def test_without_commands_a_walking_robot_holds_its_pose_and_damps_once_it_falls(victim):
    with in_mid_step(victim) as (process, robot, probe, goal):
        missions.kill_and_see_holding(process, probe)
        with pytest.raises(CommandError, match="no command"):
            goal.wait()
        probe.until(lambda: robot.mode == "damping")


@pytest.mark.slow
def test_after_a_stall_odometry_goes_on_from_the_present():
    namespace = new_namespace()
    with (
        nodes(namespace, ALL[:-1]),
        nodes(namespace, ["telemetry"]) as telemetry,
        attached(namespace) as (_, probe),
        probe.hearing(Odometry, "odom", 1000) as heard,
    ):
        probe.until(lambda: heard)
        telemetry.suspend()
        start, end = time_of(probe.after(0.2)), time_of(probe.after(3.0))
        telemetry.resume()
        probe.until(lambda: time_of(heard[-1].header) > end)
    assert sum(start < time_of(each.header) < end for each in heard) < 75  # of 150


@pytest.mark.slow
def test_nodes_may_be_activated_in_any_order():
    namespace = new_namespace()
    with nodes(namespace, ALL, {"autostart": False}), attached(namespace) as (robot, probe):
        assert probe.set("balance_controller", "balance.law", "pid").successful
        for order in (ALL, ALL[::-1], np.random.default_rng(0).permutation(ALL)):
            for name in order:
                probe.transit(name, "configure", "activate")
            robot.wait_until_standing()
            robot.go_to(0.15, 0, 0, frame="base_footprint")
            assert abs(place_of(probe.truth()).xy - 0.15) < 0.04
            for name in order:
                probe.transit(name, "deactivate", "cleanup")


@pytest.mark.slow
def test_the_simulator_may_start_first_or_last_and_two_robots_keep_apart():
    first, second = new_namespace(), new_namespace()
    with ExitStack() as stack:
        stack.enter_context(nodes(first, ["sim_bridge"]))
        stack.enter_context(nodes(second, STAGES, {"robot": "g1"}))
        one, its_probe = stack.enter_context(attached(first))
        other, other_probe = stack.enter_context(attached(second))
        assert one.mode == "standing"
        other_probe.until(lambda: other_probe.node.count_publishers("odom"))
        stack.enter_context(nodes(first, STAGES))
        stack.enter_context(nodes(second, ["sim_bridge"], {"robot": "g1"}))
        other.wait_until_standing()
        missions.walk_to_a_goal(one, its_probe)
        one.emergency_stop()
        missions.stand(other, other_probe)
        assert abs(place_of(other_probe.truth()).xy) < 0.005
        topics = {name for name, _ in its_probe.node.get_topic_names_and_types()}
    shared = {topic for topic in topics if not topic.startswith("/robot_")}
    assert shared <= {"/rosout", "/parameter_events"}


@pytest.mark.slow
def test_a_misspelt_or_wild_parameter_stops_the_node_with_one_line():
    for setting, line in [
        ("gait.step_tme:=0.5", 'no setting "gait.step_tme"; did you mean "gait.step_time"?'),
        ("gait.step_time:=50", "gait.step_time: should be less than or equal to 2 s, not 50"),
    ]:
        command = [sys.executable, "-m", "surefoot_ros", "telemetry", "--ros-args", "-p", setting]
        result = subprocess.run(command, capture_output=True, text=True)
        told = [each for each in result.stderr.splitlines() if "multicast" not in each]  # Cyclone's
        assert (result.returncode, told) == (2, [f"telemetry: parameters: {line}"])


@pytest.mark.slow
def test_with_odom_remapped_it_walks_and_a_shutdown_ends_its_goal():
    namespace = new_namespace()
    flags = "--ros-args", "-r", f"__ns:=/{namespace}", "-r", "odom:=legs", "-p", "simulated:=true"
    flags += "-p", "pace.patience:=120"
    with attached(namespace) as (robot, _):
        with running("-m", "surefoot_ros", *ALL, *flags):
            robot.wait_until_standing()
            next((goal := robot.go_to(500, 0, 0, wait=False)).updates())
        with pytest.raises(CommandError, match="deactivated"):
            goal.wait()
