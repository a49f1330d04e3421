"""Getting up and lying down, through the nodes."""

import pytest
from surefoot_msgs.msg import GroundTruth

from graphs import composed_sim
from surefoot_ros import CommandError


def test_the_commander_lies_down_gets_up_and_hears_refusals():
    with composed_sim() as (robot, probe):
        robot.wait_until_standing()
        walk = robot.go_to(5, 0, 0, wait=False)
        with pytest.raises(CommandError, match="stop it first"):
            robot.lie_down()
        walk.cancel()

        robot.lie_down()
        assert (robot.mode, robot.fault) == ("passive", "")
        assert probe.next(GroundTruth, "ground_truth").fallen
        robot.emergency_stop()
        with pytest.raises(CommandError, match="emergency stop") as refusal:
            robot.get_up()
        assert refusal.value.code == "NOT_READY"
        robot.release_stop()
        robot.get_up()
        assert not probe.next(GroundTruth, "ground_truth").fallen

        robot.push(-3, 0)
        probe.until(lambda: robot.fault == "fall")
        robot.get_up()
        robot.walk(0.3, 0, 0, duration=1)
