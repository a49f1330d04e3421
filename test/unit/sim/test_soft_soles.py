"""Soft soles and the play in gears, against what springs and Coulomb's law say."""

import numpy as np
import pytest

from servo_robots import on_servos
from surefoot.core.signals import GRAVITY, JointCommand
from surefoot.sim.assembly import assemble
from surefoot.sim.config import SimConfig
from surefoot.sim.plant import Conditions
from surefoot.sim.scenes.scene import FLAT, Box, Piece, Relief, Scene

SINK = 0.004
PLACE = {"center": (0, 0), "size": (2, 2)}
GROUNDS = {
    "plane": FLAT,
    "box": Scene(-0.4, (Box(**PLACE, height=0),)),
    "height field": Scene(-0.4, (Relief(Piece(**PLACE), np.zeros((41, 41))),)),
}


def statue(robot, scene=FLAT, **settings):
    """Return a robot on stiff joints that has come to rest."""
    sim = assemble(robot, 0.002, Conditions(SimConfig(mass_scale=1, **settings), scene=scene))
    limits = robot.torque_limits
    sim.command(JointCommand.springs(0, robot.stance, 100 * limits, 2 * limits))
    sim.step(1.0)
    return sim


@pytest.mark.parametrize("ground", GROUNDS)
def test_a_sole_sinks_alike_however_many_contacts_the_ground_gives_it(robot, ground):
    left, right = statue(robot, GROUNDS[ground], sole_sink=SINK).truth().feet
    assert -(left.z + right.z) / 2 == pytest.approx(SINK / 2, rel=0.2)


def test_a_soft_sole_glides_no_further_than_friction_lets_it(robot):
    sim, speed, friction = statue(robot, sole_sink=SINK, friction=0.8), 0.1, 0.8
    start = sim.truth().feet[0].xy
    sim.data.qvel[0] += speed
    sim.step(0.2)
    assert abs(sim.truth().feet[0].xy - start) < speed**2 / (2 * friction * GRAVITY)


def test_the_teeth_of_a_loaded_gear_stay_together():
    robot = on_servos("stiff")
    sim, knee, plays = (
        statue(robot, backlash=0.0035, servo_period=0.002),
        robot.legs[0].knees[0],
        [],
    )
    plant, down = sim.unwrapped, np.where(np.arange(len(robot.stance)) == knee, 0.5 * 0.005, 0)
    for tick in range(400):  # a staircase of targets, as from a controller at 200 Hz
        if not tick % 5:
            sim.command(JointCommand.springs(0, robot.stance + tick // 5 % 8 * down / 4, 0.0, 0.0))
        plant.step(0.001)
        plays.append(plant.truth().configuration[7 + knee] - plant.sense().joint_positions[knee])
    assert np.abs(plays).min() > 0.0035 / 2
