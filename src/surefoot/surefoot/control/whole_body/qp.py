"""A dense quadratic program, and an active-set solver that starts from the last solution's set.

DAQP (Arnström, Bemporad and Axehill 2022) can do that too, but it transforms every row whenever H
changes, and this solver only the active ones. On walks and pushes, `daqp.Model` took about 3 times
as long, and made the whole-body solve 1.3 times as long.
"""

from collections.abc import Callable
from functools import partial

import daqp
import numpy as np

from surefoot.core.compiled import (
    Indices,
    Matrix,
    Struct,
    add_scaled,
    assign,
    compiled,
    dot,
    entry,
    factor,
    substitute,
)
from surefoot.core.errors import import_extra
from surefoot.core.signals import Array

INFINITY = 1e30  # as DAQP spells it
_TOLERANCE = 1e-7
_MOST_GUESSES = 8
_DAQP_FAILURES = "infeasible", "cycling", "unbounded", "iteration limit reached", "not convex"


class SolveError(Exception):
    """The solver found no solution. The message is its reason."""


class Qp(Struct):
    """Minimise ½·xᵀHx + gᵀx subject to lower ≤ A·x ≤ upper.

    The last `soft` rows may be violated. Each then adds half its violation's square to the cost.
    """

    H: Matrix
    g: Array
    A: Matrix
    lower: Array
    upper: Array
    soft: int

    def __init__(
        self, H: Matrix, g: Array, A: Matrix, lower: Array, upper: Array, soft: int = 0
    ) -> None:
        self.H, self.g, self.A, self.lower, self.upper, self.soft = H, g, A, lower, upper, soft


class WarmSolver(Struct):
    """From one tick to the next, the active set seldom changes by more than a row.

    So that set is tried first, and mended a row at a time. A point that meets the optimality
    conditions is the solution. Only if a few guesses fail does the named solver start from cold.
    """

    _x: Array
    _active: Array  # for each row: −1 at its lower bound, 1 at its upper
    _rows: Indices  # the active ones
    _multipliers: Array
    _L: Matrix
    _schur: Matrix

    def __init__(self, name: str) -> None:
        self._x = np.zeros(0)
        self._solve_cold: Callable[[Qp], tuple[Array, Array]] = solve_daqp
        if name == "quadprog":
            self._solve_cold = partial(_solve_quadprog, import_extra(name, name).solve_qp)

    def __call__(self, qp: Qp) -> Array:
        """All problems must be of one shape. The next call reuses the array that this returns."""
        if not len(self._x):
            rows, size = qp.A.shape
            self._x, self._L, self._schur = (
                np.zeros(size),
                np.zeros((size, size)),
                np.zeros((rows, rows)),
            )
            (self._active, self._multipliers), self._rows = np.zeros((2, rows)), np.zeros(rows, int)
        if not self._solve_warm(qp):
            self._active[:] = 0.0
            self._x[:], multipliers = self._solve_cold(qp)
            self._active[:] = np.sign(multipliers)
        return self._x

    @entry
    def _solve_warm(self, qp: Qp) -> bool:
        """Mend the active set until it is optimal, and return whether x then holds the solution."""
        L, x = self._L, self._x
        for i in range(len(L)):
            assign(L[i], qp.H[i])
        if not factor(L):
            return False
        for _ in range(_MOST_GUESSES):
            count = self._find_multipliers(qp)
            if count < 0:
                return False
            if self._release_one(count):
                continue
            for i in range(len(x)):
                x[i] = -qp.g[i]
            for i in range(count):
                add_scaled(x, -self._multipliers[i], qp.A[self._rows[i]])
            substitute(L, x)
            if not self._bind_one(qp):
                return True
        return False

    @compiled
    def _find_multipliers(self, qp: Qp) -> int:
        """Return the number of active rows, or −1 if they are not independent.

        With those rows C·x = b: (C·H⁻¹·Cᵀ)·λ = −C·H⁻¹·g − b, and H·x = −g − Cᵀ·λ.
        """
        response, schur, multipliers, count = self._x, self._schur, self._multipliers, 0
        for row, side in enumerate(self._active):
            if side:
                self._rows[count] = row
                assign(response, qp.A[row])
                substitute(self._L, response)
                bound = qp.upper[row] if side > 0 else qp.lower[row]
                multipliers[count] = -dot(response, qp.g) - bound
                for j in range(count + 1):
                    schur[count, j] = dot(response, qp.A[self._rows[j]])
                schur[count, count] += row >= len(qp.A) - qp.soft  # violated by its multiplier
                count += 1
        if not factor(schur[:count]):
            return -1
        substitute(schur, multipliers[:count])
        return count

    @compiled
    def _release_one(self, count: int) -> bool:
        """Free the row that pulls hardest, if there is any: a bound may only push."""
        worst, most = -1, 0.0
        for i, row in enumerate(self._rows[:count]):
            pull = -self._active[row] * self._multipliers[i]
            if pull > most:
                worst, most = row, pull
        if worst >= 0:
            self._active[worst] = 0.0
        return worst >= 0

    @compiled
    def _bind_one(self, qp: Qp) -> bool:
        """Bind the free row that x violates most, if there is any."""
        worst, most, side, first_soft = -1, _TOLERANCE, 0.0, len(qp.A) - qp.soft
        for row, active in enumerate(self._active):
            lower, upper = qp.lower[row], qp.upper[row]
            if (lower > -INFINITY or upper < INFINITY) and not (active and row >= first_soft):
                value = dot(qp.A[row], self._x)
                excess = max(lower - value, value - upper)
                if excess > most:
                    worst, most, side = row, excess, 1.0 if value > upper else -1.0
        if worst >= 0:
            self._active[worst] = side
        return worst >= 0


def solve_daqp(qp: Qp) -> tuple[Array, Array]:
    """Return x, and each row's multiplier: negative at its lower bound, positive at its upper."""
    x, _, flag, details = daqp.solve(*_with_slacks(qp), qp.upper, qp.lower)
    if flag < 1:
        reason = _DAQP_FAILURES[-1 - flag] if -5 <= flag < 0 else f"exit flag {flag}"
        raise SolveError(f"daqp: {reason}")
    return x[: len(qp.g)], details["lam"]


def _solve_quadprog(solve_qp: Callable[..., tuple[Array, ...]], qp: Qp) -> tuple[Array, Array]:
    """Restate as Cᵀx ≥ b."""
    H, g, A = _with_slacks(qp)
    C, b = np.vstack([A, -A]), np.concatenate([qp.lower, -qp.upper])
    bounded, multipliers = b > -INFINITY, np.zeros(len(b))
    try:
        x, *_, multipliers[bounded], _ = solve_qp(H, -g, C[bounded].T, b[bounded])
    except ValueError as error:
        raise SolveError(f"quadprog: {error}") from None
    return x[: len(qp.g)], multipliers[len(A) :] - multipliers[: len(A)]


def _with_slacks(qp: Qp) -> tuple[Array, Array, Array]:
    """Return H, g and A with one more variable for each soft row, which is its violation."""
    n, H = len(qp.g), np.eye(len(qp.g) + qp.soft)
    H[:n, :n] = qp.H
    slacks = np.eye(len(qp.A), qp.soft, qp.soft - len(qp.A))
    return H, np.r_[qp.g, np.zeros(qp.soft)], np.hstack([qp.A, slacks])
