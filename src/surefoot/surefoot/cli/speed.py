"""`surefoot bench speed`."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from surefoot.cli import EXIT_FAILED
from surefoot.cli.bench import show, subjects
from surefoot.cli.sweep import sweep
from surefoot.cli.table import table
from surefoot.tools.bench.angles import read_angles
from surefoot.tools.bench.plots import speed_figure
from surefoot.tools.bench.speed import Walk, fastest, ladder, walk_at

_COLUMNS = {
    "robot": ("robot", "s"),
    "commanded m/s": ("ordered_speed", ".2f"),
    "true m/s": ("speed", ".2f"),
    "of limit": ("speed_share", ".0%"),
    "at joint": ("fastest_joint", "s"),
    "sway m": ("sway", ".3f"),
    "knee N·m": ("knee_torque", ".1f"),
    "landing ×W": ("landing_load", ".2f"),
    "peak ×W": ("peak_load", ".2f"),
    "mid-stance knee °": ("knee_angle", ".0f"),
    "flight": ("flight", ".0%"),
    "CoT": ("cost_of_transport", ".2f"),
    "τ jump": ("torque_jump", ".0%"),
    "leg contacts": ("leg_contacts", "d"),
    "result": ("result", "s"),
}


def main(arguments: Namespace) -> int:
    human = read_angles(arguments.human) if arguments.human else None
    speeds = sorted(set(arguments.speed or ()))
    robots = subjects(arguments, max(speeds, default=0.0))
    ladders = {name: speeds or ladder(subject.config.top_speed) for name, subject in robots.items()}
    tasks = [
        (robots[name], speed, arguments.duration) for name in robots for speed in ladders[name]
    ]
    results = iter(sweep(walk_at, tasks, arguments.jobs, arguments.scheduler))
    walks = {name: [next(results) for _ in ladders[name]] for name in robots}

    summary = {name: _summary(each) for name, each in walks.items()}
    rows = [
        asdict(walk) | {"robot": name, "result": walk.failure or "passed"}
        for name in robots
        for walk in walks[name]
    ]
    tops = {name: each["top_speed"] for name, each in summary.items()}
    verdicts = [
        f"{name}: {f'fastest that passed: {top:.2f} m/s' if top else 'no speed passed'}"
        for name, top in tops.items()
    ]
    show(
        arguments,
        summary,
        "\n".join([table(_COLUMNS, rows), *verdicts]),
        speed_figure(walks, human),
    )
    return 0 if all(tops.values()) else EXIT_FAILED


def _summary(walks: list[Walk]) -> dict[str, Any]:
    best = fastest(walks)
    runs = [asdict(w) | {"passed": not w.failure, "failure": w.failure or None} for w in walks]
    return {"top_speed": best and best.speed, "runs": runs}
