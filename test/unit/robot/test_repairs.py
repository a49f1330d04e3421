"""Files as they come: xacro, a world, and values that no robot has. Each repair is said once."""

import itertools
import logging
from xml.etree.ElementTree import SubElement

import numpy as np
import pinocchio as pin
import pytest

import surefoot
from morphs import Morph, hinge, put
from trial import REFERENCE_URDF


@pytest.fixture
def told(tmp_path, caplog):
    """Return a morph's robot, and the one warning that loading it gave."""

    def load(morph):
        caplog.set_level(logging.WARNING)
        robot = morph.load(tmp_path)
        (message,) = caplog.messages
        return robot, message

    return load


@pytest.mark.parametrize("kind", ["fixed", "floating", "six joints"])
def test_the_robot_is_cut_loose_from_the_world(robot, told, kind):
    morph, links = Morph(), ["world", "base_link"]
    if kind == "six joints":
        links[:1] = [f"n{number}" for number in range(6)]
    for parent, child in itertools.pairwise(links):
        joint = hinge(parent, child, "0 0 1", kind="prismatic" if kind == "six joints" else kind)
        morph.add(f'<link name="{parent}"/>', joint)
    loaded, message = told(morph)
    assert "so that base_link floats freely" in message
    np.testing.assert_allclose(loaded.standing.configuration, robot.standing.configuration)
    assert pin.buildModelFromXML(loaded.urdf.portable()).nq == len(robot.stance)


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"effort": 0}, "no effort limit on l_hip_yaw, l_hip_roll and 26 more; took 280 N·m"),
        ({"effort": 1e9}, "absurd effort limit"),
        ({"effort": 1}, "absurd effort limit"),
        ({"effort": np.inf}, "no effort limit"),
        ({"velocity": 0}, "no velocity limit"),
        ({"lower": 0, "upper": 0}, "no position limits"),
        ({"lower": 2, "upper": -2}, "swapped them"),
    ],
)
def test_limits_that_no_motor_has(told, limits, expected):
    robot, message = told(Morph().limited("", **limits))
    assert expected in message
    assert 100 < robot.torque_limits.max() <= 300
    assert robot.armature.max() < 0.1
    assert robot.crouch.knee_bend == 0.85


def test_limits_in_degrees(robot, told):
    morph = Morph()
    for limit in morph.root.iter("limit"):
        put(limit, **{key: np.degrees(float(limit.get(key))) for key in ("lower", "upper")})
    loaded, message = told(morph)
    assert "limits in degrees" in message
    np.testing.assert_allclose(loaded.position_limits, robot.position_limits, atol=1e-9)


def test_continuous_joints_with_no_limits_at_all_get_the_same_legs(robot, tmp_path):
    morph = Morph()
    for joint in morph.root.findall("joint[limit]"):
        joint.set("type", "continuous")
        joint.remove(joint.find("limit"))
    legs = robot.leg_joints
    np.testing.assert_allclose(morph.load(tmp_path).stance[legs], robot.stance[legs], atol=0.02)


def test_a_weak_motor_is_no_placeholder(tmp_path):
    assert Morph().limited("", effort=5).load(tmp_path).torque_limits.max() == 5


def test_limits_in_the_robot_file_win_and_need_no_repair(tmp_path):
    urdf = Morph().limited("", effort=0).write(tmp_path)
    limits = '{"*": {effort: 200}, "*knee": {effort: 250}, r_knee: {velocity: 7}}'
    (file := tmp_path / "my.yaml").write_text(f"urdf: {urdf}\nlimits: {limits}")
    robot = surefoot.Robot.load(file)
    knee = robot.joint_names.index("r_knee")
    assert (robot.torque_limits[knee], robot.model.velocityLimit[6 + knee]) == (250, 7)
    assert (robot.torque_limits.min(), robot.notes) == (200, ())


@pytest.mark.parametrize(
    ("moments", "expected"),
    [
        ({"ixx": 0.9}, "impossible inertia in torso"),
        ({"ixy": 0.5}, "impossible inertia in torso"),
        ({"ixx": np.nan, "iyy": np.nan, "izz": np.nan}, "zero or absurd inertia in torso"),
        ({"ixx": 0, "iyy": 0, "izz": 0}, "zero or absurd inertia in torso"),
        ({"ixx": 3e5, "iyy": 2e5, "izz": 2e5}, "zero or absurd inertia in torso"),
    ],
)
def test_inertias_that_no_body_has(told, moments, expected):
    put((morph := Morph()).link("torso").find("inertial/inertia"), **moments)
    robot, message = told(morph)
    assert expected in message
    least, middle, most = np.linalg.eigvalsh(
        robot.model.inertias[robot.model.getJointId("waist_pitch")].inertia
    )
    assert 0.05 < most <= least + middle < 2


def test_a_leg_shape_that_cuts_the_other_leg_is_left_out(robot, told):
    morph = Morph()
    shin = morph.link(morph.joint("l_knee").find("child").get("link"))
    put(shin.find("collision/origin"), rpy=(1.57, 0, 0))
    loaded, message = told(morph)
    assert "cut the other leg" in message
    assert loaded.stance_width <= robot.stance_width + 1e-6


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda morph: morph.add('<link name="moon"/>'), "nothing joins moon to the robot"),
        (lambda morph: morph.add(hinge("world", "base_link", "0 0 1")), "dropped world"),
        (lambda morph: put(morph.joint("neck_yaw").find("axis"), xyz=(0, 0, 0)), "no single axis"),
        (lambda morph: put(morph.joint("l_knee").find("axis"), xyz=(0, -1, 0)), "mirrored them"),
        (lambda morph: SubElement(morph.joint("l_knee"), "mimic", joint="motor"), "have a motor"),
    ],
)
def test_faults_that_need_not_keep_it_from_walking(robot, told, change, expected):
    change(morph := Morph())
    loaded, message = told(morph)
    assert expected in message
    assert loaded.com_height == pytest.approx(robot.com_height)


def test_a_sole_that_is_measured_without_one_of_its_meshes_is_said_to_be(tmp_path):
    shapes = ('xyz="0 0 -0.03"', '<box size="0.1 0.1 0.04"/>'), ("", '<mesh filename="sole.stl"/>')
    assert 'of l_ankle without "sole.stl"' in Morph().shod(*shapes).load(tmp_path).notes[0]


def test_what_ros_would_pass_over_is_passed_over(robot, tmp_path):
    strays = '<drake:joint/><xacro:left_over a="b"/><gazebo><sensor:camera/></gazebo></robot>'
    text = "\n<!-- a -- b --> " + REFERENCE_URDF.read_text().replace("</robot>", strays)
    text = text.replace('rgba="0.92 0.93 0.95 1"', 'rgba="0.9 0.9 0.9"')
    (path := tmp_path / "my.urdf").write_text(
        text.replace("<sphere ", '<mesh filename="gone.stl" ')
    )
    np.testing.assert_allclose(surefoot.Robot.load(path).com_height, robot.com_height)


def test_a_robot_file_names_a_package_that_is_absent(tmp_path):
    (file := tmp_path / "my.yaml").write_text("urdf: package://my_description/my.urdf")
    with pytest.raises(surefoot.InputError, match=f'package "my_description" in {tmp_path}'):
        surefoot.Robot.load(file)
