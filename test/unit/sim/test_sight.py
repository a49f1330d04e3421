"""The camera of a video, against what it renders."""

import mujoco
import numpy as np
import pytest

from surefoot.sim.config import SimConfig
from surefoot.sim.mujoco.gap import Gap
from surefoot.sim.mujoco.sight import clear_elevations
from surefoot.sim.mujoco.world import build_world
from surefoot.sim.scenes.scene import Box, Scene


def test_the_camera_rises_over_a_wall_in_good_time_and_only_there(robot):
    wall = Box(center=(5, -1), size=(2, 0.1), height=2)
    model = build_world(robot, Gap(robot, SimConfig(), 0), scene=Scene(solids=(wall,)))
    camera = mujoco.MjvCamera()
    camera.azimuth, camera.elevation, camera.distance = 90, -14, 3
    x = np.linspace(0, 10, 251)
    elevations = -clear_elevations(model, camera, np.c_[x, 0 * x, 0.9 + 0 * x], rate=25)
    over_the_edge = np.degrees(np.arctan2(2 - 0.9, 0.95))
    assert (elevations[abs(x - 5) < 1] > over_the_edge).all()
    assert elevations[abs(x - 5) > 2.1] == pytest.approx(14)
    assert abs(np.diff(elevations)).max() < 2.5
