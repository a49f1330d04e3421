"""The gantry, with a robot that holds its stance on stiff springs."""

import numpy as np
import pinocchio as pin
import pytest

from surefoot.core.signals import JointCommand
from surefoot.sim.assembly import make_plant


def hanging(robot, seconds, **gantry):
    plant = make_plant(robot, 0.002, config={f"sim.gantry_{k}": v for k, v in gantry.items()})
    plant.hoist(at_once=True)
    plant.command(JointCommand.springs(0.0, robot.stance, 50 * robot.torque_limits, 20.0))
    for _ in range(round(seconds / 0.1)):
        plant.step(0.1)
    return plant


def test_a_robot_hangs_at_its_tilt_and_under_the_pulley(robot):
    truth = hanging(robot, 6, on="trunk", roll=0.1, pitch=-0.2, ahead=0.2).truth()
    roll, pitch, _ = pin.rpy.matrixToRpy(pin.Quaternion(truth.configuration[3:7]).matrix())
    assert (roll, pitch) == pytest.approx((0.1, -0.2), abs=0.02)
    hook_ahead = 0.2 * (robot.stance_base_position[2] + 0.8 * robot.leg_length - robot.com_height)
    assert truth.com[0] == pytest.approx(0.2 * robot.leg_length + hook_ahead, abs=0.02)


def test_an_elastic_rope_gives_up_the_weight_by_hookes_law(robot):
    plant = hanging(robot, 0.1, stretch=1.0, speed=0.3)
    lift = min(foot.z for foot in plant.truth().feet)
    plant.lower()
    for _ in range(20):
        plant.step(0.1)
    let_out = 2 * 0.3 * robot.leg_length - lift  # since the feet touched
    assert np.sum(plant.truth().foot_forces) / plant.weight == pytest.approx(let_out, abs=0.03)
