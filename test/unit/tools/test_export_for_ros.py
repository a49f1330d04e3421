"""What `surefoot export` writes for ros2_control, Gazebo and Nav2."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin
import pytest
from PIL import Image
from ruamel.yaml import YAML

from command import run
from morphs import Morph
from servo_robots import on_servos
from surefoot.sim.config import SceneConfig
from surefoot.sim.scenes.courses import built_in_scene
from surefoot.sim.scenes.scene import ground_at


def exported(capsys, folder, robot, *flags):
    status, _, errors = run(capsys, "export", robot, "-o", folder / "r.urdf", *flags)
    assert status == 0, errors
    nodes = YAML().load(folder / "r_controllers.yaml")
    parameters = {name.rpartition("/")[2]: it["ros__parameters"] for name, it in nodes.items()}
    return ElementTree.parse(folder / "r.urdf").getroot(), parameters


def test_controllers_bridge_and_tags_agree_and_a_geared_joint_has_no_motor(capsys, tmp_path):
    file = Morph().with_rolling_knees(tagged=True).write(tmp_path)
    urdf, parameters = exported(capsys, tmp_path, file, "--ros2-control=my_robot/System")
    assert urdf.findtext("ros2_control/hardware/plugin") == "my_robot/System"
    joints = urdf.findall("ros2_control/joint")
    driven = [it.get("name") for it in joints if it.find("command_interface") is not None]
    assert driven == parameters["effort_controller"]["joints"] == parameters["**"]["command_joints"]
    mimics = {it.get("name") for it in urdf.findall("joint") if it.find("mimic") is not None}
    assert len(mimics) == 2
    assert {it.get("name") for it in joints} - set(driven) == mimics
    imu = parameters["imu_sensor_broadcaster"]
    assert len(urdf.find(f"ros2_control/sensor[@name='{imu['sensor_name']}']")) == 10
    assert urdf.find(f"link[@name='{imu['frame_id']}']") is not None


def test_servos_report_only_angles_and_the_imu_may_have_its_own_plugin(capsys, tmp_path):
    flags = "--ros2-control=my_robot/Servos", "--imu=my_robot/Imu"
    urdf, parameters = exported(capsys, tmp_path, on_servos("hobby").path, *flags)
    system, sensor = urdf.findall("ros2_control")
    assert {it.get("name") for it in system.iter("state_interface")} == {"position"}
    assert (sensor.get("type"), sensor.findtext("hardware/plugin")) == ("sensor", "my_robot/Imu")
    assert sensor.find("sensor").get("name") == parameters["imu_sensor_broadcaster"]["sensor_name"]


def test_an_imu_with_a_driver_of_its_own_is_left_to_the_bridge(capsys, tmp_path):
    flags = "--ros2-control=my_robot/System", "--imu=/imu/data"
    urdf, parameters = exported(capsys, tmp_path, "reference", *flags)
    assert urdf.find("ros2_control/sensor") is None
    assert "imu_sensor_broadcaster" not in {*parameters, *parameters["controller_manager"]}
    assert parameters["**"]["imu_topic"] == "/imu/data"


def test_in_gazebo_the_robot_hangs_just_above_the_ground(capsys, tmp_path, each_robot):
    """Pinocchio reads the files as Gazebo would."""
    urdf, _ = exported(capsys, tmp_path, each_robot.name, "--ros2-control=gazebo")
    model = pin.buildModelFromUrdf(str(tmp_path / "r.urdf"), pin.JointModelFreeFlyer())
    world = ElementTree.parse(tmp_path / "r_world.sdf")
    *place, roll, pitch, yaw = map(float, world.findtext("world/include/pose").split())
    q = pin.neutral(model)
    q[:7] = pin.SE3ToXYZQUAT(pin.SE3(pin.rpy.rpyToMatrix(roll, pitch, yaw), np.array(place)))
    for joint in urdf.findall("ros2_control/joint"):
        start = joint.findtext("state_interface/param[@name='initial_value']")
        q[model.joints[model.getJointId(joint.get("name"))].idx_q] = float(start)
    pin.framesForwardKinematics(model, data := model.createData(), q)
    for sole in each_robot.soles:
        T = data.oMf[model.getFrameId(sole.link, pin.FrameType.BODY)] * pin.SE3(sole.pose)
        assert 0.001 < T.translation[2] < 0.004
    assert pin.computeTotalMass(model) == pytest.approx(pin.computeTotalMass(each_robot.model))
    for mesh in urdf.iter("mesh"):  # a description that is handed on as text has no folder
        assert Path(mesh.get("filename").removeprefix("file://")).is_file()
    assert urdf.find(".//capsule") is None  # which ROS's parser refuses
    assert Path(urdf.findtext("gazebo/plugin/parameters")).is_file()


def test_gazebo_gets_no_weightless_inertial_and_no_link_named_like_a_joint(capsys, tmp_path):
    file = Morph().write(tmp_path)
    file.write_text(file.read_text().replace('"base_link"', '"l_knee"'))
    urdf, _ = exported(capsys, tmp_path, file, "--ros2-control=gazebo")
    links, joints = ({it.get("name") for it in urdf.findall(tag)} for tag in ("link", "joint"))
    assert not links & joints
    assert {end.get("link") for end in urdf.iterfind("joint/*[@link]")} == links
    assert ElementTree.parse(tmp_path / "r_world.sdf").findtext(".//child_link") in links
    assert min(float(mass.get("value")) for mass in urdf.iter("mass")) > 0


def test_a_floor_plan_has_the_walls_where_the_scene_has_them(capsys, tmp_path):
    (tmp_path / "maze.pgm").write_text("the user's own")
    assert run(capsys, "export", "maze", "--seed", "3", "-o", tmp_path / "maze.yaml")[0] == 0
    assert (tmp_path / "maze.pgm.1.bak").read_text() == "the user's own"
    content, scene = YAML().load(tmp_path / "maze.yaml"), built_in_scene("maze", SceneConfig(), 3)
    black = np.asarray(Image.open(tmp_path / content["image"]))[::-1].T == 0
    corner, resolution = complex(*content["origin"][:2]), content["resolution"]

    def is_wall(cell):
        return ground_at(scene, corner + resolution * (complex(*cell) + 0.5 + 0.5j)) > 0

    rng = np.random.default_rng(0)
    assert not any(map(is_wall, rng.permutation(np.argwhere(~black))[:300]))
    assert np.mean([*map(is_wall, rng.permutation(np.argwhere(black))[:100])]) > 0.5
    assert scene.goal[0] < corner.real + resolution * len(black) - 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("reference", "--ros2-control=gazebo", "r.xml"), "should end in .urdf"),
        (("reference", "--ros2-control=gazbo", "r.urdf"), "should be gazebo, or a hardware plugin"),
        (("reference", "--ros2-control=a/B", "--imu=imu", "r.urdf"), "or a topic such as"),
        (("reference", "--ros2-control=gazebo", "--imu=/imu", "r.urdf"), "only a hardware plugin"),
        (("reference", "--seed=1", "r.urdf"), "only a scene has a seed"),
        (("maze", "--ros2-control=gazebo", "m.yaml"), "only a robot has joints"),
        (("flat", "m.yaml"), "no walls"),
    ],
)
def test_what_does_not_fit_is_refused_and_nothing_is_written(capsys, tmp_path, arguments, message):
    status, _, errors = run(capsys, "export", *arguments[:-1], "-o", tmp_path / arguments[-1])
    assert (status, message in errors, [*tmp_path.iterdir()]) == (2, True, [])
