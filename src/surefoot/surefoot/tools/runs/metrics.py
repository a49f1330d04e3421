"""What a run achieved, measured on the simulator's true state, or else on the estimate."""

from typing import Any, NamedTuple

import numpy as np

from surefoot.core.poses import midpoint, pose, relative, wrap
from surefoot.core.signals import STALL, Array, EventKind, Fault, Side
from surefoot.io.log.events import GOT_UP
from surefoot.io.log.format import TICK_TIME
from surefoot.io.log.reader import Recording
from surefoot.tools.runs.scenario import Command, Scenario

FAILURES = (
    *(EventKind.FALL, EventKind.FAULT, EventKind.REFUSAL),
    *(EventKind.DROPPED_GESTURE, EventKind.MANIPULATION),
)
_SETTLING_TIME = 3.5  # [s] from a velocity command to steady walking
_LOADED, _UNLOADED = 0.3, 0.01  # [weight] a step unloads a foot and loads it again
_LEAST_SWING = 0.05  # [s]
_LEAST_STEP = 0.02  # [m] with shorter steps, the cost of transport means nothing


class Footfall(NamedTuple):
    row: int  # of the motion
    side: Side


def footfalls(recording: Recording) -> list[Footfall]:
    """Return the moments at which a foot took weight again after a swing."""
    time, weight = recording.motion["time"], recording.header.weight
    found, upright = [], _upright(recording)
    for side in Side:
        force = recording.motion["foot_forces"][:, side]
        loaded = np.flatnonzero(force > _LOADED * weight)
        airborne = np.cumsum(np.diff(time, prepend=time[0]) * (force < _UNLOADED * weight))
        swings = np.diff(airborne[loaded]) > _LEAST_SWING
        found += [Footfall(int(row), side) for row in loaded[1:][swings] if upright[row]]
    return sorted(found, key=lambda footfall: footfall.row)


def body_travel(recording: Recording) -> Array:
    """Return the running integral of (vx, vy, yaw rate) between the soles, in its own frame.

    It stands still while the robot is on the floor, where a sole has no heading.
    """
    feet = recording.motion["feet"]
    yaws = np.unwrap(np.angle(np.exp(1j * feet[:, :, 3]).sum(axis=1)))
    moves = np.diff(feet[:, :, :2].mean(axis=1) @ (1, 1j)) * np.exp(-0.5j * (yaws[1:] + yaws[:-1]))
    moves = np.c_[moves.real, moves.imag, np.diff(yaws)] * _upright(recording)[1:, None]
    return np.vstack([np.zeros(3), moves.cumsum(axis=0)])


def _upright(recording: Recording) -> Array:
    """Only the simulator tells when it was not."""
    motion = recording.motion
    return np.logical_not(motion.get("fallen", np.zeros(len(motion["time"]))))


def mean_velocity(recording: Recording, start: float, end: float) -> Array:
    """Return the mean (vx, vy, yaw rate) over the whole strides within a time."""
    time, travel = recording.motion["time"], body_travel(recording)
    steps = [step for step in footfalls(recording) if start <= time[step.row] <= end]
    strides = [step.row for step in steps if step.side == steps[-1].side]
    first, last = (
        (strides[0], strides[-1]) if len(strides) > 1 else np.searchsorted(time, (start, end))
    )
    return (travel[last] - travel[first]) / max(time[last] - time[first], 1e-9)


def scenario_of(recording: Recording) -> Scenario:
    """A recording of a graph that took its commands from outside has an empty one."""
    return Scenario.model_validate(recording.header.scenario or {})


def summarize(recording: Recording) -> dict[str, Any]:
    """What the log does not tell is None."""
    motion, outcome, scenario = recording.motion, recording.outcome, scenario_of(recording)
    last = {field: values[-1].tolist() for field, values in motion.items()}
    start = float(motion["time"][0])
    duration, fell = last["time"] - start, _fell(recording)
    steps, final = footfalls(recording), midpoint((pose(*last["feet"][0]), pose(*last["feet"][1])))
    median = p99 = arrived = goal_error = None
    if ticks := recording.topics.get(TICK_TIME):
        median, p99 = np.percentile(ticks["data"], (50, 99)) * 1e6
    if scenario.goal is not None:
        x, y, yaw = scenario.goal
        error = relative(pose(x, y, 0.0, yaw), final)
        got_up = any(event.text == GOT_UP for event in recording.events)
        arrived = bool(outcome and outcome.arrived and (got_up or not fell))
        goal_error = [abs(error.xy), abs(error.yaw)]
    command, settled = _last_move(scenario, start, last["time"])
    return {
        "robot": recording.header.robot,
        "fell": fell,
        "fault": recording.faults[0].label if recording.faults else None,
        "fault_reason": _first(recording, EventKind.FAULT),
        "refusal": _first(recording, EventKind.REFUSAL),
        "events": [
            {"time": event.time, "kind": event.kind.name.lower(), "text": event.text}
            for event in recording.events
        ],
        "interrupted": bool(outcome and outcome.interrupted),
        "arrived": arrived,
        "goal_error": goal_error,
        "duration": duration,
        "steps": len(steps),
        "final_pose": [*final.flat()[:3], wrap(final.yaw)],
        "commanded_velocity": command and command.velocity and list(command.velocity),
        "mean_velocity": mean_velocity(recording, *settled).tolist(),
        "cost_of_transport": _cost_of_transport(recording, steps),
        "mean_squared_torque": _mean_squared_torque(recording, *settled),
        **{
            key: int(last[key]) if _counted(recording) else None
            for key in ("leg_contacts", "bumps")
        },
        "qp_fallbacks": outcome and outcome.fallbacks,
        "energy": _energy(recording),
        "real_time_factor": outcome and duration / outcome.wall_time,
        "tick_us_median": median,
        "tick_us_p99": p99,
        "stalls": len(stalled := stalls(recording)),
        "longest_stall": float(stalled[:, 1].max(initial=0)),
    }


def stalls(recording: Recording) -> Array:
    """Return the start and the length of each time in which the controller gave no new command."""
    times = recording.topics.get("joint_command", {}).get("time", np.zeros(0))
    gaps = np.column_stack([times[:-1], np.diff(times)])
    return gaps[gaps[:, 1] > recording.header.period + STALL + 1e-6]


def failed(summary: dict[str, Any]) -> bool:
    return summary["arrived"] is False or any(had(summary, kind) for kind in FAILURES)


def had(summary: dict[str, Any], kind: EventKind) -> int:
    """Return the number of a run's events of one kind."""
    return sum(event["kind"] == kind.name.lower() for event in summary["events"])


def _fell(recording: Recording) -> bool:
    """Only the simulator knows. A real robot's log has the supervisor's word for it."""
    if recording.simulated:
        return _first(recording, EventKind.FALL) is not None
    return Fault.FALL in recording.faults


def _counted(recording: Recording) -> bool:
    """Whether a plant has counted the work and the contacts."""
    return recording.simulated and not np.isnan(recording.motion["work"][0])


def _first(recording: Recording, kind: EventKind) -> str | None:
    return next((event.text for event in recording.events if event.kind is kind), None)


def _energy(recording: Recording) -> dict[str, float] | None:
    if not (energy := recording.topics.get("energy")):
        return None
    sums = "motor_work", "external_work", "friction_loss", "contact_loss", "residual"
    return {key: float(energy[key][-1] - energy[key][0]) for key in sums}


def _last_move(
    scenario: Scenario, start: float, duration: float
) -> tuple[Command | None, tuple[float, float]]:
    """Return the last command to move, and its settled part. A walk to a goal counts whole."""
    move, end = None, duration
    commands = [command for command in scenario.orders if command.time < duration]
    ends = [*(command.time for command in commands[1:]), duration]
    for command, until in zip(commands, ends, strict=False):
        if command.moves:
            move, start, end = command, command.time, until
    settling = 0.0 if move and move.goal is not None else _SETTLING_TIME
    return move, (start + min(settling, 0.6 * (end - start)), end)


def _mean_squared_torque(recording: Recording, start: float, end: float) -> float | None:
    """Return the mean of the measured τ² over all joints and a time [N²·m²]."""
    if not (sensors := recording.topics.get("sensors")):
        return None
    torques = sensors["joint_torques"][slice(*np.searchsorted(sensors["time"], (start, end)))]
    squares = np.einsum("ij,ij", torques, torques, dtype=float)
    return float(squares) / torques.size if torques.size and np.isfinite(squares) else None


def _cost_of_transport(recording: Recording, steps: list[Footfall]) -> float | None:
    """Return ∫Σ|τ·v|dt over weight × distance, the distance taken from stride to stride."""
    rows = [0, *(step.row for step in steps[::2]), -1]
    path = recording.motion["feet"][rows, :, :2].mean(axis=1)
    distance = float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())
    if not (steps and _counted(recording)) or distance < _LEAST_STEP * len(steps):
        return None
    return float(recording.motion["work"][-1]) / (recording.header.weight * distance)
