"""What is inferred from a URDF does not depend on how the robot was written down."""

import itertools
import math

import coal
import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transforms3d.euler import euler2mat

import surefoot
from morphs import Morph, ball, hinge, origin, place, put
from surefoot.robot.model.posture import Posture
from surefoot.robot.model.robot import load_quietly
from trial import load

SOLE = (0.03, 0, -0.08)  # of the reference robot, in its ankle; it measures 0.24 × 0.11 m
FOOT = 'xyz="0.03 0 -0.06"', '<box size="0.24 0.11 0.04"/>'


def standing(robot):
    """Return the sorted masses and places of the bodies in the stance, which need no names."""
    model, data = robot.model, robot.model.createData()
    pin.forwardKinematics(model, data, robot.standing.configuration)
    bodies = zip(model.inertias, data.oMi, strict=True)
    rows = np.array([(inertia.mass, *T.act(inertia.lever)) for inertia, T in bodies][1:])
    return rows[np.lexsort((rows[:, 2].round(3), rows[:, 0].round(4)))]


def assert_sole(robot, centre, size, atol=1e-3):
    for sole in robot.soles:
        np.testing.assert_allclose(sole.pose[:3], np.c_[np.eye(3), centre], atol=atol)
        np.testing.assert_allclose(sole.size, size, atol=atol)


@settings(max_examples=12)
@given(seed=st.integers(0, 10**6), mass=st.floats(3, 180))
def test_names_order_frames_axes_and_scale_change_nothing(robot, tmp_path_factory, seed, mass):
    other = Morph(seed).scaled(mass).scrambled().load(tmp_path_factory.mktemp("morph"))
    size = (mass / 75) ** (1 / 3)
    assert not other.notes
    np.testing.assert_allclose(np.divide(other.soles[1].size, size), (0.24, 0.11), atol=1e-3)
    places = standing(other)[:, 1:] / size
    distances = np.linalg.norm(places[:, None] - standing(robot)[:, 1:], axis=2)
    assert distances.min(axis=0).max() < 0.03


@pytest.mark.parametrize("rpy", [(0, 0, math.pi), (math.pi / 2, 0, 0), (0, 0.3, 0), (1, 2, 3)])
def test_forward_and_up_are_found_however_the_root_is_turned(tmp_path, rpy):
    turned = Morph().turn("base_link", R := euler2mat(*rpy)).renamed().load(tmp_path)
    np.testing.assert_allclose(turned.R_root_base, R.T, atol=1e-6)


def test_geometry_outvotes_names_that_swap_left_and_right(tmp_path):
    text = Morph().write(tmp_path).read_text()
    swapped = text.replace('"l_', '"x_').replace('"r_', '"l_').replace('"x_', '"r_')
    (path := tmp_path / "swapped.urdf").write_text(swapped)
    assert surefoot.Robot.load(path).soles[0].link == "r_ankle"


def test_a_robot_with_no_front_or_back_is_asked_for_it(tmp_path):
    morph = Morph().shod(('xyz="0 0 -0.06"', FOOT[1])).limited("", lower=-2, upper=2)
    path = morph.turn("base_link", euler2mat(0, 0, math.pi / 2)).renamed().write(tmp_path)
    with pytest.raises(surefoot.InputError, match=r"forward: .* leave open which way it faces"):
        surefoot.Robot.load(path)
    (file := tmp_path / "my.yaml").write_text(f"urdf: {path}\nforward: [0, -1, 0]")
    np.testing.assert_allclose(surefoot.Robot.load(file).R_root_base[:, 0], (0, -1, 0))


def test_a_robot_that_crouches_at_zero_gets_the_same_stance(robot, tmp_path):
    morph = Morph()
    for side, (part, angle) in itertools.product(
        "lr", {"hip_pitch": -0.9, "knee": 1.2, "ankle_pitch": 0.2}.items()
    ):
        joint, T = morph.joint(f"{side}_{part}"), np.eye(4)
        T[:3, :3] = euler2mat(0, angle, 0)
        place(joint, origin(joint) @ T)
        lower, upper = (float(joint.find("limit").get(key)) - angle for key in ("lower", "upper"))
        morph.limited(f"{side}_{part}", lower=lower, upper=upper)
    np.testing.assert_allclose(standing(morph.load(tmp_path)), standing(robot), atol=1e-3)


@pytest.mark.parametrize(("lower", "upper", "sign"), [(-2.4, 0, -1), (-3, 3, 1), (0, 0, 1)])
def test_knees_bend_forward_unless_their_limits_forbid_it(tmp_path, lower, upper, sign):
    morph = Morph().limited("pitch", lower=-2, upper=2).limited("knee", lower=lower, upper=upper)
    bent = morph.load(tmp_path)
    assert bent.stance[bent.joint_names.index("l_knee")] == pytest.approx(0.36 * sign, abs=1e-3)


def corners(geometry, rpy="0 0 0", z=-0.07):
    spots = itertools.product((-0.09, 0.15), (-0.055, 0.055))
    return [(f'xyz="{x} {y} {z}" rpy="{rpy}"', geometry) for x, y in spots]


def rails(kind):
    geometry = f'<{kind} radius="0.01" length="0.24"/>'
    return [(f'xyz="0.03 {y} -0.07" rpy="0 1.5708 0"', geometry) for y in (-0.055, 0.055)]


@pytest.mark.parametrize(
    ("shapes", "size"),
    [
        (corners('<sphere radius="0.01"/>'), (0.24, 0.11)),
        ([FOOT, *corners('<cylinder radius="0.005" length="0.02"/>', z=-0.07)], (0.25, 0.12)),
        (rails("cylinder"), (0.24, 0.11)),
        (rails("capsule"), (0.24, 0.11)),
        (
            [(f'xyz="{x} 0 -0.07"', '<box size="0.1 0.11 0.02"/>') for x in (-0.04, 0.1)],
            (0.24, 0.11),
        ),
        ([FOOT, ('xyz="0 0 -0.02"', '<box size="0.4 0.2 0.02"/>')], (0.24, 0.11)),
        ([('xyz="0 0.03 -0.06"', '<box size="0.11 0.24 0.04"/>')], (0.24, 0.11)),
    ],
    ids=["spheres", "cleats", "cylinders", "capsules", "two boxes", "a brim above", "sideways"],
)
def test_the_sole_is_what_touches_the_ground(tmp_path, shapes, size):
    assert_sole(Morph().shod(*shapes).load(tmp_path), SOLE, size)


def write_foot_mesh(path):
    """A foot in millimetres with y up, whose toe curls upward."""
    profile = [(-90, -80), (150, -80), (190, -50), (0, 0), (-60, 0)]
    lines = [f"v {x} {y} {z}" for z in (-55, 55) for x, y in profile]
    lines += [f"f {i + 1} {(i + 1) % 5 + 1} {(i + 1) % 5 + 6} {i + 6}" for i in range(5)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("uri", "role"),
    [
        ("../meshes/foot.obj", "collision"),
        ("package://my_robot/meshes/foot.obj", "visual"),
        ("package://renamed/meshes/foot.obj", "collision"),
        ("file:///home/someone/my_robot/meshes/foot.obj", "collision"),
        (r"C:\export\Meshes\Foot.OBJ", "collision"),
    ],
)
def test_a_foot_mesh_is_found_and_measured(tmp_path, uri, role):
    write_foot_mesh(tmp_path / "my_robot/meshes/foot.obj")
    (folder := tmp_path / "my_robot/urdf").mkdir()
    mesh = f'rpy="{math.pi / 2} 0 0"', f'<mesh filename="{uri}" scale="0.001 0.001 0.001"/>'
    assert_sole(Morph().shod(mesh, role=role).load(folder), SOLE, (0.24, 0.11))


@pytest.mark.parametrize("name", ["talos", "g1"])
def test_inferred_soles_are_the_makers(name):
    stated = load(name)
    inferred = load_quietly(stated.urdf_path)
    assert inferred.joint_names == stated.joint_names
    assert inferred.imu_link == stated.imu_link
    for side, frame in enumerate(stated.sole_frames):
        T = stated.model.frames[frame].placement
        error = T.actInv(inferred.model.frames[inferred.sole_frames[side]].placement)
        np.testing.assert_allclose(error.translation, 0, atol=0.006)
        assert abs(error.translation[2]) < 0.001
        np.testing.assert_allclose(inferred.soles[side].size, stated.soles[side].size, rtol=0.05)


def test_toes_fingers_eyes_and_rods_are_locked(robot, tmp_path):
    morph = Morph().shod(('xyz="0 0 -0.06"', '<box size="0.18 0.11 0.04"/>'))
    box = '<geometry><box size="0.06 0.11 0.04"/></geometry>'
    toe = f'<collision><origin xyz="0.03 0 0"/>{box}</collision>'
    for side in "lr":
        shin = morph.joint(f"{side}_knee").find("child").get("link")
        morph.add(
            ball(f"{side}1", 0.3, shapes=toe), hinge(f"{side}_ankle", f"{side}1", "0.09 0 -0.06")
        )
        morph.add(ball(f"{side}2", 0.3), hinge(shin, f"{side}2", "-0.05 0 -0.45"))
        morph.add(ball(f"{side}3", 0.05), hinge(f"{side}_wrist", f"{side}3", "0 0 -0.1"))
    morph.add(ball("lidar", 0.8), hinge("head", "lidar", "0 0 0.2", "0 0 1", "continuous"))
    loaded = morph.load(tmp_path)
    assert loaded.joint_names == robot.joint_names
    assert_sole(loaded, SOLE, (0.24, 0.11))


@pytest.mark.parametrize(("axis", "kind"), [("1 0 0", "revolute"), ("0 0 1", "prismatic")])
def test_a_rod_or_a_spring_on_the_foot_is_no_part_of_the_leg(robot, tmp_path, axis, kind):
    morph = Morph()
    for side in "lr":
        morph.add(ball(side, 0.1), hinge(f"{side}_ankle", side, "-0.05 0 -0.05", axis, kind))
    assert morph.load(tmp_path).joint_names == robot.joint_names


@pytest.mark.parametrize("seed", range(4))
def test_long_arms_that_point_forward_are_not_taken_for_the_legs(robot, tmp_path, seed):
    morph = Morph(seed).limited("shoulder", lower=-3, upper=3)
    for side in "lr":
        joint, T = morph.joint(f"{side}_shoulder_pitch"), np.eye(4)
        T[:3, :3] = euler2mat(0, -math.pi / 2, 0)
        place(joint, origin(joint) @ T)
        put(morph.joint(f"{side}_elbow").find("origin"), xyz=(0, 0, -0.5))
    assert morph.scrambled().load(tmp_path).leg_length == pytest.approx(robot.leg_length)


@pytest.mark.parametrize("tagged", [True, False])
def test_a_rolling_knee_is_coupled_and_said_to_be_if_no_tag_does(tmp_path, tagged):
    loaded = Morph().with_rolling_knees(tagged).load(tmp_path)
    stance = dict(zip(loaded.joint_names, loaded.stance, strict=True))
    assert (stance["r_knee"], stance["r_knee_2"]) == pytest.approx((0.18, 0.18), abs=1e-3)
    assert len(loaded.gears) == 2
    assert any("rolling knee" in note for note in loaded.notes) is not tagged


def test_weak_knees_get_a_straighter_stance_that_they_can_hold(tmp_path):
    weak = Morph().limited("knee", effort=120).load(tmp_path)
    pin.forwardKinematics(weak.model, data := weak.model.createData(), weak.standing.configuration)
    lever = data.oMi[weak.model.getJointId("l_knee")].translation[0]
    assert weak.standing.knee_bend < 0.7
    assert weak.weight * lever < 0.6 * 120


def test_a_knee_of_short_range_stands_inside_it(tmp_path):
    short = Morph().limited("knee", upper=0.8).load(tmp_path)
    assert short.stance[short.legs[0].knees] == pytest.approx([short.standing.knee_bend], abs=1e-3)
    assert short.standing.knee_bend < 0.6


def test_arms_that_stick_out_at_zero_hang_down(tmp_path):
    morph = Morph().limited("shoulder", lower=-3, upper=3)
    for side, roll in (("l", 1.5), ("r", -1.5)):
        joint, T = morph.joint(f"{side}_shoulder_roll"), np.eye(4)
        T[:3, :3] = euler2mat(roll, 0, 0)
        place(joint, origin(joint) @ T)
    loaded = morph.load(tmp_path)
    assert -1.45 < loaded.stance[loaded.joint_names.index("l_shoulder_roll")] < -1.1


def test_arms_hang_down_from_a_shoulder_that_is_singular_at_zero(tmp_path):
    morph = Morph().limited("shoulder", lower=-3, upper=3)
    for side, roll in (("l", math.pi / 2), ("r", -math.pi / 2)):
        joint, T = morph.joint(f"{side}_shoulder_roll"), np.eye(4)
        T[:3, :3] = euler2mat(roll, 0, 0)
        place(joint, origin(joint) @ T)
        put(joint.find("axis"), xyz=(0, 1, 0))
    loaded = morph.load(tmp_path)
    posture = Posture(loaded.model, loaded.standing.configuration)
    for shoulder, _, _, elbow, *_ in loaded.arms:
        assert posture.origin(elbow)[2] < posture.origin(shoulder)[2] - 0.2


def test_the_arms_are_clear_of_the_legs_by_their_collision_shapes(each_robot):
    model = pin.buildModelFromUrdf(str(each_robot.urdf_path))
    packages = [str(folder) for folder in each_robot.urdf_path.parents]
    shapes = pin.buildGeomFromUrdf(
        model, str(each_robot.urdf_path), pin.COLLISION, package_dirs=packages
    )
    q, placed = pin.neutral(model), shapes.createData()
    for name, position in zip(each_robot.joint_names, each_robot.stance, strict=True):
        q[model.joints[model.getJointId(name)].idx_q] = position
    pin.updateGeometryPlacements(model, model.createData(), shapes, placed, q)

    def solids(joints):
        names = {each_robot.joint_names[joint] for joint in joints}
        pairs = zip(shapes.geometryObjects, placed.oMg, strict=True)
        return [(s.geometry, T) for s, T in pairs if model.names[s.parentJoint] in names]

    pairs = list(itertools.product(solids(each_robot.arms[0]), solids(each_robot.leg_joints)))
    request = coal.DistanceRequest()
    assert min(coal.distance(*a, *b, request, coal.DistanceResult()) for a, b in pairs) > 0.02
