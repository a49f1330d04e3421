import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from surefoot.control.whole_body.foot_contact import patch_cone
from surefoot.control.whole_body.joint_limits import JointLimits
from surefoot.control.whole_body.qp import Qp, SolveError, WarmSolver, solve_daqp
from surefoot.control.whole_body.state import RobotState

each_solver = pytest.mark.parametrize("solver", ["daqp", "quadprog"])


@pytest.mark.parametrize("share", [1, 0.4, 0])
def test_the_cone_holds_exactly_the_wrenches_of_four_corner_forces(share):
    size, mu, rng = (0.2, 0.1), 0.6, np.random.default_rng(0)
    rays = [
        np.r_[force, np.cross((x * share * size[0] / 2, y * size[1] / 2, 0), force)]
        for x, y, a, b in itertools.product((1, -1), repeat=4)
        for force in [(a * mu, b * mu, 1)]
    ]
    variables = rng.normal((0, 0, 1, 0, 0, 0), (0.3, 0.3, 0, 0.03, 0.06, 0.02), (100, 6))
    variables[:, 4] *= bool(share)
    wrenches = variables * (1, 1, 1, 1, share, 1)
    possible = [linprog(np.zeros(16), A_eq=np.transpose(rays), b_eq=w).success for w in wrenches]
    assert 20 < sum(possible) < 80
    assert (variables @ patch_cone(size, mu, share).T <= 0).all(axis=1).tolist() == possible


@given(st.integers(0, 10**6))
def test_the_warm_solver_finds_the_optimum_from_any_active_set(seed):
    rng, solver = np.random.default_rng(seed), WarmSolver("daqp")
    for _ in range(4):
        root, A = rng.normal(size=(8, 6)), np.vstack([np.eye(6), rng.normal(size=(5, 6))])
        qp = Qp(root.T @ root, 3 * rng.normal(size=6), A, -rng.random(11), rng.random(11))
        np.testing.assert_allclose(solver(qp), solve_daqp(qp)[0], atol=1e-5)


@given(start=st.floats(0, 1), push=st.sampled_from([-1e4, 1e4]))
def test_joints_driven_at_their_stops_keep_their_limits(robot, start, push):
    model, limits = robot.model, JointLimits(robot)
    lower, upper = model.lowerPositionLimit[7:], model.upperPositionLimit[7:]
    state = RobotState(robot, 0)
    q, v = state.q[7:], state.v[6:]
    q[:] = lower + start * (upper - lower)
    for _ in range(300):
        limits.update(state)
        v += 0.002 * np.clip(push, limits.lower, limits.upper)
        q += 0.002 * v
        assert np.all(abs(v) <= model.velocityLimit[6:] + 1e-9)
        assert np.all((lower - 0.005 < q) & (q < upper + 0.005))


@each_solver
def test_an_infeasible_problem_gives_the_solvers_reason(solver):
    lower, upper = np.array([0, 0, 5.0]), np.array([1, 1, 6.0])
    with pytest.raises(SolveError, match=f"{solver}: (infeasible|constraints are inconsistent)"):
        WarmSolver(solver)(Qp(np.eye(2), np.zeros(2), np.r_[np.eye(2), [[1, 1]]], lower, upper))
