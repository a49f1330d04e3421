import itertools
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from surefoot.whole_body import qp as solvers
from surefoot.whole_body.cone import wrench_cone
from surefoot.whole_body.controller import WholeBodyController
from surefoot.whole_body.limits import JointLimits
from surefoot.whole_body.problem import WholeBodyProblem
from surefoot.whole_body.qp import INFINITY, Qp, SolveError, make_solver
from trial import Trial

each_solver = pytest.mark.parametrize("solver", ["daqp", "quadprog"])


@pytest.fixture(scope="module")
def targets(robot):
    """Motion targets from the first steps of a walk, through a hard push."""
    trial, found = Trial(robot), []
    trial.controller.walk(0.4, 0, 0.3)
    for index in range(36):
        trial.run(0.05)
        found.append(trial.controller._trace[1])
        if index == 22:
            trial.sim.push(0.7, 0)
    return found


def test_the_cone_holds_exactly_the_wrenches_of_four_corner_forces():
    size, mu, rng = (0.2, 0.1), 0.6, np.random.default_rng(0)
    rays = [
        np.r_[force, np.cross((x * size[0] / 2, y * size[1] / 2, 0), force)]
        for x, y, a, b in itertools.product((1, -1), repeat=4)
        for force in [(a * mu, b * mu, 1)]
    ]
    wrenches = rng.normal((0, 0, 1, 0, 0, 0), (0.3, 0.3, 0, 0.03, 0.06, 0.04), (200, 6))
    possible = [linprog(np.zeros(16), A_eq=np.transpose(rays), b_eq=w).success for w in wrenches]
    assert 40 < sum(possible) < 160
    assert (wrenches @ wrench_cone(size, mu).T <= 0).all(axis=1).tolist() == possible


def test_both_solvers_and_the_shortcut_agree(robot, config, targets):
    problem, shortcuts = WholeBodyProblem(robot, config.whole_body), 0
    for target in targets:
        qp = problem.build(target)
        shortcuts += solvers._solve_if_slack(qp) is not None
        expected = problem.torques(solvers._solve_daqp(qp))
        for name in ("daqp", "quadprog"):
            np.testing.assert_allclose(problem.torques(make_solver(name)(qp)), expected, atol=0.05)
    assert 0 < shortcuts < len(targets)


def test_the_solution_obeys_mujocos_dynamics_and_the_torque_limits(robot, config, targets):
    problem, sim = (
        WholeBodyProblem(robot, config.whole_body),
        Trial(robot, {"sim.mass_scale": 1}).sim,
    )
    model, data, nv = sim.model, sim.data, sim.model.nv
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    for target in targets:
        x = make_solver("daqp")(problem.build(target))
        assert np.all(abs(problem.torques(x)) <= robot.torque_limits + 1e-3)
        q, v = target.configuration, target.velocity
        data.qpos, data.qvel = np.r_[q[:3], q[6], q[3:6], q[7:]], v
        mujoco.mju_rotVecQuat(data.qvel[:3], v[:3].copy(), data.qpos[3:7])
        data.ctrl, data.qfrc_applied = problem.torques(x), 0
        mujoco.mj_forward(model, data)
        for name, wrench in zip(("LEFT", "RIGHT"), x[nv:].reshape(2, 2, 3), strict=True):
            site, body = data.site(name), model.site(name).bodyid[0]
            force, torque = robot.weight * wrench @ site.xmat.reshape(3, 3).T
            mujoco.mj_applyFT(model, data, force, torque, site.xpos, body, data.qfrc_applied)
        mujoco.mj_forward(model, data)
        np.testing.assert_allclose(data.qacc[3:], x[3:nv], atol=0.02)


@given(start=st.floats(0, 1), push=st.sampled_from([-1e4, 1e4]))
def test_joints_driven_at_their_stops_keep_their_limits(robot, start, push):
    model, limits = robot.model, JointLimits(robot)
    lower, upper = model.lowerPositionLimit[7:], model.upperPositionLimit[7:]
    q, v = lower + start * (upper - lower), np.zeros(len(lower))
    for _ in range(300):
        v += 0.002 * np.clip(push, *limits.accelerations(q, v))
        q += 0.002 * v
        assert np.all(abs(v) <= model.velocityLimit[6:] + 1e-9)
        assert np.all((lower - 0.005 < q) & (q < upper + 0.005))


@each_solver
def test_an_infeasible_problem_gives_the_solvers_reason(solver):
    lower, upper = np.array([0, 0, 5.0]), np.array([1, 1, 5.0])
    with pytest.raises(SolveError, match=f"{solver}: (infeasible|constraints are inconsistent)"):
        make_solver(solver)(Qp(np.eye(2), np.zeros(2), np.ones((1, 2)), lower, upper, 1))


def test_a_failed_solve_first_drops_the_joint_limits(robot, config, targets, monkeypatch, caplog):
    impossible = np.full(28, 1e5), np.full(28, INFINITY)
    monkeypatch.setattr(JointLimits, "accelerations", lambda *_: impossible)
    command = WholeBodyController(robot, config).solve(targets[3])
    assert command.fallback == "daqp: infeasible; dropped the position and speed limits"
    assert command.fallback in caplog.text
    assert np.all(abs(command.torque) <= robot.torque_limits)


def test_with_no_solution_at_all_the_last_command_is_held(robot, config, targets):
    controller = WholeBodyController(robot, config)
    good = controller.solve(targets[3])
    held = controller.solve(replace(targets[4], zmp=complex("nan")))
    assert held.fallback.endswith("holding the last command")
    np.testing.assert_array_equal(held.torque, good.torque)
    np.testing.assert_array_equal(held.position, good.position)
    assert held.stiffness.min() > 0
    assert not controller.solve(targets[5]).fallback
