"""The hands, the spine and the range of postures, as they are inferred."""

import numpy as np
import pinocchio as pin
import pytest

import surefoot
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.spine import spine
from surefoot.robot.model.squat import squats
from trial import REFERENCE_URDF, load


def test_each_hand_hangs_on_its_side_with_its_fingers_down_and_its_thumb_ahead(each_robot):
    stance = Posture(each_robot.model, each_robot.standing.configuration)
    for sign, hand in zip((1, -1), each_robot.hands, strict=True):
        T = stance.link(hand.link) * pin.SE3(hand.pose.copy())
        assert sign * T.translation[1] > 0.2
        assert T.rotation[2, 0] < -0.8
        assert T.rotation[0, 2] > 0.8
        assert np.linalg.det(T.rotation) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "elbow", "waist", "neck"),
    [
        ("reference", "l_elbow", 2, 2),
        ("talos", "arm_left_4_joint", 2, 2),
        ("g1", "left_elbow_joint", 3, 0),
    ],
)
def test_the_elbow_the_waist_and_the_neck_are_found(name, elbow, waist, neck):
    robot = load(name)
    assert robot.joint_names[robot.hands[0].elbow] == elbow
    assert (len(spine(robot).waist), len(spine(robot).neck)) == (waist, neck)


def with_hands(folder, left, right="{link: r_wrist}"):
    file = folder / "robot.yaml"
    file.write_text(f"urdf: {REFERENCE_URDF}\nhands: {{left: {left}, right: {right}}}")
    return surefoot.Robot.load(file)


def test_a_robot_file_places_a_hand(tmp_path):
    hand = with_hands(tmp_path, "{link: l_wrist, xyz: [0, 0, -0.2], rpy: [0, 0, 0]}").hands[0]
    assert hand.link == "l_wrist"
    assert hand.pose == pytest.approx(pin.SE3(np.eye(3), np.array([0, 0, -0.2])).homogeneous)


@pytest.mark.parametrize(
    ("link", "complaint"),
    [("l_wrost", 'did you mean "l_wrist"'), ("r_wrist", "not on the left arm")],
)
def test_a_hand_that_is_none_is_refused(tmp_path, link, complaint):
    with pytest.raises(surefoot.InputError, match=complaint):
        with_hands(tmp_path, f"{{link: {link}}}")


def test_a_short_range_of_the_ankle_asks_for_a_lean_in_a_deep_squat():
    standing, walking = (squats(load("g1"), walks, 0.55) for walks in (False, True))
    assert standing.heights[0] < -0.385 < walking.heights[0] < -0.15
    assert np.interp(-0.385, standing.heights, standing.least) > 0.3
    assert np.interp(0.0, standing.heights, standing.least) < -0.3
