"""Commands for the posture and the hands, and the maths behind them."""

import math

import numpy as np
import pinocchio as pin
import pytest
import scipy
from scipy.spatial.transform import Rotation

import surefoot
from surefoot.control.manipulation.body import UpperBody
from surefoot.control.manipulation.commands import trajectory_command
from surefoot.control.manipulation.joints import JointReference
from surefoot.control.manipulation.stream import Stream
from surefoot.control.manipulation.trajectory import Trajectory
from surefoot.control.whole_body.hands import HandTask
from surefoot.control.whole_body.problem import WholeBodyProblem, walking_terms
from surefoot.core.signals import HAND_ROW, Anchor, MotionTarget, Side
from surefoot.robot.model.posture import Posture

ELBOW = ["l_elbow"]


@pytest.fixture(scope="module")
def controller(robot):
    return surefoot.Controller(robot)


@pytest.mark.parametrize(
    ("method", "arguments", "complaint"),
    [
        ("set_posture", (math.nan,), "posture: should be finite"),
        ("set_posture", ("low",), "posture: should be 4 numbers"),
        ("move_hand", ("lefd", (0, 0, 1)), 'did you mean "left"'),
        ("move_hand", ("left", (0, 0)), "position: should be 3 numbers"),
        ("move_hand", ("left", (0, 0, math.inf)), "hand: should be finite"),
        ("move_hand", ("left", (0, 0, 1), (0, 0, 0, 0)), "unit quaternion"),
        ("move_hand", ("left", (0, 0, 1), (0, 0, 1)), "orientation: should be 4 numbers"),
        ("move_hand", ("left", (0, 0, 1), -np.eye(3)), "not a rotation"),
        ("move_hand", ("left", (0, 0, 1), None, "map"), 'no frame "map"'),
        ("move_hand", ("left", (0, 0, 1), {"x": 0, "y": 0, "z": 0}), "should be 4 numbers"),
        ("move_hand", ("left", (0, 0, 1), Rotation.identity()), "should be 4 numbers"),
        ("release_joints", (None,), "should be a list of names"),
        ("look_at", ((1, 2),), "point: should be 3 numbers"),
        ("grasp", (), "first move both hands"),
        ("follow_trajectory", (["l_elbo"], [1], [[0]]), 'did you mean "l_elbow"'),
        ("follow_trajectory", (["l_knee"], [1], [[1]]), "is in a leg"),
        ("follow_trajectory", (2 * ELBOW, [1], [[-1, -1]]), "a joint twice"),
        ("follow_trajectory", (ELBOW, [1, 0.5], [[-1], [-1]]), "0.5 s follows 1 s"),
        ("follow_trajectory", (ELBOW, [-1], [[-1]]), "times should be from 0"),
        ("follow_trajectory", (ELBOW, [1, 2], [[-1]]), "positions: should be 2 × 1 numbers"),
        ("follow_trajectory", (ELBOW, [1], [[0.5]]), "l_elbow leaves its range"),
        ("follow_trajectory", (ELBOW, [1, 1.01], [[-1], [-2]]), "l_elbow needs 100 rad/s"),
        ("follow_trajectory", (ELBOW, [1], [[math.nan]]), "only finite"),
        ("follow_trajectory", (ELBOW, range(10_001), [[-1]] * 10_001), "10,000 points"),
    ],
)
def test_a_bad_command_is_refused_with_its_cause(controller, method, arguments, complaint):
    with pytest.raises(surefoot.InputError, match=complaint):
        getattr(controller, method)(*arguments)
    assert not controller.manipulation.active


def played(robot, command, duration):
    reference, body = JointReference(robot), UpperBody(robot)
    (trajectory := Trajectory(robot, command)).start(reference, robot.stance)
    positions = []
    for _ in range(round(duration / 0.002)):
        trajectory.advance(reference, 0.002)
        reference.advance(body, 0.002)
        positions.append((robot.stance + reference.rows[0])[trajectory.joints[0]])
    return 0.002 * np.arange(1, len(positions) + 1), np.array(positions)


def test_a_trajectory_is_the_quintic_spline_through_its_points(robot):
    times, points = [0, 0.7, 1.2, 2], [[-0.25, 0, 0], [-1, -1, 2], [-1.2, 0.5, 0], [-0.5, 0, 0]]
    columns = np.transpose(points)[:, :, None]
    at, positions = played(robot, trajectory_command(ELBOW, times, *columns), 2)
    assert positions == pytest.approx(
        scipy.interpolate.BPoly.from_derivatives(times, points)(at), abs=1e-3
    )


@pytest.mark.parametrize("seed", range(8))
def test_a_trajectory_of_positions_alone_keeps_between_its_points(robot, seed):
    rng = np.random.default_rng(seed)
    times, points = np.cumsum(rng.uniform(0.3, 1, 6)), rng.uniform(-1.2, -0.1, 6)
    at, positions = played(robot, trajectory_command(ELBOW, times, points[:, None]), times[-1] + 1)
    assert np.interp(times, at, positions) == pytest.approx(points, abs=2e-3)
    assert positions.min() > points.min() - 0.01
    assert positions[-1] == pytest.approx(points[-1])


def streamed(targets, ticks):
    stream, places = Stream(2.0, 0.06), []
    stream.restart((targets[0], 0.0, 0.0))
    for target in targets:
        stream.take((target, 0.0, 0.0))
        places += [stream.advance(0.002)[0] for _ in range(ticks)]
    return np.array(places)


def test_a_stream_is_carried_on_between_its_targets_and_ends_at_its_last():
    places = streamed([0.05 * i for i in range(10)] + 4 * [0.45], 50)
    assert places[250:450] == pytest.approx(0.001 * np.arange(250, 450), abs=1e-3)
    assert places[-1] == 0.45


def test_a_quick_stream_that_stops_is_not_carried_far_on():
    assert streamed([0.2 * i for i in range(5)] + 2 * [0.8], 100).max() == pytest.approx(0.86)


def test_a_jump_is_not_taken_for_a_motion():
    assert streamed([0.0, 0.3, 0.3, 0.3], 10).max() == 0.3


@pytest.mark.parametrize("anchor", [Anchor.ODOM, Anchor.BASE])
def test_the_hands_rows_give_its_acceleration_by_finite_differences(robot, config, anchor):
    """With the set-point on the hand and at its speed, a row's error is the hand's acceleration."""
    rng, model, hand, h = np.random.default_rng(0), robot.model, robot.hands[0], 1e-4
    q = pin.integrate(model, robot.standing.configuration, rng.normal(0, 0.3, model.nv))
    v, a = rng.normal(0, 1, (2, model.nv))

    def place(time):
        moved = pin.integrate(model, q, time * v + time**2 / 2 * a)
        point = Posture(model, moved).link(hand.link).act(hand.pose[:3, 3].copy())
        return pin.XYZQUATToSE3(moved[:7]).actInv(point) if anchor is Anchor.BASE else point

    if anchor is Anchor.BASE:  # the task leaves the base's spin to its feedback
        v[:6] = 0
    rows = np.zeros(2, HAND_ROW)
    rows[0]["anchor"], rows[0]["position"] = anchor, place(0)
    rows[0]["velocity"] = (place(h) - place(-h)) / (2 * h)
    target = MotionTarget.at_rest(0.0, q, v, (True, True))
    target.joints, target.hands = np.zeros((4, len(robot.stance))), rows.view(float).reshape(2, -1)
    task = HandTask(robot, config.whole_body, Side.LEFT)
    problem = WholeBodyProblem(robot, [task, *walking_terms(robot, config)[:2]])
    problem.solution.accelerations[:] = a
    problem.build(target, np.zeros(problem.size), None, None)
    expected = (place(h) - 2 * place(0) + place(-h)) / h**2
    R = pin.Quaternion(q[3:7]).matrix() if anchor is Anchor.BASE else np.eye(3)
    found = task.rows[:3, : model.nv] @ a + task.rows[:3, -1]
    assert found == pytest.approx(R @ expected, abs=1e-3)
