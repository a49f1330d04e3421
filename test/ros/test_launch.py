"""sim.launch.py under launch_testing: pytest test/ros/test_launch.py"""

import os
import signal
import unittest
from importlib.util import find_spec

import pytest

pytest.importorskip("launch_ros", reason="needs launch_ros, which the ROS 2 wheels lack")

import launch_testing
import psutil
from launch.actions import IncludeLaunchDescription
from launch_testing.actions import ReadyToTest

import missions
from graphs import attached, new_namespace, place_of
from launch import LaunchDescription
from trial import ROOT

VICTIM = "whole_body_controller"


def goal(robot, probe, processes):
    missions.stand(robot, probe)
    missions.walk_to_a_goal(robot, probe)
    missions.cancel(robot, probe)


def stairs(robot, probe, processes):
    robot.wait_until_standing()
    updates = robot.go_to(6.5, 0, 0, wait=False).updates()
    heights = [update.current_pose.pose.position.z for update in updates]
    assert max(heights) > 0.5
    assert place_of(probe.truth()).flat()[:3] == pytest.approx((6.5, 0, 0), abs=0.15)


def death(robot, probe, processes):
    robot.wait_until_standing()
    (victim,) = (each for each in processes.processes() if each.name.startswith(VICTIM))
    missions.stand_without_stages(psutil.Process(victim.process_details["pid"]), probe)


def gantry(robot, probe, processes):
    robot.arm()
    robot.lower()
    robot.wait_until_standing()
    start = place_of(probe.truth())
    robot.go_to(0.5, 0, 0, frame="base_footprint")
    assert abs(place_of(probe.truth()).xy - start.xy) == pytest.approx(0.5, abs=0.08)


# Each has its mission, its arguments, and its number of processes.
CASES = {
    "apart": (goal, {}, 7),
    "composed": (goal, {"composed": "true"}, 4),
    "stairs": (stairs, {"composed": "true", "scene": "stairs"}, 5),
    "death": (death, {}, 7),
    "ros2_control": (gantry, {"composed": "true", "bridge": "ros2_control"}, 6),
}
if find_spec("unitree_hg"):
    CASES["unitree"] = gantry, {"composed": "true", "bridge": "unitree", "robot": "g1"}, 6


@pytest.mark.launch_test
@launch_testing.parametrize("case", list(CASES))
def generate_test_description(case):
    arguments = CASES[case][1] | {"namespace": (namespace := new_namespace())}
    sim = IncludeLaunchDescription(
        os.fspath(ROOT / "launch/sim.launch.py"), launch_arguments=arguments.items()
    )
    return LaunchDescription([sim, ReadyToTest()]), {"namespace": namespace}


class TestRunning(unittest.TestCase):
    def test_its_mission(self, case, namespace, proc_info):
        with attached(namespace) as (robot, probe):
            CASES[case][0](robot, probe, proc_info)


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_every_process_ends_cleanly(self, case, proc_info):
        statuses = {event.process_name: event.returncode for event in proc_info}
        assert len(statuses) == CASES[case][2]
        for name, status in statuses.items():
            killed = case == "death" and name.startswith(VICTIM)
            assert status == -signal.SIGKILL * killed, name
