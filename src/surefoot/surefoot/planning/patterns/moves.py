"""The ways in which MPC may change a plan: moves of the steps, and of the ZMP within the soles."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surefoot.core.jobs import Job
from surefoot.core.poses import CopRegion, heading, mean_yaw, relative
from surefoot.core.signals import Array, GaitPhase, GaitStatus, Phase, Points
from surefoot.robot.model.reach import Reach

_KNOTS_IN_A_SLICE = 8


class Moves:
    """The ZMP's knots as `start` + `effects`·x, with x between `lower` and `upper`.

    There is a knot at the start, and in the middle and at the end of each phase. x begins with two
    variables for each of the `swings`: the phases of the next few steps that have not lifted off.
    The `transfers` are the double supports that have not begun, up to that of the last such step.
    """

    def __init__(
        self,
        phases: tuple[GaitPhase, ...],
        reference: list[complex],
        origin: GaitStatus,
        cop_region: CopRegion,
        steps: int,
    ) -> None:
        self._phases, self._cop_region = phases, cop_region
        swings = [i for i, phase in enumerate(phases) if i and phase.kind is Phase.SINGLE_SUPPORT]
        self.swings = swings[:steps]
        after_air = [1] if phases[0].kind is Phase.SINGLE_SUPPORT else []
        self.transfers = after_air + [index + 1 for index in self.swings]
        self.of_steps = slice(2 * len(self.swings))
        self._owners = np.maximum(np.arange(2 * len(phases) + 1) - 1, 0) // 2  # each knot's phase
        self._supports = _halved([phases[0].support[0], *(phase.support[1] for phase in phases)])
        self.start = _halved(reference)
        self._first = int(not origin.stumbling)  # only then may the ZMP jump
        self.start[: self._first] = origin.zmp
        self._bounds: list[tuple[float, float]] = []

    def lay_out(self, reach: Reach) -> Job[None]:
        yield
        self._shifts = self._free_steps(reach)
        own = yield from self._free_knots()
        yield
        left, right = self._shifts[self._owners].transpose(1, 0, 2)
        carried = left + self._supports[:, None] * (right - left)
        self.effects = np.hstack([carried, own])
        self._straighten_transfers()
        lower, upper = np.transpose(self._bounds)
        self.lower, self.upper = np.minimum(lower, 0.0), np.maximum(upper, 0.0)

    def knots(self, x: Array) -> Points:
        return self.start + self.effects.real @ x + 1j * (self.effects.imag @ x)

    def phases(self, x: Array, times: list[float]) -> tuple[GaitPhase, ...]:
        """Return the phases with their feet moved, and these times at their ends."""
        moved, shifts = [], (self._shifts @ x[self.of_steps]).tolist()
        for phase, (left, right), ends in zip(
            self._phases, shifts, itertools.pairwise(times), strict=True
        ):
            feet = phase.feet[0].shifted(left), phase.feet[1].shifted(right)
            step = phase.step.at(feet[phase.step.side], phase.step.room)
            moved.append(GaitPhase(phase.kind, *ends, step, feet, phase.support, phase.capture))
        return tuple(moved)

    def ways(self, x: Array) -> Array:
        """Return how far the foot has to go in each of the `swings`."""
        shifts, ways = self._shifts @ x[self.of_steps], []
        for index in self.swings:
            side, before, after = (
                self._phases[index].step.side,
                *self._phases[index - 1 : index + 1],
            )
            move = shifts[index, side] - shifts[index - 1, side]
            ways.append(abs(after.step.pose.xy - before.feet[side].xy + move))
        return np.array(ways)

    def _free_steps(self, reach: Reach) -> Points:
        """Return how each phase's left and right foot shift. A step takes all later ones along."""
        shifts = np.zeros((len(self._phases), 2, self.of_steps.stop), complex)
        for count, index in enumerate(self.swings):
            side, feet = self._phases[index].step.side, self._phases[index].feet
            xy, _, yaw, _ = relative(feet[side.other], feet[side])
            near, far = (corner - side.outward(xy) for corner in reach.box(yaw))
            self._bounds += [(near.real, far.real), (near.imag, far.imag)]
            axes = heading(feet[side.other].yaw) * np.array([1, side.outward(1j)])
            shifts[index:, side, 2 * count : 2 * count + 2] = axes
            if self._phases[index + 2].kind is Phase.SINGLE_SUPPORT:
                shifts[index + 2 :, side.other, 2 * count : 2 * count + 2] = axes
        return shifts

    def _free_knots(self) -> Job[Points]:
        """Return the effects of the knots' own variables, up to a phase beyond the last step."""
        end = 2 * min(max(self.swings, default=0) + 3, len(self._phases) - 1)
        axes = []
        for knot in range(self._first, end):
            if (knot - self._first) % _KNOTS_IN_A_SLICE == 0:
                yield
            if knot % 2 == 0 or self._phases[self._owners[knot]].kind is not Phase.DOUBLE_SUPPORT:
                axes += [(knot, axis) for axis in self._free_knot(knot)]
        effects = np.zeros((len(self.start), len(axes)), complex)
        effects[[knot for knot, _ in axes], range(len(axes))] = [axis for _, axis in axes]
        return effects

    def _free_knot(self, knot: int) -> list[complex]:
        """Return its directions: along and across a sole, and between two from one to the other."""
        feet, support = self._phases[self._owners[knot]].feet, self._supports.item(knot)
        between = 0 < support < 1
        axis = heading(mean_yaw(feet[0].yaw, feet[1].yaw) if between else feet[int(support)].yaw)
        at = (self.start.item(knot) - self._cop_region.between(feet, support)) / axis
        low, high = -self._cop_region.corner - at, self._cop_region.corner - at
        self._bounds += [(low.real, high.real), (low.imag, high.imag)]
        if not between:
            return [axis, 1j * axis]
        self._bounds.append((-support, 1 - support))
        across = self._cop_region.centre(feet, 1) - self._cop_region.centre(feet, 0)
        return [axis, 1j * axis, across]

    def _straighten_transfers(self) -> None:
        """The middle knot of a double support only follows its neighbours."""
        kinds = enumerate(phase.kind for phase in self._phases)
        middles = np.array([2 * i + 1 for i, kind in kinds if kind is Phase.DOUBLE_SUPPORT])
        for knots in (self.start, self.effects):
            knots[middles] = (knots[middles - 1] + knots[middles + 1]) / 2


def _halved(ends: list[Any]) -> NDArray[Any]:
    """Put in the value midway between each two."""
    return np.interp(np.arange(2 * len(ends) - 1) / 2, range(len(ends)), ends)
