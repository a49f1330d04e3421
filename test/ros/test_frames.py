"""Commands in the frames of tf, as localisation corrects, and beside Nav2."""

import math
from contextlib import contextmanager

import numpy as np
import pinocchio as pin
import pytest
from action_msgs.msg import GoalStatusArray
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TransformStamped
from rclpy.serialization import serialize_message
from tf2_msgs.msg import TFMessage

from graphs import STAGES, attached, new_namespace, nodes, place_of, restarted, transform
from surefoot import InputError
from surefoot.core.poses import pose
from surefoot_ros import CommandError
from surefoot_ros.conversions import header, to_stamped
from surefoot_ros.qos import LATCHED
from surefoot_ros.tf_wire import Transform, deserialize, serialize
from surefoot_ros.transforms import MAX_FRAMES, Transforms

pytestmark = pytest.mark.xdist_group("frames")


def test_a_message_of_rclpy_is_read_and_a_cut_one_refused():
    link = TransformStamped(header=header(1.5, "map"), child_frame_id="odom")
    link.transform.translation.y = 2.0
    data = serialize_message(TFMessage(transforms=[link, link]))
    *head, values = deserialize(data)[1]
    assert (head, values.tolist()) == ([1.5, "map", "odom"], [0, 2, 0, 0, 0, 0, 1])
    with pytest.raises(InputError, match="no tf2_msgs"):
        deserialize(data[:-20])


def test_any_two_frames_of_a_random_tree_are_joined():
    rng, transforms, T_root = np.random.default_rng(0), Transforms(), {"0": pin.SE3.Identity()}
    for child in map(str, range(1, 30)):
        parent, T = str(rng.integers(int(child))), pin.exp6(rng.normal(size=6))
        T_root[child] = T_root[parent] * T
        transforms.take([Transform(0.0, f"/{parent}", child, pin.SE3ToXYZQUAT(T))])
    for target, source in rng.choice(list(T_root), (50, 2)):
        assert transforms.between(target, source).isApprox(T_root[target].actInv(T_root[source]))
    assert transforms.between("3", "elsewhere") is None


def test_a_broken_tree_does_no_harm():
    transforms = Transforms()
    transforms.take([transform("a", "b", x=1), transform("b", "a"), transform("a", "b", math.nan)])
    transforms.take([Transform(0.0, "a", "b", np.zeros(7))])
    assert transforms.climb("b", {"a"})[1].translation[0] == 1
    assert transforms.climb("b", {"c"}) is None
    with pytest.raises(InputError, match="at most"):
        transforms.take(transform("a", str(number)) for number in range(MAX_FRAMES))


@pytest.fixture(scope="module")
def graph():
    namespace = new_namespace()
    with (
        nodes(namespace, ["sim_bridge", *STAGES], {"simulated": True}),
        attached(namespace) as pair,
    ):
        yield pair


@pytest.fixture
def robot(graph):
    return restarted(graph[0])


@pytest.fixture
def probe(graph):
    return graph[1]


@contextmanager
def localising(probe):
    """Yield what publishes transforms. They are latched, for a planner that listens only later."""
    publisher = probe.node.create_publisher(TFMessage, "tf_static", LATCHED)
    try:
        yield lambda *transforms: publisher.publish(serialize(transforms))
    finally:
        probe.node.destroy_publisher(publisher)


@pytest.mark.essential
@pytest.mark.slow
def test_a_goal_in_the_map_moves_as_localisation_corrects(robot, probe):
    with localising(probe) as tell:
        tell(transform("map", "odom", 10, 5, math.pi / 2))
        goal = robot.go_to(10, 505, math.pi / 2, frame="map", wait=False)
        assert next(goal.updates()).distance_remaining == pytest.approx(500, abs=5)
        tell(transform("map", "odom", 10.3, 504, math.pi / 2))
        goal.wait()
        assert place_of(probe.truth()).xy == pytest.approx(1 + 0.3j, abs=0.06)
        tell(transform("map", "odom"))  # but not once it has arrived
        assert place_of(probe.after(3.0)).xy == pytest.approx(1 + 0.3j, abs=0.06)


@pytest.mark.slow
def test_a_goal_in_a_frame_that_the_robot_carries_stays_where_it_was_seen(robot, probe):
    with localising(probe) as tell:
        tell(transform("l_sole", "tag", x=0.4))
        robot.go_to(0.1, 0, 0, frame="tag")
    assert place_of(probe.truth()).xy == pytest.approx(0.5 + 0.1j, abs=0.05)


@pytest.mark.slow
def test_footsteps_catch_up_with_a_correction(robot, probe):
    steps = [(("left", "right")[i % 2], 0.1 * (i + 1), 0.1 * (-1) ** i, 0) for i in range(30)]
    with localising(probe) as tell:
        tell(transform("odom", "stones"))
        goal = robot.follow_footsteps(steps, frame="stones", wait=False)
        next(feedback for feedback in goal.updates() if feedback.steps_taken)
        tell(transform("odom", "stones", y=0.15))
        goal.wait()
    assert place_of(probe.truth()).xy == pytest.approx(3 + 0.15j, abs=0.06)


@pytest.mark.slow
def test_a_goal_that_waits_for_its_frame_gives_way_to_a_later_command(robot, probe):
    goal = robot.go_to(1, 0, 0, frame="late", wait=False)
    robot.stop()
    with localising(probe) as tell:
        tell(transform("late", "odom"))
        with pytest.raises(CommandError) as refusal:
            goal.wait()
    assert (refusal.value.code, robot.mode) == ("PREEMPTED", "standing")


@pytest.mark.slow
def test_a_click_is_left_to_the_navigator_of_nav2(robot, probe):
    click = to_stamped(pose(0.5, 0, 0, 0))
    navigator = probe.node.create_publisher(GoalStatusArray, "navigate_to_pose/_action/status", 1)
    with probe.hearing(PoseStamped, "goal_pose"), probe.speaking(PoseStamped, "goal_pose") as say:
        probe.next(
            DiagnosticArray,
            "diagnostics",
            lambda told: "left to Nav2" in told.status[0].message,
            lambda: say(to_stamped(pose(0, 0, 0, 0))),
            qos=100,
        )
        assert probe.after(1.0, every=lambda: say(click)).com[0] == pytest.approx(0, abs=0.02)
        probe.node.destroy_publisher(navigator)
        probe.until(lambda: robot.mode == "walking", every=lambda: say(click))
