"""Clouds and occupancy grids in their standard messages, and the graph in a scene."""

import time

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import PointCloud2, PointField
from tf2_msgs.msg import TFMessage

from command import PATIENCE, walk
from graphs import UNHURRIED, attached, new_namespace, place_of, running, time_of, transform
from surefoot import InputError
from surefoot.core.poses import pose
from surefoot_ros import CommandError
from surefoot_ros.conversions import to_pose
from surefoot_ros.grids import from_occupancy_grid, from_point_cloud, to_point_cloud
from surefoot_ros.qos import LATCHED
from surefoot_ros.tf_wire import serialize


def grid(cells, resolution=0.05, x=0.0, y=0.0):
    message = OccupancyGrid(data=np.ravel(cells).tolist())
    (message.info.height, message.info.width), message.header.frame_id = np.shape(cells), "odom"
    message.info.resolution, message.info.origin = resolution, to_pose(pose(x, y, 0.0, 0.0))
    return message


def test_a_padded_coloured_cloud_in_rows_is_read():
    layout = np.dtype({"names": list("zyx"), "formats": [">f8"] * 3, "offsets": [0, 8, 20]})
    rows = np.zeros((2, 4), layout)  # of which the last column is padding
    rows["x"], rows["y"], rows["z"] = np.arange(8).reshape(2, 4), 10, np.nan
    fields = [
        PointField(name=name, offset=offset, datatype=PointField.FLOAT64, count=1)
        for name, (_, offset) in layout.fields.items()
    ] + [PointField(name="rgb", offset=16, datatype=PointField.UINT32, count=1)]
    sizes = {"height": 2, "width": 3, "point_step": 28, "row_step": 112}
    message = PointCloud2(fields=fields, is_bigendian=True, data=rows.tobytes(), **sizes)
    expected = [(x, 10, np.nan) for x in (0, 1, 2, 4, 5, 6)]
    np.testing.assert_array_equal(from_point_cloud(message, 6).points, expected)
    with pytest.raises(InputError, match="up to 5"):
        from_point_cloud(message, 5)
    message.height = 3
    for cut in (message, PointCloud2(fields=fields, height=1, width=9)):
        with pytest.raises(InputError, match="shorter"):
            from_point_cloud(cut, 9)


def test_an_occupancy_grid_runs_along_x_first_and_unknown_is_open():
    walls = from_occupancy_grid(grid([[0, 100, -1], [50, 0, 99]]))
    assert np.argwhere(walls.occupied).tolist() == [[1, 0], [2, 1]]


@pytest.mark.slow
def test_it_steps_over_a_hurdle_among_bad_clouds_and_refuses_a_goal_in_a_wall(robot):
    namespace, link = new_namespace(), robot.urdf.root_link
    flags = [f"--set={name}={value}" for name, value in UNHURRIED.items()]
    flags += ["--composed", "--scene", "hurdle", "--namespace", namespace]
    with running("-m", "surefoot", "sim", *flags), attached(namespace) as (commander, probe):
        commander.wait_until_standing()
        with probe.speaking(PointCloud2, "points") as publish:
            now, points = time_of(probe.truth()), np.full((10, 3), 0.5)
            cut = to_point_cloud(now, link, points)
            cut.width = 1000
            odd = [(now, link, points[:0]), (now, link, points * np.nan), (now + 99, link, points)]
            for cloud in (cut, PointCloud2(), *(to_point_cloud(*each) for each in odd)):
                publish(cloud)
                probe.after(0.05)
        with probe.hearing(Path, "footstep_path") as paths:
            goal = commander.go_to(2.0, 0, 0, wait=False)
            probe.until(lambda: paths and paths[-1].poses)
        goal.wait()
        assert place_of(probe.truth()).xy == pytest.approx(2.0, abs=0.1)
        shown = from_point_cloud(probe.next(PointCloud2, "terrain_points"), 10**6).points
        assert shown[abs(shown[:, 1]) < 0.5, 2].max() == pytest.approx(0.1, abs=0.03)

        walls = probe.node.create_publisher(OccupancyGrid, "map", LATCHED)
        floor_plan = grid(np.full((20, 20), 100), x=12.5, y=-0.5)
        floor_plan.header.frame_id = "floor"
        frames = [transform("map", "odom", x=4), transform("map", "floor", x=-6)]
        probe.node.create_publisher(TFMessage, "tf_static", LATCHED).publish(serialize(frames))
        walls.publish(floor_plan)
        probe.until(lambda: probe.node.count_subscribers(f"/{namespace}/tf_static") > 1)
        laid_at = time.monotonic()
        probe.until(lambda: time.monotonic() > laid_at + 3)  # it looks for the frame once a second
        with pytest.raises(CommandError, match="occupancy grid has a wall") as refusal:
            commander.go_to(3.0, 0, 0)
        assert refusal.value.code == "UNREACHABLE"


@pytest.mark.sweep
def test_the_course_is_completed(tmp_path, monkeypatch):
    monkeypatch.setattr("command.PATIENCE", 10 * PATIENCE)
    monkeypatch.delenv("ROS_DOMAIN_ID")
    status, summary, _ = walk(tmp_path, "--ros", "--scene", "course")
    assert (status, summary["arrived"]) == (0, True)
    assert summary["goal_error"][0] < 0.1
