"""The ZMP, the footsteps and their timing by model-predictive control.

The ZMP runs straight between knots, two for each span. The pendulum's response to that is exact.

Variables    each knot's move within its sole, or along the line between two soles;
             the move of each of the next few steps, which all later ones share;
             the change in the duration of their swings.
Cost         The squares of these, and of the CoM's jerk.
Constraints  Only bounds: knots within the soles, steps within reach and clear of the other leg,
             swings neither too short nor too long. So there is always a solution.
Terminal     Beyond those steps the plan goes on unchanged, to a stand. The CoM comes to rest there
             only if ξ(0) = ∫ ω·exp(−ωt)·z(t) dt. That is a stiff cost; balance gets what is missed.
"""

import itertools
from dataclasses import replace

import daqp
import numpy as np

from surefoot.config import Config
from surefoot.model.reach import Reach
from surefoot.model.robot import Robot
from surefoot.poses import heading, mean_yaw, relative
from surefoot.signals import Array, GaitStatus, Phase, Points, Span

_SOLE_USE = 0.6  # share of the tread for the plan; the rest is left to feedback
_TERMINAL_WEIGHT = 1e4
_DURATIONS = 0.7, 1.2  # shares of a usual swing
_LATER = 10.0  # how much dearer each step is than the one before: its outcome is less sure
_WORTH_TIMING = 0.01  # [leg lengths] by which a step must move, for its time to be looked at
_TIMED_PASSES = 2  # ξ(0) is not linear in the durations
_NUDGE = 1e-4  # [s]


class MpcPlanner:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config, self._reach = robot, config.pattern, Reach(robot)

    def solve(
        self, spans: tuple[Span, ...], reference: list[complex], origin: GaitStatus
    ) -> tuple[tuple[Span, ...], Array, Points]:
        """Return the spans as moved and timed, and the times and places of the ZMP's knots."""
        moves = _Moves(self._robot, self._reach, spans, reference, origin, self._config.mpc_steps)
        usual = np.array([span.end - span.start for span in spans])
        x, durations = self._optimise(moves, origin, usual, usual, None)
        if abs(x[moves.of_steps]).max(initial=0) > _WORTH_TIMING * self._robot.leg_length:
            for _ in range(_TIMED_PASSES):
                x, durations = self._optimise(moves, origin, usual, durations, moves.knots(x))
        times = _knot_times(durations)
        return moves.spans(x, times[::2].tolist()), times, moves.knots(x)

    def _optimise(
        self,
        moves: "_Moves",
        origin: GaitStatus,
        usual: Array,
        durations: Array,
        guess: Points | None,
    ) -> tuple[Array, Array]:
        """Return the moves and the durations. Those vary only about a `guess` at the knots."""
        omega, config, times = self._robot.omega, self._config, _knot_times(durations)
        swings, guess = ([], moves.start) if guess is None else (moves.swings, guess)
        to_dcm, shares = dcm_weights(times, omega), omega * np.diff(times)
        per_second = [
            (dcm_weights(_knot_times(durations + _NUDGE * unit), omega) - to_dcm) @ guess / _NUDGE
            for unit in np.eye(len(durations))[swings]
        ]
        to_jerk, from_com = jerk_weights(times, omega)
        smoothing = config.mpc_smoothing * np.sqrt(shares)

        # The rows of a complex least-squares problem. Its last column is the constant.
        n, Z = len(moves.lower), moves.effects
        rows = np.zeros((len(times), n + len(swings) + 1), complex)
        rows[:-1, :n], rows[:-1, -1] = to_jerk @ Z, to_jerk @ moves.start + from_com * origin.com
        rows[:-1] *= smoothing[:, None]
        dcm = origin.dcm + origin.stumbling * origin.dcm_error
        missed = to_dcm @ moves.start - dcm + np.dot(per_second, (usual - durations)[swings])
        rows[-1] = np.sqrt(_TERMINAL_WEIGHT) * np.r_[to_dcm @ Z, per_second, missed]
        squares = (rows.conj().T @ rows).real

        weights = np.r_[
            np.convolve(shares, (0.5, 0.5)) @ abs(Z) ** 2,
            [config.mpc_time_weight * (omega * self._robot.leg_length) ** 2] * len(swings),
        ]
        weights[moves.of_steps] = config.mpc_step_weight * _LATER ** (
            np.arange(moves.of_steps.stop) // 2
        )
        lower, upper = np.outer(np.subtract(_DURATIONS, 1), usual[swings])
        x = daqp.solve(
            squares[:-1, :-1] + np.diag(weights + 1e-6),
            squares[-1, :-1].copy(),
            np.zeros((0, len(weights))),
            np.r_[moves.upper, upper],
            np.r_[moves.lower, lower],
        )[0]
        durations = usual.copy()
        durations[swings] += x[n:]
        return x[:n], durations


class _Moves:
    """The knots as `start` + `effects`·x, with x between `lower` and `upper`."""

    def __init__(
        self,
        robot: Robot,
        reach: Reach,
        spans: tuple[Span, ...],
        reference: list[complex],
        origin: GaitStatus,
        steps: int,
    ) -> None:
        self._spans, self._tread = spans, robot.tread.shrunk(_SOLE_USE)
        self.swings = [i for i, s in enumerate(spans) if i and s.phase is Phase.SINGLE_SUPPORT][
            :steps
        ]
        self.of_steps = slice(2 * len(self.swings))
        self.start = np.interp(np.arange(2 * len(spans) + 1) / 2, range(len(reference)), reference)
        self._bounds: list[tuple[float, float]] = []
        self._shifts = self._add_steps(reach)

        # Every knot moves with the feet that it lies on.
        supports = np.r_[
            spans[0].support[0], [s for p in spans for s in (sum(p.support) / 2, p.support[1])]
        ]
        owners = np.maximum(np.arange(len(supports)) - 1, 0) // 2
        left, right = self._shifts[owners].transpose(1, 0, 2)
        carried = left + supports[:, None] * (right - left)

        free = 2 * min(max(self.swings, default=0) + 3, len(spans) - 1)
        if not origin.stumbling:
            self.start[0] = origin.zmp
        axes = [
            (knot, axis)
            for knot in range(0 if origin.stumbling else 1, free)
            if knot % 2 == 0 or spans[owners[knot]].phase is not Phase.DOUBLE_SUPPORT
            for axis in self._add_knot(knot, spans[owners[knot]], supports[knot])
        ]
        own = np.zeros((len(supports), len(axes)), complex)
        own[[knot for knot, _ in axes], range(len(axes))] = [axis for _, axis in axes]
        self.effects = np.c_[carried, own]
        for index, span in enumerate(spans):
            if span.phase is Phase.DOUBLE_SUPPORT:  # its middle knot only follows its neighbours
                for knots in (self.start, self.effects):
                    knots[2 * index + 1] = (knots[2 * index] + knots[2 * index + 2]) / 2
        lower, upper = np.transpose(self._bounds)
        self.lower, self.upper = np.minimum(lower, 0.0), np.maximum(upper, 0.0)

    def knots(self, x: Array) -> Points:
        return self.start + self.effects @ x

    def spans(self, x: Array, times: list[float]) -> tuple[Span, ...]:
        moved = []
        shifts = (self._shifts @ x[self.of_steps]).tolist()
        for span, (left, right), (start, end) in zip(
            self._spans, shifts, itertools.pairwise(times), strict=True
        ):
            feet = span.feet[0].shifted(left), span.feet[1].shifted(right)
            step = replace(span.step, pose=feet[span.step.side])
            moved.append(Span(span.phase, start, end, step, feet, span.support))
        return tuple(moved)

    def _add_steps(self, reach: Reach) -> Points:
        """Return how the variables of the steps shift each span's left and right foot."""
        shifts = np.zeros((len(self._spans), 2, self.of_steps.stop), complex)
        for count, index in enumerate(self.swings):
            side, feet = self._spans[index].step.side, self._spans[index].feet
            xy, _, yaw = relative(feet[side.other], feet[side])
            near, far = (corner - side.outward(xy) for corner in reach.box(yaw))
            self._bounds += [(near.real, far.real), (near.imag, far.imag)]
            axes = heading(feet[side.other].yaw) * np.array([1, side.outward(1j)])
            shifts[index:, side, 2 * count : 2 * count + 2] = axes
            if self._spans[index + 2].phase is Phase.SINGLE_SUPPORT:
                shifts[index + 2 :, side.other, 2 * count : 2 * count + 2] = axes
        return shifts

    def _add_knot(self, knot: int, span: Span, support: float) -> list[complex]:
        """Return the directions in which a knot may move."""
        feet, corner = span.feet, self._tread.corner
        between = 0 < support < 1
        axis = heading(mean_yaw(feet[0].yaw, feet[1].yaw) if between else feet[int(support)].yaw)
        at = (self.start[knot] - self._tread.between(feet, support)) / axis
        low, high = -corner - at, corner - at
        self._bounds += [(low.real, high.real), (low.imag, high.imag)]
        if not between:
            return [axis, 1j * axis]
        self._bounds.append((-support, 1 - support))
        return [axis, 1j * axis, self._tread.centre(feet, 1) - self._tread.centre(feet, 0)]


def dcm_weights(times: Array, omega: float) -> Array:
    """Return w with ξ(0) = w·z, for a ZMP that runs straight between knots z and then rests."""
    mean_decay = -np.diff(np.exp(-omega * times)) / (omega * np.diff(times))
    return -np.diff(np.concatenate([[1.0], mean_decay, [0.0]]))


def jerk_weights(times: Array, omega: float) -> tuple[Array, Array]:
    """Return W and w for the CoM's jerk over ω², which is W·z + w·c(0) midway between knots.

    Each kink Δż at a time t' adds Δż·exp(−ω·|t − t'|)/2ω to c − z, and the jerk is ω²·(ċ − ż).
    """
    slopes = np.diff(np.eye(len(times)), axis=0) / np.diff(times)[:, None]
    kinks = np.diff(slopes, axis=0, prepend=0, append=0)
    middles = (times[1:] + times[:-1]) / 2
    since, fading = middles[:, None] - times, np.exp(-omega * middles)
    responses = -np.sign(since) * np.exp(-omega * abs(since)) + np.outer(
        fading, np.exp(-omega * times)
    )
    weights = responses @ kinks / 2
    weights[:, 0] += omega * fading
    return weights, -omega * fading


def _knot_times(durations: Array) -> Array:
    return np.concatenate([[0.0], np.repeat(durations / 2, 2).cumsum()])
