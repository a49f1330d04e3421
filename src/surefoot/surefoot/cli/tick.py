"""`surefoot bench tick`."""

from argparse import Namespace
from dataclasses import asdict

from surefoot.cli.bench import show, subjects
from surefoot.cli.table import table
from surefoot.tools.bench.peers import PEERS
from surefoot.tools.bench.plots import tick_figure
from surefoot.tools.bench.tick import processor_times, ratios, time_ticks

_TIMES = {
    "robot": ("robot", "s"),
    "timed": ("timed", "s"),
    "median µs": ("median_us", ".0f"),
    "p99 µs": ("p99_us", ".0f"),
    "max µs": ("max_us", ".0f"),
    "ticks": ("ticks", "d"),
    "failed": ("failures", "d"),
    "torque gap": ("torque_gap", ".1%"),
}
_RATIOS = {
    "robot": ("robot", "s"),
    "solve / faster peer": ("solve_to_peer", ".2f"),
    "tick / faster peer": ("tick_to_peer", ".2f"),
    "tick's p99 / median": ("p99_to_median", ".2f"),
    "longest / median": ("longest_to_median", ".2f"),
}


def main(arguments: Namespace) -> int:
    peers = [] if arguments.no_peers else list(PEERS)
    robots = subjects(arguments)
    timings = {name: time_ticks(each, peers, arguments.rounds) for name, each in robots.items()}
    summary, rows = {}, []
    for name, each in timings.items():
        figures = {timed: asdict(timing) for timed, timing in each.items()}
        median, longest = processor_times(robots[name], arguments.duration)
        summary[name] = {"timings": figures, **ratios(each), "longest_to_median": longest / median}
        rows += [{"robot": name, "timed": timed, **row} for timed, row in figures.items()]
    compared = table(_RATIOS, [{"robot": name, **each} for name, each in summary.items()])
    show(arguments, summary, f"{table(_TIMES, rows)}\n\n{compared}", tick_figure(timings))
    return 0
