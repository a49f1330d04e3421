"""What is made of a servo's own error: an admittance, its lag and its true stiffness."""

from dataclasses import replace

import numpy as np
import pytest

from morphs import Morph
from servo_robots import on_servos
from surefoot import JointCommand, Robot
from surefoot.control.safety.servo_targets import ServoTargets
from surefoot.control.safety.statics import Statics
from surefoot.control.whole_body.leg_compliance import LegCompliance
from surefoot.control.whole_body.servo_errors import ServoErrors
from surefoot.core.signals import MotionTarget
from surefoot.robot.config import Config

DT = 0.005


def settled(kind, error):
    """Return the offsets of the legs and of the other joints, under a lasting error."""
    robot = on_servos(kind)
    legs = LegCompliance(robot, Config.for_robot(robot).whole_body)
    for _ in range(400):
        legs.update(np.full(len(robot.stance), error), DT)
    return legs.offsets[robot.leg_sides >= 0], legs.offsets[robot.leg_sides < 0]


def test_stiff_legs_become_three_times_as_soft_and_the_rest_stays():
    legs, others = settled("stiff", 0.005)
    assert legs + 0.005 == pytest.approx(0.015, rel=0.01)
    assert not others.any()


def test_a_joint_that_is_blocked_yields_no_further_than_at_its_torque_limit():
    assert settled("stiff", 1.0)[0] == pytest.approx(0.04, rel=0.01)


def test_soft_servos_are_left_as_they_are():
    assert not settled("hobby", 0.05)[0].any()


def fitted(kind, softness=1.0, lag=0.0, borne=(1.0, 0.0)):
    """The robot hops on its left leg by the plan, while the legs truly bear these shares."""
    robot = on_servos(kind)
    errors, q, rest = ServoErrors(robot, 2), robot.standing.configuration, 0 * robot.stance
    halves = robot.servos.compliance * Statics(robot).torques(robot.stance, np.zeros(2))
    planned, true = (2 * halves * np.append(s, 0)[robot.leg_sides] for s in ((1, 0), borne))
    target = MotionTarget.at_rest(0.0, q, np.zeros(robot.model.nv), (True, False))
    for tick in range(1600):
        v = 3 * np.sin(10 * tick * DT) * (robot.leg_sides == 1)
        apart = errors.softness * planned - softness * true - lag * v * robot.servos.joints
        contact = True, tick % 80 > 70
        real = replace(target, configuration=np.r_[q[:7], q[7:] + apart], contact=contact)
        unforeseen = errors.unforeseen(real, q[7:], v, DT)
        errors.expect(rest, planned)
    return errors.softness, abs(unforeseen[robot.servos.joints]).max()


@pytest.mark.parametrize("kind", ["stiff", "ankles"])
def test_a_lag_is_not_taken_for_a_load(kind):
    assert fitted(kind, lag=0.005)[1] < 0.0005


@pytest.mark.parametrize("softness", [0.77, 1.43])
@pytest.mark.parametrize("borne", [(1.0, 0.0), (0.6, 0.4)])
def test_the_true_stiffness_is_found_though_the_foot_in_the_air_drags(softness, borne):
    assert fitted("hobby", softness, borne=borne)[0] == pytest.approx(softness, rel=0.02)


def test_a_robot_that_is_lifted_is_not_taken_for_a_stiff_one():
    assert fitted("hobby", borne=(0.1, 0.0))[0] == 1


def test_servos_that_hardly_feel_the_weight_keep_their_stated_stiffness():
    assert fitted("ankles", 1.4)[0] == 1


def test_a_servo_gives_the_torque_of_the_joint_that_is_geared_to_it(tmp_path):
    Morph().with_rolling_knees(tagged=True).write(tmp_path)
    actuators = '{"*": {mode: position, stiffness: 2000}}'
    (path := tmp_path / "geared.yaml").write_text(f"urdf: morph.urdf\nactuators: {actuators}")
    robot = Robot.load(path)
    gear, torque = robot.gears[0], np.zeros(len(robot.stance))
    torque[[gear.leader, gear.follower]] = 30, 50
    command = replace(JointCommand.springs(0.0, robot.stance, 2000.0, 0.0), torque=torque)
    leads = ServoTargets(robot).convert(command).position - robot.stance
    assert leads[[gear.leader, gear.follower]] == pytest.approx((80 / 2000, 0))
