"""What a run achieved, measured on the simulator's true state."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from surefoot.log.format import TICK_TIME
from surefoot.log.reader import Recording
from surefoot.poses import midpoint, pose, relative, wrap
from surefoot.runs.scenario import Scenario
from surefoot.signals import Array, Side

_SETTLING_TIME = 3.5  # [s] from a velocity order to steady walking
_LOADED, _UNLOADED = 0.3, 0.01  # [weight] a step unloads a foot and loads it again
_LEAST_SWING = 0.05  # [s]
_LEAST_STEP = 0.02  # [m] with shorter steps, the cost of transport means nothing


@dataclass(frozen=True)
class Footfall:
    row: int  # of the ground truth
    side: Side


def footfalls(recording: Recording) -> list[Footfall]:
    """Return the moments at which a foot took weight again after a swing."""
    time, weight = recording.truth["time"], recording.header.weight
    found = []
    for side in Side:
        force = recording.truth["foot_forces"][:, side]
        loaded = np.flatnonzero(force > _LOADED * weight)
        airborne = np.cumsum(np.diff(time, prepend=0.0) * (force < _UNLOADED * weight))
        swings = np.diff(airborne[loaded]) > _LEAST_SWING
        found += [Footfall(int(row), side) for row in loaded[1:][swings]]
    return sorted(found, key=lambda footfall: footfall.row)


def body_travel(recording: Recording) -> Array:
    """Return the running integral of (vx, vy, yaw rate) between the soles, in its own frame."""
    feet = recording.truth["feet"]
    yaws = np.unwrap(feet[:, :, 3], axis=0).mean(axis=1)
    moves = np.diff(feet[:, :, :2].mean(axis=1) @ (1, 1j)) * np.exp(-0.5j * (yaws[1:] + yaws[:-1]))
    return np.vstack([np.zeros(3), np.c_[moves.real, moves.imag, np.diff(yaws)].cumsum(axis=0)])


def mean_velocity(recording: Recording, start: float, end: float) -> Array:
    """Return the mean (vx, vy, yaw rate) over the whole strides within a time."""
    time, travel = recording.truth["time"], body_travel(recording)
    steps = [step for step in footfalls(recording) if start <= time[step.row] <= end]
    strides = [step.row for step in steps if step.side == steps[-1].side]
    first, last = (
        (strides[0], strides[-1]) if len(strides) > 1 else np.searchsorted(time, (start, end))
    )
    return (travel[last] - travel[first]) / max(time[last] - time[first], 1e-9)


def summarize(recording: Recording) -> dict[str, Any]:
    truth, outcome = recording.truth, recording.outcome
    scenario = Scenario.model_validate(recording.header.scenario)
    duration, fell = float(truth["time"][-1]), bool(truth["fallen"][-1])
    left, right = truth["feet"][-1].tolist()
    steps, final = footfalls(recording), midpoint((pose(*left), pose(*right)))
    median, p99 = np.percentile(recording.topics[TICK_TIME]["data"], (50, 99)) * 1e6
    arrived = goal_error = None
    if scenario.goal is not None:
        x, y, yaw = scenario.goal
        error = relative(pose(x, y, 0.0, yaw), final)
        arrived = bool(outcome and outcome.arrived and not fell)
        goal_error = [abs(error.xy), abs(error.yaw)]
    return {
        "robot": recording.header.robot,
        "fell": fell,
        "fault": (outcome and outcome.fault) or None,
        "refusal": (outcome and outcome.refusal) or None,
        "arrived": arrived,
        "goal_error": goal_error,
        "duration": duration,
        "steps": len(steps),
        "final_pose": [*final.flat()[:3], wrap(final.yaw)],
        "mean_velocity": mean_velocity(recording, *_settled(scenario, duration)).tolist(),
        "cost_of_transport": _cost_of_transport(recording, steps),
        "leg_contacts": int(truth["leg_contacts"][-1]),
        "bumps": int(truth["bumps"][-1]),
        "qp_fallbacks": outcome and outcome.fallbacks,
        "real_time_factor": outcome and duration / outcome.wall_time,
        "tick_us_median": median,
        "tick_us_p99": p99,
    }


def failed(summary: dict[str, Any]) -> bool:
    return bool(
        summary["fell"] or summary["fault"] or summary["refusal"] or summary["arrived"] is False
    )


def _settled(scenario: Scenario, duration: float) -> tuple[float, float]:
    """Return the settled part of the last order to move. A walk to a goal counts whole."""
    start, end, settling = 0.0, duration, _SETTLING_TIME
    orders = [order for order in scenario.orders if order.time < duration]
    for order, until in zip(
        orders, [*(order.time for order in orders[1:]), duration], strict=False
    ):
        if order.goal is not None or any(order.velocity or ()):
            start, end, settling = order.time, until, _SETTLING_TIME * (order.goal is None)
    return start + min(settling, 0.6 * (end - start)), end


def _cost_of_transport(recording: Recording, steps: list[Footfall]) -> float | None:
    """Return ∫Σ|τ·v|dt over weight × distance, the distance taken from stride to stride."""
    rows = [0, *(step.row for step in steps[::2]), -1]
    path = recording.truth["feet"][rows, :, :2].mean(axis=1)
    distance = float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())
    if not steps or distance < _LEAST_STEP * len(steps):
        return None
    return float(recording.truth["work"][-1]) / (recording.header.weight * distance)
