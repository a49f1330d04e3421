"""A dense quadratic program, and the solvers that take it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import daqp
import numpy as np
from scipy.linalg.lapack import dposv

from surefoot.errors import import_extra
from surefoot.signals import Array

INFINITY = 1e30  # as DAQP spells it
_TOLERANCE = 1e-7
_DAQP_EQUALITY = 5
_DAQP_FAILURES = {
    -1: "infeasible",
    -2: "cycling",
    -3: "unbounded",
    -4: "iteration limit reached",
    -5: "not convex",
    -6: "equalities overdetermined",
}


class SolveError(Exception):
    """The solver found no solution. The message is its reason."""


@dataclass(slots=True)
class Qp:
    """Minimise ½·xᵀHx + gᵀx subject to lower ≤ (x, A·x) ≤ upper.

    The first `equalities` rows of A have equal bounds.
    """

    H: Array
    g: Array
    A: Array
    lower: Array
    upper: Array
    equalities: int


Solver = Callable[[Qp], Array]


def make_solver(name: str) -> Solver:
    """On most ticks no inequality binds, and the named solver is spared its costly set-up."""
    solver: Solver = _solve_daqp
    if name == "quadprog":
        solver = partial(_solve_quadprog, solve_qp=import_extra("quadprog", "quadprog").solve_qp)
    return lambda qp: x if (x := _solve_if_slack(qp)) is not None else solver(qp)


def _solve_if_slack(qp: Qp) -> Array | None:
    """Return the optimum under the equalities E·x = b alone, if it meets the inequalities too."""
    n, m = len(qp.g), qp.equalities
    rows = np.concatenate([qp.A[:m], qp.g[None]])
    _, solved, indefinite = dposv(qp.H, rows.T, lower=True)  # H⁻¹·(Eᵀ, g)
    schur = rows[:m].dot(solved)
    _, multipliers, singular = dposv(schur[:, :m], schur[:, m] + qp.lower[n : n + m])
    x = solved[:, :m].dot(multipliers) - solved[:, m]
    values = np.concatenate([x, qp.A.dot(x)])
    met = np.count_nonzero(np.minimum(values - qp.lower, qp.upper - values) > -_TOLERANCE)
    return x if met == len(values) and not (indefinite or singular) else None


def _solve_daqp(qp: Qp) -> Array:
    sense = np.zeros(len(qp.lower), dtype=np.intc)
    sense[len(qp.g) : len(qp.g) + qp.equalities] = _DAQP_EQUALITY
    x, _, flag, _ = daqp.solve(qp.H, qp.g, qp.A, qp.upper, qp.lower, sense)
    if flag < 1:
        raise SolveError(f"daqp: {_DAQP_FAILURES.get(flag, f'exit flag {flag}')}")
    return x


def _solve_quadprog(qp: Qp, solve_qp: Callable[..., tuple[Array, ...]]) -> Array:
    """Restate as Cᵀx ≥ b with the equalities first."""
    n = len(qp.g)
    rows = np.vstack([qp.A, np.eye(n)])
    lower, upper = np.roll(qp.lower, -n), np.roll(qp.upper, -n)
    has_lower, has_upper = lower > -INFINITY, upper < INFINITY
    has_upper[: qp.equalities] = False
    C = np.vstack([rows[has_lower], -rows[has_upper]]).T
    b = np.concatenate([lower[has_lower], -upper[has_upper]])
    try:
        return solve_qp(qp.H, -qp.g, C, b, qp.equalities)[0]
    except ValueError as error:
        raise SolveError(f"quadprog: {error}") from None
