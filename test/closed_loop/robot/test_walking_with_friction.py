"""A URDF's <dynamics> and <safety_controller>, in the simulator and in the controller."""

from xml.etree.ElementTree import SubElement

import pytest

from morphs import Morph, put
from trial import Trial, simulator


def tagged(morph, part, tag, **values):
    for joint in morph.root.findall("joint[limit]"):
        if part in joint.get("name"):
            put(SubElement(joint, tag), **values)
    return morph


def rubbing(friction, damping):
    """Give each joint these shares of its effort, the damping's at 1 rad/s."""
    morph = Morph()
    for joint in morph.root.findall("joint[limit]"):
        effort = float(joint.find("limit").get("effort"))
        put(SubElement(joint, "dynamics"), friction=friction * effort, damping=damping * effort)
    return morph


def test_the_simulator_has_the_urdfs_friction_and_its_own_on_top(tmp_path):
    robot = tagged(Morph(), "l_knee", "dynamics", friction=2, damping=0.5).load(tmp_path)
    model = Trial(robot, {"sim.joint_friction": 0.01}).sim.model
    effort = robot.torque_limits[robot.joint_names.index("l_knee")]
    left, right = model.joint("l_knee"), model.joint("r_knee")
    assert (left.frictionloss[0], left.damping[0]) == pytest.approx((2 + 0.01 * effort, 0.5))
    assert (right.frictionloss[0], right.damping[0]) == pytest.approx((0.01 * effort, 0))


@pytest.mark.parametrize(("told", "true"), [(True, True), (True, False), (False, True)])
def test_an_arm_gets_to_its_place_whether_or_not_the_urdfs_friction_is_true(
    tmp_path, robot, told, true
):
    described = rubbing(0.03, 0.02).load(tmp_path)
    trial = Trial(described if told else robot)
    trial.sim = simulator(described if true else robot)
    wrist = robot.joint_names.index("l_wrist_yaw")
    trial.sim.data.qpos[7 + wrist] += 0.3
    trial.run(1.0)
    error = abs(trial.sim.data.qpos[7 + wrist] - robot.stance[wrist])
    assert error < 0.02 if told else error > 0.15


@pytest.mark.slow
@pytest.mark.parametrize(("dry", "true"), [(0.03, True), (0.03, False), (0.09, False)])
def test_it_walks_whether_or_not_the_urdfs_friction_is_true(tmp_path, robot, dry, true):
    trial = Trial(rubbing(dry, 0.02).load(tmp_path))
    if not true:
        trial.sim = simulator(robot)
    trial.controller.walk(0.5, 0, 0)
    trial.run(4)
    assert trial.mean_velocity(2)[0] == pytest.approx(0.5, rel=0.05)
    trial.stop_and_stand()


def test_a_joint_that_rests_beyond_a_soft_limit_is_no_fault_and_comes_back(tmp_path, robot):
    soft = {"soft_lower_limit": -0.2, "soft_upper_limit": 0.2}
    narrow = tagged(Morph(), "neck_yaw", "safety_controller", **soft).load(tmp_path)
    trial = Trial(narrow)
    assert trial.sim.model.joint("neck_yaw").range == pytest.approx([-0.2, 0.2])
    trial.sim = simulator(robot)
    trial.sim.data.joint("neck_yaw").qpos = 0.5
    trial.run(1.0)
    assert abs(trial.sim.data.joint("neck_yaw").qpos) < 0.2
