"""The benchmarks' figures. Each takes its results by robot."""

import cmath
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from surefoot.tools.bench.angles import CYCLE, JOINTS, Angles
from surefoot.tools.bench.push import STANDING, STEPPING, Case, by_direction
from surefoot.tools.bench.speed import Walk, fastest
from surefoot.tools.bench.terrain import OBSTACLES, Crossing
from surefoot.tools.bench.tick import Timing

_COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
_RUN = 0.05  # share of flight, from which a gait is not set beside a person's walk
_OUTCOMES = {
    "arrived": ("o", _COLOURS[2]),
    "refused": ("s", _COLOURS[0]),
    "lost": ("D", _COLOURS[1]),
    "fell": ("x", "crimson"),
}
_GAIT = {
    "speed": "true speed [m/s]",
    "speed_share": "share of a joint's speed limit",
    "cost_of_transport": "cost of transport",
    "sway": "sideways sway [m]",
    "knee_torque": "peak knee torque [N·m]",
    "landing_load": "landing force [weight]",
    "knee_angle": "knee at mid-stance [°]",
    "flight": "share of the time in flight",
    "peak_load": "greatest force on a foot [weight]",
}


def speed_figure(walks: Mapping[str, Sequence[Walk]], human: Angles | None) -> Figure:
    first = next(iter(walks))
    walked = [walk for walk in walks[first] if (walk.flight or 0.0) < _RUN]
    best = fastest(walked) or fastest(walks[first])
    figure = _figure(4 if best else 3, 3)
    for axes, (key, label) in zip(figure.axes, _GAIT.items(), strict=False):
        for robot, rungs in walks.items():
            points = np.array(list(map(attrgetter("ordered_speed", key), rungs)), dtype=float)
            axes.plot(*points.T, "o-", markersize=4, label=_plain(robot))
            axes.plot(
                *points[[bool(walk.failure) for walk in rungs]].T, "x", color="crimson", ms=10
            )
        axes.update_datalim([(0, 0)])
        axes.set(xlabel="commanded speed [m/s]", ylabel=label)
    if any(walk.failure for each in walks.values() for walk in each):
        figure.axes[0].plot([], "x", color="crimson", label="does not count")
    figure.axes[0].legend(frameon=False)
    figure.axes[1].axhline(1, color="crimson", linestyle="--")
    if best and best.angles:
        for axes, joint in zip(figure.axes[len(_GAIT) :], JOINTS, strict=True):
            axes.plot(
                best.angles[CYCLE],
                best.angles[joint],
                label=f"{_plain(first)}, {best.speed:.2f} m/s",
            )
            if human:
                axes.plot(human[CYCLE], human[joint], "--", color="dimgrey", label="human")
            axes.set(xlabel="gait cycle from heel strike [%]", ylabel=f"{joint} [°]")
        figure.axes[len(_GAIT)].legend(frameon=False)
    return figure


def push_figure(limits: Mapping[str, Mapping[Case, float]]) -> Figure:
    figure = _figure(len(limits), 2, height=4.2, polar_columns=1)
    top = 0.1 + max(max(each.values()) for each in limits.values())
    for (robot, each), polar, phases in zip(
        limits.items(), figure.axes[::2], figure.axes[1::2], strict=True
    ):
        for name, envelope in by_direction(each).items():
            ways = STANDING if name == "standing" else STEPPING
            points = [(cmath.phase(ways[way]), envelope[way]) for way in ways if way in envelope]
            if points:
                corners = np.transpose([*points, points[0]])
                polar.plot(*corners, "o-", markersize=4, label=name.replace("_", " "))
        labels = "forward", "outward\n(left)", "back", "inward\n(right)"
        polar.set_xticks(np.radians([0, 90, 180, 270]), labels)
        polar.set(
            title=f"{_plain(robot)} [m/s]",
            ylim=(0, top),
            theta_offset=np.pi / 2,
            rlabel_position=22,
        )
        polar.tick_params(axis="x", pad=12)
        polar.set_yticks(np.arange(0.5, top, 0.5))
        polar.legend(frameon=False, loc="lower left", bbox_to_anchor=(0.85, -0.1))
        for way in STEPPING:
            along = [case for case in each if case.direction == way and case.phase is not None]
            if along:
                points_along = np.array([(case.phase, each[case]) for case in along])
                phases.plot(*points_along.T, "o-", markersize=4, label=way)
        phases.set(xlabel="steps from lift-off", ylabel="push survived [m/s]", ylim=(0, top))
        phases.set_visible(bool(phases.lines))
        if phases.lines:
            phases.legend(frameon=False, ncols=4, loc="lower left", bbox_to_anchor=(0, 1))
    return figure


def terrain_figure(tried: Mapping[str, Mapping[str, Sequence[Crossing]]]) -> Figure:
    """Each run is a mark, with a robot's seeds one below the other."""
    names = list(next(iter(tried.values())))
    figure = _figure(len(names), 1, height=0.9 + 0.4 * len(tried))
    for name, axes in zip(names, figure.axes, strict=True):
        runs = [(row, run) for row, each in enumerate(tried.values()) for run in each[name]]
        seeds = sorted({run.seed for _, run in runs})
        lanes = dict(zip(seeds, np.linspace(-0.4, 0.4, len(seeds) + 2)[1:], strict=False))
        for outcome, (marker, colour) in _OUTCOMES.items():
            marks = [(r.size, row + lanes[r.seed]) for row, r in runs if r.outcome == outcome]
            axes.plot(*np.reshape(marks, (-1, 2)).T, marker, color=colour, ms=5, label=outcome)
        axes.set_yticks(range(len(tried)), tried, parse_math=False)
        label = f"{name}: scene.{OBSTACLES[name].key} [{OBSTACLES[name].unit}]"
        axes.set(xlabel=label, xlim=(0, None), ylim=(len(tried) - 0.5, -0.5))
    figure.axes[0].legend(frameon=False, ncols=4, loc="lower left", bbox_to_anchor=(0, 1))
    return figure


def tick_figure(timings: Mapping[str, Mapping[str, Timing]]) -> Figure:
    figure = _figure(len(timings), 1)
    for (robot, each), axes in zip(timings.items(), figure.axes, strict=True):
        for key, label in (("p99_us", "p99"), ("median_us", "median")):
            times = [getattr(timing, key) for timing in each.values()]
            axes.barh(list(each), times, label=label, zorder=2 + (label == "median"))
        axes.set(title=_plain(robot), xlabel="time [µs]")
        axes.invert_yaxis()
        axes.legend(frameon=False)
    return figure


def _plain(name: str) -> str:
    """Keep Matplotlib from reading a name as mathematics."""
    return name.replace("$", r"\$")


def _figure(rows: int, columns: int, height: float = 3.0, polar_columns: int = 0) -> Figure:
    figure = Figure(figsize=(11, height * rows), layout="constrained")
    for index in range(rows * columns):
        axes = figure.add_subplot(rows, columns, index + 1, polar=index % columns < polar_columns)
        axes.set_prop_cycle(color=_COLOURS)
        axes.grid(alpha=0.3)
    return figure


def robustness_figure(robots: dict[str, dict[str, Any]]) -> Figure:
    """Draw the speed of every walk against the size of its effect. A fall counts as none."""
    names = list(next(iter(robots.values()))["effects"])
    columns, rows = min(len(names), 6), -(-len(names) // 6)
    figure = Figure(figsize=(max(2.6 * columns, 5), 2.3 * rows + 0.8), layout="constrained")
    for place, name in enumerate(names, start=1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set_prop_cycle(color=_COLOURS)
        for robot, results in robots.items():
            key, runs = (results["effects"][name][each] for each in ("parameter", "runs"))
            points = sorted((run["settings"][key], run["speed"] or 0.0) for run in runs)
            (line,) = axes.plot(*zip(*points, strict=True), ".-", label=_plain(robot))
            flawed = [(run["settings"][key], run["speed"] or 0.0) for run in runs if run["failure"]]
            axes.plot(*np.reshape(flawed, (-1, 2)).T, "x", color=line.get_color())
        axes.set(title=name, xlabel=key)
        axes.locator_params("x", nbins=4)
    figure.supylabel("true speed [m/s]; × is flawed")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure
