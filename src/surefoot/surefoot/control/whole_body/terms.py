"""The kinds of part from which the whole-body problem is built.

The problem replaces each part's arrays by views of its own, which `update` fills in on every tick.
Whatever else a part's first `rows` hold stays there, in the leading columns.
"""

from abc import ABC, abstractmethod

import numpy as np

from surefoot.control.whole_body.state import RobotState
from surefoot.core.compiled import Matrix, Struct
from surefoot.core.signals import Array
from surefoot.robot.sections.control import WholeBodyConfig


class Term(Struct, ABC):
    @abstractmethod
    def update(self, state: RobotState) -> None: ...

    def reset(self) -> None:
        """Forget all earlier ticks."""

    def tune(self, gains: WholeBodyConfig) -> None:
        """Take up new gains, and keep all else."""


class RowTask(Term):
    """Adds Σ weight·(row·(b, a, f, 1))² to the cost. The weights begin each tick at zero."""

    rows: Matrix
    weights: Array

    def __init__(self, rows: Array) -> None:
        self.rows, self.weights = rows, np.zeros(len(rows))


class Constraint(Term):
    """Asks for lower ≤ rows·(a, f) ≤ upper. The bounds begin each tick at infinity."""

    rows: Matrix
    lower: Array
    upper: Array
    soft = False  # then it may be violated, at the cost of the violation's square

    def __init__(self, rows: Array) -> None:
        self.rows, self.lower, self.upper = rows, np.zeros(len(rows)), np.zeros(len(rows))


class RigidContact(Constraint):
    """Adds a wrench to f, from the column `first` of (a, f) on. Its own rows are the wrench's cone.

    The wrench's generalised force is `jacobian`ᵀ·f, and the Jacobian begins each tick at zero.
    `costs` weigh each variable and its change in a tick. `update` also updates the task `motion`.
    """

    first: int
    costs: Matrix
    jacobian: Matrix

    def __init__(self, motion: RowTask, costs: Array, cone_rows: int) -> None:
        super().__init__(np.zeros((cone_rows, 0)))
        self.motion, self.costs, self.jacobian = motion, costs, np.zeros((len(costs), 0))
