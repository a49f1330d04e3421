"""What the tests of the posture and the hands share."""

import numpy as np
import pinocchio as pin

from surefoot.core.signals import Side
from surefoot.robot.model.posture import Posture
from surefoot.sim.scenes.scene import SceneFile
from surefoot.tools.runs.drive import Drive
from trial import load

FIELD = {"sim.preset": "field"}
LEVEL = 0.0, 0.0, 0.0, 1.0
BOX_AT = np.array([0.36, 0.0, 0.92])


def standing(name="reference", settings=None, scene="flat"):
    blind = {"terrain.use_map": False} | (settings or {})
    drive = Drive(load(name), blind, 0, scene if scene == "flat" else SceneFile(**scene))
    drive.run(0.3)
    return drive


def true_link(drive, link):
    return Posture(drive.robot.model, drive.true_state().configuration).link(link)


def true_hand(drive, side=Side.LEFT):
    hand = drive.robot.hands[side]
    return true_link(drive, hand.link) * pin.SE3(hand.pose.copy())


def true_angles(drive, link):
    return pin.rpy.matrixToRpy(true_link(drive, link).rotation)


def true_joint(drive, name):
    return drive.true_state().configuration[7 + drive.robot.joint_names.index(name)]


def touches(drive, duration):
    """Run, and return all that touched which should not."""
    found = set()
    drive.run(duration, lambda: found.update(drive.sim.collisions), ticks=2)
    return found


def hands_around(drive, middle, aside=0.26):
    drive.controller.move_hand("left", np.add(middle, (0, aside, 0)), LEVEL)
    drive.controller.move_hand("right", np.add(middle, (0, -aside, 0)), LEVEL)


def at_a_box(mass, squeeze=None, grasp=True):
    """Return the reference robot once it has closed its hands over a table, on a box if any."""
    box = {"center": BOX_AT[:2].tolist(), "size": (0.2, 0.36, 0.3), "mass": mass}
    table = {"center": (0.55, 0), "size": (0.6, 0.3), "height": BOX_AT[2] - 0.15}
    drive = standing(scene={"tables": [table], "objects": [box] * bool(mass)})
    hands_around(drive, BOX_AT)
    drive.run(1.5)
    if grasp:
        drive.controller.grasp(squeeze)
        assert drive.run(4, lambda: drive.controller.manipulation.grip != "closing")
    return drive
