"""The time that a whole-body solve and a whole tick take, on the replay of a walk.

The contestants take turns, round after round, so that a change in the machine's pace meets them
all. Each figure is the median over the rounds.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from surefoot.control.controller import Controller
from surefoot.control.whole_body.controller import WholeBodyController
from surefoot.core.errors import RunError
from surefoot.core.gc_freeze import frozen_heap
from surefoot.core.signals import Array, MotionTarget, Sensors
from surefoot.tools.bench.peer_problem import peer_problem
from surefoot.tools.bench.peers import time_peer
from surefoot.tools.bench.subject import Subject
from surefoot.tools.runs.drive import FallError

SOLVE, EVERY_SOLVE, TICK = "solve, double support", "solve, all ticks", "tick"
_SPEED = 0.4  # [m/s] or the robot's top speed
_UNTIMED, _TIMED = 2.0, 3.0  # [s] of the walk
_REPLAYS = 4
_LEAST_SOLVED = 0.9  # share of the ticks, for a peer's time to mean anything

T = TypeVar("T")


class Tick(NamedTuple):
    sensors: Sensors
    target: MotionTarget
    torque: Array


@dataclass
class Timing:
    """A peer's `torque_gap` is the RMS of its torques less Surefoot's, as a share of the limits."""

    median_us: float
    p99_us: float
    max_us: float
    ticks: int
    failures: int | None = None
    torque_gap: float | None = None


def time_ticks(subject: Subject, peers: Sequence[str], rounds: int) -> dict[str, Timing]:
    robot, config = subject.robot, subject.config
    walk = [tick for tick in _record(subject, _UNTIMED + _TIMED) if tick.target]
    timed = np.array([tick.sensors.time >= _UNTIMED for tick in walk])
    double = timed & [all(tick.target.contact) for tick in walk]
    _, targets, torques = zip(*(walk[index] for index in np.flatnonzero(double)), strict=True)
    samples: dict[str, list[Array]] = {name: [] for name in (SOLVE, EVERY_SOLVE, TICK, *peers)}
    gaps = {}
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "problem.npz")
        np.savez(problem, **peer_problem(robot, config.whole_body.friction, targets, torques))
        for _ in range(rounds):
            controller = Controller(robot, config=config.controller_settings)
            controller.walk(*_command(subject))
            samples[TICK].append(_times(controller.tick, [tick.sensors for tick in walk])[timed])
            times = _times(WholeBodyController(robot, config).solve, [tick.target for tick in walk])
            samples[SOLVE].append(times[double])
            samples[EVERY_SOLVE].append(times[timed])
            for peer in peers:
                times, theirs = time_peer(peer, problem)
                solved = np.isfinite(theirs).all(axis=1)
                if solved.mean() < _LEAST_SOLVED:
                    raise RunError(f"{peer} solved only {solved.sum()} of {solved.size} ticks")
                samples[peer].append(times[:, solved])
                gaps[peer] = ((theirs - torques) / robot.torque_limits)[solved]
    timings = {name: _timing(times) for name, times in samples.items()}
    for peer, gap in gaps.items():
        timings[peer].failures = len(targets) - len(gap)
        timings[peer].torque_gap = float(np.sqrt(np.mean(gap**2)))
    return timings


def processor_times(subject: Subject, duration: float = 10.0) -> tuple[float, float]:
    """Return those of the median and the longest tick of a walk, from its very first.

    Each tick does the same work in every replay. So its least time leaves out what the system adds.
    """
    samples, replays = [tick.sensors for tick in _record(subject, duration)], []
    for _ in range(_REPLAYS):
        controller = Controller(subject.robot, config=subject.config.controller_settings)
        controller.walk(*_command(subject))
        replays.append(_times(controller.tick, samples, time.thread_time))
    times = np.min(replays, axis=0)
    return float(np.median(times)), float(times.max())


def ratios(timings: dict[str, Timing]) -> dict[str, float | None]:
    """Compare medians with that of the faster peer, and the tick's p99 with its own median."""
    peers = (each.median_us for each in timings.values() if each.torque_gap is not None)
    peer, tick = min(peers, default=None), timings[TICK]
    return {
        "solve_to_peer": peer and timings[SOLVE].median_us / peer,
        "tick_to_peer": peer and tick.median_us / peer,
        "p99_to_median": tick.p99_us / tick.median_us,
    }


def _command(subject: Subject) -> tuple[float, float, float]:
    return min(_SPEED, subject.config.planner.max_forward), 0.0, 0.0


def _record(subject: Subject, duration: float) -> list[Tick]:
    drive, walk = subject.drive(), []
    drive.watch = lambda sensors, tick: walk.append((sensors, tick.target, tick.command.torque))
    drive.controller.walk(*_command(subject))
    try:
        drive.run(duration)
    except FallError as error:
        raise RunError(f"{subject.robot.name}: {error} in the walk that is to be timed") from None
    return [Tick(sensors, target, torque) for sensors, target, torque in walk if target]


def _times(
    call: Callable[[T], object], inputs: Sequence[T], clock: Callable[[], float] = time.perf_counter
) -> Array:
    times = np.empty(len(inputs))
    with frozen_heap():
        for index, argument in enumerate(inputs):
            started = clock()
            call(argument)
            times[index] = clock() - started
    return times


def _timing(rounds: list[Array]) -> Timing:
    figures = np.median([np.percentile(times, (50, 99, 100)) for times in rounds], axis=0)
    median, p99, most = (1e6 * figures).tolist()
    return Timing(median, p99, most, rounds[0].shape[-1])
