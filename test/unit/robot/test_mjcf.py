"""MJCF in and out, against what MuJoCo itself makes of the same file."""

import mujoco
import numpy as np
import pinocchio as pin
import pytest
from stl.mesh import Mesh

import surefoot
from command import run
from makers_models import makers_spec, written
from surefoot.robot.description.urdf import Urdf
from surefoot.robot.model.multibody import build_model, link_frame
from trial import load

# What a URDF cannot say: two joints in a body, anchors off its origin, and a `ref`.
ODD = """<mujoco><compiler meshdir="parts"/>
  <default><joint armature="0.02"/>
    <default class="seen"><geom contype="0" conaffinity="0"/></default>
  </default>
  <asset><mesh file="Wedge.STL" scale="2 2 2" refpos="0.01 0 0.02" refquat="0.8 0 0.6 0"/>
    <mesh name="lost" file="lost.stl"/><texture name="t" type="2d" file="lost.png"/></asset>
  <worldbody><geom type="plane" size="1 1 1"/>
    <body pos="3 0 0"><freejoint/><geom size="0.1"/></body>
    <body name="trunk" pos="0 0 1"><freejoint/><geom size="0.1" mass="3"/>
      <site name="sensor" pos="0 0 0.1" euler="0 0 90"/><include file="limb.xml"/></body>
  </worldbody>
  <actuator><motor joint="a" gear="10" ctrlrange="-2 2"/><motor joint="a" forcerange="-5 5"/>
    <damper joint="b" kv="1" ctrlrange="0 1"/>
    <position joint="b" kp="100" ctrlrange="-1 1" forcerange="-7 7"/></actuator>
  <equality><joint joint1="c" joint2="b" polycoef="0.1 -2 0 0 0"/>
    <joint joint1="a" joint2="b" polycoef="0 0 1 0 0"/></equality>
  <sensor><gyro site="sensor"/></sensor></mujoco>"""
LIMB = """<mujoco><body name="upper" pos="0.1 0 0" euler="10 20 30">
  <joint name="a" axis="0 1 0" pos="0 0 0.05" ref="30" range="-45 90"
    frictionloss="0.3" damping="2"/>
  <joint name="b" axis="1 0 0" pos="0.02 0 0" armature="0.5"/>
  <geom type="capsule" fromto="0 0 0 0.1 0 -0.3" size="0.03"/>
  <geom class="seen" type="mesh" mesh="Wedge" pos="0 0.1 0" euler="0 40 0"/>
  <frame pos="0 0 -0.3" euler="0 15 0"><body name="lower"><joint name="c" type="slide" ref="0.1"/>
    <inertial pos="0 0.01 0" mass="1" fullinertia="0.02 0.03 0.04 0.001 0.002 0.003"/>
    <geom type="mesh" mesh="lost"/></body></frame></body></mujoco>"""
WEDGE = np.array([[0, 0, 0], [0.1, 0, 0], [0, 0.05, 0], [0, 0, 0.02]])


@pytest.fixture
def odd(tmp_path):
    """Return our reading, and MuJoCo's of the same without the files that are missing."""
    (tmp_path / "parts").mkdir()
    mesh = Mesh(np.zeros(4, Mesh.dtype))
    mesh.vectors[:] = WEDGE[[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]]
    mesh.save(tmp_path / "parts/Wedge.STL")
    (tmp_path / "limb.xml").write_text(LIMB)
    (tmp_path / "odd.xml").write_text(ODD)
    urdf = Urdf(tmp_path / "odd.xml")
    (tmp_path / "limb.xml").write_text(LIMB.replace('<geom type="mesh" mesh="lost"/>', ""))
    (tmp_path / "odd.xml").write_text(
        ODD.replace(ODD[ODD.index('<mesh name="lost"') :].split("</asset>")[0], "")
    )
    return urdf, mujoco.MjModel.from_xml_path(str(tmp_path / "odd.xml"))


@pytest.mark.parametrize("seed", range(3))
def test_bodies_and_meshes_are_where_mujoco_has_them(odd, seed):
    urdf, theirs = odd
    inertias = {name: pin.Inertia(it.mass, it.com, it.inertia) for name, it in urdf.links.items()}
    ours = build_model(urdf, inertias, {*"abc"}, pin.SE3.Identity())
    data, angles = mujoco.MjData(theirs), np.random.default_rng(seed).normal(size=3)
    data.qpos[-10:] = 0, 0, 0, 1, 0, 0, 0, *angles
    mujoco.mj_forward(theirs, data)
    q, own = np.r_[0, 0, 0, 0, 0, 0, 1, angles], ours.createData()
    assert pin.centerOfMass(ours, own, q) == pytest.approx(data.body("trunk").subtree_com, abs=1e-6)
    mujoco.mj_crb(theirs, data)
    for dof, row in zip(range(-3, 0), pin.crba(ours, own, q)[6:], strict=True):
        mujoco.mj_mulM(theirs, data, column := np.zeros(theirs.nv), np.eye(theirs.nv)[dof])
        assert row[dof] + theirs.dof_armature[dof] == pytest.approx(column[dof], rel=1e-4)
    pin.forwardKinematics(ours, own, q)
    frame, (shape,) = link_frame(ours, "upper"), urdf.links["upper"].visuals
    T = own.oMi[frame.parentJoint] * frame.placement * shape.T_link_shape
    geom = theirs.geom_dataid.argmax()
    corners = theirs.mesh_vert @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
    for corner in shape.vertices():
        assert np.linalg.norm(corners - T.act(corner), axis=1).min() < 1e-6


def test_motors_limits_couplings_and_the_imu_are_taken(odd):
    urdf, _ = odd
    a, b, c = (urdf.joints[name] for name in "abc")
    assert a.limits == pytest.approx((-np.pi / 4, np.pi / 2, 25, 0))
    assert (b.kind, b.limits.effort, c.kind) == ("continuous", 7, "prismatic")
    assert (a.dynamics, a.rotor_inertia, b.rotor_inertia) == ((0.3, 2), 0.02, 0.5)
    assert (c.mimic.follows, c.mimic[1:]) == ("b", pytest.approx((-2, 0.2)))
    assert (urdf.root_link, urdf.imu_links) == ("trunk", ["sensor"])
    assert urdf.joints["sensor_fixed"].T_parent_child.rotation[1, 0] == pytest.approx(1)
    assert [shape.kind for shape in urdf.links["upper"].collisions] == ["capsule"]
    assert urdf.notes == [
        "no file for the meshes lost; left them out",
        "1 equalities are no gears between joints; left them out",
    ]


def test_ros_own_parser_reads_every_shape_of_its_description(odd):
    model = pin.buildModelFromUrdf(path := str(odd[0].path))
    shapes = pin.buildGeomFromUrdf(model, path, pin.COLLISION).geometryObjects
    kinds = sorted(type(each.geometry).__name__ for each in shapes)
    assert kinds == ["Cylinder", "Sphere", "Sphere", "Sphere"]
    one, other = (each.placement.translation for each in list(shapes)[-2:])
    assert np.linalg.norm(one - other) == pytest.approx(np.hypot(0.1, 0.3))


def assert_alike(one, other):
    assert (one.joint_names, one.imu_link) == (other.joint_names, other.imu_link)
    for name in ("stance", "armature", "torque_limits", "stops", "free_inertias", "dry_friction"):
        assert getattr(one, name) == pytest.approx(getattr(other, name), rel=2e-3, abs=2e-3), name


@pytest.mark.parametrize("suffix", [".xml", ".urdf"])
@pytest.mark.parametrize("name", ["reference", pytest.param("g1", marks=pytest.mark.slow)])
def test_an_exported_robot_is_read_back_from_another_folder(capsys, tmp_path, name, suffix):
    robot = load(name)
    (folder := tmp_path / "a").mkdir()
    assert run(capsys, "export", name, "-o", folder / f"robot{suffix}")[0] == 0
    file = folder.rename(tmp_path / "b") / f"robot{suffix}"
    assert_alike(again := surefoot.Robot.load(file), robot)
    assert again.model.velocityLimit[6:] == pytest.approx(robot.model.velocityLimit[6:])
    assert not again.notes
    assert pin.buildModelFromUrdf(str(again.urdf_path)).nv == len(robot.stance)
    if suffix == ".xml":
        data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(file)))
        mujoco.mj_resetDataKeyframe(model, data, model.key("stance").id)
        mujoco.mj_forward(model, data)
        assert data.subtree_com[1, 2] == pytest.approx(robot.standing.com_height, abs=1e-4)


def test_an_export_has_the_repairs(capsys, tmp_path, robot):
    text = robot.urdf_path.read_text().replace(" effort=", " was=")
    (source := tmp_path / "bare.urdf").write_text(text)
    run(capsys, "export", source, "-o", tmp_path / "whole.urdf")
    bare, whole = (surefoot.Robot.load(tmp_path / f"{name}.urdf") for name in ("bare", "whole"))
    assert (bool(bare.notes), whole.notes) == (True, ())
    assert_alike(whole, bare)
    assert run(capsys, "export", source, "-o", source)[0] == 2
    assert source.read_text() == text


def test_a_robot_file_overrides_an_mjcf(tmp_path, robot):
    written(makers_spec(robot), tmp_path)
    (file := tmp_path / "r.yaml").write_text(
        "urdf: scene.xml\nactuators: {l_knee: {rotor_inertia: 1}}"
    )
    wanted = np.where(np.array(robot.joint_names) == "l_knee", 1, robot.armature)
    assert surefoot.Robot.load(file).armature == pytest.approx(wanted, rel=1e-4)


def body(inner, rest=""):
    return f"<mujoco><worldbody>{inner}</worldbody>{rest}</mujoco>"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (body("<body>" * 60 + "</body>" * 60), "nested deeper than the limit of 50"),
        (body('<include file="robot.xml"/>'), "beyond the limit of 100 files|nested deeper"),
        (body('<include file="gone.xml"/>'), "gone.xml: No such file"),
        (body('<replicate count="999">' * 3 + "<site/>" + "</replicate>" * 3), "expands beyond"),
        (body('<replicate count="+999999999"><site/></replicate>'), "expands beyond"),
        (body('<flexcomp count="900 900 900"/>'), "expands beyond"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><mujoco/>', "entities are not allowed"),
        (body("<body><joint/></body>"), "MuJoCo cannot load it: .*mass"),
        (body('<body colour="red"/>'), "MuJoCo cannot load it: .*colour"),
        (body(""), "has no joints"),
        (
            body("<body><joint/><geom size='1'/></body>", "<sensor><gyro site='a'/></sensor>"),
            'names the site "a"',
        ),
        (body(" " * 10**7), "larger than the limit"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused_in_one_line(tmp_path, text, message):
    (file := tmp_path / "robot.xml").write_text(text)
    with pytest.raises(surefoot.InputError, match=f"^[^\n]*({message})[^\n]*$"):
        surefoot.Robot.load(file)
