"""What `bench speed`, `push`, `terrain` and `tick` share."""

import json
import os
import tempfile
from argparse import Namespace
from datetime import datetime
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from surefoot.bench.subject import Subject
from surefoot.cli.shared import settings
from surefoot.errors import InputError
from surefoot.files import atomic


def subjects(arguments: Namespace, speed: float = 0.0) -> dict[str, Subject]:
    """Load and check each robot, and `--out`, before any trial. `speed` is the fastest order."""
    found: dict[str, Subject] = {}
    for given in dict.fromkeys(arguments.robots):
        source = str(Path(given).absolute()) if Path(given).suffix else given
        subject = Subject(source, settings(arguments), arguments.seed)
        name, top = subject.robot.name, subject.config.planner.max_forward
        if speed > top:
            limit = f"planner.max_forward, {top:.3f} m/s; raise that with --set"
            raise InputError(f"{name}: a speed of {speed:g} is beyond its {limit}")
        found[source if name in found else name] = subject
    if arguments.out:
        _make_way(arguments.out)
    return found


def show(arguments: Namespace, robots: dict[str, Any], text: str, figure: Figure | None) -> None:
    """Write the plot if there is one, and print the results as text or as JSON."""
    folder = arguments.out or Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}")
    plot = folder / f"{arguments.module}.png"
    if arguments.json:
        print(json.dumps({"robots": robots, "plot": figure and str(plot)}))
    else:
        print(f"{text}\nplot: {plot}" if figure else text)
    if figure:
        _make_way(folder)
        with atomic(plot) as path:
            figure.savefig(path, dpi=110)


def _make_way(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"--out: {folder}: {error.strerror}") from None
