"""Pairing the steps of two walks, and the differences in their timing."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid

from surefoot.core.errors import InputError
from surefoot.core.signals import Array, Phase
from surefoot.tools.analysis.events import Events

_NEAR = 0.4  # [strides] an event further from its planned time belongs to another step


@dataclass(frozen=True)
class Stances:
    """One foot's whole stances, as rows of strike and toe-off, and each of those as `planned`."""

    events: Events
    times: Array
    planned: Array | None

    @classmethod
    def of(cls, events: Events, status: dict[str, Array] | None, side: int) -> "Stances":
        times = events.stances[np.isfinite(events.stances).all(axis=1)]
        if len(times) > 2:  # one in which the robot stood is no step
            times = times[np.ptp(times, axis=1) < 2 * np.median(np.ptp(times, axis=1))]
        if status is None or len(times) < 2:
            return cls(events, times, None)
        lift_offs, touchdowns = _planned(status, side)
        if not len(lift_offs):
            return cls(events, times, None)
        planned = np.c_[_nearest(touchdowns, times[:, 0]), _nearest(lift_offs, times[:, 1])]
        near = (abs(times - planned) < _NEAR * np.median(np.diff(times[:, 0]))).all(axis=1)
        return cls(events, times[near], planned[near])

    def only(self, rows: Any) -> "Stances":
        planned = None if self.planned is None else self.planned[rows]
        return Stances(self.events, self.times[rows], planned)

    @property
    def middles(self) -> Array:
        """The time by which each stance has had half of its impulse."""
        force, middles = self.events.force, []
        for first, end in np.searchsorted(force.time, self.times):
            time = force.time[first - 1 : end + 1]
            impulse = cumulative_trapezoid(abs(force.values[first - 1 : end + 1]), time, initial=0)
            middles.append(np.interp(impulse[-1] / 2, impulse, time))
        return np.array(middles)


class Shifts(NamedTuple):
    """For each pair of stances, how much later the second walk's events are [s]."""

    strikes: Array
    offs: Array
    stances: Array


def shifts(first: list[Stances], second: list[Stances]) -> list[Shifts]:
    """Pair each foot's stances, from the first of each walk on.

    The gait waits for contact, so two walks drift apart. Each event therefore counts from the time
    that the controller planned for it. Without a plan, the clocks are set equal at mid-stance,
    by the mean over a stance and the other foot's on either side.
    """
    pairs = [_paired(a, b) for a, b in zip(first, second, strict=True)]
    if all(each.planned is not None for each in first + second):
        clocks = [b.planned - a.planned for a, b in pairs]  # type: ignore[operator]
    else:
        clocks = _by_impulse(pairs)
    results = []
    for (a, b), clock in zip(pairs, clocks, strict=True):
        later = b.times - a.times
        strikes, offs = (later - clock).T
        results.append(Shifts(strikes, offs, later[:, 1] - later[:, 0]))
    return results


def _paired(a: Stances, b: Stances) -> tuple[Stances, Stances]:
    """Follow the lag between the walks stance by stance, so that a lost one shifts no other."""
    ours, theirs, rows = a.times.mean(axis=1), b.times.mean(axis=1), []
    lag, near = theirs[0] - ours[0], _NEAR * np.median(np.diff(ours))
    edges = (theirs[1:] + theirs[:-1]) / 2
    for row, time in enumerate(ours):
        twin = np.searchsorted(edges, time + lag)
        if abs(theirs[twin] - time - lag) < near:
            rows.append((row, twin))
            lag = theirs[twin] - time
    if len(rows) < min(len(ours), len(theirs)) / 2 + 0.5:
        raise InputError("the two walks are too unlike in cadence to pair their steps")
    first, second = np.transpose(rows)
    return a.only(first), b.only(second)


def _by_impulse(pairs: list[tuple[Stances, Stances]]) -> list[Array]:
    middles = [(a.middles, b.middles) for a, b in pairs]
    lags = [(ours, theirs - ours) for ours, theirs in middles]
    stride = np.median(np.concatenate([np.diff(a.times[:, 0]) for a, _ in pairs]))
    # Walks that begin with different feet are a stride further apart on one foot.
    alike = [(at, lag - stride * np.round((lag[0] - lags[0][1][0]) / stride)) for at, lag in lags]
    return [
        (np.mean([np.interp(at, *other) for other in alike], axis=0) + lag - level)[:, None]
        for (at, lag), (_, level) in zip(lags, alike, strict=True)
    ]


def _planned(status: dict[str, Array], side: int) -> tuple[Array, Array]:
    """Return a foot's lift-offs, and the touchdowns that the gait last aimed for."""
    aloft = np.isin(status["phase"], (Phase.SINGLE_SUPPORT, Phase.FLIGHT))
    swinging = aloft & (status["step.side"] == side)
    time, edges = status["time"], np.diff(np.r_[0, swinging, 0])
    last = np.flatnonzero(edges < 0) - 1
    return time[edges[:-1] > 0], time[last] + status["remaining"][last]


def _nearest(times: Array, to: Array) -> Array:
    return times[np.searchsorted((times[1:] + times[:-1]) / 2, to)]
