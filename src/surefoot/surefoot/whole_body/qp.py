"""A dense quadratic program, and the solvers that take it."""

from collections.abc import Callable
from dataclasses import dataclass

import daqp
import numpy as np

from surefoot.errors import import_extra
from surefoot.signals import Array

INFINITY = 1e30  # as DAQP spells it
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
    if name == "daqp":
        return _solve_daqp
    quadprog = import_extra("quadprog", "quadprog")
    return lambda qp: _solve_quadprog(qp, quadprog.solve_qp)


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
