"""`surefoot bench push`."""

from argparse import Namespace
from dataclasses import asdict

from surefoot.cli.bench import show, subjects
from surefoot.cli.sweep import sweep
from surefoot.cli.table import table
from surefoot.core.errors import InputError
from surefoot.tools.bench.plots import push_figure
from surefoot.tools.bench.push import Case, by_direction, cases, largest_pushes


def main(arguments: Namespace) -> int:
    directions = list(dict.fromkeys(arguments.directions))
    groups = cases(directions, arguments.phases, arguments.speed, not arguments.no_standing)
    if not groups:
        raise InputError("--directions: name at least one, or leave out --no-standing")
    if not arguments.worst:
        groups = [[case] for group in groups for case in group]
    robots = subjects(arguments, arguments.speed, "push")
    tasks = [(each, group, arguments.resolution) for each in robots.values() for group in groups]
    results = iter(sweep(largest_pushes, tasks, arguments.jobs, arguments.scheduler))
    limits = {name: dict(pair for _ in groups for pair in next(results).items()) for name in robots}
    summary = {
        name: by_direction(each) | {"pushes": [asdict(c) | {"limit": each[c]} for c in each]}
        for name, each in limits.items()
    }
    show(arguments, summary, _table(limits, directions, arguments.phases), push_figure(limits))
    return 0


def _table(limits: dict[str, dict[Case, float]], directions: list[str], phases: int) -> str:
    columns = {"robot": ("robot", "s"), "push, m/s": ("when", "s")}
    columns |= {way: (way, ".2f") for way in directions}
    columns |= {"worst": ("worst", ".2f"), "toward": ("toward", "s")}
    rows = []
    for name, each in limits.items():
        for when, envelope in by_direction(each).items():
            if envelope and (phases > 1 or when != "worst_phase"):
                toward = min(envelope, key=envelope.__getitem__)
                worst = {"worst": envelope[toward], "toward": toward}
                rows.append({"robot": name, "when": when.replace("_", " "), **envelope, **worst})
    return table(columns, rows)
