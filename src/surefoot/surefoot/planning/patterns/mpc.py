"""The ZMP, the footsteps and their timing by model-predictive control (MPC).

Steps are variables as in Herdt et al. (2010), but keep near a plan rather than track a velocity.
The terminal condition is the stability constraint of Scianca et al. (2020), here made a cost.
The ZMP runs straight between knots, two for each phase. The pendulum's response to that is exact.

Variables    each knot's move within its sole, or along the line between two soles;
             the move of each of the next few steps, which all later ones share, unless they
             have footholds on the map;
             the change in the duration of their single and double supports.
Cost         The squares of these, and of the CoM's jerk.
Constraints  Only bounds: knots within the soles, steps within reach and clear of the other leg,
             phases neither too short nor too long. So there is always a solution.
Terminal     Beyond those steps the plan goes on unchanged, to a stand. The CoM comes to rest there
             only if ξ(0) = ∫ ω·exp(−ωt)·z(t) dt. That is a stiff cost; balance gets what is missed.
"""

import daqp
import numpy as np

from surefoot.core.jobs import Job
from surefoot.core.signals import HASTE, Array, GaitPhase, GaitStatus, Phase, Points
from surefoot.planning.patterns.moves import Moves
from surefoot.robot.config import Config
from surefoot.robot.model.reach import Reach
from surefoot.robot.model.robot import Robot

_SOLE_USE = 0.4  # share of the CoP region for the plan; the rest is left to feedback
_TERMINAL_WEIGHT = 1e4
_LATER = 10.0  # factor on a step's weight over the one before, since its outcome is less sure
_SWINGS, _TRANSFERS = (0.7, 1.2), (1 / HASTE, 1.0)  # the least and the most of their usual times
_FOOT_ACCELERATION = 30.0  # [m/s²] at the peak of a planned swing; balance may ask for more
_WORTH_TIMING = 0.01  # [leg lengths] by which a step must move, for the times to be looked at
_TIMED_PASSES = 2  # ξ(0) is not linear in the durations
_NUDGE = 1e-4  # [s]


class Mpc:
    def __init__(self, robot: Robot, config: Config) -> None:
        self._robot, self._config = robot, config.pattern
        self._reach = Reach(robot, config.gait.extra_clearance)

    def solve(
        self, phases: tuple[GaitPhase, ...], reference: list[complex], origin: GaitStatus
    ) -> Job[tuple[tuple[GaitPhase, ...], Array, Points]]:
        """Return the phases as moved and timed, and the times and places of the ZMP's knots."""
        cop_region = self._robot.cop_region.shrunk(_SOLE_USE)
        steps = 0 if any(phase.step.mapped for phase in phases[2:]) else self._config.mpc_steps
        swings = [phase.step for phase in phases[1:] if phase.kind is Phase.SINGLE_SUPPORT]
        steps = next((count for count, step in enumerate(swings[:steps]) if step.running), steps)
        yield
        moves = Moves(phases, reference, origin, cop_region, steps)
        yield from moves.lay_out(self._reach)
        usual = durations = np.array([phase.end - phase.start for phase in phases])
        x = _minimise((yield from self._cost(moves, origin, usual)), moves.lower, moves.upper)
        if abs(x[moves.of_steps]).max(initial=0) > _WORTH_TIMING * self._robot.leg_length:
            for _ in range(_TIMED_PASSES):
                x, durations = yield from self._retime(moves, origin, usual, durations, x)
        yield
        times = _knot_times(durations)
        return moves.phases(x, times[::2].tolist()), times, moves.knots(x)

    def _retime(
        self, moves: Moves, origin: GaitStatus, usual: Array, durations: Array, x: Array
    ) -> Job[tuple[Array, Array]]:
        """Solve again with the steps' durations as variables too, linearised about these."""
        yield
        omega, knots, steps = self._robot.omega, moves.knots(x), len(moves.swings)
        timed = [*moves.swings, *moves.transfers]
        nudged = np.vstack([durations, durations + _NUDGE * np.eye(len(durations))[timed]])
        dcms = dcm_weights(_knot_times(nudged), omega) @ knots
        per_second = (dcms[1:] - dcms[0]) / _NUDGE
        cost = yield from self._cost(
            moves, origin, durations, per_second, per_second @ (usual - durations)[timed]
        )

        shortest, longest = (
            np.transpose([_SWINGS] * steps + [_TRANSFERS] * len(moves.transfers)) * usual[timed]
        )
        needed = np.sqrt(6 * moves.ways(x) / _FOOT_ACCELERATION)  # by a quintic
        shortest[:steps] = np.clip(needed, shortest[:steps], usual[moves.swings])
        lower, upper = shortest - usual[timed], longest - usual[timed]
        yield
        solution = _minimise(cost, np.append(moves.lower, lower), np.append(moves.upper, upper))
        durations = usual.copy()
        durations[timed] += solution[len(x) :]
        return solution[: len(x)], durations

    def _beyond_feedback(self, origin: GaitStatus) -> complex:
        """Return the part of a stumble to plan for. The rest keeps ankles and hips at work."""
        error, ankles = origin.dcm_error, self._robot.sole_corner.real
        return error * (1 - ankles / max(abs(error), ankles)) if origin.stumbling else 0j

    def _cost(
        self,
        moves: Moves,
        origin: GaitStatus,
        durations: Array,
        per_second: Points | tuple[()] = (),
        offset: complex = 0j,
    ) -> Job[Array]:
        """Return the matrix of the cost as a square form in the moves, any changes of time, and 1.

        Those changes add `offset`, and `per_second` of each, to the DCM that the plan starts from.
        """
        yield
        omega, config, times = self._robot.omega, self._config, _knot_times(durations)
        shares, (to_jerk, from_com) = omega * np.diff(times), jerk_weights(times, omega)
        yield
        dcm = origin.dcm + self._beyond_feedback(origin)
        # Each row is a complex error: the jerk in each interval, and last the missed DCM.
        knots = np.column_stack(
            [moves.effects, np.zeros((len(times), len(per_second))), moves.start]
        )
        to_errors = np.vstack([to_jerk, dcm_weights(times, omega)])
        rows = to_errors @ knots.real + 1j * (to_errors @ knots.imag)
        rows[:-1, -1] += from_com * origin.com
        rows[-1, len(moves.lower) :] += [*per_second, offset - dcm]
        rows *= np.sqrt(np.append(config.mpc_smoothing**2 * shares, _TERMINAL_WEIGHT))[:, None]
        errors = np.vstack([rows.real, rows.imag])  # a complex product would wake BLAS's threads

        yield
        of_time = config.mpc_time_weight * (omega * self._robot.leg_length) ** 2
        of_knots = np.convolve(shares, (0.5, 0.5)) @ abs(moves.effects) ** 2
        weights = np.append(of_knots + 1e-6, [of_time] * len(per_second) + [0.0])
        order = np.arange(moves.of_steps.stop) // 2
        weights[moves.of_steps] = config.mpc_step_weight * _LATER ** np.minimum(order, 3)
        cost = errors.T @ errors + np.diag(weights)
        yield
        return cost


def _minimise(cost: Array, lower: Array, upper: Array) -> Array:
    H, g = cost[:-1, :-1].copy(), cost[-1, :-1].copy()
    x, _, status, _ = daqp.solve(H, g, np.zeros((0, len(g))), upper, lower)
    return x if status > 0 else np.zeros(len(g))  # a failure leaves x unset; zero changes nothing


def dcm_weights(times: Array, omega: float) -> Array:
    """Return w with ξ(0) = w·z, for a ZMP that runs straight between knots z and then rests."""
    decay, means = np.exp(-omega * times), np.zeros((*times.shape[:-1], times.shape[-1] + 1))
    spans = omega * (times[..., 1:] - times[..., :-1])
    means[..., 0], means[..., 1:-1] = 1.0, (decay[..., :-1] - decay[..., 1:]) / spans
    return means[..., :-1] - means[..., 1:]


def jerk_weights(times: Array, omega: float) -> tuple[Array, Array]:
    """Return W and w for the CoM's jerk over ω², which is W·z + w·c(0) midway between knots.

    Each kink Δż at a time t' adds Δż·exp(−ω·|t − t'|)/2ω to c − z, and the jerk is ω²·(ċ − ż).
    """
    middles = (times[1:] + times[:-1]) / 2
    since, fading = middles[:, None] - times, np.exp(-omega * middles)
    responses = -np.sign(since) * np.exp(-omega * abs(since)) + np.outer(
        fading, np.exp(-omega * times)
    )
    per_slope = (responses[:, :-1] - responses[:, 1:]) / (2 * (times[1:] - times[:-1]))
    weights = np.zeros(responses.shape)
    weights[:, 0] = omega * fading
    weights[:, 1:] += per_slope
    weights[:, :-1] -= per_slope
    return weights, -omega * fading


def _knot_times(durations: Array) -> Array:
    times = np.zeros((*durations.shape[:-1], 2 * durations.shape[-1] + 1))
    times[..., 1::2] = times[..., 2::2] = durations / 2
    return times.cumsum(axis=-1)
