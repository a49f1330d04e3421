"""The look that a report's figures share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from surefoot.core.signals import Array, Event, EventKind

BLUE, ORANGE, GREEN, PURPLE, INK = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#222222"
SIDE_COLOURS = BLUE, ORANGE
MOST_POINTS = 4000  # of one curve, so that a report stays small however long its run
TIME_LABEL = "time [s]"
# The colour and the marker of each kind of event.
EVENT_STYLES = {
    EventKind.PUSH: ("#666666", ">"),
    EventKind.FAULT: ("crimson", "X"),
    EventKind.FALL: ("darkred", "v"),
    EventKind.REFUSAL: ("#d55e00", "s"),
    EventKind.DROPPED_GESTURE: ("#7b3294", "D"),
    EventKind.MANIPULATION: ("#7b3294", "d"),
    EventKind.SELF_CONTACT: ("#8c6d31", "o"),
    EventKind.BUMP: ("#56b4e9", "P"),
    EventKind.BEHAVIOUR: ("#009e73", "^"),
}
_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) / 2


def new_figure(rows: int, height: float, shared_x: bool = True) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10, height), layout="constrained")
    figure.subplots(rows, sharex=shared_x)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    return figure, figure.axes


def legend(axes: Axes) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=6, frameon=False)


def over_time(figure: Figure, rows: list[Axes]) -> Figure:
    legend(rows[0])
    rows[-1].set_xlabel(TIME_LABEL)
    return figure


def event_times(events: Sequence[Event]) -> dict[EventKind, list[float]]:
    """Return those of each kind since the last reset, which is what the plots show."""
    times: dict[EventKind, list[float]] = {}
    for event in events:
        if event.kind is EventKind.RESET:
            times.clear()
        else:
            times.setdefault(event.kind, []).append(event.time)
    return {kind: each[:: 1 + len(each) // MOST_POINTS] for kind, each in times.items()}


def mark_events(figure: Figure, events: Sequence[Event]) -> None:
    """Draw a line at each event, in all of a figure's plots over time."""
    labelled = [axes for axes in figure.axes if axes.get_xlabel() == TIME_LABEL]
    rows = [each for axes in labelled for each in axes.get_shared_x_axes().get_siblings(axes)]
    keys = {}
    for kind, times in event_times(events).items():
        colour, marker = EVENT_STYLES[kind]
        for axes in rows:
            along = {"transform": axes.get_xaxis_transform(), "color": colour}
            axes.vlines(times, 0, 1, linewidth=0.8, linestyle=":", **along)
            (keys[kind.name.lower().replace("_", " ")],) = axes.plot(
                times, np.ones(len(times)), marker, markersize=5, clip_on=False, **along
            )
    if keys:
        figure.legend(keys.values(), keys, loc="outside lower right", ncols=7, frameon=False)


def trace(axes: Axes, time: Array, values: Array, colour: str, label: str) -> None:
    """Plot a curve. A long one is thinned to the extremes of each stretch, to keep its peaks."""
    if len(time) > MOST_POINTS:
        starts = np.linspace(0, len(time), MOST_POINTS // 2, endpoint=False, dtype=int)
        extremes = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        time, values = time[starts].repeat(2), np.column_stack(extremes).ravel()
    axes.plot(time, values, color=colour, linewidth=1, label=label)


def outlines(poses: Array, size: tuple[float, float]) -> list[Array]:
    """Return the corners of a sole at each row of x, y, z and yaw."""
    x, y, _, yaw = poses.reshape(-1, 4).T[..., None]
    corners = x + 1j * y + (_CORNERS * size) @ (1, 1j) * np.exp(1j * yaw)
    return list(np.stack([corners.real, corners.imag], axis=-1))
