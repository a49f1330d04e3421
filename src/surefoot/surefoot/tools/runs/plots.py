"""The figures of a report."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from surefoot.core.signals import Side
from surefoot.io.log.format import TICK_TIME
from surefoot.io.log.reader import Recording
from surefoot.tools.runs.figures import (
    BLUE,
    EVENT_STYLES,
    GREEN,
    INK,
    MOST_POINTS,
    ORANGE,
    PURPLE,
    SIDE_COLOURS,
    event_times,
    legend,
    new_figure,
    outlines,
    over_time,
    trace,
)
from surefoot.tools.runs.metrics import body_travel, footfalls, scenario_of

_LONGEST_NAME = 32  # characters, beyond which labels would leave their plot no room


def footsteps(recording: Recording) -> Figure:
    figure, (axes,) = new_figure(1, 5)
    feet, state = recording.motion["feet"], recording.topics["state"]
    steps = footfalls(recording)
    for side in Side:
        poses = feet[[0, *(step.row for step in steps if step.side == side)], side]
        soles = outlines(poses[:MOST_POINTS], recording.header.sole_sizes[side])
        label = f"{side.name.lower()} foot"
        colour = SIDE_COLOURS[side]
        axes.add_collection(PolyCollection(soles, color=colour, alpha=0.25, label=label))
    curves = [
        ("zmp", "ZMP", GREEN, 0.7),
        ("dcm", "capture point", PURPLE, 1.2),
        ("com", "CoM", INK, 1.5),
    ]
    for field, label, colour, width in curves:
        points = state[field][:: 1 + len(state[field]) // MOST_POINTS]
        axes.plot(points[:, 0], points[:, 1], color=colour, linewidth=width, label=label)
    if goal := scenario_of(recording).goal:
        marker = (3, 0, np.degrees(goal[2]) - 90)
        axes.plot(
            *goal[:2], marker=marker, color="crimson", markersize=9, linestyle="", label="goal"
        )
    for kind, times in event_times(recording.events).items():
        x, y = (np.interp(times, state["time"], along) for along in state["com"].T)
        colour, symbol = EVENT_STYLES[kind]
        axes.plot(x, y, symbol, color=colour, label=kind.name.lower().replace("_", " "))
    axes.set(xlabel="x [m]", ylabel="y [m]")
    axes.set_aspect("equal", adjustable="datalim")
    legend(axes)
    return figure


def speed(recording: Recording) -> Figure:
    figure, rows = new_figure(3, 5)
    time, travel = recording.motion["time"], body_travel(recording)
    steps = [step.row for step in footfalls(recording)]
    stride = 2 * np.median(np.diff(time[steps])) if len(steps) > 1 else 1.0
    time = time[:: 1 + len(time) // MOST_POINTS]
    commands = [command for command in scenario_of(recording).orders if command.time < time[-1]]
    commanded = [command.velocity or (0.0 if command.stop else np.nan,) * 3 for command in commands]
    labels = "vx [m/s]", "vy [m/s]", "yaw rate [rad/s]"
    for index, (axes, label) in enumerate(zip(rows, labels, strict=True)):
        before, now = np.interp([time - stride, time], recording.motion["time"], travel[:, index])
        axes.plot(time, (now - before) / stride, color=BLUE, label="over the last stride")
        if any(command.goal is None for command in commands):
            edges = [*(command.time for command in commands), time[-1]]
            values = np.array(commanded)[:, index]
            axes.stairs(values, edges, baseline=None, color=INK, linestyle="--", label="commanded")
        axes.update_datalim([(0, -0.1), (0, 0.1)])
        axes.set_ylabel(label)
    return over_time(figure, rows)


def balance(recording: Recording) -> Figure:
    figure, rows = new_figure(2, 4.5)
    state, target = recording.topics["state"], recording.topics["motion_target"]
    for index, axes in enumerate(rows):
        trace(axes, state["time"], state["zmp"][:, index], GREEN, "ZMP")
        trace(axes, target["time"], target["zmp_reference"][:, index], ORANGE, "ZMP reference")
        trace(axes, state["time"], state["dcm"][:, index], PURPLE, "capture point")
        trace(axes, state["time"], state["com"][:, index], INK, "CoM")
        axes.set_ylabel(f"{'xy'[index]} [m]")
    return over_time(figure, rows)


def capture_point_error(recording: Recording) -> Figure:
    figure, (axes,) = new_figure(1, 2.6)
    status = recording.topics["gait_status"]
    for error, colour, label in zip(status["dcm_error"].T, (BLUE, ORANGE), "xy", strict=True):
        trace(axes, status["time"], 100 * error, colour, label)
    axes.set_ylabel("error [cm]")
    return over_time(figure, [axes])


def torques(recording: Recording) -> Figure:
    figure, (axes,) = new_figure(1, 4.2)
    header, torque = recording.header, recording.topics["sensors"]["joint_torques"]
    places, percent = np.arange(len(header.joint_names)), 100 / np.array(header.torque_limits)
    # Neither copies the torques, which are the bulk of a long run.
    peak = np.maximum(torque.max(axis=0), -torque.min(axis=0))
    rms = np.sqrt(np.einsum("ij,ij->j", torque, torque, dtype=float) / len(torque))
    axes.bar(places, percent * peak, color=ORANGE, label="peak")
    axes.bar(places, percent * rms, color=BLUE, label="RMS")
    axes.axhline(100, color="crimson", linestyle="--", label="limit")
    names = [
        f"{'…' * (len(name) > _LONGEST_NAME)}{name[-_LONGEST_NAME:]} ({limit:.3g} N·m)"
        for name, limit in zip(header.joint_names, header.torque_limits, strict=True)
    ]
    axes.set_xticks(
        places, names, rotation=60, horizontalalignment="right", fontsize=8, parse_math=False
    )
    axes.set_ylabel("% of the limit")
    legend(axes)
    return figure


def ground_forces(recording: Recording) -> Figure:
    figure, (axes,) = new_figure(1, 2.8)
    time = recording.motion["time"]
    for side, force in zip(Side, recording.motion["foot_forces"].T, strict=True):
        trace(axes, time, force, SIDE_COLOURS[side], side.name.lower())
    axes.axhline(recording.header.weight, color=INK, linestyle="--", linewidth=0.8, label="weight")
    axes.set_ylabel("vertical force [N]")
    return over_time(figure, [axes])


def tick_times(recording: Recording) -> Figure:
    figure, (axes,) = new_figure(1, 2.6)
    ticks = recording.topics[TICK_TIME]["data"] * 1e3
    bins = np.geomspace(0.9 * ticks.min(), 1.1 * ticks.max(), 80).tolist()
    axes.hist(ticks, bins, color=BLUE, log=True)
    period = recording.header.period * 1e3
    axes.axvline(period, color="crimson", linestyle="--", label="control period")
    axes.set(xscale="log", xlabel="time from sensors to command [ms]", ylabel="ticks")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "235" else "")
    legend(axes)
    return figure
