"""Momentum, inverse dynamics and the mass matrix, for kernels, which cannot call Pinocchio.

These are the recursive Newton-Euler and the composite-rigid-body algorithms (Featherstone 2008).
As in `kinematics`, all is in the base's frame, so nothing has to be turned from body to body.
"""

import numpy as np
import pinocchio as pin

from surefoot.core.compiled import Matrix, Struct, Tensor, compiled
from surefoot.core.signals import Array
from surefoot.robot.model.kinematics import Kinematics, Motions
from surefoot.robot.model.multibody import BASE
from surefoot.robot.model.vectors import (
    Vector,
    along,
    column,
    cross,
    inner,
    minus,
    placed,
    plus,
    scaled,
    store,
    store_column,
    turned,
    vector,
)


class Dynamics(Struct):
    """A spatial inertia is ten numbers: the mass m, the moment m·c, and the xx, yy, zz, xy, xz and
    yz of the rotational inertia about the base's origin.
    """

    armature: Array
    _masses: Array
    _bodies: Tensor  # in each one's own frame: its rotational inertia, and then its CoM
    _inertias: Matrix
    _sums: Matrix  # over each body and all that it carries

    def __init__(self, model: pin.Model) -> None:
        self.armature = model.armature.copy()
        self._masses = np.array([body.mass for body in model.inertias])
        bodies = [np.column_stack([body.inertia, body.lever]) for body in model.inertias]
        self._bodies = np.array(bodies, order="C")
        self._inertias, self._sums = np.zeros((2, model.njoints, 10))

    @compiled
    def reweigh(self, body: int, mass: float, centre: Vector) -> None:
        self._masses[body] = mass
        store_column(self._bodies[body], centre, 3)

    @compiled
    def place(self, kinematics: Kinematics) -> None:
        for body in range(BASE, len(self._masses)):
            T, own, mass = kinematics.placements[body], self._bodies[body], self._masses[body]
            inertia, (x, y, z) = self._inertias[body], placed(T, column(own, 3))
            a, b, c = vector(T[0], 0), vector(T[1], 0), vector(T[2], 0)
            Ia, Ib, Ic = turned(own, a), turned(own, b), turned(own, c)
            inertia[0] = mass
            store(inertia, scaled(mass, (x, y, z)), 1)
            diagonal = inner(a, Ia), inner(b, Ib), inner(c, Ic)
            store(inertia, along(diagonal, mass, (y * y + z * z, x * x + z * z, x * x + y * y)), 4)
            products = inner(a, Ib), inner(a, Ic), inner(b, Ic)
            store(inertia, along(products, -mass, (x * y, x * z, y * z)), 7)

    @compiled
    def totals(self, motions: Motions) -> tuple[float, Vector, Vector, Vector, float]:
        """Return the mass, the CoM, its velocity, the angular momentum about it, and the kinetic
        energy without that of the rotors.
        """
        mass, energy = 0.0, 0.0
        moment = linear = angular = 0.0, 0.0, 0.0
        for body in range(BASE, len(self._masses)):
            inertia, velocity = self._inertias[body], motions.velocities[body]
            p, L = _times(inertia, vector(velocity, 0), vector(velocity, 3))
            mass, moment = mass + inertia[0], plus(moment, vector(inertia, 1))
            linear, angular = plus(linear, p), plus(angular, L)
            energy += (inner(p, vector(velocity, 0)) + inner(L, vector(velocity, 3))) / 2
        com = scaled(1 / mass, moment)
        return mass, com, scaled(1 / mass, linear), minus(angular, cross(com, linear)), energy

    @compiled
    def inverse(self, forces: Array, kinematics: Kinematics, motions: Motions, up: Vector) -> None:
        """Fill in the generalised forces that the motions need, without those of the rotors.

        `up` is the acceleration that holds a body up against gravity.
        """
        sums = self._sums
        for body in range(BASE, len(sums)):
            inertia, v, a = self._inertias[body], motions.velocities, motions.accelerations
            speed, spin = vector(v[body], 0), vector(v[body], 3)
            p, L = _times(inertia, speed, spin)
            force, torque = _times(inertia, plus(vector(a[body], 0), up), vector(a[body], 3))
            store(sums[body], plus(force, cross(spin, p)), 0)
            store(sums[body], plus(torque, plus(cross(spin, L), cross(speed, p))), 3)
        for body in range(len(sums) - 1, BASE, -1):
            parent, total = kinematics.parents[body], 0.0
            for i in range(6):
                total += kinematics.axes[body, i] * sums[body, i]
                sums[parent, i] += sums[body, i]
            forces[body + 4] = total
        for i in range(6):
            forces[i] = sums[BASE, i]

    @compiled
    def mass_matrix(self, M: Matrix, kinematics: Kinematics) -> None:
        """Fill in all of M but the entries that are always zero."""
        sums, axes = self._sums, kinematics.axes
        for body in range(BASE, len(sums)):
            for i in range(10):
                sums[body, i] = self._inertias[body, i]
        for body in range(len(sums) - 1, BASE, -1):
            p, L = _times(sums[body], vector(axes[body], 0), vector(axes[body], 3))
            own, other = body + 4, body
            while other > BASE:
                entry = inner(p, vector(axes[other], 0)) + inner(L, vector(axes[other], 3))
                M[own, other + 4] = M[other + 4, own] = entry
                other = kinematics.parents[other]
            M[own, own] += self.armature[own]
            for i in range(3):
                M[own, i] = M[i, own] = p[i]
                M[own, 3 + i] = M[3 + i, own] = L[i]
            for i in range(10):
                sums[kinematics.parents[body], i] += sums[body, i]
        for i in range(6):
            linear = 1.0 * (i == 0), 1.0 * (i == 1), 1.0 * (i == 2)
            p, L = _times(sums[BASE], linear, (1.0 * (i == 3), 1.0 * (i == 4), 1.0 * (i == 5)))
            store(M[i], p, 0)
            store(M[i], L, 3)


@compiled
def _times(inertia: Array, linear: Vector, angular: Vector) -> tuple[Vector, Vector]:
    """Return the momentum of a spatial inertia in a motion, linear and angular."""
    moment, (xx, yy, zz), (xy, xz, yz) = vector(inertia, 1), vector(inertia, 4), vector(inertia, 7)
    spun = inner((xx, xy, xz), angular), inner((xy, yy, yz), angular), inner((xz, yz, zz), angular)
    force = along(cross(angular, moment), inertia[0], linear)
    return force, plus(spun, cross(moment, linear))
