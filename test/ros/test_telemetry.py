"""Frames and markers, against the simulator's own geometry."""

import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import numpy as np
import pytest
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage
from transforms3d.affines import compose
from transforms3d.euler import euler2mat
from transforms3d.quaternions import quat2mat
from visualization_msgs.msg import Marker

from morphs import Morph
from surefoot import Robot
from surefoot.core.poses import yaw_of
from surefoot.core.signals import FootstepPlan, GaitStatus
from surefoot_ros.telemetry.description import drawable
from surefoot_ros.telemetry.frames import Frames
from surefoot_ros.telemetry.markers import Markers
from surefoot_ros.tf_wire import serialize
from trial import Trial, load


def in_odom(transforms):
    """Return each frame's pose, by chaining the transforms as tf2 does."""
    transforms = deserialize_message(serialize(transforms), TFMessage).transforms
    edges = {transform.child_frame_id: transform for transform in transforms}
    assert len(edges) == len(transforms)  # no frame has two parents

    def chained(frame):
        if frame == "odom":
            return np.eye(4)
        p, q = edges[frame].transform.translation, edges[frame].transform.rotation
        step = compose((p.x, p.y, p.z), quat2mat((q.w, q.x, q.y, q.z)), np.ones(3))
        return chained(edges[frame].header.frame_id) @ step

    return {frame: chained(frame) for frame in edges}


def test_the_frames_form_one_tree_by_rep_105_and_120(each_robot):
    trial = Trial(each_robot)
    trial.controller.walk(0.3, 0, 0.4)
    trial.run_to_lift_off(3)
    trial.run(0.16)
    frames, state, truth = Frames(each_robot, links=True), trial.states[-1], trial.truths[-1]
    poses = in_odom(frames.fixed() + frames.moving(state))
    assert poses.keys() == {
        *each_robot.urdf.links,
        "base_link",
        "base_footprint",
        "l_sole",
        "r_sole",
    }
    for name, foot in zip(("l_sole", "r_sole"), truth.feet, strict=True):
        assert (*poses[name][:3, 3], yaw_of(poses[name])) == pytest.approx(foot.flat(), abs=0.015)
    footprint, soles = (
        poses["base_footprint"],
        [poses[name][:3, 3] for name in ("l_sole", "r_sole")],
    )
    assert np.ptp(soles, axis=0)[2] > 0.02  # one foot is in the air
    assert footprint[:3, 3] == pytest.approx(
        [*np.mean(soles, axis=0)[:2], np.min(soles, axis=0)[2]],
        abs=1e-4,  # the soles are not quite flat
    )
    assert footprint[2, 2] == pytest.approx(1)
    assert yaw_of(footprint) == pytest.approx(yaw_of(poses["base_link"]))

    beside_a_publisher = Frames(each_robot, links=False)
    ours = {t.child for t in beside_a_publisher.fixed() + beside_a_publisher.moving(state)}
    assert ours & each_robot.urdf.links.keys() == {each_robot.urdf.root_link}


def test_the_description_names_meshes_so_that_rviz_finds_them():
    meshes = list(ElementTree.fromstring(drawable(load("g1"))).iter("mesh"))
    assert len(meshes) > 29
    for mesh in meshes:
        address = urlparse(mesh.get("filename"))
        assert address.scheme == "file"
        assert Path(unquote(address.path)).is_file()


def test_a_space_in_the_path_of_a_mesh_is_escaped(tmp_path):
    (folder := tmp_path / "my robot").mkdir()
    shutil.copy(load("g1").urdf.links["pelvis"].visuals[0].path, folder / "part.stl")
    urdf = ElementTree.parse(path := Morph().write(folder))
    urdf.find("link/visual/geometry")[:] = [ElementTree.Element("mesh", filename="part.stl")]
    urdf.write(path)
    assert '/my%20robot/part.stl"' in drawable(Robot.load(path))


def test_a_body_whose_mesh_is_missing_is_drawn_as_it_collides(tmp_path):
    urdf = ElementTree.parse(path := Morph().write(tmp_path))
    for geometry in urdf.iterfind("link/visual/geometry"):
        geometry[:] = [ElementTree.Element("mesh", filename="package://absent/part.stl")]
    urdf.write(path)
    shown = ElementTree.fromstring(drawable(robot := Robot.load(path)))
    assert shown.find(".//mesh") is shown.find(".//capsule") is None
    assert len(shown.findall("link[visual]")) > len(robot.joint_names)


def test_markers_show_a_step_that_balance_has_moved(robot, config):
    trial, markers = Trial(robot), Markers(robot, config)
    trial.controller.walk(0.3, 0, 0)

    def run(duration):
        for _ in range(round(duration / 0.002)):
            trial.tick()
            for signal in trial.last_tick.trace():
                if isinstance(signal, GaitStatus):
                    markers.on_status(signal)
                elif isinstance(signal, FootstepPlan):
                    markers.on_plan(signal)
        drawn = markers.draw(trial.states[-1], balancing=True)
        return {
            marker.ns: np.array([(p.x, p.y, p.z) for p in marker.points or [marker.pose.position]])
            for marker in drawn
            if marker.action == Marker.ADD
        }

    support = run(0.3)["support polygon"]
    length, width = robot.soles[0].size
    assert np.ptp(support, axis=0)[:2] == pytest.approx(
        (length, width + robot.stance_width), abs=0.005
    )
    run(1.3)
    trial.sim.push(0.6, 0)
    shown, truth = run(0.12), trial.truths[-1]
    assert shown["CoM"][0] == pytest.approx(truth.com, abs=0.01)
    assert np.ptp(shown["support polygon"], axis=0)[:2] == pytest.approx((length, width), abs=0.01)
    planned, adjusted = (
        shown["planned footsteps"][:8].mean(axis=0),
        shown["adjusted footstep"].mean(axis=0),
    )
    assert adjusted[0] > planned[0] + 0.05
    assert shown["swing path"][-1] == pytest.approx(adjusted, abs=0.005)
    assert shown["capture point"][0, 0] > shown["CoM"][0, 0] > shown["ZMP"][0, 0] - length
    assert shown["contact forces"][1, 2] > 0.5 * robot.leg_length


@pytest.mark.parametrize("root", ["base_link", "pelvis"])
def test_a_turned_root_link_keeps_its_own_frame(tmp_path, root):
    R = euler2mat(1.0, 0.0, 2.0)
    path = Morph().turn("base_link", R).write(tmp_path)
    path.write_text(path.read_text().replace('"base_link"', f'"{root}"'))
    trial = Trial(turned := Robot.load(path))
    trial.run(0.02)
    frames, state = Frames(turned, links=True), trial.states[-1]
    poses = in_odom(frames.fixed() + frames.moving(state))
    np.testing.assert_allclose(poses[root][:3, :3], R, atol=0.01)
    np.testing.assert_allclose(poses["base_footprint"], np.eye(4), atol=0.01)

    state.velocity[:6] = 1, 0, 0, 0, 0, 0
    (*_, x, y, z, w), twist = frames.odometry(state)
    np.testing.assert_allclose(quat2mat((w, x, y, z)), poses["base_link"][:3, :3], atol=1e-6)
    np.testing.assert_allclose(poses["base_link"][:3, :3] @ twist[:3], (1, 0, 0), atol=0.01)
