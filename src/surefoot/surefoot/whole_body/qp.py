"""A dense quadratic program, and a solver that starts from the last solution's active set."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import daqp
import numpy as np
from scipy.linalg.lapack import dposv, dpotrs

from surefoot.errors import import_extra
from surefoot.signals import Array

INFINITY = 1e30  # as DAQP spells it
_TOLERANCE = 1e-7
_MOST_GUESSES = 5
_DAQP_FAILURES = {
    -1: "infeasible",
    -2: "cycling",
    -3: "unbounded",
    -4: "iteration limit reached",
    -5: "not convex",
}


class SolveError(Exception):
    """The solver found no solution. The message is its reason."""


@dataclass(slots=True)
class Qp:
    """Minimise ½·xᵀHx + gᵀx subject to A·x ≥ `bounds`[0] and A·x ≤ `bounds`[1].

    A begins with the identity, whose rows bound x itself.
    """

    H: Array
    g: Array
    A: Array
    bounds: Array


ActiveSet = dict[int, int]  # of each row that is at a bound, 0 for the lower and 1 for the upper


class WarmSolver:
    """From one tick to the next, the active set seldom changes by more than a row.

    So that set is tried first, and mended a row at a time. A point that meets the optimality
    conditions is the solution. Only if a few guesses fail does the named solver start from cold.
    """

    def __init__(self, name: str) -> None:
        self._active: ActiveSet = {}
        self._solve_cold: Callable[[Qp], tuple[Array, Array]] = solve_daqp
        if name == "quadprog":
            solve_qp = import_extra("quadprog", "quadprog").solve_qp
            self._solve_cold = partial(_solve_quadprog, solve_qp=solve_qp)

    def __call__(self, qp: Qp) -> Array:
        if (x := self._solve_warm(qp)) is None:
            self._active = {}
            x, multipliers = self._solve_cold(qp)
            self._active = {row: int(m > 0) for row, m in enumerate(multipliers.tolist()) if m}
        return x

    def _solve_warm(self, qp: Qp) -> Array | None:
        cholesky, free, indefinite = dposv(qp.H, -qp.g, 1)
        active = self._active
        for _ in range(0 if indefinite else _MOST_GUESSES):
            x = free
            if active:
                rows, sides = list(active), list(active.values())
                C = qp.A.take(rows, 0)
                responses = dpotrs(cholesky, C.T, 1)[0]
                excess = C.dot(free) - qp.bounds[sides, rows]
                _, multipliers, dependent = dposv(C.dot(responses), excess)
                if dependent:
                    return None
                # A bound may only push: the upper one down, and the lower one up.
                pushes = [
                    m if side else -m for m, side in zip(multipliers.tolist(), sides, strict=True)
                ]
                if (least := min(pushes)) < 0:
                    del active[rows[pushes.index(least)]]
                    continue
                x = free - responses.dot(multipliers)
            slack = qp.bounds - qp.A.dot(x)
            below, above = slack[0].argmax(), slack[1].argmin()
            if slack.item(0, below) > _TOLERANCE:
                active[int(below)] = 0
            elif slack.item(1, above) < -_TOLERANCE:
                active[int(above)] = 1
            else:
                return x
        return None


def solve_daqp(qp: Qp) -> tuple[Array, Array]:
    """Return x, and each row's multiplier: positive at its upper bound, negative at its lower."""
    lower, upper = qp.bounds
    H, g = np.ascontiguousarray(qp.H), np.ascontiguousarray(qp.g)
    x, _, flag, details = daqp.solve(H, g, qp.A[len(g) :], upper, lower)
    if flag < 1:
        raise SolveError(f"daqp: {_DAQP_FAILURES.get(flag, f'exit flag {flag}')}")
    return x, details["lam"]


def _solve_quadprog(qp: Qp, solve_qp: Callable[..., tuple[Array, ...]]) -> tuple[Array, Array]:
    """Restate as Cᵀx ≥ b."""
    C, b = np.vstack([qp.A, -qp.A]), np.concatenate([qp.bounds[0], -qp.bounds[1]])
    bounded, multipliers = b > -INFINITY, np.zeros(len(b))
    try:
        x, *_, multipliers[bounded], _ = solve_qp(qp.H.copy(), -qp.g, C[bounded].T, b[bounded])
    except ValueError as error:
        raise SolveError(f"quadprog: {error}") from None
    return x, multipliers[len(qp.A) :] - multipliers[: len(qp.A)]
