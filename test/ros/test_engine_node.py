"""PyBullet and Gazebo in the simulator's node."""

import os

import pytest

from command import PATIENCE, walk
from engine_cases import each_engine_slowly


@each_engine_slowly
def test_a_robot_walks_to_a_goal_over_ros(engine, tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ROS_", "FAST"))}
    flags = "--composed", "--sim", engine, "--goal", 0.4, 0, 0, "--set", f"pace.patience={PATIENCE}"
    status, summary, errors = walk(tmp_path, *flags, environment=environment)
    assert status == 0, errors
    assert summary["final_pose"][:2] == pytest.approx([0.4, 0], abs=0.03)
