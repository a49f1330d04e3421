"""Each task's, contact's and constraint's rows, against finite differences and Pinocchio's RNEA."""

from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest

from surefoot.control.whole_body.centroidal import CentroidalTask
from surefoot.control.whole_body.feet import SwingTask
from surefoot.control.whole_body.foot_contact import FootContact
from surefoot.control.whole_body.joints import JointTask
from surefoot.control.whole_body.orientation import OrientationTask
from surefoot.control.whole_body.posture import PostureTask
from surefoot.control.whole_body.problem import WholeBodyProblem, walking_terms
from surefoot.control.whole_body.qp import WarmSolver
from surefoot.control.whole_body.state import JointMotion, RobotState
from surefoot.control.whole_body.terms import RigidContact, RowTask
from surefoot.control.whole_body.torques import GivenTorques, TorqueLimits
from surefoot.core.poses import Pitch, Pose
from surefoot.core.signals import GRAVITY, Effort, MotionTarget, Side
from surefoot.robot.config import Config
from surefoot.robot.model.gains import least_inertias
from surefoot.robot.sections.control import WholeBodyConfig

STEP = 1e-4  # [s]
IN_THE_AIR = False, False


def close(values):
    return pytest.approx(np.asarray(values), rel=1e-4, abs=1e-3)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def target(robot, rng):
    """Well away from the stance, turned, and in fast motion."""
    move = rng.normal(0, 0.15, robot.model.nv) + np.eye(robot.model.nv)[5]
    q = pin.integrate(robot.model, robot.standing.configuration, move)
    return MotionTarget.at_rest(0.0, q, rng.normal(size=robot.model.nv), (True, True))


def build(robot, terms, target, effort=None, gesture=None):
    problem = WholeBodyProblem(robot, terms)
    problem.build(target, np.zeros(problem.size), effort, gesture)
    return problem


def errors(task, acceleration, wrenches=()):
    """Any wrenches that are not given are zero."""
    known = np.r_[acceleration, wrenches]
    return task.rows[:, : len(known)] @ known + task.rows[:, -1]


def path(robot, target, acceleration):
    """Yield Pinocchio's data a step before the target's instant, at it, and a step after."""
    for t in (-STEP, 0, STEP):
        move, data = t * target.velocity + t * t / 2 * acceleration, robot.model.createData()
        q = pin.integrate(robot.model, target.configuration, move)
        pin.computeCentroidalMomentum(robot.model, data, q, target.velocity + t * acceleration)
        pin.centerOfMass(robot.model, data, q)
        pin.framesForwardKinematics(robot.model, data, q)
        yield data


def differences(robot, target, acceleration, frame, point=(0, 0, 0)):
    """Return the frame's pose, and the velocity and the acceleration of a point that it carries."""
    before, now, after = poses = [
        data.oMf[frame].copy() for data in path(robot, target, acceleration)
    ]
    early, late = np.diff([T.act(np.array(point, float)) for T in poses], axis=0)
    early = np.r_[early, pin.log3(now.rotation @ before.rotation.T)]
    late = np.r_[late, pin.log3(after.rotation @ now.rotation.T)]
    return now, (late + early) / (2 * STEP), (late - early) / STEP**2


def ground_axes(pose, slope=0j):
    """Return as rows, for linear and angular motion, the axes of a sole that lies on the slope."""
    x, z = np.array([1, 0, slope.real]), np.array([-slope.real, -slope.imag, 1])
    axes = np.array([each / np.linalg.norm(each) for each in (x, np.cross(z, x), z)])
    return np.kron(np.eye(2), axes @ pin.rpy.rpyToMatrix(0, 0, yaw_of(pose)).T)


def yaw_of(pose):
    return pin.rpy.matrixToRpy(pose.rotation)[2]


@pytest.mark.parametrize("name", ["base_link", "gaze", "r_gripper"])
def test_a_links_jacobian_and_drift(robot, target, rng, name):
    (state := RobotState(robot, 0)).move(target)
    link, a = state.link(name), rng.normal(size=robot.model.nv)
    state.link("l_sole")  # which must leave the first alone
    pose, velocity, acceleration = differences(robot, target, a, robot.model.getFrameId(name))
    assert link.pose == close(pose.homogeneous)
    assert link.velocity == close(velocity)
    assert link.jacobian @ a + link.drift == close(acceleration)


def test_a_swinging_foot_is_critically_damped_toward_its_path(robot, config, target, rng):
    place, rate, ahead = (Pose(complex(x, y), z, yaw) for x, y, z, yaw in rng.normal(size=(3, 4)))
    target = replace(target, contact=(True, False), feet=(Pose(), place))
    target.swing_velocity, target.swing_acceleration = rate, ahead
    left, right = tasks = [SwingTask(robot, config.whole_body, side) for side in Side]
    build(robot, tasks, target)
    a, k = rng.normal(size=robot.model.nv), config.whole_body.swing_bandwidth
    pose, velocity, acceleration = differences(robot, target, a, robot.sole_frames[1])
    place, rate, ahead = (
        np.r_[p.xy.real, p.xy.imag, p.z, 0, 0, p.yaw] for p in (place, rate, ahead)
    )
    axes, (roll, pitch, yaw) = ground_axes(pose), pin.rpy.matrixToRpy(pose.rotation)
    miss = np.r_[axes[:3, :3] @ (pose.translation - place[:3]), roll, pitch, yaw - place[5]]
    expected = axes @ (acceleration - ahead + 2 * k * (velocity - rate)) + k * k * miss
    assert errors(right, a) == close(expected)
    assert right.weights.all()
    assert not left.weights.any()


@pytest.mark.parametrize(("angle", "slope"), [(0, 0j), (0.3, 0j), (-0.3, 0.2 - 0.1j)])
def test_a_standing_foot_rests_on_its_patch_and_pushes_there(
    robot, config, target, rng, angle, slope
):
    target = replace(target, feet=(Pose(slope=slope),) * 2, pitches=(Pitch(angle),) * 2)
    contact, a = FootContact(robot, config, Side.LEFT), rng.normal(size=robot.model.nv)
    build(robot, [contact], replace(target, velocity=0 * target.velocity))
    at_rest = errors(contact.motion, 0 * a)
    build(robot, [contact := FootContact(robot, config, Side.LEFT)], target)
    edge = np.sign(angle) * robot.soles[0].size[0] / 2, 0, 0
    pose, velocity, acceleration = differences(robot, target, a, robot.sole_frames[0], edge)
    axes, pitching = ground_axes(pose, slope), ground_axes(pose)[4]
    rocking = 1.5 * 35 * bool(angle) * (pitching @ velocity) * pitching
    assert errors(contact.motion, a) - at_rest == close(
        axes @ (acceleration + 40 * velocity + rocking)
    )
    power = (
        robot.weight * axes @ velocity * (1, 1, 1, 1, not angle, 1)
    )  # of a unit of each variable
    assert contact.jacobian @ target.velocity == close(power)


def test_the_base_is_critically_damped_toward_upright(robot, target, rng):
    task = OrientationTask(WholeBodyConfig(torso_bandwidth=5.0))
    build(robot, [task], replace(target, lean=0.1 + 0.2j))
    a, base = rng.normal(size=robot.model.nv), robot.model.getFrameId("base_link")
    pose, velocity, acceleration = differences(robot, target, a, base)
    miss = pin.rpy.matrixToRpy(pose.rotation) - (-0.2, 0.1, 0)
    assert errors(task, a) == close(
        pose.rotation.T @ (acceleration + 10 * velocity)[3:] + 25 * miss
    )


class Fingertip(RigidContact):
    """A third contact, of three forces with no cone."""

    class Rest(RowTask):
        def update(self, state):
            link = state.link("l_gripper")
            self.rows[:, : len(state.v)], self.rows[:, -1] = link.jacobian[:3], link.drift[:3]
            self.weights[:] = 100.0

    def __init__(self):
        super().__init__(self.Rest(np.zeros((3, 0))), np.ones((3, 2)), cone_rows=0)

    def update(self, state):
        self.motion.update(state)
        self.jacobian[:] = 100 * self.motion.rows[:, : len(state.v)]


def test_the_centroidal_task_sums_any_contacts(robot, config, target, rng):
    target = replace(target, zmp=0.1 - 0.2j, ground_height=0.05, vertical_acceleration=1.0)
    feet = [FootContact(robot, config, side) for side in Side]
    problem = build(
        robot, [task := CentroidalTask(robot, config.whole_body), Fingertip(), *feet], target
    )
    x = rng.normal(size=problem.size) * np.repeat([1, 0.05], [len(robot.stance), 15])
    before, now, after = path(robot, target, a := problem.resolve(x).accelerations)
    change = (after.hg.vector - before.hg.vector) / (2 * STEP * robot.weight)
    force = change[:3] + np.array([0, 0, 1])
    moment = change[3:] + np.cross(now.com[0] - (0.1, -0.2, 0.05), force)
    assert errors(task, a, x[-15:]) == close([force[2] - 1 - 1 / GRAVITY, *moment[:2]])


def test_a_further_contact_is_held_still_and_needs_no_other_change(robot, config):
    velocity = np.zeros(robot.model.nv)
    velocity[6 + robot.arms[0][0]] = 1.0
    target = MotionTarget.at_rest(0.0, robot.standing.configuration, velocity, (True, True))

    def acceleration_of_the_hand(*more):
        problem = WholeBodyProblem(robot, [*walking_terms(robot, config), *more])
        x = WarmSolver("daqp")(problem.build(target, np.zeros(problem.size), None, None))
        hand = robot.model.getFrameId("l_gripper")
        return np.linalg.norm(
            differences(robot, target, problem.resolve(x).accelerations, hand)[2][:3]
        )

    assert acceleration_of_the_hand(Fingertip()) < 0.02 * acceleration_of_the_hand()


def test_the_torques_are_those_of_inverse_dynamics(robot, config, target, rng):
    joints, driven = len(robot.stance), np.isin(range(len(robot.stance)), robot.arms[0])
    effort = Effort(driven, rng.normal(size=joints), None, None)
    given, limits, hand = GivenTorques(robot), TorqueLimits(robot), Fingertip()
    problem = build(robot, [given, limits, hand], target, effort)
    a = problem.resolve(x := rng.normal(size=problem.size)).accelerations
    model = robot.model.copy()
    model.armature[6:] = np.minimum(robot.armature, 20 * least_inertias(robot, 0.0))
    forces = pin.rnea(model, model.createData(), target.configuration, target.velocity, a)
    forces -= x[joints:] @ hand.jacobian
    assert forces == close(np.r_[np.zeros(6), problem.resolve(x).torques])
    assert errors(given, a, x[joints:]) == close(forces[6:] - effort.torque)
    assert np.array_equal(given.weights > 0, driven)
    assert limits.upper - limits.rows @ x == close(1 - forces[6:] / robot.torque_limits)
    assert limits.rows @ x - limits.lower == close(1 + forces[6:] / robot.torque_limits)


def test_the_cost_of_the_posture_and_a_gesture(robot, target, rng):
    gains = Config.for_robot(robot, {"whole_body.arm_swing": 0}).whole_body
    arm, k = list(robot.arms[0]), gains.posture_bandwidth
    problem = WholeBodyProblem(robot, [PostureTask(robot, gains), JointTask(robot, gains)])
    last, a = rng.normal(0, 10, (2, problem.size))
    gesture = JointMotion(arm[:2], np.array([3.0, -4.0]), 0.5)
    qp = problem.build(target, last, None, gesture)
    wanted = k * k * (robot.stance - target.configuration[7:]) - 2 * k * target.velocity[6:]
    gradient = gains.posture_weight * (a - wanted) + gains.acceleration_weight * a
    gradient += gains.jerk_weight * (a - last)
    gradient[arm[:2]] += 10 * 0.5**2 * (a[arm[:2]] - gesture.accelerations)
    assert (qp.H @ a + qp.g)[arm] == close(gradient[arm])

    sprung = Effort(np.isin(range(problem.size), arm), None, None, None)
    qp = problem.build(target, last, sprung, gesture)
    assert not (qp.H @ a + qp.g)[arm].any()


def test_in_flight_the_robot_falls_freely(robot, config, target):
    problem = WholeBodyProblem(robot, walking_terms(robot, config))
    for contact in (target.contact, IN_THE_AIR):
        qp = problem.build(replace(target, contact=contact), np.zeros(problem.size), None, None)
    before, _, after = path(robot, target, problem.resolve(WarmSolver("daqp")(qp)).accelerations)
    change = (after.hg.vector - before.hg.vector) / (2 * STEP * robot.weight)
    assert change == close([0, 0, -1, 0, 0, 0])
