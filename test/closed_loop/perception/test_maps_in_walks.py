"""The elevation map, against the scene's true heights."""

import numpy as np
import pytest

from surefoot import InputError
from surefoot.core.signals import Mark
from surefoot.perception.terrain.mapper import MAX_POINTS
from surefoot.sim.scenes.scene import Box, SceneFile
from surefoot.tools.runs.drive import Drive
from trial import ground_at

STEP = Box(center=(1.0, 0), size=(0.8, 4), height=0.15)
WALL = Box(center=(1.5, 0), size=(0.2, 4), height=0.8)


@pytest.fixture(scope="module")
def looking(each_robot):
    drive = Drive(each_robot, {}, 0, SceneFile(boxes=(STEP, WALL)))
    drive.run(0.9)
    drive.run(1, until=lambda: drive.tick.terrain, ticks=1)
    return drive, drive.tick.terrain


def places(terrain):
    i, j = np.indices(terrain.marks.shape) + 0.5
    return terrain.origin + terrain.resolution * (i + 1j * j)


def test_where_a_foot_fits_the_map_is_right(looking):
    drive, terrain = looking
    at, fit = places(terrain), terrain.marks == Mark.FIT
    open_ground = fit & (abs(at) > 0.4)  # the rays of this test would meet the robot
    true = [ground_at(drive.sim, point) for point in at[open_ground][::7]]
    assert np.mean(abs(terrain.heights[open_ground][::7] - true) < 0.02) > 0.995
    assert fit[abs(at - 0.95) < 0.2].mean() > 0.85
    assert not fit[abs(at.real - 0.6) < 0.02][abs(at[abs(at.real - 0.6) < 0.02].imag) < 1].any()


def test_the_robot_is_not_on_its_map_nor_what_a_wall_hides(looking):
    terrain, at = looking[1], places(looking[1])
    assert np.nanmax(terrain.heights[at.real < 0.5]) < 0.05
    assert not terrain.marks[(abs(at.real - 1.9) < 0.2) & (abs(at.imag) < 1)].any()


@pytest.mark.parametrize(
    "points",
    [
        [],
        np.zeros((2, 2, 3)),
        np.full((50, 3), np.nan),
        np.zeros((9, 3)),
        [[np.inf, 0, 0], [1e300, 1, 1]],
    ],
)
def test_a_cloud_with_nothing_in_it_changes_nothing(looking, points):
    drive, before = looking
    drive.controller.see(before.time, points)
    np.testing.assert_array_equal(
        drive.controller.step(drive.sim.sense()).terrain.heights, before.heights
    )


@pytest.mark.parametrize(
    ("delay", "shape", "link", "expected"),
    [
        (2, (5, 3), None, "share a clock"),
        (-1, (5, 3), None, "share a clock"),
        (np.nan, (5, 3), None, "share a clock"),
        (0, (5, 2), None, "× 3"),
        (0, (MAX_POINTS + 1, 3), None, "up to 2,500,000"),
        (0, (5, 3), "eye", 'no link "eye"'),
    ],
)
def test_an_unusable_cloud_is_refused_and_changes_nothing(looking, delay, shape, link, expected):
    drive, before = looking
    with pytest.raises(InputError, match=expected):
        drive.controller.see(before.time - delay, np.broadcast_to(0.5, shape), link)
    drive.controller.see(before.time, [])
    np.testing.assert_array_equal(
        drive.controller.step(drive.sim.sense()).terrain.heights, before.heights
    )
