"""What the benchmarks share."""

import json
from argparse import Namespace
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from surefoot.cli import tell
from surefoot.cli.shared import new_folder, settings
from surefoot.core.errors import InputError, unknown
from surefoot.core.files import atomic, make_folder
from surefoot.sim.assembly import check_world, require
from surefoot.tools.bench.subject import Subject


def subjects(arguments: Namespace, speed: float = 0.0, *needs: str) -> dict[str, Subject]:
    """Load and check each robot, and `--out`, before any trial. `speed` is the fastest command.

    `needs` are optional methods that the plant must have, besides the true state.
    """
    found: dict[str, Subject] = {}
    for given in dict.fromkeys(arguments.robots):
        source = str(Path(given).absolute()) if Path(given).suffix else given
        subject = Subject(source, settings(arguments), arguments.seed)
        name, top = subject.robot.name, subject.config.top_speed
        for method in ("truth", *needs):
            require(subject.config.sim, method, "this benchmark")
        check_world(subject.robot, subject.config.sim)
        if speed > max(top, round(top, 3)):  # as the message gives it
            runs = top > subject.config.planner.max_forward
            key = "planner.max_running" if runs else "planner.max_forward"
            limit = f"{key}, {top:.3f} m/s; raise that with --set"
            limit += "" if subject.config.gait.running else ", or set gait.running"
            raise InputError(f"{name}: a speed of {speed:g} is beyond its {limit}")
        found[source if name in found else name] = subject
    if arguments.out:
        make_folder(arguments.out)
    return found


def named_sizes(texts: Iterable[str], flag: str, names: Collection[str]) -> dict[str, float | None]:
    """Read each NAME or NAME=SIZE."""
    sizes: dict[str, float | None] = {}
    for text in texts:
        name, equals, size = text.casefold().partition("=")
        if name not in names:
            raise InputError(f"--{flag}s: {unknown(flag, name, names)}")
        try:
            sizes[name] = float(size) if equals else None
        except ValueError:
            fault = f'the size should be a number, not "{size}"'
            raise InputError(f"--{flag}s: {name}: {fault}") from None
    return sizes


def show(arguments: Namespace, robots: dict[str, Any], text: str, figure: Figure | None) -> None:
    """Write the plot if there is one, and print the results as text or as JSON."""
    folder = arguments.out or new_folder()
    plot = folder / f"{arguments.module}.png"
    lines = [text, f"plot: {plot}"] if figure else [text]
    tell(arguments, {"robots": robots, "plot": figure and plot}, *lines)
    if figure:
        make_folder(folder)
        with atomic(plot) as path:
            figure.savefig(path, dpi=110)


def keep_and_tell(arguments: Namespace, result: dict[str, Any], lines: list[str]) -> None:
    """For a benchmark with no plot: print its result, and write the JSON into any `--out`."""
    tell(arguments, result, *lines)
    if arguments.out:
        with atomic(arguments.out / f"{arguments.module}.json") as path:
            path.write_text(json.dumps(result, indent=1) + "\n")
