"""The arms against the rest of the robot: distances, the simulator, and the controller."""

import coal
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from clearance_cases import arm_links, true_gaps, with_ball
from morphs import Morph
from surefoot.control.whole_body.clearance import ArmClearance
from surefoot.control.whole_body.problem import WholeBodyProblem
from surefoot.control.whole_body.qp import INFINITY, Qp, WarmSolver, solve_daqp
from surefoot.core.signals import JointCommand, MotionTarget
from surefoot.robot.config import Config
from surefoot.robot.model.arm_pairs import arm_pairs
from surefoot.robot.model.convex import separate
from trial import load, simulator


def bare(folder):
    """Return the reference robot with no shape but those of its feet."""
    morph, feet = Morph(), {sole.link for sole in load("reference").soles}
    for link in morph.root.findall("link"):
        for shape in [] if link.get("name") in feet else link.findall("collision"):
            link.remove(shape)
    return morph.load(folder)


@given(st.integers(0, 10**6))
def test_the_distance_of_two_boxes_is_coals(seed):
    rng = np.random.default_rng(seed)
    sizes, places = rng.uniform(0.05, 1, (2, 3)), rng.normal(0, 0.5, (2, 3))
    turns = Rotation.from_rotvec(rng.normal(size=(2, 3)) * (seed % 3 > 0)).as_matrix()
    corners = np.array(np.meshgrid(*[(-0.5, 0.5)] * 3)).reshape(3, -1).T.copy()
    ours, theirs = [], []
    for size, R, p in zip(sizes, turns, places, strict=True):
        ours += [corners * size, np.c_[R, p].copy(order="C")]
        theirs += [coal.Box(*size), coal.Transform3s(R, p)]
    expected = coal.distance(*theirs, coal.DistanceRequest(), coal.DistanceResult())
    gap, _, _ = separate(*ours, (0.0, 0.0, 1.0))
    assert gap == pytest.approx(expected, abs=1e-5) if expected > 0 else gap <= 0


def test_outlines_hold_the_shapes_closely(each_robot):
    errors = true_gaps(each_robot, each_robot.standing.configuration)
    errors -= [pair.gap for pair in arm_pairs(each_robot)]
    assert errors.min() > -1e-4
    assert errors.max() < 0.007 * each_robot.leg_length


def test_the_rows_are_the_gradients_of_the_least_distances(tmp_path):
    """The postures follow each other, so the bounds that skip far pairs are tried too."""
    robot = bare(tmp_path)  # whose capsules have exact outlines
    clearance, rng = ArmClearance(robot, Config.for_robot(robot)), np.random.default_rng(1)
    problem, arms, checked = WholeBodyProblem(robot, [clearance]), np.hstack(robot.arms), 0
    rest, q = np.zeros(len(robot.stance)), robot.standing.configuration.copy()
    for _ in range(500):
        q[7:] = robot.stance + 0.8 * (q[7:] - robot.stance) + rng.normal(0, 0.15, len(rest))
        target = MotionTarget.at_rest(0.0, q, np.zeros(robot.model.nv), (True, True))
        problem.build(target, rest, None, None)
        gaps = true_gaps(robot, q)
        if gaps.min() < 0.002:
            continue
        near = np.flatnonzero(gaps < 0.02)
        assert np.isin(near, clearance._slots).sum() == min(len(near), len(clearance._slots))
        move = np.zeros(len(q))
        move[7 + arms] = rng.normal(0, 1e-4, len(arms))
        changes = (true_gaps(robot, q + move) - true_gaps(robot, q - move)) / 2
        for row, pair in zip(clearance.rows, clearance._slots, strict=True):
            if pair >= 0:
                change = row[: len(rest)] @ move[7:] / clearance._scale
                assert change == pytest.approx(changes[pair], rel=0.02, abs=1e-6)
                checked += 1
    assert checked > 30


@given(st.integers(0, 10**6))
def test_a_soft_row_costs_half_the_square_of_its_violation(seed):
    rng, warm = np.random.default_rng(seed), WarmSolver("daqp")
    for _ in range(3):
        root, soft, least = rng.normal(size=(8, 6)), rng.normal(size=(3, 6)), rng.normal(0, 3, 3)
        free = np.full(9, INFINITY)
        A, lower = np.r_[np.eye(6), soft], np.r_[-free[:6], least]
        qp = Qp(root.T @ root, rng.normal(size=6), A, lower, free, soft=3)
        for x in (warm(qp), solve_daqp(qp)[0], WarmSolver("quadprog")._solve_cold(qp)[0]):
            gradient = qp.H @ x + qp.g - np.maximum(least - soft @ x, 0) @ soft
            assert gradient == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("shapes", [True, False])
def test_an_arm_that_is_pressed_against_the_body_stops_there(robot, shapes, tmp_path):
    robot = robot if shapes else bare(tmp_path)
    sim, roll = simulator(robot), robot.arms[0][1]
    sim.model.opt.gravity, sim.data.qpos[2] = 0, 5
    rest, gains, inward = 0 * robot.stance, 2 * robot.torque_limits, robot.stance.copy()
    inward[roll] = -1.0
    sim.model.jnt_limited[:] = False
    sim.command(
        JointCommand(
            time=0.0,
            torque=rest,
            position=inward,
            velocity=rest,
            stiffness=gains,
            damping=gains / 9,
        )
    )
    sim.step(0.6)
    sim.step(sim.period)
    assert sim.collisions
    assert all(len(arm_links(robot) & {*pair}) == 1 and "" not in pair for pair in sim.collisions)
    assert true_gaps(robot, sim.truth().configuration).min() > -0.003
    assert (sim.truth().leg_contacts, sim.truth().bumps) == (0, 0)


def test_a_hand_that_is_larger_than_its_inertia_tells_hangs_clear(robot, tmp_path):
    gloved = with_ball(tmp_path, ["l_wrist", "r_wrist"], 0.16)
    for each, clear in ((robot, False), (gloved, True)):
        assert (true_gaps(gloved, each.standing.configuration).min() > 0) == clear
    assert len(arm_pairs(gloved)) > len(arm_pairs(robot))
