"""Whole-body inverse dynamics, as one QP.

Variables    x = (a, f): the joints' accelerations, and each contact's wrench.
Cost         The weighted squares of each task's errors, and of f and its change in a tick.
Constraints  Each contact's wrench cone, the joints' position, speed and torque limits, and,
             softly, the arms' clearance.

This is task-space inverse dynamics as in the TSID library, with weights and no hierarchy.
Unlike there, a contact's rest is a task, and there are no equalities: in M·(b, a) + h − Jᵀf =
(0, τ), the first six rows give the base's acceleration b, and the others τ. Neither is a variable.
"""

import math
from collections.abc import Sequence

import numpy as np

from surefoot.control.whole_body.centroidal import CentroidalTask
from surefoot.control.whole_body.clearance import ArmClearance
from surefoot.control.whole_body.feet import SwingTask
from surefoot.control.whole_body.foot_contact import FootContact
from surefoot.control.whole_body.hands import HandTask
from surefoot.control.whole_body.joint_limits import JointLimits
from surefoot.control.whole_body.joints import JointTask
from surefoot.control.whole_body.orientation import OrientationTask
from surefoot.control.whole_body.posture import PostureTask
from surefoot.control.whole_body.qp import INFINITY, Qp, SolveError
from surefoot.control.whole_body.state import JointMotion, RobotState
from surefoot.control.whole_body.task import PluginTask
from surefoot.control.whole_body.terms import Constraint, RigidContact, RowTask, Term
from surefoot.control.whole_body.torques import GivenTorques, TorqueLimits
from surefoot.core.compiled import Matrix, Struct, add_scaled, assign, compiled, dot, entry
from surefoot.core.jobs import Job
from surefoot.core.plugin_loader import make_plugins
from surefoot.core.signals import Array, Effort, MotionTarget, Side
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot
from surefoot.robot.sections.control import WholeBodyConfig


def walking_terms(robot: Robot, config: Config) -> list[Term]:
    gains = config.whole_body
    plugins = make_plugins(gains.tasks, robot, config.control.period, gains)
    return [
        *(FootContact(robot, config, side) for side in Side),
        *(SwingTask(robot, gains, side) for side in Side),
        CentroidalTask(robot, gains),
        OrientationTask(gains),
        PostureTask(robot, gains),
        JointTask(robot, gains),
        *(HandTask(robot, gains, side) for side in Side if robot.hands),
        GivenTorques(robot),
        *(PluginTask(each, gains) for each in plugins),
        JointLimits(robot),
        TorqueLimits(robot),
        ArmClearance(robot, config),
    ]


class Solution(Struct):
    """What follows from x: the accelerations (b, a), and the torques."""

    x: Array
    accelerations: Array
    torques: Array

    def __init__(self, joints: int, size: int) -> None:
        self.x, self.accelerations, self.torques = map(np.zeros, (size, 6 + joints, joints))


class WholeBodyProblem(Struct):
    """Lays out any contacts, tasks and constraints once. `size` is that of x."""

    state: RobotState
    solution: Solution
    _qp: Qp
    _rows: Matrix
    _weights: Array
    _costs: Matrix
    _row: Array

    def __init__(self, robot: Robot, terms: Sequence[Term]) -> None:
        self._contacts = [term for term in terms if isinstance(term, RigidContact)]
        self._others = [term for term in terms if term not in self._contacts]
        self.size = joints = len(robot.stance)
        for contact in self._contacts:
            contact.first, self.size = self.size, self.size + len(contact.costs)
        self.state, self.solution = (
            RobotState(robot, self.size - joints),
            Solution(joints, self.size),
        )
        self.state.accelerations = self.solution.accelerations
        self.state.contact_jacobian = _stack(self._contacts, "jacobian", 6 + joints)
        self._costs = _stack(self._contacts, "costs", 2)

        tasks = [contact.motion for contact in self._contacts]
        tasks += [term for term in terms if isinstance(term, RowTask)]
        self._rows, self._weights = _stack(tasks, "rows", self.size + 7), _stack(tasks, "weights")

        n, limits = self.size, [term for term in terms if isinstance(term, Constraint)]
        limits.sort(key=lambda each: each.soft)
        bounds = _stack(limits, "rows", n), _stack(limits, "lower"), _stack(limits, "upper")
        soft = sum(len(each.rows) for each in limits if each.soft)
        self._qp = Qp(np.zeros((n, n)), np.zeros(n), *bounds, soft)
        self._row = np.zeros(n + 1)

    def reset(self) -> None:
        self.solution.accelerations.fill(0.0)
        for term in (*self._contacts, *self._others):
            term.reset()

    def tune(self, gains: WholeBodyConfig) -> Job[None]:
        for term in (*self._contacts, *self._others):
            term.tune(gains)
            yield

    def build(
        self, target: MotionTarget, last: Array, effort: Effort | None, gesture: JointMotion | None
    ) -> Qp:
        """Return the QP for this tick, given the last x. Its arrays are reused by the next call."""
        state = self.state
        state.move(target, effort, gesture)
        state.last[:] = last
        self._clear()
        for contact in self._contacts:
            contact.update(state)
        self._solve_dynamics()
        for term in self._others:
            term.update(state)
        self._sum_squares()
        return self._qp

    def without_joint_limits(self) -> Qp:
        """Return the last QP less its position and speed limits, which torque may not meet."""
        for term in self._others:
            if isinstance(term, JointLimits):
                term.lower[:], term.upper[:] = -INFINITY, INFINITY
        return self._qp

    def resolve(self, x: Array) -> Solution:
        """Return the `solution` for this x of the last QP."""
        self.solution.x[:] = x
        if not self._resolve():
            raise SolveError("the solution is not finite")
        return self.solution

    @entry
    def _resolve(self) -> bool:
        rows, solution, x = self.state.dynamics, self.solution, self.solution.x
        for i in range(6):
            solution.accelerations[i] = dot(x, rows[i, 6:]) + rows[i, -1]
        for i in range(len(solution.torques)):
            solution.accelerations[6 + i] = x[i]
            solution.torques[i] = dot(x, rows[6 + i, 6:]) + rows[6 + i, -1]
        return math.isfinite(dot(solution.torques, solution.torques))

    @entry
    def _clear(self) -> None:
        self._weights.fill(0.0)
        self.state.contact_jacobian.fill(0.0)
        self._qp.lower.fill(-INFINITY)
        self._qp.upper.fill(INFINITY)

    @entry
    def _solve_dynamics(self) -> None:
        """Eliminate b from (M, −Jᵀ, h). Less their first six columns, the rows then give (b, τ)."""
        rows, M, J = self.state.dynamics, self.state.M, self.state.contact_jacobian
        for i in range(len(M)):
            row = rows[i]
            assign(row[: len(M)], M[i])
            for j in range(len(J)):
                row[len(M) + j] = -J[j, i]
            row[-1] = self.state.h[i]
        for k in range(6):
            pivot, scale = rows[k], -1 / rows[k, k]
            for j in range(len(pivot)):
                pivot[j] *= scale
            for i in range(6):
                if i != k:
                    add_scaled(rows[i], rows[i, k], pivot)
        for i in range(6, len(M)):
            _add_base(rows[i, 6:], rows[i], rows[i, 6:], rows)

    @entry
    def _sum_squares(self) -> None:
        H, g, row, costs = self._qp.H, self._qp.g, self._row, self._costs
        H.fill(0.0)
        g.fill(0.0)
        for task, weight in enumerate(self._weights):
            if weight:
                _add_base(row, self._rows[task], self._rows[task, 6:], self.state.dynamics)
                for i in range(len(g)):
                    share = weight * row[i]
                    if share:
                        g[i] += share * row[-1]
                        add_scaled(H[i], share, row)
        for k, i in enumerate(range(len(g) - len(costs), len(g))):
            H[i, i] += costs[k, 0] + costs[k, 1]
            g[i] -= costs[k, 1] * self.state.last[i]


def _stack(terms: Sequence[Term], name: str, *width: int) -> Array:
    """Return the terms' arrays of this name as one, and leave each term a view of its own rows."""
    parts = [getattr(term, name) for term in terms]
    rest = whole = np.zeros((sum(map(len, parts)), *width))
    for term, part in zip(terms, parts, strict=True):
        view, rest = np.split(rest, [len(part)])
        view[..., : part.shape[-1]] = part
        setattr(term, name, view)
    return whole


@compiled
def _add_base(total: Array, shares: Array, rest: Array, dynamics: Matrix) -> None:
    """Put the rows that give b into a row: its first six numbers are their `shares`."""
    s0, s1, s2, s3, s4, s5 = shares[0], shares[1], shares[2], shares[3], shares[4], shares[5]
    b0, b1, b2 = dynamics[0, 6:], dynamics[1, 6:], dynamics[2, 6:]
    b3, b4, b5 = dynamics[3, 6:], dynamics[4, 6:], dynamics[5, 6:]
    for j in range(len(total)):
        total[j] = (
            rest[j] + s0 * b0[j] + s1 * b1[j] + s2 * b2[j] + s3 * b3[j] + s4 * b4[j] + s5 * b5[j]
        )
