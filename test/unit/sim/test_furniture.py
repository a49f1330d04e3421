"""Tables, doorways, objects and carts, in the simulator and on the map."""

import numpy as np
import pytest

import surefoot
from reaching import standing
from surefoot.core.parameters import validate
from surefoot.sim.rigid.scenery import scenery
from surefoot.sim.scenes.scene import SceneFile, ground_at, own_scene
from surefoot.tools.runs.drive import Drive

TABLE = {"center": (2, 0), "size": (0.6, 1), "height": 0.7}
BOX = {"center": (2, 0.1), "size": (0.2, 0.3, 0.4), "mass": 2}
CART = {"center": (0, 3), "size": (1, 0.6), "yaw": np.pi / 2, "height": 1, "mass": 20}


def doorway(height):
    return {"center": (1.2, 0), "size": (0.1, 6), "width": 1.2, "height": height}


def test_an_object_rests_on_its_table_and_adds_nothing_to_the_robots_weight():
    drive = standing(scene={"tables": [TABLE], "objects": [BOX]})
    assert drive.truth.objects == pytest.approx((2, 0.1, 0.9, 0, 0, 0, 1), abs=1e-3)
    assert drive.sim.weight == pytest.approx(standing().sim.weight)
    assert ground_at(drive.scene, 2 + 0j) == 0


@pytest.mark.parametrize(("force", "way"), [(30, 0.0), (70, 0.5 * (70 - 50) / 20)])
def test_a_cart_rolls_by_the_force_beyond_its_resistance(force, way):
    drive = standing(scene={"carts": [CART | {"resistance": 50}]})
    drive.sim.unwrapped.data.xfrc_applied[-1, :2] = force
    drive.run(0.99)
    assert drive.truth.objects[:2] == pytest.approx((0, 3 + way), abs=0.03)


@pytest.mark.parametrize(("height", "passes"), [(1.75, True), (1.0, False)])
def test_the_robot_walks_under_a_lintel_only_if_it_fits(robot, height, passes):
    drive = Drive(robot, {}, 0, SceneFile(doorways=[doorway(height)]))
    drive.controller.walk(0.4, 0, 0)
    assert drive.run(8, lambda: drive.position.real > 1.5) == passes
    assert not drive.truth.bumps


def test_other_engines_build_furniture_and_refuse_what_moves():
    top, *legs = scenery(own_scene(SceneFile(tables=[TABLE]), 0.2, ""))
    assert (top.T_body_shape.translation[2], len(legs)) == (pytest.approx(0.68), 4)
    with pytest.raises(surefoot.InputError, match="only MuJoCo builds objects"):
        scenery(own_scene(SceneFile(objects=[BOX]), 0.2, ""))


def test_a_doorway_needs_a_wall():
    with pytest.raises(surefoot.InputError, match="longer than its opening"):
        validate(SceneFile, {"doorways": [doorway(2) | {"width": 7}]}, "")


def test_nothing_that_moves_lies_within_the_robot():
    with pytest.raises(surefoot.InputError, match=r"objects\.0: lies where the robot starts"):
        own_scene(SceneFile(objects=[BOX | {"center": (0.15, 0)}]), 0.2, "")
