"""Whole-body inverse dynamics, as one QP.

Variables    x = (a, f): the joints' accelerations, and each contact's wrench.
Cost         The weighted squares of each task's errors, and of f and its change in a tick.
Constraints  Each contact's wrench cone, the joints' position, speed and torque limits, and,
             softly, the arms' clearance.

This is task-space inverse dynamics as in the TSID library, with weights and no hierarchy.
Unlike there, a contact's rest is a task, and there are no equalities: in M·(b, a) + h − Jᵀf =
(0, τ), the first six rows give the base's acceleration b, and the others τ. Neither is a variable.
"""

from collections.abc import Sequence

import numpy as np

from surefoot.control.whole_body.centroidal import CentroidalTask
from surefoot.control.whole_body.clearance import ArmClearance
from surefoot.control.whole_body.feet import SwingTask
from surefoot.control.whole_body.foot_contact import FootContact
from surefoot.control.whole_body.gestures import GestureTask
from surefoot.control.whole_body.joint_limits import JointLimits
from surefoot.control.whole_body.orientation import OrientationTask
from surefoot.control.whole_body.posture import PostureTask
from surefoot.control.whole_body.qp import INFINITY, Qp
from surefoot.control.whole_body.state import JointMotion, RobotState
from surefoot.control.whole_body.task import PluginTask
from surefoot.control.whole_body.terms import Constraint, RigidContact, RowTask, Term
from surefoot.control.whole_body.torques import GivenTorques, TorqueLimits
from surefoot.core.compiled import add_scaled, compiled, dot
from surefoot.core.plugin_loader import make_plugins
from surefoot.core.signals import Array, Effort, MotionTarget, Side
from surefoot.robot.config import Config
from surefoot.robot.model.robot import Robot


def walking_terms(robot: Robot, config: Config) -> list[Term]:
    gains = config.whole_body
    return [
        *(FootContact(robot, config, side) for side in Side),
        *(SwingTask(robot, gains, side) for side in Side),
        CentroidalTask(robot, gains.com_weight),
        OrientationTask(gains.torso_weight, gains.torso_bandwidth),
        PostureTask(robot, gains),
        GestureTask(robot),
        GivenTorques(robot),
        *map(PluginTask, make_plugins(gains.tasks, robot, config.control.period)),
        JointLimits(robot),
        TorqueLimits(robot),
        ArmClearance(robot, config),
    ]


class WholeBodyProblem:
    """Lays out any contacts, tasks and constraints once. `size` is that of x."""

    def __init__(self, robot: Robot, terms: Sequence[Term]) -> None:
        self._contacts = [term for term in terms if isinstance(term, RigidContact)]
        self._others = [term for term in terms if term not in self._contacts]
        self.size = joints = len(robot.stance)
        for contact in self._contacts:
            contact.first, self.size = self.size, self.size + len(contact.costs)
        self._state = RobotState(robot, self.size - joints)
        self._state.contact_jacobian = _stack(self._contacts, "jacobian", 6 + joints)
        self._costs = _stack(self._contacts, "costs", 2)

        tasks = [contact.motion for contact in self._contacts]
        tasks += [term for term in terms if isinstance(term, RowTask)]
        self._rows, self._weights = _stack(tasks, "rows", self.size + 7), _stack(tasks, "weights")

        n, limits = self.size, [term for term in terms if isinstance(term, Constraint)]
        limits.sort(key=lambda each: each.soft)
        bounds = _stack(limits, "rows", n), _stack(limits, "lower"), _stack(limits, "upper")
        soft = sum(len(each.rows) for each in limits if each.soft)
        self._qp = Qp(np.zeros((n, n)), np.zeros(n), *bounds, soft)

    def reset(self) -> None:
        for term in (*self._contacts, *self._others):
            term.reset()

    def build(
        self, target: MotionTarget, last: Array, effort: Effort | None, gesture: JointMotion | None
    ) -> Qp:
        """Return the QP for this tick, given the last x. Its arrays are reused by the next call."""
        state, qp = self._state, self._qp
        state.move(target)
        state.last, state.effort, state.gesture = last, effort, gesture
        self._weights.fill(0.0)
        state.contact_jacobian.fill(0.0)
        qp.lower.fill(-INFINITY)
        qp.upper.fill(INFINITY)
        for contact in self._contacts:
            contact.update(state)
        _solve_dynamics(state.dynamics, state.data.M, state.contact_jacobian, state.data.nle)
        for term in self._others:
            term.update(state)
        _sum_squares(qp.H, qp.g, self._rows, self._weights, state.dynamics, self._costs, last)
        return qp

    def without_joint_limits(self) -> Qp:
        """Return the last QP less its position and speed limits, which torque may not meet."""
        for term in self._others:
            if isinstance(term, JointLimits):
                term.lower[:], term.upper[:] = -INFINITY, INFINITY
        return self._qp

    def torques(self, x: Array) -> Array:
        return _evaluate(self._state.dynamics[6:], x)

    def accelerations(self, x: Array) -> Array:
        """Return (b, a)."""
        return np.concatenate([_evaluate(self._state.dynamics[:6], x), x[: len(self._state.v) - 6]])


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
def _solve_dynamics(rows: Array, M: Array, J: Array, h: Array) -> None:
    """Eliminate b from (M, −Jᵀ, h). Less their first six columns, the rows then give (b, τ)."""
    for i in range(len(M)):
        rows[i, -1] = h[i]
        for j in range(len(M)):
            rows[i, j] = M[j, i]
        for j in range(len(J)):
            rows[i, len(M) + j] = -J[j, i]
    for k in range(6):
        pivot = rows[k] / -rows[k, k]
        for i in range(len(rows)):
            share = rows[i, k]
            for j in range(len(pivot)):
                rows[i, j] = pivot[j] if i == k else rows[i, j] + share * pivot[j]


@compiled
def _sum_squares(
    H: Array, g: Array, rows: Array, weights: Array, dynamics: Array, costs: Array, last: Array
) -> None:
    H[:], g[:] = 0.0, 0.0
    row = np.empty(len(g) + 1)
    for task in np.flatnonzero(weights):
        for j in range(len(row)):
            row[j] = rows[task, 6 + j]
        for k in range(6):
            if rows[task, k]:
                add_scaled(row, rows[task, k], dynamics[k, 6:])
        for i in range(len(g)):
            share = weights[task] * row[i]
            if share:
                g[i] += share * row[-1]
                for j in range(len(g)):
                    H[i, j] += share * row[j]
    for k, i in enumerate(range(len(g) - len(costs), len(g))):
        H[i, i] += costs[k, 0] + costs[k, 1]
        g[i] -= costs[k, 1] * last[i]


@compiled
def _evaluate(rows: Array, x: Array) -> Array:
    return np.array([dot(x, rows[i, 6:]) + rows[i, -1] for i in range(len(rows))])
