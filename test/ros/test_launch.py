"""sim.launch.py under launch_testing: pytest test/ros/test_launch.py"""

import os
import unittest

import pytest

pytest.importorskip("launch_ros", reason="needs launch_ros, which the ROS 2 wheels lack")

import launch_testing
from launch.actions import IncludeLaunchDescription
from launch_testing.actions import ReadyToTest

import missions
from graphs import attached, new_namespace
from launch import LaunchDescription
from trial import ROOT


@pytest.mark.launch_test
@launch_testing.parametrize("composed", ["false", "true"])
def generate_test_description(composed):
    arguments = {"composed": composed, "namespace": (namespace := new_namespace())}
    sim = IncludeLaunchDescription(
        os.fspath(ROOT / "launch/sim.launch.py"), launch_arguments=arguments.items()
    )
    return LaunchDescription([sim, ReadyToTest()]), {"namespace": namespace}


class TestRunning(unittest.TestCase):
    def test_it_starts_stands_walks_to_a_goal_and_cancels(self, namespace):
        with attached(namespace) as (robot, probe):
            missions.stand(robot, probe)
            missions.walk_to_a_goal(robot, probe)
            missions.cancel(robot, probe)


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_every_process_ends_cleanly(self, proc_info, composed):
        assert len(proc_info.processes()) == (4 if composed == "true" else 7)
        launch_testing.asserts.assertExitCodes(proc_info)
