"""The posture and the arms, through the messages that other ROS programs send."""

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from surefoot_msgs.msg import Posture
from surefoot_msgs.srv import Grasp
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from graphs import composed_sim, restarted
from surefoot_ros import CommandError
from trial import load

pytestmark = pytest.mark.xdist_group("manipulation")
Result = FollowJointTrajectory.Result


@pytest.fixture(scope="module")
def graph():
    with composed_sim() as pair:
        yield pair


@pytest.fixture
def robot(graph):
    return restarted(graph[0])


@pytest.fixture
def probe(graph):
    return graph[1]


@pytest.fixture(scope="module")
def action(graph):
    client = ActionClient(graph[1].node, FollowJointTrajectory, "follow_joint_trajectory")
    graph[1].until(client.server_is_ready)
    yield client
    client.destroy()


def trajectory(joints, *points):
    """Each point is whole seconds, and then the positions."""
    return JointTrajectory(
        joint_names=joints,
        points=[
            JointTrajectoryPoint(time_from_start=Duration(sec=time), positions=positions)
            for time, *positions in points
        ],
    )


def begin(probe, action, path, feedback=None, **more):
    sent = action.send_goal_async(FollowJointTrajectory.Goal(trajectory=path, **more), feedback)
    probe.until(sent.done)
    return sent.result()


def outcome(probe, handle):
    probe.until((answer := handle.get_result_async()).done)
    return answer.result().result


def joint_at(probe, name, position, every=lambda: None):
    def is_there(state):
        return abs(state.position[state.name.index(name)] - position) < 0.02

    return probe.next(JointState, "joint_states", is_there, every)


def test_the_commander_squats_reaches_and_hears_refusals(robot, probe):
    robot.set_posture(height=-0.15)
    robot.move_hand("left", (0.35, 0.25, 0.9))
    probe.until(lambda: np.allclose(robot.manipulation.hands[0], (0.35, 0.25, 0.9), atol=0.005))
    probe.until(lambda: robot.manipulation.posture[0] < -0.14)
    with pytest.raises(CommandError, match="first move both hands"):
        robot.grasp()
    robot.move_hand("right", (0.35, -0.25, 0.9))
    with pytest.raises(CommandError, match="nothing between them"):
        robot.grasp()
    with pytest.raises(CommandError, match='no side "middle"'):
        robot.move_hand("middle", (0, 0, 1))
    robot.follow_trajectory(["neck_yaw"], [1.0], [[0.5]])
    assert joint_at(probe, "neck_yaw", 0.5)


def test_the_grasp_service_answers_with_what_became_of_it(robot, probe):
    client = probe.node.create_client(Grasp, "grasp")
    probe.until(client.service_is_ready)
    for side, reason in (("left", "first move both hands"), ("right", "nothing between them")):
        robot.move_hand(side, (0.35, 0.2 if side == "left" else -0.2, 0.9))
        probe.until((answer := client.call_async(Grasp.Request())).done)
        assert not answer.result().success
        assert reason in answer.result().message
    probe.node.destroy_client(client)


def test_a_pose_on_the_base_and_a_posture_hold_after_their_streams_stop(robot, probe):
    target = PoseStamped()
    target.header.frame_id, target.pose.orientation.w = "base_link", 0.0
    target.pose.position.x, target.pose.position.y, target.pose.position.z = 0.35, 0.25, 0.2
    with probe.speaking(PoseStamped, "left_hand/target_pose") as say:
        probe.until(lambda: robot.manipulation.active, lambda: say(target))
    lower = Posture(height=-0.2)
    with probe.speaking(Posture, "posture") as say:
        probe.until(lambda: robot.manipulation.posture[0] < -0.01, lambda: say(lower))
    lowered = load("reference").stance_base_position[2]  # 0.2 m above a base 0.2 m lower
    assert probe.until(lambda: abs(robot.manipulation.hands[0][2] - lowered) < 0.005)


def test_two_groups_follow_their_goals_at_once(robot, probe, action):
    heard = []
    left = begin(probe, action, trajectory(["l_elbow"], (0, -0.25), (20, -1.5)), heard.append)
    right = begin(probe, action, trajectory(["r_elbow", "neck_yaw"], (2, -1.0, 0.4)))
    assert [outcome(probe, each).error_code for each in (left, right)] == [Result.SUCCESSFUL] * 2
    assert joint_at(probe, "l_elbow", -1.5)
    assert heard[-1].feedback.desired.positions[0] < -0.25


@pytest.mark.parametrize(
    ("path", "code", "reason"),
    [
        (trajectory(["l_knee"], (1, 1.0)), Result.INVALID_JOINTS, "is in a leg"),
        (trajectory(["elbow"], (1, -1.0)), Result.INVALID_JOINTS, 'no joint "elbow"'),
        (trajectory(["l_elbow"], (2, -1.0), (1, -1.0)), Result.INVALID_GOAL, "1 s follows 2 s"),
        (trajectory(["l_elbow"], (1, -1.0, 0.0)), Result.INVALID_GOAL, "positions"),
    ],
)
def test_a_bad_goal_ends_with_its_code_and_reason(robot, probe, action, path, code, reason):
    result = outcome(probe, begin(probe, action, path))
    assert result.error_code == code
    assert reason in result.error_string
    assert robot.mode == "standing"


def test_a_goal_within_the_body_breaks_its_tolerance(robot, probe, action):
    parts = "shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow"
    path = trajectory([f"l_{part}" for part in parts], (3, 0.0, 0.1, -1.55, -1.8))
    result = outcome(probe, begin(probe, action, path))
    assert result.error_code == Result.GOAL_TOLERANCE_VIOLATED
    path = trajectory([f"r_{part}" for part in parts], (10, 0.0, -0.1, 1.55, -1.8))
    tight = [JointTolerance(name="r_shoulder_yaw", position=0.05)]
    result = outcome(probe, begin(probe, action, path, path_tolerance=tight))
    assert result.error_code == Result.PATH_TOLERANCE_VIOLATED


def test_a_goal_can_be_canceled_and_the_topic_takes_over(robot, probe, action):
    handle = begin(probe, action, trajectory(["l_elbow"], (3000, -2.0)))
    probe.until(handle.cancel_goal_async().done)
    assert outcome(probe, handle).error_string == "canceled"
    with probe.speaking(JointTrajectory, "joint_trajectory") as say:
        assert joint_at(probe, "l_elbow", -1.0, lambda: say(trajectory(["l_elbow"], (0, -1.0))))
