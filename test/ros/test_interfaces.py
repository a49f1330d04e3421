"""`surefoot sim`, driven through its topics, services, actions and parameters."""

import math
from contextlib import contextmanager, suppress
from functools import partial
from xml.etree import ElementTree

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import DescribeParameters
from rclpy.action import get_action_names_and_types
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger
from surefoot_msgs import msg
from surefoot_msgs.msg import ImpedanceEnergy, RobotEnergy
from surefoot_msgs.srv import PreviewImpedance, SetSpring
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

import missions
from graphs import (
    composed_sim,
    place_of,
    restarted,
    time_of,
)
from surefoot.core.poses import pose
from surefoot_ros import Commander, CommandError, qos
from surefoot_ros.conversions import to_stamped, to_twist
from surefoot_ros.interfaces import INTERFACES
from surefoot_ros.qos import LATCHED
from trial import load

pytestmark = pytest.mark.xdist_group("interfaces")
STONES = [("left", 0.15, 0.12, 0), ("right", 0.35, -0.1, 0), ("left", 0.5, 0.18, 0.2)]


def raised(truth):
    return max(abs(truth.configuration[7:] - load("reference").stance)[-6:]) > 1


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


def warning(probe, containing, every):
    def matches(array):
        return (
            array.status[0].level == DiagnosticStatus.WARN and containing in array.status[0].message
        )

    return probe.next(DiagnosticArray, "diagnostics", matches, every, qos=100).status[0]


@contextmanager
def fails(code, containing):
    with pytest.raises(CommandError, match=containing) as raised:
        yield
    assert raised.value.code == code


@pytest.mark.essential
@pytest.mark.parametrize("mission", [missions.stand, missions.walk_to_a_goal, missions.cancel])
def test_mission(robot, probe, mission):
    mission(robot, probe)


@pytest.mark.essential
def test_cmd_vel_works_in_either_type_and_stops_on_silence(robot, probe):
    forward, backward = to_twist(0.3, 0, 0), TwistStamped(twist=to_twist(-0.2, 0, 0))
    for kind, command, sign in ((TwistStamped, backward, -1), (Twist, forward, 1)):
        start = place_of(probe.truth()).xy.real
        with probe.speaking(kind, "cmd_vel") as say:
            probe.truth(
                lambda truth, start=start, sign=sign: sign * (truth.com[0] - start) > 0.2,
                every=lambda command=command, say=say: say(command),
            )
            robot.wait_until_standing()


def test_a_click_in_rviz_is_a_goal(robot, probe):
    with probe.speaking(PoseStamped, "goal_pose") as say:
        say(to_stamped(pose(0.3, -0.1, 0, -0.4)))
        probe.until(lambda: robot.mode == "walking")
    robot.wait_until_standing()
    assert robot.pose == pytest.approx((0.3, -0.1, -0.4), abs=0.04)


def test_a_new_goal_preempts_but_a_bad_one_does_not(robot):
    first = robot.go_to(500, 0, 0, wait=False)
    with fails("UNKNOWN_FRAME", 'from "moon" to odom'):
        robot.go_to(1, 0, 0, frame="moon")
    with fails("INVALID", "finite"):
        robot.go_to(math.nan, 0, 0)
    with fails("UNREACHABLE", "footstep 1: too far"):
        robot.follow_footsteps([STONES[0], ("right", 1.5, -0.1, 0)])
    next(feedback for feedback in first.updates() if feedback.distance_remaining < 499.9)
    second = robot.go_to(0.5, 0, 0, frame="base_footprint", wait=False)
    with fails("PREEMPTED", "another command"):
        first.wait()
    second.wait()


@pytest.mark.essential
@pytest.mark.slow
def test_a_gesture_is_played_while_walking_and_can_be_refused_or_canceled(robot, probe):
    with fails("INVALID", 'did you mean "wave"'):
        robot.play("wav")
    with fails("UNREACHABLE", "at 0.00 s, the right hand is .* out of reach"):
        robot.play("wave", goal=(2, 0, 0))
    walk = robot.go_to(500, 0, 0, wait=False)
    progress = [each.progress for each in robot.play("wave", cycles=1, wait=False).updates()]
    assert (progress[0], progress[-1], robot.mode) == (0, 1, "walking")
    walk.cancel()

    wave = robot.play("wave", cycles=1000, wait=False)
    probe.truth(raised)
    with fails("UNREACHABLE", "out of reach"):
        robot.play("wave", goal=(2, 0, 0))
    next(wave.updates())
    other = robot.play("wave", cycles=1000, wait=False)
    with fails("PREEMPTED", "another gesture"):
        wave.wait()
    next(other.updates())
    other.cancel()
    assert not raised(probe.truth())
    wave = robot.play("wave", cycles=1000, wait=False)
    next(wave.updates())
    robot.emergency_stop()
    with fails("FAULT", "emergency stop|does not balance"):
        wave.wait()
    with fails("NOT_READY", "damping"):
        robot.play("wave")


def test_ctrl_c_in_a_commander_ends_its_gesture(robot, probe):
    with suppress(KeyboardInterrupt), Commander(robot._node.get_namespace()) as other:
        next(other.play("wave", cycles=1000, wait=False).updates())
        probe.truth(raised)
        raise KeyboardInterrupt
    probe.truth(lambda truth: not raised(truth))


def test_a_goal_that_breaks_its_rehearsal_is_no_success(robot):
    with pytest.raises(CommandError):
        robot.play("reach_and_place", goal=[1e308] * 3)


def test_stop_and_reset_end_a_goal(robot):
    for interrupt, reason in ((robot.stop, "stop was called"), (robot.reset, "reset")):
        goal = robot.go_to(500, 0, 0, wait=False)
        next(feedback for feedback in goal.updates() if feedback.distance_remaining < 499.9)
        interrupt()
        with fails("PREEMPTED", reason):
            goal.wait()
    robot.wait_until_standing()
    assert robot.pose == pytest.approx((0, 0, 0), abs=0.005)


@pytest.mark.essential
def test_footsteps_are_followed(robot, probe):
    updates = robot.follow_footsteps(STONES, wait=False).updates()
    taken = [feedback.steps_taken for feedback in updates]
    assert (taken[0], taken[-1], taken) == (0, 3, sorted(taken))
    assert probe.truth().feet[[0, 1, 3]] == pytest.approx(STONES[-1][1:], abs=0.02)
    with fails("UNREACHABLE", "footstep 0"):  # from here, the first lies far behind
        robot.follow_footsteps(STONES)


def test_a_push_off_the_footsteps_is_reported(robot):
    line = [(("left", "right")[n % 2], 0.02 * n, (0.1, -0.1)[n % 2], 0) for n in range(999)]
    goal = robot.follow_footsteps(line, wait=False)
    next(feedback for feedback in goal.updates() if feedback.steps_taken)
    robot.push(0.6, 0)
    with fails("OFF_COURSE", "from its place"):
        goal.wait()
    assert goal._result.result().result.steps_taken > 0
    robot.wait_until_standing()


def test_a_fall_ends_the_goal_and_after_rearming_the_robot_stands(robot, probe):
    goal = robot.go_to(500, 0, 0, wait=False)
    robot.push(3, 0)
    with fails("FAULT", "fell"):
        goal.wait()
    probe.until(lambda: robot.mode == "damping")
    assert probe.after(0.1).fallen
    with fails("NOT_READY", "damping"):
        robot.go_to(1, 0, 0)
    with pytest.raises(CommandError, match="not upright"):
        robot.arm()
    with probe.speaking(msg.JointCommand, "joint_command"):  # as a forgotten graph would
        probe.until(
            lambda: "two publishers" in probe.call(Trigger, "arm", Trigger.Request()).message
        )
    robot.hoist()
    probe.after(4)
    robot.arm()
    assert robot.mode == "rising"
    with probe.speaking(Twist, "cmd_vel") as say:  # as from a Nav2 that knows nothing of the fall
        onward = partial(say, to_twist(0.3, 0, 0))
        warning(probe, "send zero", onward)
        robot.lower()
        probe.until(lambda: robot.mode != "rising", onward)
        before, after = probe.truth(every=onward), probe.after(1.5, onward)
    assert abs(place_of(after).xy - place_of(before).xy) < 0.005
    missions.stand(robot, probe)


@pytest.mark.essential
def test_an_emergency_stop_latches(robot, probe):
    robot.emergency_stop()
    status = probe.next(
        DiagnosticArray, "diagnostics", lambda a: a.status[0].level == DiagnosticStatus.ERROR
    )
    assert status.status[0].message == "damping: emergency stop"
    assert probe.truth(lambda truth: truth.fallen)
    assert (robot.mode, robot.fault) == ("damping", "emergency_stop")
    with probe.speaking(Twist, "cmd_vel") as say:
        warning(probe, "should be finite", partial(say, to_twist(math.inf, 0, 0)))


def test_bad_messages_are_rejected_with_their_reason_as_the_robot_walks_on(robot, probe):
    goal = robot.go_to(500, 0, 0, wait=False)
    probe.until(lambda: robot.mode == "walking")
    for topic, message, reason in [
        ("cmd_vel", to_twist(math.inf, 0, 0), "velocity: should be finite"),
        ("sensors", msg.Sensors(joint_positions=[0.0]), "needs shape (28,), not (1,)"),
        ("state", msg.State(), "configuration: needs shape (35,)"),
        ("motion_target", msg.MotionTarget(), "configuration: needs shape (35,)"),
        ("joint_command", msg.JointCommand(), "torque: needs shape (28,)"),
        ("goal_pose", to_stamped(pose(1, 0, 0, 0), frame="moon"), 'from "moon"'),
    ]:
        with probe.speaking(type(message), topic) as say:
            say(message)
            warning(probe, reason, lambda say=say, message=message: say(message))
    with pytest.raises(CommandError, match="finite"):
        robot.push(math.nan, 0)
    goal.cancel()
    assert not probe.truth().fallen


def test_parameters_are_described_bounded_and_live(robot, probe):
    request = DescribeParameters.Request(names=["balance.sole_use"])
    (descriptor,) = probe.call(
        DescribeParameters, "balance_controller/describe_parameters", request
    ).descriptors
    assert "ZMP may use" in descriptor.description
    assert descriptor.floating_point_range[0].to_value == 1
    for node, name, value, reason in [
        ("balance_controller", "balance.sole_use", 7.0, "range"),
        ("balance_controller", "balance.sole_use", math.nan, "range"),
        ("balance_controller", "balance.law", "luck", "should be lqr, pid"),
        ("balance_controller", "balance.law", "this:Law", "only at the start"),
        ("balance_controller", "balance.sole_use", None, "should be a number"),
        ("footstep_planner", "planner.cmd_vel_timeout", False, "should be a number"),
        ("balance_controller", "gait.step_time", 0.5, "read-only"),
    ]:
        result = probe.set(node, name, value)
        assert not result.successful
        assert reason in result.reason

    def pace():
        before, after = probe.after(2), probe.after(1.84)
        return (after.com[0] - before.com[0]) / (time_of(after) - time_of(before))

    goal = robot.go_to(500, 0, 0, wait=False)
    changes = [
        ("balance_controller", "balance.law", "pid", "lqr"),
        ("whole_body_controller", "whole_body.torso_weight", 3, 1),
        ("footstep_planner", "planner.cruise", 0.3, 0.65),
    ]
    probe.after(1)
    assert all(probe.set(node, name, value).successful for node, name, value, _ in changes)
    assert pace() == pytest.approx(0.3 * 1.36, rel=0.15)
    assert all(probe.set(node, name, usual).successful for node, name, _, usual in changes)
    goal.cancel()


def test_springs_are_quoted_and_paid_for(robot, probe):
    def call(**fields):
        request = SetSpring.Request(name="elbow", joints=["l_elbow"], stiffness=[400.0], **fields)
        return probe.call(SetSpring, "set_spring", request)

    assert "should be one number" in call(damping=[1.0, 2.0]).message
    (rest,) = call(damping=[3.0]).target
    quote = call(damping=[3.0], target=[rest - 1], dry_run=True)
    assert quote.jump == pytest.approx(200, rel=0.1)
    assert list(quote.target) == [rest]
    assert 0 < call(damping=[3.0], target=[rest - 1]).fraction < 0.25
    energy = probe.next(ImpedanceEnergy, "impedance_energy", lambda each: each.dissipated > 2)
    assert 4 < energy.injected < 5.6
    assert call(remove=True).jump <= 0
    asked = PreviewImpedance.Request(names=["impedance.arms"], values=["true"])
    assert probe.call(PreviewImpedance, "preview_impedance", asked).jump > 0
    assert probe.set("whole_body_controller", "impedance.arms", True).successful
    probe.next(ImpedanceEnergy, "impedance_energy", lambda each: each.stored > 0)
    assert probe.set("whole_body_controller", "impedance.arms", False).successful
    assert probe.next(RobotEnergy, "energy").potential > 500


@pytest.mark.essential
def test_an_inactive_node_is_silent_and_comes_back(robot, probe):
    probe.transit("pattern_generator", "deactivate", "cleanup", "configure", "activate")
    twice = ChangeState.Request(transition=Transition(id=Transition.TRANSITION_CONFIGURE))
    assert not probe.call(ChangeState, "balance_controller/change_state", twice).success
    probe.transit("footstep_planner", "deactivate")
    probe.until(lambda: not probe.node.count_publishers("footstep_plan"))
    with fails("NOT_READY", "not ready"):
        robot.go_to(0.2, 0, 0)
    probe.transit("footstep_planner", "activate")
    probe.after(0.5)
    robot.go_to(0.2, 0, 0)


@pytest.mark.essential
def test_the_usual_topics_show_the_robot(robot, probe):
    reference = load("reference")
    description = probe.next(String, "robot_description", qos=LATCHED)
    assert {link.get("name") for link in ElementTree.fromstring(description.data).iter("link")} >= {
        "base_link",
        "l_sole",
    }
    joints = probe.next(JointState, "joint_states")
    assert tuple(joints.name) == reference.joint_names
    assert list(joints.position) == pytest.approx(reference.stance, abs=0.05)
    assert probe.next(Clock, "clock").clock.sec < 1000

    goal = robot.go_to(0, 500, math.pi / 2, wait=False)
    odometry = probe.next(Odometry, "odom", lambda odom: odom.pose.pose.position.y > 3.5)
    assert (odometry.header.frame_id, odometry.child_frame_id) == ("odom", "base_link")
    assert odometry.pose.pose.orientation.z == pytest.approx(math.sqrt(0.5), abs=0.05)
    assert odometry.twist.twist.linear.x > 0.25  # in the robot's frame
    assert 0.003 < math.sqrt(odometry.pose.covariance[0]) / odometry.pose.pose.position.y < 0.035
    assert min(odometry.twist.covariance[::7]) > 0
    base = probe.next(TFMessage, "tf").transforms[0]
    assert (base.header.frame_id, base.child_frame_id) == ("odom", "base_link")
    assert base.transform.translation.y > 1.5
    assert probe.next(TFMessage, "tf_static", qos=LATCHED).transforms

    def shown(array):
        return {marker.ns for marker in array.markers if marker.action == Marker.ADD}

    assert probe.next(MarkerArray, "markers", lambda array: len(shown(array)) == 8)
    goal.cancel()


@pytest.mark.parametrize("example", ["patrol", "stepping_stones"])
@pytest.mark.slow
def test_example(robot, probe, example, monkeypatch):
    missions.run_example(example, probe.namespace, monkeypatch)
    assert robot.pose[0] == pytest.approx({"patrol": 0, "stepping_stones": 0.73}[example], abs=0.05)


def test_the_graph_has_the_declared_interfaces(robot, probe):
    node, prefix = probe.node, f"/{probe.namespace}/"
    absent = {"points", "map", "terrain_points", "footstep_path", "use_policy"}
    found = dict(node.get_topic_names_and_types() + node.get_service_names_and_types())
    found |= get_action_names_and_types(node)
    for name in INTERFACES.keys() - absent:
        assert INTERFACES[name].type in found[prefix + name]
        if INTERFACES[name].role == "out":
            (offered, *_) = node.get_publishers_info_by_topic(prefix + name)
            assert offered.qos_profile.durability == getattr(qos, INTERFACES[name].qos).durability
            assert INTERFACES[name].node in (offered.node_name, "each", "bridge", "simulator")
